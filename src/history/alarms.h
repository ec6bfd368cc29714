#pragma once

// What in a history deserves attention. `history changes` and the dashboard both go by this.

#include "gate/rules.h"
#include "model/history.h"

namespace kernelgate {

/// The reason of a trailer in the step's range that accepts a loss of this size, or empty.
std::string accepted_reason(const Change& change, const Timeline& timeline);

/// Whether a change is for the worse and large enough for someone to care, and a check would gate
/// its workload and its metric.
bool is_setback(const Change& change, const Identity& workload, const Rules& rules);

struct LatestRuns {
  Moment of_target;
  std::string commit;    ///< Of the target's last run.
  int64_t anywhere = 0;  ///< The date of the last run on any target.
};

/// The workload's present crash or accuracy failure, from the last run that worked. Or its silence,
/// if the latest runs show that it has missed its turn.
std::optional<Change> present_trouble(const Timeline& timeline, const LatestRuns& latest);

/// Adds to the change's environment the steps that the control took with it, in the same direction.
void add_control_steps(Change& change, const Timeline& timeline,
                       const std::vector<Change>& control_steps);

}  // namespace kernelgate
