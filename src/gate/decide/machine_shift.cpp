#include "gate/decide/machine_shift.h"

#include <cmath>

#include "stats/descriptive.h"

namespace kernelgate {
namespace {

constexpr size_t kFewestPeers = 3;
/// A machine does not slow everything alike; within this factor, two things moved together.
constexpr double kTogether = 4;

MachineShift overall_shift(const Quantity& quantity, const ControlReadings& readings,
                           double limit) {
  const double control = median(readings.control);
  if (std::abs(control) <= limit) {
    const double error = robust_deviation(readings.control) / std::sqrt(readings.control.size());
    return {control, std::hypot(error, control / 2), std::hypot(error, control)};
  }
  const auto peers =
      readings.peers.find(quantity.overall() ? quantity.name : std::string(kKernelTime));
  if (peers != readings.peers.end() && peers->second.size() >= kFewestPeers) {
    const std::vector<double>& shifts = peers->second;
    const double ratio = median(shifts) / control;
    if (ratio > 1 / kTogether && ratio < kTogether) {
      // Few peers say little about the spread of all.
      const double caution = 1 + 3 / static_cast<double>(shifts.size());
      return {median(shifts), caution * robust_deviation(shifts), caution * deviation(shifts),
              true};
    }
  }
  return {control, std::abs(control), std::abs(control), true, false};
}

}  // namespace

MachineShift machine_shift(const Quantity& quantity, const ControlReadings& readings,
                           double limit) {
  MachineShift shift = overall_shift(quantity, readings, limit);
  for (double* part : {&shift.size, &shift.usual_spread, &shift.widest_spread})
    *part *= quantity.sensitivity;
  // One real clock change cost kernels between 5% and 55%, so no single one can stand out then.
  if (shift.moved && !quantity.overall()) shift.understood = false;
  return shift;
}

}  // namespace kernelgate
