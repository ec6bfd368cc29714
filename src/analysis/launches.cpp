#include "analysis/launches.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <span>

#include "util/parsing/regex.h"
#include "util/sort.h"

namespace kernelgate {
namespace {

enum class CallKind : uint8_t { Other, Kernel, Graph, Copy, Wait, BeginCapture, EndCapture };

CallKind call_kind(std::string_view name) {
  static const std::vector<std::pair<Regex, CallKind>> kKinds{
      {Regex(R"(\A\w*GraphLaunch)"), CallKind::Graph},
      {Regex(R"(\A\w*Launch(Cooperative)?Kernel)"), CallKind::Kernel},
      {Regex(R"(\A\w*Mem(cpy|set))"), CallKind::Copy},
      {Regex(R"(\A\w*Synchronize)"), CallKind::Wait},
      {Regex(R"(\A\w*StreamBeginCapture)"), CallKind::BeginCapture},
      {Regex(R"(\A\w*StreamEndCapture)"), CallKind::EndCapture}};
  if (!name.starts_with("hip") && !name.starts_with("cu")) return CallKind::Other;
  for (const auto& [pattern, kind] : kKinds) {
    if (pattern.found_in(name)) return kind;
  }
  return CallKind::Other;
}

/// A process's dispatches, by the call that launched them.
class LaunchedDispatches {
 public:
  explicit LaunchedDispatches(const ProcessTrace& process)
      : dispatches_(process.dispatches), order_(dispatches_.size()) {
    std::iota(order_.begin(), order_.end(), 0U);
    sort_by_key(std::span(order_),
                [this](uint32_t i) { return uint64_t{dispatches_[i].correlation} << 32U | i; });
  }

  /// Their indices in launch order. If there are none, the span still marks their place.
  [[nodiscard]] std::span<const uint32_t> of(uint32_t correlation) const {
    return std::ranges::equal_range(order_, correlation, {},
                                    [this](uint32_t i) { return dispatches_[i].correlation; });
  }

  /// How many dispatches precede those of the call.
  [[nodiscard]] size_t before(uint32_t correlation) const {
    return static_cast<size_t>(of(correlation).data() - order_.begin());
  }

  /// The idle time between the dispatches on either side of a call that has none.
  [[nodiscard]] std::optional<int64_t> room_at(uint32_t correlation) const {
    const size_t next = before(correlation);
    if (next == 0 || next == order_.size()) return std::nullopt;
    return std::abs(dispatches_[order_[next]].time.start - dispatches_[order_[next - 1]].time.end);
  }

 private:
  const FlatVector<Dispatch>& dispatches_;
  FlatVector<uint32_t> order_;
};

/// The stretches without a kernel or a copy that are too long for the latency of a launch or a
/// wait.
class LongPauses {
 public:
  explicit LongPauses(const ProcessTrace& process) {
    FlatVector<Interval> work;
    for (const Event& event : process.dispatches) work.push_back(event.time);
    for (const Event& event : process.copies) work.push_back(event.time);
    sort_by_key(std::span(work), [](const Interval& time) { return time.start; });
    int64_t idle_since = 0;
    for (const Interval& time : work) {
      if (time.start - idle_since >= kShortestNs) pauses_.push_back({idle_since, time.start});
      idle_since = std::max(idle_since, time.end);
    }
    pauses_.push_back({idle_since, INT64_MAX});
  }

  [[nodiscard]] int64_t within(const Interval& time) const {
    int64_t sum = 0;
    for (auto pause = std::ranges::upper_bound(pauses_, time.start, {}, &Interval::end);
         pause != pauses_.end() && pause->start < time.end; ++pause) {
      const int64_t ns = std::min(pause->end, time.end) - std::max(pause->start, time.start);
      if (ns >= kShortestNs) sum += ns;
    }
    return sum;
  }

 private:
  static constexpr int64_t kShortestNs = 200'000;
  std::vector<Interval> pauses_;
};

class LaunchChecker {
 public:
  LaunchChecker(const Trace& trace, const ProcessTrace& process)
      : trace_(trace), process_(process), launched_(process) {
    std::ranges::transform(trace.names, std::back_inserter(kinds_), call_kind);
    copies_.assign(process.copies.begin(), process.copies.end());
    std::ranges::sort(copies_, {}, &Event::correlation);
  }

