#include "gate/verdict/comparable.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

std::string change(std::string_view what, std::string_view base, std::string_view now) {
  constexpr size_t kLongest = 160;
  // Long commands mostly differ near their end.
  const auto common = static_cast<size_t>(std::ranges::mismatch(base, now).in1 - base.begin());
  const size_t cut =
      common > kLongest / 2 ? base.rfind(' ', common - kLongest / 4) : std::string_view::npos;
  const auto shown = [&](std::string_view text) {
    if (text.empty()) return std::string("nothing");
    return "'" +
           shorten(cut == std::string_view::npos ? std::string(text)
                                                 : "…" + std::string(text.substr(cut)),
                   kLongest) +
           "'";
  };
  return fmt::format("{} was {} and is {}", what, shown(base), shown(now));
}

std::string label(const Device& device) {
  return std::string(trim(device.arch + " " + device.name));
}

bool same_model(const Device& a, const Device& b) {
  const auto known = [](const std::string& text) { return !text.empty() && text != "unknown"; };
  const auto agree = [&](const std::string& x, const std::string& y) {
    return !known(x) || !known(y) || x == y;
  };
  return agree(a.arch, b.arch) && agree(a.name, b.name);
}

/// The most GPUs that one of the samples ran kernels on; zero if they don't say.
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

std::vector<std::string> definition_differences(const Identity& base, const Identity& now) {
  std::vector<std::string> found;
  if (!base.definition.empty() && !now.definition.empty()) {
    std::map<std::string, std::pair<std::string, std::string>> settings;
    for (const auto& [key, value] : base.definition) settings[key].first = value;
    for (const auto& [key, value] : now.definition) settings[key].second = value;
    for (const auto& [key, values] : settings) {
      const bool added_or_removed =
          key.starts_with("metric.") && (values.first.empty() || values.second.empty());
      if (values.first != values.second && !added_or_removed)
        found.push_back(change(key, values.first, values.second));
    }
  }
  for (const Metric& metric : now.metrics) {
    const auto old = std::ranges::find(base.metrics, metric.name, &Metric::name);
    if (old == base.metrics.end()) continue;
    if (old->unit != metric.unit)
      found.push_back(change("the unit of " + metric.name, old->unit, metric.unit));
    if (old->better != metric.better)
      found.push_back(change("the better direction of " + metric.name, name_of(old->better),
                             name_of(metric.better)));
  }
  return found;
}

std::vector<std::string> gpu_differences(const Origin& base, std::span<const Sample> base_samples,
                                         const Origin& now, std::span<const Sample> new_samples) {
  if (!same_model(base.gpu, now.gpu)) return {change("the GPU", label(base.gpu), label(now.gpu))};
  const size_t base_ranks = ranks_in(base_samples);
  const size_t new_ranks = ranks_in(new_samples);
  if (new_ranks > 0 && new_ranks < base_ranks)
    return {fmt::format("it ran on {} and now on {}, as if a rank was lost",
                        count_of(base_ranks, "GPU"), new_ranks)};
  const auto before = devices_in(base_samples);
  const auto after = devices_in(new_samples);
  if (before.empty() || after.empty()) return {};
  const auto lacks = [](const std::set<Device>& side, const Device& device) {
    return std::ranges::none_of(side,
                                [&](const Device& other) { return same_model(other, device); });
  };
  for (const Device& device : after) {
    if (lacks(before, device)) return {change("the GPU", label(*before.begin()), label(device))};
  }
  for (const Device& device : before) {
    if (lacks(after, device)) return {change("the GPU", label(device), label(*after.begin()))};
  }
  return {};
}

std::vector<std::string> environment_notes(const Origin& base, const Origin& now) {
  if (base.rocm.empty() || now.rocm.empty() || base.rocm == now.rocm) return {};
  return {fmt::format("ROCm changed from {} to {}, which can move results by itself.", base.rocm,
                      now.rocm)};
}

}  // namespace kernelgate
