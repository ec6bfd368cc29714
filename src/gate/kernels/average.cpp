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

}  // namespace

Profile average(const Profiles& profiles, const Rules& rules) {
  if (profiles.size() == 1) return *profiles[0];
  const size_t count = profiles.size();
  Profile result{.window = profiles[0]->window,
                 .iterations = mean_of(profiles, &Profile::iterations),
                 .shares_overlap = std::ranges::all_of(profiles, &Profile::shares_overlap)};
  for (const auto time : kProfileTimes) result.*time = mean_of(profiles, time);
  // Whether an iteration is cold can differ between executions.
  std::vector<double> lengths;
  std::vector<double> cold_times;
  for (const Profile* profile : profiles) {
    if (profile->iteration_ns) lengths.push_back(*profile->iteration_ns);
    if (profile->cold_ns) cold_times.push_back(*profile->cold_ns);
  }
  if (result.iteration_ns) result.iteration_noise = spread_of(lengths, count).second;
  if (2 * cold_times.size() > count) result.cold_ns = mean(cold_times);
  if (result.iterations && !cold_times.empty())
    *result.iterations += static_cast<double>(cold_times.size()) / static_cast<double>(count) -
                          (result.cold_ns ? 1 : 0);
  std::vector<double> totals;
  std::map<std::string, std::vector<double>> kernel_times;
  std::map<std::string, std::vector<double>> region_times;
  for (const Profile* profile : profiles) {
    totals.push_back(kernel_time_ns(*profile, rules));
    for (const auto& [name, kernel] : profile->kernels) {
      result.kernels[name].add(kernel, 1 / static_cast<double>(count));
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
  if (profiles.size() == 1) return profiles;
  const auto costs = kernel_time_costs(profiles, rules);
  const Cluster cluster = undisturbed(costs, kernel_time_limit(rules));
  Profiles kept;
  for (size_t i = 0; i < profiles.size(); ++i) {
    if (cluster.holds(costs[i])) kept.push_back(profiles[i]);
  }
  return kept;
}

}  // namespace kernelgate
