#pragma once

// Every constant of the decision. With a base build, none of them can break the bound on false
// alarms: they only decide where executions are spent, and what passes. T is a quantity's
// tolerance.

#include <array>
#include <cstddef>

namespace kernelgate::decision {

// One execution. docs/verdicts.md has the density that these describe.

/// The chance that it is slowed from outside, and the typical size of that. Neighbours on a GPU
/// cost from a few percent to many times the duration.
inline constexpr double kSlowedChance = 0.1;
inline constexpr double kSlowedSize = 0.4;
/// The chance that it is lucky, and the typical size of that. In public reruns, 1.4% of triples
/// have a run that is over 3% faster, and none has one that is 20% faster.
inline constexpr double kLuckyChance = 0.02;
inline constexpr double kLuckySize = 0.03;

struct Spread {
  double factor;
  double weight;
};
/// Today's noise as a multiple of the baseline's. In public histories, the past predicts noise
/// only to a factor of two.
inline constexpr std::array kKnownSpreads{Spread{0.6, 0.3}, Spread{1, 1}, Spread{1.7, 0.3},
                                          Spread{3, 0.05}};
/// The noise as a multiple of T, with no baseline. Users choose tolerances above their noise.
inline constexpr std::array kUnknownSpreads{Spread{0.1, 1},   Spread{0.2, 1},   Spread{0.4, 1},
                                            Spread{0.8, 0.5}, Spread{1.6, 0.2}, Spread{3.2, 0.1}};
/// The least noise and the least drift, in T. Below it, rounding would look significant.
inline constexpr double kLeastNoise = 0.1;
/// Stands in for the noise of a baseline of too few executions to show any.
inline constexpr double kAssumedNoise = 0.005;
/// The least drift of a single kernel or region. Real ones move by 1% to 3% between days.
inline constexpr double kLeastPartDrift = 0.01;

// The change and the baseline.

/// The chance that the main branch has slowed a workload since its baseline.
inline constexpr double kStaleChance = 0.05;
/// The chance, before any execution, that the change moves a quantity at all.
inline constexpr double kChangedChance = 0.1;
/// The weight of a gain beyond T. A disturbed base looks just like a gain, and must not hide a
/// loss.
inline constexpr double kGainWeight = 0.001;
/// How far a side's level may lie above its fastest execution, unless most executions agree on it.
inline constexpr double kFurthestLevel = 0.25;
/// A slowdown is ruled out where its likelihood is below this share of the peak.
inline constexpr double kRuledOut = 0.04;

// Spending and deciding.

/// The chance of a regression from which a coin picks the side. Below it, bets mostly lose.
inline constexpr double kBetFrom = 0.2;
/// The most of the wealth that one bet stakes, so that one wrong bet is not the end.
inline constexpr double kStake = 0.95;
/// The chance of a regression that a red needs, during the budget and at its end. The bets show
/// that something changed, and this that it is beyond T.
inline constexpr double kSure = 0.9;
inline constexpr double kSureAtEnd = 0.5;
/// How many executions the change may be ahead of the base. Most suspects met a passing
/// disturbance, which a repeat shows without a base build.
inline constexpr size_t kLead = 2;
/// Executions of each side for a verdict with no baseline, during the budget and at its end.
inline constexpr size_t kFewestUnstored = 3;
inline constexpr size_t kFewestAtEnd = 2;
/// Executions after which a quantity can count as merely noisy, and how many times its noise its
/// bound may then lie beyond 2T.
inline constexpr size_t kFewestForNoisy = 4;
inline constexpr double kOwnNoises = 5;
/// Executions of each side in which a count must be higher. Some counts vary by chance.
inline constexpr size_t kFewestForGrowth = 4;
/// Further executions for a gain, with a base and with none. A gain never changes the verdict.
inline constexpr int kExecutionsForGain = 4;
inline constexpr int kRepeatsForGain = 2;
/// The level of Fisher's test that the change has more slow executions than the base.
inline constexpr double kIntermittentRisk = 0.05;

// The machine.

/// Executions of the witness before the machine is blamed for a shift of the whole suite.
inline constexpr size_t kFewestWitnesses = 3;
/// Workloads that it takes to show how evenly the machine moved. A base needs more, because it can
/// be stale in most of a small suite, and it can also answer for each workload itself.
inline constexpr size_t kFewestPeers = 4;
inline constexpr size_t kFewestPeersOfBase = 8;
/// A machine slows everything, so it did not if this share of the workloads kept their speed.
inline constexpr double kUnmovedShare = 0.2;
/// The quantile of the workloads' gains that shows how far baselines hold today.
inline constexpr double kScatterQuantile = 0.95;
/// That quantile of normal noise. A workload's own noise explains a gain of so many deviations.
inline constexpr double kScatterDeviations = 1.645;

}  // namespace kernelgate::decision
