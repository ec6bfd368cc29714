#include "capture/builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <set>

#include "model/kernel_name.h"
#include "util/unicode.h"

namespace kernelgate {

void TraceBuilder::begin_process() {
  trace_.processes.emplace_back();
  agents_.clear();
  agent_devices_.clear();
}

uint32_t TraceBuilder::name(std::string_view text) {
  if (const auto known = names_.find(text); known != names_.end()) return known->second;
  const auto index = static_cast<uint32_t>(trace_.names.size());
  trace_.names.push_back(valid_utf8(text));
  names_.emplace(spellings_.emplace_back(text), index);
  return index;
}

uint32_t TraceBuilder::kernel_name(std::string_view text) {
  if (const auto known = kernel_names_.find(text); known != kernel_names_.end())
    return known->second;
  const uint32_t index = name(normalize_kernel_name(text));
  kernel_names_.emplace(spellings_.emplace_back(text), index);
  return index;
}

void TraceBuilder::describe_agent(const std::string& agent, const std::string& node,
                                  Device device) {
  if (device.name == "unknown") device.name.clear();
  agents_[agent] = {node, std::move(device)};
}

uint32_t TraceBuilder::device(std::string_view agent) {
  if (const auto known = agent_devices_.find(agent); known != agent_devices_.end())
    return known->second;
  const auto described = agents_.find(agent);
  const Agent found =
      described == agents_.end() ? Agent{std::string(agent), {}} : described->second;
  const auto [entry, is_new] =
      devices_.try_emplace({found.node, found.device}, trace_.devices.size());
  if (is_new) trace_.devices.push_back(found.device);
  agent_devices_.emplace(agent, entry->second);
  return entry->second;
}

void TraceBuilder::use_only_model_of_agents() {
  std::set<Device> models;
  for (const auto& [label, agent] : agents_) models.insert(agent.device);
  if (models.size() == 1) device(agents_.begin()->first);
}

uint32_t TraceBuilder::variant(const Variant& variant) {
  const auto [entry, is_new] = variants_.try_emplace(variant, trace_.variants.size());
  if (is_new) trace_.variants.push_back(variant);
  return entry->second;
}

Trace TraceBuilder::finish() {
  // Files from before ROCm 6.3 have no dispatch ids, which leaves the order of starting.
  const auto launch_order = [](const Dispatch& dispatch) {
    return std::pair(dispatch.id, dispatch.time.start);
  };
  for (ProcessTrace& process : trace_.processes) {
    if (!std::ranges::is_sorted(process.dispatches, {}, launch_order)) {
      std::ranges::sort(process.dispatches, {}, launch_order);
    }
  }
  return std::move(trace_);
}

std::string interval_fault(uint64_t start, uint64_t end) {
  constexpr uint64_t kMonthNs = 31ULL * 24 * 3600 * 1'000'000'000;
  if (std::max(start, end) > std::numeric_limits<int64_t>::max())
    return "a timestamp is out of range";
  if (end < start) return fmt::format("the end ({}) is before the start ({})", end, start);
  if (end - start > kMonthNs)
    return fmt::format("a record from {} to {} lasts over a month", start, end);
  return {};
}

bool is_range_domain(std::string_view domain) {
  return domain.starts_with("MARKER_CORE");
}

bool is_hip_domain(std::string_view domain) {
  return domain.starts_with("HIP_RUNTIME");
}

}  // namespace kernelgate
