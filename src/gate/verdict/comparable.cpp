#include "gate/verdict/comparable.h"

#include <algorithm>
#include <set>

#include "util/secrets.h"
#include "util/text.h"

namespace kernelgate {
namespace {

Difference setting(std::string name, std::string base, std::string now) {
  return {Difference::Kind::Setting, std::move(name), std::move(base), std::move(now)};
}

Difference other_gpu(const Device& base, const Device& now) {
  const auto label = [&](const Device& device) {
    const bool by_size = base.name == now.name && base.arch == now.arch && device.simd_count;
    return std::string(trim(device.arch + " " + device.name)) +
           (by_size ? " with " + std::to_string(*device.simd_count) + " SIMDs" : "");
  };
  return setting("the GPU", label(base), label(now));
}

bool same_model(const Device& a, const Device& b) {
  const auto known = [](const std::string& text) { return !text.empty() && text != "unknown"; };
  const auto agree = [&](const std::string& x, const std::string& y) {
    return !known(x) || !known(y) || x == y;
  };
  return agree(a.arch, b.arch) && agree(a.name, b.name) &&
         (!a.simd_count || !b.simd_count || a.simd_count == b.simd_count);
}

/// The most GPUs that any sample ran kernels on, or zero if the samples don't say.
size_t ranks_in(std::span<const Sample> samples) {
  size_t most = 0;
  for (const Sample& sample : samples) {
    if (!sample.whole || !sample.whole->wall_ns) continue;
    KernelCost all;
    for (const auto& [name, kernel] : sample.whole->kernels) all.add_ranks(kernel, 1);
    std::erase(all.rank_ns, 0);
    most = std::max({most, all.rank_ns.size(), size_t{1}});
  }
  return most;
}

std::set<Device> devices_in(std::span<const Sample> samples) {
  std::set<Device> devices;
  for (const Sample& sample : samples) devices.insert(sample.devices.begin(), sample.devices.end());
  return devices;
}

}  // namespace

std::vector<Difference> definition_differences(const Identity& base, const Identity& now) {
  std::vector<Difference> found;
  if (!base.definition.empty() && !now.definition.empty()) {
    std::map<std::string, std::pair<std::string, std::string>> settings;
    for (const auto& [key, value] : base.definition) settings[key].first = masked(value);
    for (const auto& [key, value] : now.definition) settings[key].second = masked(value);
    for (const auto& [key, values] : settings) {
      const bool added_or_removed =
          key.starts_with("metric.") && (values.first.empty() || values.second.empty());
      if (!equal_but_for_masks(values.first, values.second) && !added_or_removed)
        found.push_back(setting(key, values.first, values.second));
    }
  }
  std::map<std::string_view, const Metric*> by_name;
  for (const Metric& metric : base.metrics) by_name[metric.name] = &metric;
  for (const Metric& metric : now.metrics) {
    if (!by_name.contains(metric.name)) continue;
    const Metric* old = by_name.at(metric.name);
    if (old->unit != metric.unit)
      found.push_back(setting("the unit of " + metric.name, old->unit, metric.unit));
    if (old->better != metric.better)
      found.push_back(setting("the better direction of " + metric.name, name_of(old->better),
                              name_of(metric.better)));
  }
  return found;
}

std::vector<Difference> row_differences(const std::vector<Metric>& base,
                                        std::span<const Sample> now) {
  std::map<std::string_view, const Metric*> by_name;
  for (const Metric& row : base) by_name[row.name] = &row;
  std::set<std::string> told{kPrintedUnit, kCompleted, kTableHeading};
  std::vector<Difference> found;
  for (const Metric& row : metrics_of({}, now)) {
    const auto old = by_name.find(row.name);
    if (old == by_name.end()) continue;
    for (const auto& [key, value] : row.settings) {
      const std::string before = value_in(old->second->settings, key, value);
      if (before != value && told.insert(key).second) found.push_back(setting(key, before, value));
    }
  }
  return found;
}

std::vector<Difference> unmeasured_memory(const Rules& rules, std::span<const Sample> base,
                                          std::span<const Sample> now) {
  std::vector<Difference> found;
  for (const std::string& name : {std::string(kHostMemory), std::string(kGpuMemory)}) {
    const auto has_it = [&](const Sample& sample) {
      return sample.memory.contains(name) || sample.metrics.contains(name);
    };
    if (rules.asks_for(name) && !base.empty() &&
        (std::ranges::none_of(base, has_it) || std::ranges::none_of(now, has_it)))
      found.push_back({Difference::Kind::NotMeasured, name});
  }
  return found;
}

std::vector<Difference> capture_doubts(std::span<const Sample> base, std::span<const Sample> now) {
  std::vector<Difference> doubts;
  for (const auto& [side, samples] : {std::pair("old", base), {"new", now}}) {
    const auto sample = std::ranges::find_if(samples, &Sample::unsound);
    if (sample == samples.end()) continue;
    doubts.push_back({Difference::Kind::UnsoundCapture,
                      std::ranges::find(sample->flaws, false, &Flaw::left_out)->text, side});
  }
  return doubts;
}

std::vector<Difference> gpu_differences(std::span<const Sample> base, std::span<const Sample> now) {
  const size_t base_ranks = ranks_in(base);
  const size_t new_ranks = ranks_in(now);
  if (new_ranks > 0 && base_ranks > 0 && new_ranks != base_ranks)
    return {
        {Difference::Kind::GpuCount, "", std::to_string(base_ranks), std::to_string(new_ranks)}};
  const auto before = devices_in(base);
  const auto after = devices_in(now);
  if (before.empty() || after.empty()) return {};
  const auto lacks = [](const std::set<Device>& side, const Device& device) {
    return std::ranges::none_of(side,
                                [&](const Device& other) { return same_model(other, device); });
  };
  for (const Device& device : after) {
    if (lacks(before, device)) return {other_gpu(*before.begin(), device)};
  }
  for (const Device& device : before) {
    if (lacks(after, device)) return {other_gpu(device, *after.begin())};
  }
  return {};
}

std::vector<Difference> differences_between(const Provenance& base, const Provenance& now) {
  auto found = definition_differences(base.workload, now.workload);
  if (same_model(base.origin.gpu, now.origin.gpu)) {
    std::ranges::move(gpu_differences(base.samples, now.samples), std::back_inserter(found));
  } else {
    found.push_back(other_gpu(base.origin.gpu, now.origin.gpu));
  }
  return found;
}

}  // namespace kernelgate
