#pragma once

#include <string>
#include <vector>

namespace kernelgate {

/// A kind of runner. By default it is a quiet GPU: most workloads repeat to about 0.3%, one in ten
/// to 1.5%, and each drifts by half its noise from day to day.
struct World {
  /// Another tenant, who slows most executions by 6% to 89% of their rate.
  enum class Neighbour { None, Burst, Always };

  std::string name;
  Neighbour neighbour = Neighbour::None;
  Neighbour neighbour_at_baseline = Neighbour::None;
  double typical_noise = 0.003;
  double noise_variety = 0.5;  ///< The deviation of log noise between workloads.
  bool heavy_tails = false;    ///< Student's t with three degrees of freedom.
  double clock_cap = 0;        ///< Slows the day of the check.
  double cap_variety = 0;      ///< How unevenly, as a share of the cap.
  double slow_spells = 0;      ///< The slowdown in spells that come and go, as on a shared CPU.
  double stale_share = 0;      ///< Workloads that the base itself slowed by 9% since the baseline.
  /// With kernels, the regression is one kernel's, and costs too little to show in the rate.
  int kernels = 0;
  double unlucky_tuning = 0;  ///< The chance that a `prepare` leaves a workload 5% to 10% slower.
  bool automatic = false;     ///< The suite sets `rate: auto`.
};

const std::vector<World>& worlds();

}  // namespace kernelgate
