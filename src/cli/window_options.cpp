#include "cli/window_options.h"

#include "util/error.h"

namespace kernelgate {

void WindowOptions::declare(Options& options, const std::string& default_window) {
  options.option("--window WINDOW", window,
                 "all, steady or region:GLOB (default: " + default_window + ")");
  options.number("--skip-iterations N", skip, 0, "Leave out the window's first iterations");
  options.choice("--attribution HOW", attribution, names_of<Attribution>(),
                 "How kernels are given to regions");
}

SummaryOptions WindowOptions::applied_to(SummaryOptions summary) const {
  if (window) {
    const auto parsed = Window::parse(*window);
    if (!parsed) throw Error("--window {}: expected all, steady or region:GLOB", *window);
    summary.window = *parsed;
  }
  if (skip) {
    if (window == "all") throw Error("--window all has no iterations to skip");
    if (summary.window.kind == Window::Kind::All) summary.window.kind = Window::Kind::Steady;
    summary.window.skip = *skip;
  }
  if (!attribution.empty()) summary.attribution = enum_named<Attribution>(attribution);
  return summary;
}

}  // namespace kernelgate
