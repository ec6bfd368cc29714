#include "analysis/collectives.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "util/parsing/regex.h"

namespace kernelgate {
namespace {

/// The durations of one kernel's calls in launch order, by device.
using Calls = std::map<uint32_t, std::vector<int64_t>>;

std::map<std::string_view, Calls> collective_calls(const Trace& trace, const Selection& selection) {
  std::map<std::string_view, Calls> calls;
  std::vector<std::vector<int64_t>*> lists;
  for (const Variant& variant : trace.variants) {
    const std::string& name = trace.names[variant.name];
    lists.push_back(is_collective(name) ? &calls[name][variant.device] : nullptr);
  }
  for_each_selected(trace, selection, [&](const Dispatch& dispatch) {
    if (auto* list = lists[dispatch.variant]) list->push_back(dispatch.time.length());
  });
  for (auto& [name, devices] : calls)
    std::erase_if(devices, [](const auto& device) { return device.second.empty(); });
  return calls;
}

/// The rank that reaches a collective last does not wait, so that rank's time is the work, and the
/// other ranks' extra time is waiting.
void add_waiting(KernelSummary& kernel, Calls& calls, std::vector<DeviceSummary>& devices) {
  const size_t count = calls.begin()->second.size();
  const bool paired =
      std::ranges::all_of(calls, [&](const auto& device) { return device.second.size() == count; });
  // Where ranks make different numbers of calls, the calls cannot be paired, so each rank's calls
  // are replaced by their mean, with their number as its weight.
  std::map<uint32_t, int64_t> weights;
  for (auto& [device, times] : calls) {
    weights[device] = paired ? 1 : std::ssize(times);
    if (!paired)
      times = {std::accumulate(times.begin(), times.end(), int64_t{0}) / std::ssize(times)};
  }
  kernel.wait_ns = 0;
  for (size_t i = 0; i < calls.begin()->second.size(); ++i) {
    const auto last =
        std::ranges::min_element(calls, {}, [&](const auto& device) { return device.second[i]; });
    for (const auto& [device, times] : calls) {
      const int64_t waited = (times[i] - last->second[i]) * weights.at(device);
      *kernel.wait_ns += waited;
      kernel.rank_ns[device] -= waited;
      devices[device].wait_ns += waited;
      devices[last->first].awaited_ns += waited;
    }
  }
}

}  // namespace

bool is_collective(const std::string& kernel) {
  static const Regex kCollective(
      R"((?i)\b([nr]ccl(Dev)?Kernel|msccl(pp)?(Kernel|::)|cross_device_reduce))");
  return kCollective.found_in(kernel);
}

void add_balance(Summary& summary, const Trace& trace, const Selection& selection) {
  const auto active = std::ranges::count_if(
      summary.devices, [](const DeviceSummary& device) { return device.kernel_ns > 0; });
  if (active < 2 || !trace.totals.empty()) return;
  auto calls = collective_calls(trace, selection);
  for (KernelSummary& kernel : summary.kernels) {
    const auto found = calls.find(kernel.name);
    if (found != calls.end() && found->second.size() > 1)
      add_waiting(kernel, found->second, summary.devices);
  }
  Balance& balance = summary.balance.emplace();
  int64_t most_work = 0;
  for (const DeviceSummary& device : summary.devices) {
    balance.wait_ns += device.wait_ns;
    most_work = std::max(most_work, device.kernel_ns.value_or(0) - device.wait_ns);
  }
  balance.work_ns = summary.kernel_ns - balance.wait_ns;
  if (balance.work_ns > 0)
    balance.imbalance = static_cast<double>(most_work) * static_cast<double>(active) /
                            static_cast<double>(balance.work_ns) -
                        1;
  if (balance.wait_ns > 0)
    balance.awaited_rank =
        std::ranges::max_element(summary.devices, {}, &DeviceSummary::awaited_ns) -
        summary.devices.begin();
}

}  // namespace kernelgate
