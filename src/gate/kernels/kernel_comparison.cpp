#include "gate/kernels/kernel_comparison.h"

#include <algorithm>
#include <cmath>

#include "gate/kernels/kernel_time.h"
#include "gate/kernels/name_similarity.h"
#include "gate/kernels/offsets.h"

namespace kernelgate {
namespace {

/// How many of `a`'s iterations make one of `b`'s, if every kernel's calls differ by one factor.
double iteration_ratio(const Profile& a, const Profile& b) {
  if (a.window.kind != Window::Kind::Steady) return 1;
  std::optional<double> factor;
  for (const auto& [name, kernel] : a.kernels) {
    const auto other = b.kernels.find(name);
    if (other == b.kernels.end()) continue;
    const double ratio = other->second.calls / kernel.calls;
    if (std::abs(ratio / factor.value_or(ratio) - 1) > kCountSlack) return 1;
    factor = ratio;
  }
  return std::abs(factor.value_or(1) - 1) <= kCountSlack ? 1 : factor.value_or(1);
}

void choose_window(KernelComparison& sides, std::span<const Sample> base,
                   std::span<const Sample> now) {
  std::array windows{profiles_in(base, &Sample::windowed), profiles_in(now, &Sample::windowed)};
  if (windows[0].size() != sides.base_profiles.size() ||
      windows[1].size() != sides.new_profiles.size())
    return;
  const Profile& first = *windows[0][0];
  for (Profiles& side : windows) {
    for (const Profile*& profile : side) {
      if (profile->window != first.window) return;
      const double ratio = iteration_ratio(first, *profile);
      if (ratio == 1) continue;
      // Something that runs every few steps makes those steps one iteration, and the iterations
      // fewer. If they are not fewer, it is the work that has grown.
      const double fewer = first.iterations.value_or(1) / profile->iterations.value_or(1);
      if (!(std::log(fewer) / std::log(ratio) > 0.5)) return;
      profile =
          sides.rescaled.emplace_back(std::make_shared<Profile>(profile->divided(ratio))).get();
    }
  }
  sides.base_profiles = std::move(windows[0]);
  sides.new_profiles = std::move(windows[1]);
}

/// Finds the kernels that only some executions ran, and gives the average an entry for each.
void add_occasional(std::set<std::string>& names, Profile& typical, const Profiles& profiles) {
  std::map<std::string_view, size_t> executions;
  for (const Profile* profile : profiles) {
    for (const auto& [name, kernel] : profile->kernels) ++executions[name];
  }
  for (const auto& [name, count] : executions) {
    if (count < profiles.size()) typical.kernels.try_emplace(*names.emplace(name).first);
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
  double noise_ns = 0;
  for (const auto& name : names) {
    const auto found = profile.kernels.find(name);
    if (found == profile.kernels.end()) continue;
    const KernelCost& kernel = found->second;
    sum.calls += kernel.calls;
    sum.ns += kernel.ns;
    sum.add_ranks(kernel, 1);
    sum.resources = peak(sum.resources, kernel.resources);
    if (names.size() == 1) sum.shapes = kernel.shapes;
    noise_ns += kernel.noise * kernel.ns;
  }
  if (sum.ns > 0) sum.noise = noise_ns / sum.ns;
  return sum;
}

std::optional<KernelComparison> compare_kernels(const Rules& rules, std::span<const Sample> base,
                                                std::span<const Sample> now) {
  KernelComparison sides{profiles_in(base, &Sample::whole), profiles_in(now, &Sample::whole)};
  if (sides.base_profiles.empty() || sides.new_profiles.empty()) return std::nullopt;
  choose_window(sides, base, now);
  sides.base = average(undisturbed(sides.base_profiles, rules), rules);
  sides.now = average(undisturbed(sides.new_profiles, rules), rules);
  std::set<std::string> occasional;
  add_occasional(occasional, sides.base, sides.base_profiles);
  add_occasional(occasional, sides.now, sides.new_profiles);

  // An ignored kernel is never matched with one that counts.
  for (const bool ignored : {false, true}) {
    const auto part = [&](Profile profile) {
      std::erase_if(profile.kernels, [&](const auto& kernel) {
        return rules.for_kernel(kernel.first).ignore != ignored;
      });
      return profile;
    };
    for (const KernelGroup& group :
         match_kernels(part(sides.base), part(sides.now), rules.renames(), occasional)) {
      sides.groups.push_back({group, rules.for_kernel(group.name()),
                              combined_cost(sides.base, group.base),
                              combined_cost(sides.now, group.now)});
      if (!ignored) sides.total_ns += sides.groups.back().base_cost.ns;
    }
  }
  share_offsets(sides);
  return sides;
}

bool only_ignored_kernels_ran(const Rules& rules, std::span<const Sample> base,
                              std::span<const Sample> now) {
  const auto sides = rules.ignores_some_kernel() ? compare_kernels(rules, base, now) : std::nullopt;
  return sides && sides->total_ns > 0 && kernel_time_ns(sides->now, rules) == 0;
}

}  // namespace kernelgate
