#include "gate/decide/decide.h"

#include <algorithm>
#include <cmath>

#include "gate/decide/bettor.h"
#include "gate/decide/quantity_index.h"
#include "gate/kernels/name_similarity.h"
#include "stats/descriptive.h"

namespace kernelgate {
namespace {

/// The risk of a pass once no more rounds will come, or none would narrow the error from a
/// baseline.
constexpr double kPassRiskAtFloor = 0.01;
constexpr size_t kRoundsToFloor = 6;
/// While more rounds can come, a red waits until it is this sure to be beyond the tolerance.
constexpr double kBorderlineRisk = 0.1;
/// Of the false-alarm rate, the share for a t test when the budget ends. The bets get the rest.
constexpr double kLastLookShare = 0.1;
/// Rounds that it takes to believe what no bet supports.
constexpr size_t kRoundsWithoutWitness = 8;
constexpr size_t kRoundsForGain = 5;
constexpr size_t kRoundsForGrowth = 4;
/// A slowdown of exactly the tolerance is within it.
constexpr double kRounding = 1e-9;

bool is_growth(const Quantity& quantity) {
  return quantity.kind == Quantity::Kind::Growth;
}

Finding decide_growth(Quantity quantity, bool enough_rounds) {
  const double base = std::ranges::max(quantity.base);
  const double rise = std::ranges::min(quantity.now) - base;
  if (rise <= base * kCountSlack)
    return {
        .quantity = std::move(quantity), .shift = {.base_cost = base}, .decision = Decision::Pass};
  return {.quantity = std::move(quantity),
          .shift = {{rise}, base, rise},
          .decision = enough_rounds ? Decision::Slower : Decision::Undecided};
}

bool within_tolerance(const Finding& finding) {
  const double limit = finding.quantity.limit;
  const Shift& shift = finding.shift;
  return shift.size.value <= limit + kRounding && shift.best_gap <= 1.5 * limit &&
         shift.size.value + shift.size.margin(finding.pass_risk) < 2 * limit;
}

bool beyond_tolerance(const Finding& finding, bool last) {
  const Estimate& size = finding.shift.size;
  return finding.leans_slower() && size.value - (last ? 0 : size.margin(kBorderlineRisk)) >
                                       finding.quantity.limit + kRounding;
}

bool looks_faster(const Finding& finding) {
  const Shift& shift = finding.shift;
  const double limit = finding.quantity.limit;
  return finding.quantity.overall() && shift.size.value + std::max(finding.machine, 0.0) < -limit &&
         shift.best_gap < -limit / 2;
}

/// The decision for a quantity that is not confirmed as slower.
Decision decision_unless_slower(const Finding& finding, bool gain_is_real, bool last) {
  if (!within_tolerance(finding)) return Decision::Undecided;
  if (!looks_faster(finding)) return Decision::Pass;
  if (gain_is_real && (last || finding.quantity.now.size() >= kRoundsForGain))
    return Decision::Faster;
  return last ? Decision::Pass : Decision::Undecided;
}

void take_out(Shift& shift, double amount) {
  shift.size.value -= amount;
  shift.best_gap -= amount;
}

/// A baseline that is new in this change has no old one, so `accepted` then starts from today's
/// base.
double accepted_shift(const Finding& finding, const QuantityIndex& accepted) {
  const Quantity* same = accepted.same_as(finding.quantity);
  if (same == nullptr) return 0;
  const double rise = same->now.front() - median(same->base);
  return rise > same->limit / 2 ? std::clamp(finding.shift.size.value, 0.0, rise) : 0;
}

/// Tests of one series' quantities at its share of the job's false-alarm rate.
class Confirmation {
 public:
  Confirmation(const RiskBudget& risk, size_t quantities, std::span<const Pairs> pairs)
      : last_(risk.last),
        suspect_risk_(risk.false_alarm_rate / static_cast<double>(risk.suspects)),
        quantity_risk_(risk.false_alarm_rate / static_cast<double>(quantities)),
        single_test_risk_(suspect_risk_ / static_cast<double>(quantities) *
                          (pairs.empty() ? 1 : kLastLookShare)),
        bet_won_(winnings(pairs) * suspect_risk_ * (1 - kLastLookShare) >= 1) {}

  /// A won bet shows that something changed; the t test beside it, that this quantity did.
  [[nodiscard]] bool slower(const Estimate& size, bool solid) const {
    return (bet_won_ && size.value > size.margin(quantity_risk_)) ||
           (last_ && solid && size.value > size.margin(single_test_risk_));
  }
  [[nodiscard]] bool faster(const Estimate& size) const {
    return -size.value > size.margin(std::min(suspect_risk_, quantity_risk_));
  }