  LaunchCheck run() {
    process_.api_calls.for_each([this](const HostSpan& call) { note_capture(call); });
    std::ranges::sort(capture_starts_);
    std::ranges::sort(capture_ends_);
    process_.api_calls.for_each([this](const HostSpan& call) { add(call); });
    if (check_.all.empty()) return {};
    // Kernels that no call accounts for may be those of the launches that seem to have none.
    const size_t earlier = launched_.before(first_id_) - launched_.of(0).size();
    if (process_.dispatches.size() >= earlier + claimed_ + unrecorded_.size()) {
      if (!unrecorded_.empty()) replays_.clear();
      unrecorded_.clear();
    }
    for (const HostSpan& call : unrecorded_) check_.unrecorded.push_back(call.time.start);
    check_.negligible = unrecorded_are_negligible();
    if (!replays_.empty()) check_replays();
    for (auto* times : {&check_.all, &check_.unrecorded, &check_.partial_graphs})
      std::ranges::sort(*times);
    return std::move(check_);
  }

 private:
  struct Replay {
    HostSpan call;
    std::span<const uint32_t> dispatches;
    int64_t idle_wait_ns = 0;
  };
  using Sequence = std::vector<uint32_t>;

  void note_capture(const HostSpan& call) {
    if (kinds_[call.name] == CallKind::BeginCapture) capture_starts_.push_back(call.time.start);
    if (kinds_[call.name] == CallKind::EndCapture) capture_ends_.push_back(call.time.start);
  }

  /// A launch during a stream capture only adds a node to a graph.
  [[nodiscard]] bool is_captured(const HostSpan& call) const {
    const auto count = [&](const std::vector<int64_t>& times) {
      return std::ranges::upper_bound(times, call.time.start) - times.begin();
    };
    return count(capture_starts_) > count(capture_ends_);
  }

  void add(const HostSpan& call) {
    const CallKind kind = kinds_[call.name];
    if (kind == CallKind::Wait) waits_.push_back(call);
    if (call.correlation == 0) return;
    first_id_ = std::min(first_id_, call.correlation);
    if (kind != CallKind::Kernel && kind != CallKind::Graph && kind != CallKind::Copy) return;
    const auto dispatches = launched_.of(call.correlation);
    claimed_ += dispatches.size();
    const bool recorded =
        !dispatches.empty() ||
        std::ranges::binary_search(copies_, call.correlation, {}, &Event::correlation);
    if (!recorded && is_captured(call)) return;
    if (kind == CallKind::Copy) {
      if (!recorded) unseen_copies_.push_back(call.time.start);
      return;
    }
    check_.all.push_back(call.time.start);
    if (!recorded) unrecorded_.push_back(call);
    if (kind == CallKind::Graph && !dispatches.empty()) replays_.push_back({call, dispatches});
  }

  [[nodiscard]] bool unrecorded_are_negligible() const {
    constexpr int64_t kOneIn = 200;
    if (std::ssize(unrecorded_) * kOneIn > std::ssize(check_.all)) return false;
    int64_t allowed_ns = 0;
    for (const Dispatch& dispatch : process_.dispatches) allowed_ns += dispatch.time.length();
    allowed_ns /= kOneIn;
    for (const HostSpan& call : unrecorded_) {
      const auto room = launched_.room_at(call.correlation);
      if (!room || *room > allowed_ns) return false;
      allowed_ns -= *room;
    }
    return true;
  }

  [[nodiscard]] Sequence names_in(const Replay& replay) const {
    Sequence names;
    for (const uint32_t i : replay.dispatches)
      names.push_back(trace_.variants[process_.dispatches[i].variant].name);
    std::ranges::sort(names);
    return names;
  }

  /// The first wait of the replay's thread, unless a copy that was not recorded could explain it.
  [[nodiscard]] const HostSpan* wait_for(const HostSpan& launch) const {
    const auto wait =
        std::ranges::lower_bound(waits_, thread_and_time(launch), {}, thread_and_time);
    if (wait == waits_.end() || wait->thread != launch.thread) return nullptr;
    const auto copy = std::ranges::lower_bound(unseen_copies_, launch.time.start);
    return copy != unseen_copies_.end() && *copy < wait->time.start ? nullptr : &*wait;
  }

  static std::pair<uint32_t, int64_t> thread_and_time(const HostSpan& call) {
    return {call.thread, call.time.start};
  }

  /// Whether a replay holds at most half of the usual replay's kernels and no others, and the GPU
  /// then seems idle for as long as the rest would take. A smaller graph leaves no such pause.
  [[nodiscard]] bool is_fraction_of(const Replay& replay, const Replay& usual,
                                    const LongPauses& pauses) const {
    if (2 * replay.dispatches.size() > usual.dispatches.size() ||
        !std::ranges::includes(names_in(usual), names_in(replay)))
      return false;
    const auto kernel_ns = [&](const Replay& each) {
      int64_t ns = 0;
      for (const uint32_t i : each.dispatches) ns += process_.dispatches[i].time.length();
      return ns;
    };
    const int64_t start = process_.dispatches[replay.dispatches.front()].time.start;
    const int64_t lacking = kernel_ns(usual) - kernel_ns(replay);
    return lacking > 0 &&
           pauses.within({start - lacking, start + kernel_ns(usual)}) >= lacking / 4 * 3;
  }

