#include "gate/decide/machine.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "gate/decide/constants.h"

namespace kernelgate {
namespace {

using namespace decision;

/// A quantile that is one of the values, and the lower of two, since disturbances only add.
double lower_quantile(std::vector<double> values, double fraction) {
  const auto at =
      values.begin() + static_cast<int64_t>(fraction * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, at);
  return *at;
}

double lower_median(std::span<const double> values) {
  return lower_quantile({values.begin(), values.end()}, 0.5);
}

template <typename Value>
std::vector<double> each(std::span<const PeerReading> peers, Value value) {
  std::vector<double> values;
  for (const PeerReading& peer : peers) values.push_back(std::invoke(value, peer));
  return values;
}

/// Regressions and neighbours only slow, so the fast side shows how far baselines hold today.
/// Where the base has run, it tells a gain of the change's from the machine's.
double scatter_around(double shift, std::span<const PeerReading> peers) {
  const auto excess = [&](const PeerReading& peer) {
    const double gain = std::min(std::max(peer.now, peer.base.value_or(peer.now)) - shift, 0.0);
    return gain * gain - std::pow(kScatterDeviations * peer.usual, 2);
  };
  return std::sqrt(std::max(lower_quantile(each(peers, excess), kScatterQuantile), 0.0));
}

}  // namespace

PeerReading reading_of(const Quantity& stored, const Quantity* paired) {
  PeerReading reading{
      .now = lower_median(stored.now) - *stored.stored,
      .limit = stored.limit,
      .usual = std::hypot(stored.stored_noise, usual_drift(stored, stored.stored_noise))};
  if (paired != nullptr && paired->stored)
    reading.base = lower_median(paired->base) - *paired->stored;
  return reading;
}

MachineReading read_machine(std::span<const PeerReading> peers, std::span<const double> control,
                            bool may_have_base) {
  if (peers.empty()) return {};
  const double small = lower_median(each(peers, &PeerReading::limit)) / 2;
  const auto distances = each(peers, &PeerReading::now);
  double typical = lower_median(distances);
  if (lower_quantile(distances, kUnmovedShare) < small) typical = std::min(typical, 0.0);

  std::vector<double> witnesses(control.begin(), control.end());
  for (const PeerReading& peer : peers) {
    if (peer.base) witnesses.push_back(*peer.base);
  }
  const double shown = witnesses.empty() ? 0 : lower_median(witnesses);
  const bool control_moved = !control.empty() && std::abs(shown) > 2 * small;
  const bool has_peers = peers.size() >= (may_have_base ? kFewestPeersOfBase : kFewestPeers);
  const bool has_moved = has_peers && std::abs(typical) > small;

  MachineReading reading{.wants_witness =
                             (has_moved || control_moved) && witnesses.size() < kFewestWitnesses};
  Machine& machine = reading.machine;
  if (has_moved && !reading.wants_witness)
    machine.shift = std::clamp(typical, std::min(shown, 0.0), std::max(shown, 0.0));
  if (has_peers) machine.scatter = scatter_around(machine.shift, peers);
  // With no base, nothing can tell the change's gains from scatter, unless the control moved.
  if (!may_have_base && !control_moved) machine.scatter = std::min(machine.scatter, small);
  // A control that is slow by itself is only disturbed, but a fast one shows a faster machine.
  reading.is_unclear = control_moved && !has_moved && (!has_peers || shown < 0);
  if (reading.is_unclear) machine = {shown, std::abs(shown)};
  return reading;
}

}  // namespace kernelgate
