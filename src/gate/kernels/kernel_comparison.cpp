#include "gate/kernels/kernel_comparison.h"

#include <algorithm>

#include "gate/kernels/offsets.h"

namespace kernelgate {
namespace {

/// Where one profile knows nothing of overlap, all must give each kernel its full duration.
void count_overlap_alike(KernelComparison& sides, ProfileStore& store) {
  if (std::ranges::all_of(sides.base_profiles, &Profile::shares_overlap) &&
      std::ranges::all_of(sides.new_profiles, &Profile::shares_overlap))
    return;
  for (Profiles* side : {&sides.base_profiles, &sides.new_profiles}) {
    for (const Profile*& profile : *side) {
      if (!profile->shares_overlap) continue;
      Profile& full = store.emplace_back(*profile);
      for (auto& [name, kernel] : full.kernels) kernel = kernel.unshared();
      full.shares_overlap = false;
      profile = &full;
    }
  }
}

/// Finds the kernels that only some executions ran, and gives the average an entry for each.
void add_occasional(std::set<std::string>& names, Profile& typical, const Profiles& profiles) {
  if (profiles.size() == 1) return;
  std::map<std::string_view, size_t> executions;
  for (const Profile* profile : profiles) {
    for (const auto& [name, kernel] : profile->kernels) ++executions[name];
  }
  for (const auto& [name, count] : executions) {
    if (count < profiles.size()) typical.kernels.try_emplace(*names.emplace(name).first);
  }
}

void add_groups(KernelComparison& sides, const Rules& rules, std::vector<KernelGroup> groups) {
  sides.groups.reserve(sides.groups.size() + groups.size());
  for (KernelGroup& matched : groups) {
    ComparedGroup& group = sides.groups.emplace_back(ComparedGroup{std::move(matched)});
    group.tolerance = rules.for_kernel(group.name());
    group.base_cost = combined_cost(sides.base, group.base);
    group.new_cost = combined_cost(sides.now, group.now);
    if (!group.tolerance.ignore) sides.total_ns += group.base_cost.ns;
  }
}

}  // namespace

double ComparedGroup::allowed_ns(double total_ns) const {
  return std::max(tolerance.slowdown * base_cost.ns, tolerance.impact * total_ns);
}

const ShapeCost* shape_with_more_scratch(const KernelCost& base, const KernelCost& now) {
  for (const ShapeCost& shape : now.shapes) {
    const ShapeCost* old = base.resources.scratch_bytes ? base.shape_like(shape) : nullptr;
    if (old != nullptr && shape.scratch_bytes > old->scratch_bytes) return &shape;
  }
  return nullptr;
}

KernelCost combined_cost(const Profile& profile, const std::vector<std::string>& names) {
  KernelCost sum;
  for (const auto& name : names) {
    const auto found = profile.kernels.find(name);
    if (found == profile.kernels.end()) continue;
    if (names.size() == 1) return found->second;
    sum.add(found->second, 1);
    sum.shapes.clear();
  }
  return sum;
}

void average_over(KernelComparison& sides, const Rules& rules, const Profiles& base,
                  const Profiles& now) {
  sides.base = average(base, rules);
  sides.now = average(now, rules);
  for (ComparedGroup& group : sides.groups) {
    for (const auto& name : group.base) sides.base.kernels.try_emplace(name);
    for (const auto& name : group.now) sides.now.kernels.try_emplace(name);
    group.base_cost = combined_cost(sides.base, group.base);
    group.new_cost = combined_cost(sides.now, group.now);
    group.offset_ns = 0;
  }
  share_offsets(sides);
}

KernelComparison compare_profiles(const Rules& rules, Profiles base, Profiles now,
                                  ProfileStore& store, double other_ns) {
  KernelComparison sides{.base_profiles = std::move(base),
                         .new_profiles = std::move(now),
                         .total_ns = other_ns,
                         .other_ns = other_ns};
  count_overlap_alike(sides, store);
  sides.base = average(undisturbed(sides.base_profiles, rules), rules);
  sides.now = average(undisturbed(sides.new_profiles, rules), rules);
  std::set<std::string> occasional;
  add_occasional(occasional, sides.base, sides.base_profiles);
  add_occasional(occasional, sides.now, sides.new_profiles);

  if (rules.ignores_some_kernel() || rules.for_kernel("").ignore) {
    // An ignored kernel is never matched with one that counts.
    for (const bool ignored : {false, true}) {
      const auto part = [&](Profile profile) {
        std::erase_if(profile.kernels, [&](const auto& kernel) {
          return rules.for_kernel(kernel.first).ignore != ignored;
        });
        return profile;
      };
      add_groups(sides, rules,
                 match_kernels(part(sides.base), part(sides.now), rules.renames(), occasional));
    }
  } else {
    add_groups(sides, rules, match_kernels(sides.base, sides.now, rules.renames(), occasional));
  }
  share_offsets(sides);
  return sides;
}

}  // namespace kernelgate
