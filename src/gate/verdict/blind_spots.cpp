#include "gate/verdict/blind_spots.h"

#include <fmt/format.h>

#include <algorithm>

#include "gate/decide/quantity.h"
#include "util/text.h"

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
        growth == Growth::Occupancy
            ? "The rule `no_more: [occupancy]` is checked by `kernelgate code`, and not here."
            : fmt::format("The rule `no_more: [{}]` could not be checked for {}, because a side's "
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

}  // namespace

void add_blind_spots(WorkloadResult& result, const Rules& rules, const KernelComparison& sides,
                     std::span<const Sample> base, std::span<const Sample> now) {
  add_absent_regions(result.notes, rules, sides);
  add_unchecked_growth(result.notes, sides,
                       std::ranges::any_of(base, &Sample::static_lds_only) ||
                           std::ranges::any_of(now, &Sample::static_lds_only));
}

}  // namespace kernelgate
