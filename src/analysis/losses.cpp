#include "analysis/losses.h"

#include <algorithm>

#include "analysis/launches.h"

namespace kernelgate {
namespace {

/// Whether the dispatches that start at zero lack their start. A trace may well begin at zero.
bool zero_is_unset(const ProcessTrace& process) {
  constexpr int64_t kSecondNs = 1'000'000'000;
  size_t at_zero = 0;
  int64_t latest_end = 0;
  int64_t next_start = INT64_MAX;
  for (const Dispatch& dispatch : process.dispatches) {
    if (dispatch.time.start > 0) {
      next_start = std::min(next_start, dispatch.time.start);
    } else {
      ++at_zero;
      latest_end = std::max(latest_end, dispatch.time.end);
    }
  }
  if (next_start == INT64_MAX) return false;
  const bool launched_later = process.dispatches.front().time.start > 0;
  return latest_end > 60 * kSecondNs ||
         ((at_zero > 1 || launched_later) && next_start - latest_end > kSecondNs);
}

std::vector<size_t> untimed_dispatches(const Trace& trace, const ProcessTrace& process) {
  // Some profilers round to microseconds, so a short kernel may take no time.
  constexpr int64_t kNeverRoundedAwayNs = 20'000;
  const auto& dispatches = process.dispatches;
  const auto has_zero = [](const Dispatch& d) { return d.time.start == 0 || d.time.length() == 0; };
  if (std::ranges::none_of(dispatches, has_zero)) return {};
  std::vector<int64_t> shortest(trace.variants.size());
  for (const Dispatch& dispatch : dispatches) {
    int64_t& ns = shortest[dispatch.variant];
    if (!has_zero(dispatch) && (ns == 0 || dispatch.time.length() < ns))
      ns = dispatch.time.length();
  }
  const bool start_is_unset = zero_is_unset(process);
  std::vector<size_t> untimed;
  for (size_t i = 0; i < dispatches.size(); ++i) {
    const auto [start, end] = dispatches[i].time;
    if (end == 0 || (start == 0 && start_is_unset) ||
        (start == end && shortest[dispatches[i].variant] >= kNeverRoundedAwayNs))
      untimed.push_back(i);
  }
  return untimed;
}

size_t missing_ids(const ProcessTrace& process) {
  const auto& dispatches = process.dispatches;
  if (!process.ids_are_consecutive || dispatches.empty()) return 0;
  const size_t span = size_t{dispatches.back().id} - dispatches.front().id + 1;
  // Ids that repeat are those of several processes, pasted into one file.
  if (span <= dispatches.size() ||
      std::ranges::adjacent_find(dispatches, {}, &Dispatch::id) != dispatches.end())
    return 0;
  return span - dispatches.size();
}

/// Whether one count runs through all processes, as in a trace that was split into files.
bool processes_share_ids(const Trace& trace) {
  size_t count = 0;
  uint32_t first = UINT32_MAX;
  uint32_t last = 0;
  for (const ProcessTrace& process : trace.processes) {
    if (process.dispatches.empty()) continue;
    count += process.dispatches.size();
    first = std::min(first, process.dispatches.front().id);
    last = std::max(last, process.dispatches.back().id);
  }
  if (count == 0 || count != size_t{last} - first + 1) return false;
  std::vector<bool> seen(count);
  for (const ProcessTrace& process : trace.processes) {
    for (const Dispatch& dispatch : process.dispatches) seen[dispatch.id - first] = true;
  }
  return std::ranges::find(seen, false) == seen.end();
}

}  // namespace

std::vector<Losses> find_losses(const Trace& trace) {
  std::vector<Losses> all;
  for (const ProcessTrace& process : trace.processes)
    all.push_back(
        {untimed_dispatches(trace, process), missing_ids(process), check_launches(trace, process)});
  if (std::ranges::any_of(all, &Losses::missing_ids) && processes_share_ids(trace)) {
    for (Losses& losses : all) losses.missing_ids = 0;
  }
  return all;
}

}  // namespace kernelgate
