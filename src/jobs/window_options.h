#pragma once

#include "model/summary.h"
#include "util/error.h"

namespace kernelgate {

/// The user's choices on how a capture is summarized.
struct WindowOptions {
  std::optional<Window> window;
  std::optional<int> skip;
  std::optional<Attribution> attribution;

  /// `summary` with whatever these options override. Throws Error if they contradict each other.
  [[nodiscard]] SummaryOptions applied_to(SummaryOptions summary) const {
    summary.window = window.value_or(summary.window);
    summary.only_window |= window.has_value();
    if (attribution) summary.attribution = attribution;
    if (!skip) return summary;
    if (summary.window.kind == Window::Kind::All) {
      if (window) throw Error("--window all has no iterations to skip");
      summary.window.kind = Window::Kind::Steady;
    }
    summary.window.skip = *skip;
    return summary;
  }
};

}  // namespace kernelgate
