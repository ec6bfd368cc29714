#include "gate/verdict/phase_notes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/kernel_name.h"
#include "util/parsing/numbers.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

/// The share of the kernel time from which a difference gets a note.
constexpr double kWorthTelling = 0.05;

std::string label(const std::string& kernel) {
  return backticked(shorten(kernel_stem(kernel), 60));
}

void add_iterations(std::vector<std::string>& notes, const std::string& subject,
                    std::optional<double> base, std::optional<double> now) {
  // The search for a loop can take one iteration for warm-up.
  if (base && now && std::abs(*now - *base) > std::min(1.0, *base / 10))
    notes.push_back(fmt::format("{} went from {} to {} iterations, and is compared per iteration.",
                                subject, format_count(*base), format_count(*now)));
}

/// A kernel that no longer runs is a gain only if its work is not needed.
void add_missing_kernels(std::vector<std::string>& notes, const KernelComparison& sides) {
  const auto lost_ns = [](const ComparedGroup& group) {
    const bool only_lost = group.lineage == Lineage::Removed || group.lineage == Lineage::Same;
    const KernelCost& base = group.base_cost;
    return only_lost && !group.tolerance.ignore && group.new_cost.calls < base.calls
               ? base.ns * (1 - group.new_cost.calls / base.calls)
               : 0;
  };
  double missing_ns = 0;
  for (const ComparedGroup& group : sides.groups) missing_ns += lost_ns(group);
  const double gain_ns = sides.base.kernel_ns() - sides.now.kernel_ns();
  constexpr double kLargeGain = 0.1;
  if (gain_ns <= kLargeGain * sides.total_ns || missing_ns >= sides.total_ns ||
      2 * missing_ns < gain_ns)
    return;
  notes.push_back(fmt::format(
      "The gain comes with missing work: calls that took {} of the kernel time no longer run, most "
      "of all in {}. Check that their work is not needed.",
      format_percent(missing_ns / sides.total_ns),
      label(std::ranges::max_element(sides.groups, {}, lost_ns)->name())));
}

}  // namespace

std::vector<std::string> phase_notes(const TraceComparison& sides) {
  std::vector<std::string> notes;
  const double least_ns = kWorthTelling * sides.trace_ns();
  for (const PhaseResult& phase : sides.phases) {
    if (phase.base_ns > least_ns)
      add_iterations(notes, "The loop of " + label(phase.kernel), phase.base_iterations,
                     phase.new_iterations);
  }
  if (sides.now.window.kind == Window::Kind::Region)
    add_iterations(notes, "The window", sides.base.iterations, sides.now.iterations);
  for (const auto& [side, ns] : {std::pair("change", sides.uncompared.new_ns),
                                 std::pair("base", sides.uncompared.base_ns)}) {
    if (ns > least_ns)
      notes.push_back(fmt::format(
          "Outside loops, kernels are compared per call. That leaves out {} in calls that only the "
          "{} makes.",
          format_ns(ns), side));
  }
  if (sides.colder_ns > least_ns)
    notes.push_back(
        fmt::format("The first iteration is taken for a cold one, and does not gate. What it costs "
                    "beyond a warm one rose by {}. If that iteration is a prefill, record launch "
                    "shapes or mark it as a region.",
                    format_ns(sides.colder_ns)));
  constexpr double kMuchLonger = 1.25;
  const auto idle_ns = [](const Profile& loop) {
    return loop.wall_ns.value_or(0) - loop.busy_ns.value_or(0);
  };
  if (sides.base.iteration_ns && sides.now.iteration_ns < kMuchLonger * *sides.base.iteration_ns &&
      idle_ns(sides.now) - idle_ns(sides.base) > (kMuchLonger - 1) * sides.base.wall_ns.value_or(0))
    notes.push_back(fmt::format(
        "The GPU is idle for {} more in all, in a single pause or between the loop's runs. Only a "
        "metric would gate that.",
        format_ns((idle_ns(sides.now) - idle_ns(sides.base)) * sides.now.iterations.value_or(1))));
  if (!sides.lost_loop) add_missing_kernels(notes, sides);
  return notes;
}

}  // namespace kernelgate