 private:
  bool last_;
  double suspect_risk_;
  double quantity_risk_;
  double single_test_risk_;
  bool bet_won_;
};

/// The control's shifts as they would show in this quantity, so that the two can be paired.
Pairs pairs_with_control(const Quantity& quantity, const std::vector<double>& control) {
  Pairs pairs{quantity.now, control, quantity.limit};
  for (double& cost : pairs.witness) cost = quantity.base.front() + cost * quantity.sensitivity;
  return pairs;
}

}  // namespace

double Finding::detectable() const {
  return std::min(quantity.limit + shift.size.margin(pass_risk), 2 * quantity.limit);
}

Findings screen(std::vector<Quantity> quantities) {
  Findings findings;
  for (Quantity& quantity : quantities) {
    if (is_growth(quantity)) {
      findings.push_back(decide_growth(std::move(quantity), false));
      continue;
    }
    const Shift shift = shift_from_baseline(quantity);
    Finding& finding = findings.emplace_back(Finding{std::move(quantity), shift});
    finding.decision = decision_unless_slower(finding, false, false);
  }
  return findings;
}

Findings decide_against_base(std::vector<Quantity> quantities, Sampling sampling,
                             const RiskBudget& risk, const std::vector<Quantity>& accepted) {
  QuantityIndex allowances;
  for (const Quantity& quantity : accepted) allowances.add(quantity);
  Findings findings;
  std::vector<Pairs> pairs;
  for (Quantity& quantity : quantities) {
    if (is_growth(quantity)) {
      const bool enough = risk.last || quantity.now.size() >= kRoundsForGrowth;
      Finding& finding = findings.emplace_back(decide_growth(std::move(quantity), enough));
      finding.accepted = accepted_shift(finding, allowances);
      if (finding.accepted >= finding.shift.size.value) finding.decision = Decision::Pass;
      continue;
    }
    const Shift shift = shift_from_base(quantity, sampling, risk.last);
    Finding& finding = findings.emplace_back(Finding{std::move(quantity), shift});
    if (risk.last && sampling == Sampling::Separate) finding.pass_risk = kPassRiskAtFloor;
    finding.accepted = accepted_shift(finding, allowances);
    take_out(finding.shift, finding.accepted);
    if (sampling != Sampling::Paired || !finding.quantity.gates) continue;
    pairs.push_back({finding.quantity.now, finding.quantity.base, finding.quantity.limit});
    for (double& cost : pairs.back().witness) cost += finding.accepted;
  }

  const Confirmation confirmation(risk, findings.size(), pairs);
  for (Finding& finding : findings) {
    if (is_growth(finding.quantity)) continue;
    const Shift& shift = finding.shift;
    const bool slower =
        beyond_tolerance(finding, risk.last) && confirmation.slower(shift.size, shift.solid);
    finding.decision =
        slower ? Decision::Slower
               : decision_unless_slower(finding, shift.solid && confirmation.faster(shift.size),
                                        risk.last);
  }
  return findings;
}

Findings decide_against_baseline(std::vector<Quantity> quantities, const RiskBudget& risk,
                                 const std::optional<ControlReadings>& readings) {
  if (quantities.empty()) return {};
  std::vector<Pairs> pairs;
  for (const Quantity& quantity : quantities) {
    if (readings && !is_growth(quantity) && quantity.gates)
      pairs.push_back(pairs_with_control(quantity, readings->control));
  }
  const Confirmation confirmation(risk, quantities.size(), pairs);
  // A baseline that is off made its workload a suspect, and stays off. So every workload counts.
  const double baseline_risk =
      risk.false_alarm_rate / static_cast<double>(risk.workloads * quantities.size());
  const double overall_limit = quantities.front().limit;

  Findings findings;
  for (Quantity& quantity : quantities) {
    const size_t rounds = quantity.now.size();
    if (is_growth(quantity)) {
      findings.push_back(
          decide_growth(std::move(quantity), risk.last || rounds >= kRoundsForGrowth));
      continue;
    }
    const MachineShift machine =
        readings ? machine_shift(quantity, *readings, overall_limit) : MachineShift{};
    const bool witnessed =
        readings ? confirmation.slower(
                       trimmed_mean(differences(
                           quantity.now, pairs_with_control(quantity, readings->control).witness)),
                       true)
                 : rounds >= (risk.last ? 2 : kRoundsWithoutWitness);
    const Shift shift = shift_from_baseline(quantity);
    Finding& finding = findings.emplace_back(Finding{std::move(quantity), shift, machine.size});
    if (risk.last || rounds >= kRoundsToFloor) finding.pass_risk = kPassRiskAtFloor;
    take_out(finding.shift, machine.size);
    const Estimate cautious = finding.shift.size.widened(machine.widest_spread);
    finding.shift.size = finding.shift.size.widened(machine.usual_spread);
    if (!shift.solid) finding.doubt = Doubt::Erratic;
    if (machine.moved) finding.doubt = Doubt::MachineMoved;
    if (readings && rounds < (risk.last ? 2 : 3)) continue;

    const bool stands_out =
        machine.understood && std::abs(cautious.value) > cautious.margin(baseline_risk);
    const bool slower =
        stands_out && shift.solid && witnessed && beyond_tolerance(finding, risk.last);
    finding.decision =
        slower ? Decision::Slower : decision_unless_slower(finding, stands_out, risk.last);
  }
  return findings;
}

Findings decide_by_tolerance(std::vector<Quantity> quantities) {
  Findings findings;
  for (Quantity& quantity : quantities) {
    if (is_growth(quantity)) {
      findings.push_back(decide_growth(std::move(quantity), true));
      continue;
    }
    const double base = median(quantity.base);
    const double size = median(quantity.now) - base;
    Finding& finding = findings.emplace_back(Finding{.quantity = std::move(quantity),
                                                     .shift = {{size}, base, size},
                                                     .decision = Decision::Pass});
    if (size > finding.quantity.limit + kRounding) finding.decision = Decision::Slower;
    if (looks_faster(finding)) finding.decision = Decision::Faster;
  }
  return findings;
}

Decision overall_decision(const Findings& findings) {
  for (const Decision decision : {Decision::Slower, Decision::Undecided, Decision::Faster}) {
    if (std::ranges::any_of(findings, [&](const Finding& finding) {
          return finding.quantity.gates && finding.decision == decision;
        }))
      return decision;
  }
  return Decision::Pass;
}

}  // namespace kernelgate
