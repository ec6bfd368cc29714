#pragma once

#include <span>
#include <vector>

namespace kernelgate {

/// One measure's costs beside those of the witness that each execution was paired with.
struct Pairs {
  std::vector<double> now;
  std::vector<double> witness;
  double limit = 0;
};

/// The evidence that the new side is slower, as the winnings of one unit staked round after round
/// on whichever measure has looked worst so far.
///
/// A coin decides the order within each pair. So if the change does nothing, the result ever
/// reaches 1/p with chance at most p: whatever the noise, however many measures there are, and
/// however often it is looked at.
double winnings(std::span<const Pairs> quantities);

}  // namespace kernelgate
