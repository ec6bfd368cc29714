#include "gate/verdict/blind_spots.h"

#include <fmt/format.h>

#include <algorithm>

#include "gate/decide/quantity.h"
#include "model/kernel_name.h"
#include "util/parsing/numbers.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

using Notes = std::vector<std::string>;

void add_unchecked_growth(Notes& notes, const KernelComparison& sides, bool static_lds_only) {
  std::map<Growth, size_t> unchecked;
  bool limits_lds = false;
  for (const ComparedGroup& group : sides.groups) {
    if (group.tolerance.ignore || group.now.empty()) continue;
    for (const Growth growth : group.tolerance.no_more) {
      limits_lds = limits_lds || growth == Growth::Lds;
      if (!count_in(group.new_cost, growth) ||
          (!group.base.empty() && !count_in(group.base_cost, growth)))
        ++unchecked[growth];
    }
  }
  for (const auto& [growth, kernels] : unchecked) {
    notes.push_back(
        fmt::format("The rule `no_more: [{}]` could not be checked for {}, because a side's "
                    "capture lacks that figure.",
                    name_of(growth), count_of(kernels, "kernel")));
  }
  if (limits_lds && static_lds_only) {
    notes.emplace_back(
        "The rule `no_more: [lds]` could not be checked for dynamic LDS, because the CSV of ROCm 7 "
        "holds only the static size. A rocpd or JSON capture holds both.");
  }
}

void add_absent_regions(Notes& notes, const Rules& rules, const KernelComparison& sides) {
  for (const auto& glob : rules.with_regions({}).gated_regions) {
    const std::string key = std::string(kWithin) + glob;
    const auto is_selected = [&](const auto& region) {
      return glob_matches(glob, region.second.name);
    };
    if (sides.now.regions.empty() || std::ranges::any_of(sides.base.regions, is_selected)) continue;
    notes.push_back(fmt::format(
        "The rule for the region `{}` did nothing: {}.", glob,
        sides.now.regions.contains(key)
            ? "the old side lacks that region. If the old side is a baseline, update the baseline"
            : "no such range holds kernels"));
  }
}

/// Each kernel's time outside the window, in the last execution that has a window.
std::map<std::string, double> ns_outside_window(const Rules& rules,
                                                std::span<const Sample> samples) {
  std::map<std::string, double> outside;
  for (const Sample& sample : samples) {
    if (!sample.whole || !sample.windowed) continue;
    outside.clear();
    for (const auto& [name, kernel] : sample.whole->kernels) {
      if (!rules.for_kernel(name).ignore) outside[name] = kernel.ns;
    }
    for (const auto& [name, kernel] : sample.windowed->kernels) {
      if (outside.contains(name))
        outside[name] -= kernel.ns * sample.windowed->iterations.value_or(1);
    }
  }
  return outside;
}

/// An automatic window can be one layer of a model, or its decoding without its prefill.
void add_growth_outside(Notes& notes, const Rules& rules, const KernelComparison& sides,
                        std::span<const Sample> base, std::span<const Sample> now) {
  constexpr double kWorthTelling = 0.05;
  if (sides.now.window.kind != Window::Kind::Steady) return;
  auto added = ns_outside_window(rules, now);
  double all_before = sides.total_ns * sides.base.iterations.value_or(1);
  for (const auto& [name, ns] : ns_outside_window(rules, base)) {
    added[name] -= ns;
    all_before += ns;
  }
  double sum = 0;
  for (const auto& [name, ns] : added) sum += ns;
  if (added.empty() || sum <= kWorthTelling * all_before) return;
  const auto most =
      std::ranges::max_element(added, {}, [](const auto& kernel) { return kernel.second; });
  notes.push_back(fmt::format(
      "Outside the steady window, kernel time rose by {}, most of it in `{}`. That does not gate; "
      "`window: all` or a region would.",
      format_ns(sum), shorten(kernel_stem(most->first), 60)));
}

/// Gaps under a profiler vary too much to gate, and only a metric sees them.
void add_growth_between(WorkloadResult& result) {
  constexpr double kWorthTelling = 0.25;
  const bool has_metric = std::ranges::any_of(
      result.metrics, [](const MetricResult& metric) { return metric.name != kKernelTime; });
  if (has_metric || !result.breakdown || result.window == Window{} ||
      result.status == Status::Regressed)
    return;
  const Breakdown& parts = *result.breakdown;
  if (parts.copy_ns + parts.idle_ns <= kWorthTelling * parts.base_ns) return;
  result.notes.push_back(
      fmt::format("An iteration went from {} to {}, mostly by {}. Only a `rate` would gate that.",
                  format_ns(parts.base_ns), format_ns(parts.new_ns),
                  parts.copy_ns > parts.idle_ns ? "copies" : "idle gaps"));
}

}  // namespace

void add_blind_spots(WorkloadResult& result, const Rules& rules, const KernelComparison& sides,
                     std::span<const Sample> base, std::span<const Sample> now) {
  add_absent_regions(result.notes, rules, sides);
  add_unchecked_growth(result.notes, sides,
                       std::ranges::any_of(base, &Sample::static_lds_only) ||
                           std::ranges::any_of(now, &Sample::static_lds_only));
  add_growth_outside(result.notes, rules, sides, base, now);
  add_growth_between(result);
}

}  // namespace kernelgate
