#pragma once

#include <optional>
#include <vector>

#include "analysis/selection.h"

namespace kernelgate {

/// The time in which any GPU ran a selected kernel or copy. Only sums are kept, because the
/// intervals are too many.
class BusyTime {
 public:
  /// `marks` are the times that `between` will be asked about.
  BusyTime(const Trace& trace, const Selection& selection, std::vector<int64_t> marks);

  [[nodiscard]] int64_t length() const { return length_; }
  /// From the first start to the last end.
  [[nodiscard]] const std::optional<Interval>& span() const { return span_; }
  [[nodiscard]] int64_t between(const Interval& marked) const;

 private:
  void add(const Interval& part);

  std::vector<int64_t> marks_;
  std::vector<int64_t> before_marks_;
  int64_t length_ = 0;
  std::optional<Interval> span_;
};

}  // namespace kernelgate