  /// Whether a replay on one stream has gaps in which kernels would fit. Once its launch has
  /// returned, such a graph runs back to back, apart from a latency that is much the same
  /// throughout.
  [[nodiscard]] bool has_holes(const Replay& replay) const {
    constexpr size_t kFewestKernels = 8;
    constexpr int64_t kJitterNs = 3000;
    constexpr int64_t kTellingPercent = 3;
    // Dispatch ids show a loss for certain, and a copy between kernels would be no hole.
    if (process_.ids_are_consecutive || replay.dispatches.size() < kFewestKernels) return false;
    std::vector<Interval> work;
    const auto stream_at = [&](uint32_t i) {
      return trace_.variants[process_.dispatches[i].variant].stream;
    };
    for (const uint32_t i : replay.dispatches) {
      if (stream_at(i) != stream_at(replay.dispatches.front())) return false;
      work.push_back(process_.dispatches[i].time);
    }
    for (const Event& copy :
         std::ranges::equal_range(copies_, replay.call.correlation, {}, &Event::correlation))
      work.push_back(copy.time);
    std::ranges::sort(work);
    std::vector<int64_t> gaps;
    int64_t end = work.front().end;
    for (const Interval& next : std::span(work).subspan(1)) {
      if (end >= replay.call.time.end) gaps.push_back(std::max<int64_t>(next.start - end, 0));
      end = std::max(end, next.end);
    }
    std::ranges::sort(gaps);
    int64_t idle_ns = 0;
    for (const int64_t gap : gaps)
      idle_ns += gap / 4 > gaps[gaps.size() / 10] && gap > kJitterNs ? gap : 0;
    return idle_ns > (end - work.front().start) / 100 * kTellingPercent;
  }

  void check_replays() {
    constexpr int64_t kTellingPartOfWait = 10;
    std::ranges::sort(waits_, {}, thread_and_time);
    std::ranges::sort(unseen_copies_);
    const LongPauses pauses(process_);
    // The sizes of the replays that filled a wait. If another replay of such a size did not, the
    // host was late.
    std::set<size_t> whole_sizes;
    std::set<size_t> tight_sizes;  // Likewise, of the replays without holes.
    std::map<const HostSpan*, int64_t> idle_by_wait;
    for (Replay& replay : replays_) {
      const bool tight = !has_holes(replay);
      if (tight) tight_sizes.insert(replay.dispatches.size());
      const HostSpan* wait = wait_for(replay.call);
      if (wait == nullptr) continue;
      const auto [idle, is_new] = idle_by_wait.try_emplace(wait);
      if (is_new) idle->second = pauses.within(wait->time);
      if (idle->second > (wait->time.end - replay.call.time.start) / kTellingPartOfWait)
        replay.idle_wait_ns = idle->second;
      if (idle->second == 0 && tight && fills(replay, *wait))
        whole_sizes.insert(replay.dispatches.size());
    }
    std::ranges::sort(replays_, {}, [](const Replay& replay) { return replay.dispatches.size(); });
    const Replay& usual = replays_[replays_.size() / 2];
    for (const Replay& replay : replays_) {
      if (whole_sizes.contains(replay.dispatches.size()) ||
          (replay.idle_wait_ns == 0 && tight_sizes.contains(replay.dispatches.size()) &&
           !is_fraction_of(replay, usual, pauses)))
        continue;
      check_.partial_graphs.push_back(replay.call.time.start);
      check_.idle_wait_ns = std::max(check_.idle_wait_ns, replay.idle_wait_ns);
    }
  }

  /// A wait that begins after the replay's last record shows nothing of what followed that record.
  [[nodiscard]] bool fills(const Replay& replay, const HostSpan& wait) const {
    return process_.dispatches[replay.dispatches.back()].time.end > wait.time.start;
  }

  const Trace& trace_;
  const ProcessTrace& process_;
  LaunchedDispatches launched_;
  std::vector<CallKind> kinds_;  ///< By name.
  std::vector<Event> copies_;    ///< By correlation.
  std::vector<int64_t> capture_starts_;
  std::vector<int64_t> capture_ends_;

  LaunchCheck check_;
  uint32_t first_id_ = UINT32_MAX;  ///< Lower ids were launched before the recording began.
  size_t claimed_ = 0;
  std::vector<HostSpan> unrecorded_;
  std::vector<Replay> replays_;
  std::vector<HostSpan> waits_;
  std::vector<int64_t> unseen_copies_;
};

}  // namespace

LaunchCheck check_launches(const Trace& trace, const ProcessTrace& process) {
  // A process that has only a stats file has no dispatches to hold its calls against.
  if (process.api_calls.empty() || !trace.totals.empty()) return {};
  return LaunchChecker(trace, process).run();
}

}  // namespace kernelgate
