#include "analysis/intervals.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace kernelgate {
namespace {

template <typename Key>
std::vector<uint32_t> order_by(std::span<const Interval> intervals, Key key) {
  std::vector<uint32_t> order(intervals.size());
  std::iota(order.begin(), order.end(), 0U);
  const auto key_at = [&](uint32_t index) { return key(intervals[index]); };
  if (!std::ranges::is_sorted(order, {}, key_at)) std::ranges::stable_sort(order, {}, key_at);
  return order;
}

/// Where a range lies relative to an event. A side is +1 if the range reaches at least as far out
/// as the event, and -1 otherwise.
struct Placement {
  int64_t left;
  int64_t right;
};

/// For each event, calls `offer` with the range of the given placement that overlaps it most.
///
/// Within one placement the overlap is a term of the range plus a term of the event, so the ranges
/// rank alike for all events. A sweep handles the left side, a Fenwick tree the right.
template <typename Offer>
void offer_best(std::span<const Interval> events, std::span<const Interval> ranges,
                Placement placement, Offer offer) {
  const auto left = [&](const Interval& interval) { return placement.left * interval.start; };
  const auto right = [&](const Interval& interval) { return -placement.right * interval.end; };
  using Score = std::tuple<int64_t, int64_t, uint32_t>;
  const auto score = [&](uint32_t index) {
    const Interval& range = ranges[index];
    return Score{(placement.right < 0 ? range.end : 0) - (placement.left < 0 ? range.start : 0),
                 -range.length(), index};
  };
  constexpr Score kNone{INT64_MIN, 0, kNoRange};

  std::vector<int64_t> rights(ranges.size());
  std::ranges::transform(ranges, rights.begin(), right);
  std::ranges::sort(rights);
  const auto rank = [&](const Interval& interval) {
    return static_cast<size_t>(std::ranges::upper_bound(rights, right(interval)) - rights.begin());
  };

  std::vector<Score> tree(ranges.size() + 1, kNone);
  const auto range_order = order_by(ranges, left);
  auto next = range_order.begin();
  for (const uint32_t event : order_by(events, left)) {
    for (; next != range_order.end() && left(ranges[*next]) <= left(events[event]); ++next) {
      const Score added = score(*next);
      for (size_t i = rank(ranges[*next]); i < tree.size() && tree[i] < added; i += i & -i)
        tree[i] = added;
    }
    Score best = kNone;
    for (size_t i = rank(events[event]); i > 0; i &= i - 1) best = std::max(best, tree[i]);
    if (best != kNone) offer(event, std::get<2>(best));
  }
}

}  // namespace

IntervalSet::IntervalSet(std::vector<Interval> intervals) : parts_(std::move(intervals)) {
  if (!std::ranges::is_sorted(parts_, {}, &Interval::start))
    std::ranges::sort(parts_, {}, &Interval::start);
  size_t kept = 0;
  for (const Interval interval : parts_) {
    if (kept > 0 && interval.start <= parts_[kept - 1].end) {
      parts_[kept - 1].end = std::max(parts_[kept - 1].end, interval.end);
    } else {
      parts_[kept++] = interval;
    }
  }
  parts_.resize(kept);
}

int64_t IntervalSet::length() const {
  int64_t total = 0;
  for (const Interval& part : parts_) total += part.length();
  return total;
}

std::optional<Interval> IntervalSet::span() const {
  if (parts_.empty()) return std::nullopt;
  return Interval{parts_.front().start, parts_.back().end};
}

bool IntervalSet::contains(const Interval& interval) const {
  const auto after = std::ranges::upper_bound(parts_, interval.start, {}, &Interval::start);
  return after != parts_.begin() && interval.end <= after[-1].end;
}

int64_t overlap(const Interval& a, const Interval& b) {
  return std::max<int64_t>(0, std::min(a.end, b.end) - std::max(a.start, b.start));
}

std::vector<uint32_t> most_overlapped(std::span<const Interval> events,
                                      std::span<const Interval> ranges) {
  std::vector<uint32_t> owners(events.size(), kNoRange);
  if (ranges.empty()) return owners;
  offer_best(events, ranges, {+1, +1},
             [&](uint32_t event, uint32_t range) { owners[event] = range; });

  // A range that holds the whole event cannot be beaten, so only the events without such a range
  // need the other placements.
  std::vector<uint32_t> indices;
  std::vector<Interval> rest;
  for (uint32_t i = 0; i < events.size(); ++i) {
    if (owners[i] != kNoRange) continue;
    indices.push_back(i);
    rest.push_back(events[i]);
  }
  if (rest.empty()) return owners;
  for (const Placement placement : {Placement{+1, -1}, Placement{-1, +1}, Placement{-1, -1}}) {
    offer_best(rest, ranges, placement, [&](uint32_t event, uint32_t range) {
      const auto score = [&](uint32_t index) {
        return std::tuple(overlap(rest[event], ranges[index]), -ranges[index].length(), index);
      };
      uint32_t& owner = owners[indices[event]];
      if (std::get<0>(score(range)) > 0 && (owner == kNoRange || score(owner) < score(range)))
        owner = range;
    });
  }
  return owners;
}

std::vector<int64_t> exclusive_lengths(std::span<const Interval> ranges) {
  struct Open {
    uint32_t range;
    int64_t covered_until;
  };
  std::vector<int64_t> lengths(ranges.size());
  std::vector<Open> open;
  for (const uint32_t index :
       order_by(ranges, [](const Interval& range) { return std::pair(range.start, -range.end); })) {
    const Interval& range = ranges[index];
    lengths[index] = range.length();
    while (!open.empty() && ranges[open.back().range].end < range.end) open.pop_back();
    if (!open.empty()) {
      Open& parent = open.back();
      lengths[parent.range] -= overlap(range, {parent.covered_until, range.end});
      parent.covered_until = std::max(parent.covered_until, range.end);
    }
    open.push_back({index, range.start});
  }
  return lengths;
}

}  // namespace kernelgate
