#pragma once

// Whether two results are alike enough to compare. What only one side knows is no difference.

#include <span>
#include <string>
#include <vector>

#include "gate/rules.h"
#include "model/run.h"

namespace kernelgate {

/// One way in which two results are not alike.
struct Difference {
  enum class Kind {
    Setting,            ///< `subject` names the setting, and `base` and `now` are its values.
    GpuCount,           ///< `base` and `now` count GPUs.
    CutShort,           ///< `base` and `now` count the dispatches of the loop of `subject`.
    UnsoundCapture,     ///< `subject` is the flaw, and `base` names the side.
    BaseUnavailable,    ///< `subject` is the fault of the runner that measured the base.
    InterruptedRun,     ///< A run was stopped before it was complete.
    SeveralExecutions,  ///< One side's capture seems to hold several executions.
    NoFigureInCommon,
    NoKernelInCommon,
    NotMeasured,  ///< A rule asks for the figure `subject`, and a side lacks it.
  };

  Kind kind = Kind::Setting;
  std::string subject;
  std::string base;
  std::string now;
};

/// One side of a comparison, as far as its likeness to the other side goes.
struct Provenance {
  const Identity& workload;
  const Origin& origin;
  std::span<const Sample> samples;
};

/// The settings that differ, and the GPU if that differs.
std::vector<Difference> differences_between(const Provenance& base, const Provenance& now);

std::vector<Difference> definition_differences(const Identity& base, const Identity& now);

/// Each setting that differs between two rows of one name, once.
std::vector<Difference> row_differences(const std::vector<Metric>& base,
                                        std::span<const Sample> now);

/// The kinds of memory that a rule asks for, and that a side has no figure of.
std::vector<Difference> unmeasured_memory(const Rules& rules, std::span<const Sample> base,
                                          std::span<const Sample> now);

/// A flaw of the first unsound capture on each side. Kernels are compared only if there are none.
std::vector<Difference> capture_doubts(std::span<const Sample> base, std::span<const Sample> now);

/// How the GPUs that the two sides' captures name differ in model or in number.
std::vector<Difference> gpu_differences(std::span<const Sample> base, std::span<const Sample> now);

}  // namespace kernelgate
