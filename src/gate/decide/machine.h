#pragma once

// What the whole job says about the machine.

#include "gate/decide/shift_model.h"

namespace kernelgate {

/// One workload's distance from its baseline, in its first figure.
struct PeerReading {
  double now = 0;
  std::optional<double> base;
  double limit = 0;
  double usual = 0;  ///< The distance that its own noise and drift explain.
};

/// `stored` compares the change with the baseline, and `paired` with the base if that has run.
PeerReading reading_of(const Quantity& stored, const Quantity* paired);

struct MachineReading {
  Machine machine;
  bool wants_witness = false;  ///< Most workloads moved, and no witness has said why yet.
  /// The control moved, and too few workloads moved with it to show what that does to each.
  bool is_unclear = false;
};

/// `control` holds the control's distances from its baseline, if the control is the witness.
MachineReading read_machine(std::span<const PeerReading> peers, std::span<const double> control,
                            bool may_have_base);

}  // namespace kernelgate
