#include "analysis/busy.h"

#include <algorithm>
#include <list>

#include "util/sort.h"

namespace kernelgate {
namespace {

/// A process's selected dispatches or copies, in the order of their starts. Nearly all events are
/// in that order already, so one stream reads the ordered events in place, and a second stream
/// sorts the few that are out of order.
class EventStream {
 public:
  EventStream(const ProcessTrace& process, const Selection::Process& selected, bool copies,
              bool out_of_order)
      : process_(process),
        chosen_(copies ? selected.copies : selected.dispatches),
        copies_(copies),
        out_of_order_(out_of_order) {
    for (uint32_t i = 0; out_of_order && i < chosen_.size(); ++i) {
      if (chosen_[i] && !keeps_order(i)) sorted_.push_back(i);
    }
    sort_by_key(std::span(sorted_), [this](uint32_t i) { return time(i).start; });
  }

  /// The next event's time, or null at the end.
  const Interval* next() {
    if (out_of_order_) return position_ < sorted_.size() ? &time(sorted_[position_++]) : nullptr;
    while (position_ < chosen_.size()) {
      const size_t i = position_++;
      if (chosen_[i] && keeps_order(i)) return &time(i);
    }
    return nullptr;
  }

 private:
  [[nodiscard]] const Interval& time(size_t i) const {
    return copies_ ? process_.copies[i].time : process_.dispatches[i].time;
  }

  bool keeps_order(size_t i) {
    latest_ = std::max(latest_, time(i).start);
    return time(i).start == latest_;
  }

  const ProcessTrace& process_;
  const std::vector<bool>& chosen_;
  bool copies_;
  bool out_of_order_;
  FlatVector<uint32_t> sorted_;
  size_t position_ = 0;
  int64_t latest_ = INT64_MIN;
};

}  // namespace

BusyTime::BusyTime(const Trace& trace, const Selection& selection, std::vector<int64_t> marks)
    : marks_(std::move(marks)) {
  std::ranges::sort(marks_);
  using Head = std::pair<const Interval*, EventStream*>;
  const auto later = [](const Head& a, const Head& b) { return a.first->start > b.first->start; };
  std::list<EventStream> streams;
  std::vector<Head> heads;
  for (size_t p = 0; p < trace.processes.size(); ++p) {
    for (const auto& [copies, out_of_order] :
         {std::pair(false, false), {false, true}, {true, false}, {true, true}}) {
      EventStream& stream =
          streams.emplace_back(trace.processes[p], selection.processes[p], copies, out_of_order);
      if (const Interval* first = stream.next()) heads.emplace_back(first, &stream);
    }
  }
  std::ranges::make_heap(heads, later);
  std::optional<Interval> open;
  while (!heads.empty()) {
    std::ranges::pop_heap(heads, later);
    auto& [time, stream] = heads.back();
    const int64_t others_start = heads.size() > 1 ? heads.front().first->start : INT64_MAX;
    for (; time != nullptr && time->start <= others_start; time = stream->next()) {
      if (open && time->start > open->end) add(*std::exchange(open, std::nullopt));
      open = {open.value_or(*time).start, std::max(open.value_or(*time).end, time->end)};
    }
    if (time == nullptr) {
      heads.pop_back();
    } else {
      std::ranges::push_heap(heads, later);
    }
  }
  if (open) add(*open);
  before_marks_.resize(marks_.size(), length_);
}

void BusyTime::add(const Interval& part) {
  while (before_marks_.size() < marks_.size() && marks_[before_marks_.size()] < part.end)
    before_marks_.push_back(length_ +
                            std::max<int64_t>(marks_[before_marks_.size()] - part.start, 0));
  length_ += part.length();
  span_ = {span_.value_or(part).start, part.end};
}

int64_t BusyTime::between(const Interval& marked) const {
  const auto before = [&](int64_t time) {
    return before_marks_.at(
        static_cast<size_t>(std::ranges::lower_bound(marks_, time) - marks_.begin()));
  };
  return before(marked.end) - before(marked.start);
}

}  // namespace kernelgate
