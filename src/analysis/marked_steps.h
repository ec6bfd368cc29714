#pragma once

// The iterations that ranges mark, as far as it takes to leave out those that lost records.

#include <set>
#include <string>
#include <vector>

#include "analysis/attribution.h"
#include "analysis/losses.h"

namespace kernelgate {

class MarkedSteps {
 public:
  /// The steps are the outermost ranges that match `glob`. The first `skip` are not measured.
  MarkedSteps(const Trace& trace, const ProcessTrace& process, const Losses& losses,
              const std::string& glob, size_t skip);

  [[nodiscard]] size_t size() const { return steps_.size(); }
  /// How many measured steps hold no kernel, and no launch that would show a kernel to be lost.
  [[nodiscard]] size_t empty_steps() const;
  /// The numbers of the measured steps that lack records.
  [[nodiscard]] std::set<size_t> unsound() const;
  /// Whether the totals are complete, although some steps may be empty.
  [[nodiscard]] bool lost_nothing() const;
  /// Whether the sound steps do the same work as the unsound ones, and no other record is lost.
  /// `outside_counts` is false if only the steps are measured.
  [[nodiscard]] bool rest_stands_for_all(bool outside_counts) const;

  /// How much earlier the kernels of each step must be to close the gaps that `dropped` leaves.
  /// The last entry is for what follows the steps.
  [[nodiscard]] std::vector<int64_t> gpu_shifts(const std::set<size_t>& dropped) const;
  /// The process as if it had never run the `dropped` steps, nor any untimed dispatch.
  /// `mended` is a copy of the process, in which durations may differ.
  [[nodiscard]] ProcessTrace without(const ProcessTrace& mended, const std::set<size_t>& dropped,
                                     const std::vector<int64_t>& gpu_shifts) const;

 private:
  struct Step {
    Interval time;
    Interval gpu{INT64_MAX, 0};  ///< From its first kernel to its last.
    size_t kernels = 0;          ///< Those with real times.
    size_t launches = 0;
    bool lost_some = false;
  };
  /// The number of the step that holds a time, or else of the next step.
  struct Place {
    size_t step = 0;
    bool inside = false;
  };

  [[nodiscard]] Place place_of(int64_t host_time) const;
  [[nodiscard]] Place place_of(const Event& event, const std::vector<Owner>& owners,
                               size_t index) const;
  [[nodiscard]] std::vector<int64_t> host_shifts(const std::set<size_t>& dropped) const;
  [[nodiscard]] bool is_like(const Step& step, const Step& usual) const;
  void mark_losses();

  const ProcessTrace& process_;
  const Losses& losses_;
  size_t skip_;
  Ownership owners_;
  std::vector<Step> steps_;
  size_t usual_kernels_ = 0;
  bool lost_outside_ = false;
};

}  // namespace kernelgate
