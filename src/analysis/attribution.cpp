#include "analysis/attribution.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "analysis/intervals.h"

namespace kernelgate {
namespace {

/// Which range was open on the launching thread, by correlation id.
class Launchers {
 public:
  explicit Launchers(const ProcessTrace& process) {
    for (uint32_t i = 0; i < process.ranges.size(); ++i) {
      const HostSpan& range = process.ranges[i];
      threads_[range.thread].ranges.push_back(i);
      if (range.correlation != 0) ranges_[range.correlation] = i;
    }
    for (const HostSpan& call : process.api_calls) {
      if (const auto thread = threads_.find(call.thread); thread != threads_.end())
        thread->second.calls.push_back(&call);
    }
    for (const auto& [id, thread] : threads_) add_calls(process, thread);

    const auto tied = [&](const Dispatch& dispatch) {
      return ranges_.contains(dispatch.correlation);
    };
    usable_ = std::ranges::any_of(process.dispatches, tied);
    // With API tracing on, an id that leads nowhere is a call that the capture does not hold.
    unknown_id_is_unranged_ = process.api_calls.empty();
  }

  [[nodiscard]] bool usable() const { return usable_; }

  /// A range, kNoRange if it was launched outside all of them, or nothing if the ids cannot tell.
  [[nodiscard]] std::optional<uint32_t> of(const Event& event) const {
    if (const auto found = ranges_.find(event.correlation); found != ranges_.end())
      return found->second;
    if (unknown_id_is_unranged_ && threads_.contains(event.thread)) return kNoRange;
    return std::nullopt;
  }

 private:
  struct Thread {
    std::vector<uint32_t> ranges;
    std::vector<const HostSpan*> calls;
  };

  void add_calls(const ProcessTrace& process, const Thread& thread) {
    std::vector<Interval> ranges;
    std::vector<Interval> starts;
    for (const uint32_t index : thread.ranges) ranges.push_back(process.ranges[index].time);
    for (const HostSpan* call : thread.calls)
      starts.push_back({call->time.start, call->time.start});
    const auto owners = most_overlapped(starts, ranges);
    for (size_t i = 0; i < owners.size(); ++i) {
      if (thread.calls[i]->correlation == 0) continue;
      ranges_[thread.calls[i]->correlation] =
          owners[i] == kNoRange ? kNoRange : thread.ranges[owners[i]];
    }
  }

  std::map<uint32_t, Thread> threads_;  ///< Those that open ranges.
  std::unordered_map<uint32_t, uint32_t> ranges_;
  bool usable_ = false;
  bool unknown_id_is_unranged_ = false;
};

template <typename Events>
std::vector<Owner> owners_of(const Events& events, std::span<const Interval> ranges,
                             const Launchers* launchers) {
  std::vector<Owner> owners(events.size(), {kNoRange, 0});
  std::vector<uint32_t> untied;
  std::vector<Interval> times;
  for (uint32_t i = 0; i < events.size(); ++i) {
    if (const auto range = launchers ? launchers->of(events[i]) : std::nullopt) {
      owners[i] = {*range, *range == kNoRange ? 0 : events[i].time.length()};
    } else {
      untied.push_back(i);
      times.push_back(events[i].time);
    }
  }
  if (times.empty()) return owners;
  const auto overlapped = most_overlapped(times, ranges);
  for (size_t i = 0; i < untied.size(); ++i) {
    if (overlapped[i] != kNoRange)
      owners[untied[i]] = {overlapped[i], overlap(times[i], ranges[overlapped[i]])};
  }
  return owners;
}

}  // namespace

Ownership attribute(const ProcessTrace& process, Attribution wanted) {
  if (process.ranges.empty()) return {};
  std::vector<Interval> ranges(process.ranges.size());
  std::ranges::transform(process.ranges, ranges.begin(), &HostSpan::time);
  std::optional<Launchers> launchers;
  if (wanted == Attribution::Launch) launchers.emplace(process);
  const Launchers* used = launchers && launchers->usable() ? &*launchers : nullptr;
  return {used ? Attribution::Launch : Attribution::Overlap,
          owners_of(process.dispatches, ranges, used), owners_of(process.copies, ranges, used)};
}

}  // namespace kernelgate
