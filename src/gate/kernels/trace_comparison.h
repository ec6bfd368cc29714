#pragma once

// The profiled executions of two sides, compared phase by phase. docs/kernels.md has the reasoning.

#include <memory>

#include "gate/kernels/per_call.h"

namespace kernelgate {

/// A phase other than the main one.
struct PhaseComparison : KernelComparison {
  std::string name;
  double weight = 1;  ///< How often the phase's figures occur for each time that the main ones do.
};

/// A loop of the base of which the new side ran little or nothing, with nothing in its place.
struct LostLoop {
  std::string kernel;  ///< The loop's costliest kernel.
  double base_calls = 0;
  double new_calls = 0;
};

/// The base class holds the main figures: those of the window or the steady loop if both sides have
/// that, and else those of the whole trace. Points into the samples that it was made from.
struct TraceComparison : KernelComparison {
  /// Whether the sides did the same work for certain. A whole trace may hold any amount of work.
  bool is_like_for_like = false;
  /// What the main figures leave out or dilute: the other phases, and the kernels that run in
  /// several phases, summed over these.
  std::vector<PhaseComparison> others;
  std::vector<PhaseResult> phases;  ///< Empty unless the sides have a loop in common.

  /// Each execution's kernel time in all phases, at the base's amount of work, and the noise of a
  /// stored base. Empty if the main figures cover everything.
  std::vector<double> base_total_ns;
  std::vector<double> new_total_ns;
  double total_noise = 0;

  Uncompared uncompared;
  std::optional<LostLoop> lost_loop;
  double colder_ns = 0;  ///< What the cold first iterations take more than the base's.
  std::shared_ptr<ProfileStore> store;

  /// The base's kernel time in all phases.
  [[nodiscard]] double trace_ns() const;
  /// Whether the new side ran clearly fewer iterations or calls, so that a gain may be none.
  [[nodiscard]] bool did_less_work() const;
};

/// The executions of one kind on each side. `base` is empty if there was no comparison.
struct SamplePair {
  std::span<const Sample> base;
  std::span<const Sample> now;
};

/// Comparing kernels is costly, so it is done once for all that needs the result.
struct ComparedSamples : SamplePair {
  ComparedSamples(const Rules& rules, SamplePair samples);

  /// Nothing unless both sides have a profiled execution, and all captures are sound.
  std::optional<TraceComparison> kernels;
};

}  // namespace kernelgate
