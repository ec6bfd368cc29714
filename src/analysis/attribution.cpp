#include "analysis/attribution.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>

#include "util/sort.h"

namespace kernelgate {
namespace {

/// The innermost range that is open from each time on, in the order of the times.
using OpenRanges = std::vector<std::pair<int64_t, uint32_t>>;

OpenRanges open_ranges(const ProcessTrace& process, const std::vector<uint32_t>& indices) {
  std::vector<Interval> ranges;
  std::vector<Interval> moments;
  for (const uint32_t index : indices) {
    const auto [start, end] = ranges.emplace_back(process.ranges[index].time);
    moments.insert(moments.end(), {{start, start}, {end + 1, end + 1}});
  }
  std::ranges::sort(moments);
  const auto owners = most_overlapped(moments, ranges);
  OpenRanges open{{INT64_MIN, kNoRange}};
  for (size_t i = 0; i < moments.size(); ++i)
    open.emplace_back(moments[i].start, owners[i] == kNoRange ? kNoRange : indices[owners[i]]);
  return open;
}

/// Ties events to the range that was open on their launching thread, by correlation id.
class LaunchCorrelator {
 public:
  explicit LaunchCorrelator(const ProcessTrace& process) : process_(process) {
    for (uint32_t i = 0; i < process.ranges.size(); ++i) {
      const HostSpan& range = process.ranges[i];
      threads_[range.thread].push_back(i);
      if (range.correlation != 0) ranges_[range.correlation] = i;
    }
    if (process.api_calls.empty()) return;
    for (const auto& [thread, indices] : threads_) open_[thread] = open_ranges(process, indices);
  }

  /// Returns whether any event was tied to a range.
  template <typename Events>
  bool tie(const Events& events, std::vector<Owner>& owners) const {
    bool any = false;
    for (size_t i = 0; i < events.size() && !ranges_.empty(); ++i) {
      const auto found = ranges_.find(events[i].correlation);
      if (found != ranges_.end()) owners[i] = {found->second, true};
      any = any || found != ranges_.end();
      // With API tracing on, an id that leads nowhere is a call that the capture does not hold.
      if (open_.empty() && threads_.contains(events[i].thread)) owners[i].by_launch = true;
    }
    return (!open_.empty() && !events.empty() && tie_through_calls(events, owners)) || any;
  }

 private:
  template <typename Events>
  bool tie_through_calls(const Events& events, std::vector<Owner>& owners) const {
    FlatVector<uint32_t> order(events.size());
    std::iota(order.begin(), order.end(), 0U);
    const auto correlation = [&](uint32_t i) { return events[i].correlation; };
    sort_by_key(std::span(order), correlation);
    bool any = false;
    uint32_t first_call = UINT32_MAX;
    process_.api_calls.for_each([&](const HostSpan& call) {
      if (call.correlation != 0) first_call = std::min(first_call, call.correlation);
      const auto range = call.correlation == 0 ? std::nullopt : range_around(call);
      if (!range) return;
      for (const uint32_t i : std::ranges::equal_range(order, call.correlation, {}, correlation)) {
        // A launch is one call. Stopping here keeps a file that repeats one id from taking
        // quadratic time.
        if (owners[i].by_launch && any) break;
        owners[i] = {*range, true};
        any = true;
      }
    });
    // When recording starts, the GPU may still be working off earlier launches.
    for (const uint32_t i : order) {
      if (correlation(i) >= first_call) break;
      if (correlation(i) != 0 && any) owners[i].by_launch = true;
    }
    return any;
  }

  /// The range that was open during an API call. Nothing if the call's thread opens no ranges.
  [[nodiscard]] std::optional<uint32_t> range_around(const HostSpan& call) const {
    std::optional<uint32_t> range;
    for (const uint32_t thread : {call.thread, kEveryThread}) {
      const auto found = open_.find(thread);
      if (found != open_.end() && range.value_or(kNoRange) == kNoRange)
        range = std::ranges::upper_bound(found->second, std::pair(call.time.start, UINT32_MAX))[-1]
                    .second;
    }
    return range;
  }

  const ProcessTrace& process_;
  std::map<uint32_t, std::vector<uint32_t>> threads_;
  std::unordered_map<uint32_t, uint32_t> ranges_;
  std::map<uint32_t, OpenRanges> open_;  ///< By thread. Empty without API calls.
};

/// Gives each untied event to the range that it overlaps most. Batches keep the memory proportional
/// to the ranges rather than to the events.
template <typename Events>
void add_by_overlap(const Events& events, std::span<const Interval> ranges,
                    std::vector<Owner>& owners) {
  const size_t batch = std::max<size_t>(100'000, 4 * ranges.size());
  for (size_t from = 0; from < events.size(); from += batch) {
    std::vector<size_t> untied;
    std::vector<Interval> times;
    for (size_t i = from; i < std::min(from + batch, events.size()); ++i) {
      if (owners[i].by_launch) continue;
      untied.push_back(i);
      times.push_back(events[i].time);
    }
    if (times.empty()) continue;
    const auto overlapped = most_overlapped(times, ranges);
    for (size_t i = 0; i < untied.size(); ++i) owners[untied[i]] = {overlapped[i], false};
  }
}

}  // namespace

Ownership attribute(const ProcessTrace& process, Attribution wanted) {
  if (process.ranges.empty()) return {};
  Ownership owners{Attribution::Overlap, std::vector<Owner>(process.dispatches.size()),
                   std::vector<Owner>(process.copies.size())};
  if (wanted == Attribution::Launch) {
    const LaunchCorrelator correlator(process);
    if (correlator.tie(process.dispatches, owners.dispatches)) {
      owners.method = Attribution::Launch;
      correlator.tie(process.copies, owners.copies);
    } else {
      std::ranges::fill(owners.dispatches, Owner{});
    }
  }
  std::vector<Interval> ranges(process.ranges.size());
  std::ranges::transform(process.ranges, ranges.begin(), &HostSpan::time);
  add_by_overlap(process.dispatches, ranges, owners.dispatches);
  add_by_overlap(process.copies, ranges, owners.copies);
  return owners;
}

}  // namespace kernelgate
