#pragma once

// The decision, measure by measure. docs/verdicts.md gives the reasoning.

#include <optional>
#include <vector>

#include "gate/decide/machine_shift.h"
#include "gate/decide/quantity.h"
#include "gate/decide/shift.h"

namespace kernelgate {

enum class Call { Open, Pass, Faster, Slower };

/// Why a measure is still open.
enum class Doubt { Noise, Erratic, MachineMoved, GpuState };

struct Finding {
  Measure measure;
  Shift shift;  ///< Less the two below.
  double machine = 0;
  double accepted = 0;
  Call call = Call::Open;
  Doubt doubt = Doubt::Noise;
  /// The chance that this look passes a slowdown of twice the tolerance. Small, as looks are many.
  double pass_risk = 0.002;

  /// Whether even the best executions look slower.
  [[nodiscard]] bool leans_slower() const { return shift.best_gap > measure.limit / 2; }
  /// For a pass: the smallest shift that would not have passed.
  [[nodiscard]] double detectable() const;
};

using Findings = std::vector<Finding>;

/// The circumstances of one look at the evidence.
struct Look {
  double false_alarm_rate = 0.01;  ///< For the whole job.
  size_t suspects = 1;             ///< Share that rate.
  size_t workloads = 1;  ///< Share it where the stored baselines may be the ones in error.
  bool last = false;     ///< No more executions will come.
};

/// Passes what agrees with the stored baseline, and leaves the rest open.
Findings screen(std::vector<Measure> measures);

/// `accepted` are measures from the old baseline to the one that the change brings along.
Findings decide_against_base(std::vector<Measure> measures, Sampling sampling, const Look& look,
                             const std::vector<Measure>& accepted = {});

Findings decide_against_baseline(std::vector<Measure> measures, const Look& look,
                                 const std::optional<ControlReadings>& readings);

/// For a single execution, which says nothing of noise.
Findings decide_by_tolerance(std::vector<Measure> measures);

/// Of those that gate: Slower if any is; else Open if any is; else Faster if any is.
Call overall_call(const Findings& findings);

}  // namespace kernelgate
