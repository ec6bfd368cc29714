#pragma once

#include <span>
#include <string>
#include <vector>

#include "gate/kernels/trace_comparison.h"
#include "model/run.h"

namespace kernelgate {

/// One thing that can regress, with its cost in each execution. Costs are logarithms, so that a
/// difference is a ratio, and higher is always worse.
struct Quantity {
  enum class Kind {
    Metric,
    KernelTime,
    ProfileTime,  ///< The length of an iteration, or the kernel time of all phases.
    Region,
    Kernel,
    Growth,  ///< A count without noise that must not rise. Its costs are the plain counts.
  };

  Kind kind = Kind::Metric;
  std::string name;
  std::string unit;
  Better better = Better::Lower;
  Tolerance tolerance;
  double limit = 0;  ///< The tolerance as a difference in cost.
  std::vector<double> base;
  std::vector<double> now;

  std::optional<Growth> growth;  ///< What is counted, for Kind::Growth.

  /// How much of a uniform slowdown shows in the cost; less than 1 for small kernels.
  double sensitivity = 1;
  /// A baseline's level, its deviation, and the executions behind it.
  std::optional<double> stored;
  bool base_is_stored = false;  ///< `base` holds just that level.
  double stored_noise = 0;
  int stored_executions = 0;
  double daily_noise = 0;  ///< Between runs, where a history shows it.

  /// False for kernel figures without a window, where the workload has metrics to go by.
  bool gates = true;
  std::string phase;  ///< Empty for the main figures of a profile.

  /// Whether the quantity speaks for the workload as a whole.
  [[nodiscard]] bool overall() const { return kind == Kind::Metric || kind == Kind::KernelTime; }
  [[nodiscard]] Metric metric() const { return {name, unit, better}; }
  [[nodiscard]] std::span<const double> base_executions() const {
    return base_is_stored ? std::span<const double>() : base;
  }
  [[nodiscard]] bool same_as(const Quantity& other) const {
    return kind == other.kind && name == other.name && growth == other.growth &&
           phase == other.phase;
  }
};

double cost_of(double value, Better better);
double value_of(double cost, Better better);
/// The relative change in speed when a cost rises by `shift`.
double speed_change(double shift);

/// The metric's cost in each sample that has the metric.
std::vector<double> metric_costs(const Metric& metric, std::span<const Sample> samples);

/// The cost of one kind of peak memory in each sample that has it.
std::vector<double> memory_costs(std::string_view name, std::span<const Sample> samples);

/// Everything that both sides have and the rules don't ignore: metrics first, then kernel time.
/// `stored` is the baseline, if the base's sample is a baseline's.
std::vector<Quantity> quantities_of(const Identity& workload, const Rules& rules,
                                    const ComparedSamples& compared,
                                    const Baseline* stored = nullptr);
std::vector<Quantity> quantities_of(const Identity& workload, const Rules& rules,
                                    std::span<const Sample> base, std::span<const Sample> now);
std::vector<Quantity> quantities_of(const Identity& workload, const Rules& rules,
                                    const Baseline& base, std::span<const Sample> now);

/// The figure that a `no_more` rule limits. Nothing if the capture lacks the figure.
std::optional<double> count_in(const KernelCost& kernel, Growth growth);

}  // namespace kernelgate
