#include "analysis/collectives.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "util/parsing/regex.h"

namespace kernelgate {
namespace {

using Calls = std::vector<const Dispatch*>;
/// One kernel's calls in launch order, by device.
using RankCalls = std::map<uint32_t, Calls>;
using Visit = std::function<void(const Wait&)>;

int64_t length_of(const Dispatch* call) {
  return call->time.length();
}

/// Visits each set of calls that belong together: the nth call of every rank. With `overlapping`,
/// only those that run at the same time, since the clocks of different hosts do not agree.
template <typename VisitMeeting>
void for_each_meeting(const RankCalls& ranks, bool overlapping, VisitMeeting visit) {
  Calls calls;
  for (size_t i = 0; i < ranks.begin()->second.size(); ++i) {
    calls.clear();
    for (const auto& [device, own] : ranks) calls.push_back(own[i]);
    std::ranges::stable_sort(calls, {}, [](const Dispatch* call) { return call->time.start; });
    for (size_t from = 0, to = 0; from < calls.size(); from = to) {
      int64_t first_end = calls[to++]->time.end;
      for (; to < calls.size() && (!overlapping || calls[to]->time.start <= first_end); ++to)
        first_end = std::min(first_end, calls[to]->time.end);
      visit(std::span(calls).subspan(from, to - from));
    }
  }
}

bool start_apart_and_end_together(const RankCalls& ranks) {
  constexpr int64_t kTimesAsFarApart = 4;
  int64_t starts = 0;
  int64_t ends = 0;
  size_t meetings = 0;
  for_each_meeting(ranks, /*overlapping=*/true, [&](std::span<const Dispatch*> calls) {
    const auto [first, last] =
        std::ranges::minmax(calls, {}, [](const Dispatch* call) { return call->time.end; });
    starts += calls.back()->time.start - calls.front()->time.start;
    ends += last->time.end - first->time.end;
    meetings += calls.size() > 1 ? 1 : 0;
  });
  return 2 * meetings > ranks.begin()->second.size() && starts > kTimesAsFarApart * ends;
}

/// Where ranks make different numbers of calls, the calls cannot be paired. The rank with the
/// shortest mean call then stands for the work.
void visit_unpaired(const RankCalls& ranks, const Visit& visit) {
  std::map<uint32_t, double> means;
  for (const auto& [device, calls] : ranks) {
    for (const Dispatch* call : calls)
      means[device] += static_cast<double>(length_of(call)) / static_cast<double>(calls.size());
  }
  const auto [last, work] =
      *std::ranges::min_element(means, {}, [](auto mean) { return mean.second; });
  for (const auto& [device, calls] : ranks) {
    const double waiting = means[device] > 0 ? 1 - work / means[device] : 0;
    for (const Dispatch* call : calls)
      visit({call, std::llround(waiting * static_cast<double>(length_of(call))), last});
  }
}

}  // namespace

bool is_collective(const std::string& kernel) {
  static const Regex kCollective(
      R"((?i)\b([nr]ccl(Dev)?Kernel|msccl(pp)?(Kernel|::)|cross_device_reduce))");
  return kCollective.found_in(kernel);
}

void for_each_wait(const Trace& trace, const Selection& selection, const Visit& visit) {
  if (trace.devices.size() < 2 || !trace.totals.empty()) return;
  std::map<uint32_t, RankCalls> kernels;
  std::vector<Calls*> lists;
  for (const Variant& variant : trace.variants)
    lists.push_back(&kernels[variant.name][variant.device]);
  for_each_selected(trace, selection, [&](const Dispatch& dispatch) {
    lists[dispatch.variant]->push_back(&dispatch);
  });
  for (auto& [name, ranks] : kernels) {
    std::erase_if(ranks, [](const auto& rank) { return rank.second.empty(); });
    if (ranks.size() < 2) continue;
    const size_t count = ranks.begin()->second.size();
    const bool paired =
        std::ranges::all_of(ranks, [&](const auto& rank) { return rank.second.size() == count; });
    const bool known = is_collective(trace.names[name]);
    if (known && !paired) visit_unpaired(ranks, visit);
    if (!paired || !(known || start_apart_and_end_together(ranks))) continue;
    // The rank that comes last does not wait, so its time is the work.
    for_each_meeting(ranks, /*overlapping=*/!known, [&](std::span<const Dispatch*> calls) {
      const Dispatch* last = std::ranges::min(calls, {}, length_of);
      for (const Dispatch* call : calls)
        visit({call, length_of(call) - length_of(last), trace.variants[last->variant].device});
    });
  }
}

void add_balance(Summary& summary, const Trace& trace, const Selection& selection) {
  const auto active = std::ranges::count_if(
      summary.devices, [](const DeviceSummary& device) { return device.kernel_ns > 0; });
  if (active < 2 || !trace.totals.empty()) return;
  std::map<std::string_view, KernelSummary*> by_name;
  for (KernelSummary& kernel : summary.kernels) by_name[kernel.name] = &kernel;
  for_each_wait(trace, selection, [&](const Wait& wait) {
    const Variant& variant = trace.variants[wait.dispatch->variant];
    KernelSummary& kernel = *by_name.at(trace.names[variant.name]);
    kernel.wait_ns = kernel.wait_ns.value_or(0) + wait.ns;
    kernel.rank_ns[variant.device] -= wait.ns;
    summary.devices[variant.device].wait_ns += wait.ns;
    summary.devices[wait.awaited].awaited_ns += wait.ns;
  });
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
