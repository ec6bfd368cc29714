#include "gate/kernels/average.h"

#include <algorithm>
#include <cmath>

#include "gate/disturbance.h"
#include "gate/kernels/kernel_time.h"
#include "model/region_name.h"
#include "stats/descriptive.h"

namespace kernelgate {
namespace {

/// The mean and the relative deviation of `count` values, of which any that `values` lacks are
/// zero.
std::pair<double, double> spread_of(std::vector<double> values, size_t count) {
  values.resize(count);
  const double centre = mean(values);
  return {centre, centre > 0 ? deviation(values) / centre : 0};
}

std::optional<double> mean_of(const Profiles& profiles, std::optional<double> Profile::*field) {
  double sum = 0;
  for (const Profile* profile : profiles) {
    const auto value = profile->*field;
    if (!value) return std::nullopt;
    sum += *value;
  }
  return sum / static_cast<double>(profiles.size());
}

void add_kernel(KernelCost& sum, const KernelCost& kernel, double weight) {
  sum.calls += weight * kernel.calls;
  sum.add_ranks(kernel, weight);
  sum.resources = peak(sum.resources, kernel.resources);
  for (const ShapeCost& shape : kernel.shapes) {
    auto same = std::ranges::find_if(sum.shapes, [&](const ShapeCost& known) {
      return known.grid == shape.grid && known.workgroup == shape.workgroup;
    });
    if (same == sum.shapes.end()) same = sum.shapes.insert(same, {shape.grid, shape.workgroup});
    same->calls += weight * shape.calls;
    same->ns += weight * shape.ns;
    same->scratch_bytes = std::max(same->scratch_bytes, shape.scratch_bytes);
  }
}

}  // namespace

Profile average(const Profiles& profiles, const Rules& rules) {
  if (profiles.size() == 1) return *profiles[0];
  const size_t count = profiles.size();
  Profile result{.window = profiles[0]->window,
                 .iterations = mean_of(profiles, &Profile::iterations),
                 .copy_ns = mean_of(profiles, &Profile::copy_ns),
                 .busy_ns = mean_of(profiles, &Profile::busy_ns),
                 .wall_ns = mean_of(profiles, &Profile::wall_ns),
                 .wait_ns = mean_of(profiles, &Profile::wait_ns)};
  std::vector<double> totals;
  std::map<std::string, std::vector<double>> kernel_times;
  std::map<std::string, std::vector<double>> region_times;
  for (const Profile* profile : profiles) {
    totals.push_back(kernel_time_ns(*profile, rules));
    for (const auto& [name, kernel] : profile->kernels) {
      add_kernel(result.kernels[name], kernel, 1 / static_cast<double>(count));
      kernel_times[name].push_back(kernel.ns);
    }
    for (const auto& [key, region] : profile->regions) {
      RegionCost& sum = result.regions[key];
      sum.name = sum.name.empty() ? region.name : region_group_name({sum.name, region.name});
      sum.wall_ns += region.wall_ns / static_cast<double>(count);
      region_times[key].push_back(region.kernel_ns);
    }
  }
  result.noise = spread_of(totals, count).second;
  for (auto& [name, kernel] : result.kernels) {
    std::tie(kernel.ns, kernel.noise) = spread_of(kernel_times[name], count);
    std::ranges::stable_sort(kernel.shapes, std::greater(), &ShapeCost::ns);
  }
  for (auto& [key, region] : result.regions)
    std::tie(region.kernel_ns, region.noise) = spread_of(region_times[key], count);
  return result;
}

Profiles profiles_in(std::span<const Sample> samples, std::optional<Profile> Sample::*kind) {
  Profiles profiles;
  for (const Sample& sample : samples) {
    if (const auto& profile = sample.*kind) profiles.push_back(&*profile);
  }
  return profiles;
}

std::vector<double> kernel_time_costs(const Profiles& profiles, const Rules& rules) {
  constexpr double kLeastNs = 1e-3;
  std::vector<double> costs;
  for (const Profile* profile : profiles)
    costs.push_back(std::log(std::max(kernel_time_ns(*profile, rules), kLeastNs)));
  return costs;
}

Profiles undisturbed(const Profiles& profiles, const Rules& rules) {
  const auto costs = kernel_time_costs(profiles, rules);
  const Cluster cluster = undisturbed(costs, kernel_time_limit(rules));
  Profiles kept;
  for (size_t i = 0; i < profiles.size(); ++i) {
    if (cluster.holds(costs[i])) kept.push_back(profiles[i]);
  }
  return kept;
}

}  // namespace kernelgate
