#pragma once

#include <map>
#include <string>
#include <vector>

#include "gate/decide/quantity.h"

namespace kernelgate {

/// What the rest of the job says about the machine, as shifts from stored baselines.
struct ControlReadings {
  std::vector<double> control;                       ///< One beside each execution of the workload.
  std::map<std::string, std::vector<double>> peers;  ///< Of the other workloads, by metric.
};

/// How much of a measure's shift is the machine's doing.
struct MachineShift {
  double size = 0;
  /// How far one workload may differ from `size`: usually, and going by the most extreme others.
  double usual_spread = 0;
  double widest_spread = 0;
  bool moved = false;      ///< The control moved by more than the tolerance.
  bool understood = true;  ///< It did not, or the other workloads moved with it.
};

/// `limit` is the workload's overall tolerance.
MachineShift machine_shift(const Quantity& quantity, const ControlReadings& readings, double limit);

}  // namespace kernelgate
