#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "model/trace.h"

namespace kernelgate {

/// The union of some intervals.
class IntervalSet {
 public:
  explicit IntervalSet(std::vector<Interval> intervals);

  /// The union as disjoint intervals, in order.
  [[nodiscard]] const std::vector<Interval>& parts() const { return parts_; }
  [[nodiscard]] int64_t length() const;
  /// From the first start to the last end.
  [[nodiscard]] std::optional<Interval> span() const;
  [[nodiscard]] bool contains(const Interval& interval) const;

 private:
  std::vector<Interval> parts_;
};

int64_t overlap(const Interval& a, const Interval& b);

inline constexpr uint32_t kNoRange = INT32_MAX;

/// For each event, the index of the range that the event overlaps most, or kNoRange. On a tie the
/// shortest range wins, then the last. Takes O(n log n) however the ranges overlap.
std::vector<uint32_t> most_overlapped(std::span<const Interval> events,
                                      std::span<const Interval> ranges);

/// Each range's length minus the lengths of the ranges nested inside.
std::vector<int64_t> exclusive_lengths(std::span<const Interval> ranges);

}  // namespace kernelgate
