#pragma once

#include <optional>
#include <string>

#include "cli/options.h"
#include "model/summary.h"

namespace kernelgate {

/// The options that say how a capture is summarized.
struct WindowOptions {
  std::optional<std::string> window;
  std::optional<int> skip;
  std::string attribution;

  void declare(Options& options, const std::string& default_window);

  /// `summary` with whatever the options override. Throws Error for a malformed window.
  [[nodiscard]] SummaryOptions applied_to(SummaryOptions summary) const;
};

}  // namespace kernelgate
