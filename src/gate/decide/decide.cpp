#include "gate/decide/decide.h"

#include <algorithm>
#include <cmath>

#include "gate/decide/bettor.h"
#include "gate/kernels/name_similarity.h"
#include "stats/descriptive.h"

namespace kernelgate {
namespace {

/// The risk of a pass once no more looks will come, or none would narrow the error from a baseline.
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

bool is_growth(const Measure& measure) {
  return measure.kind == Measure::Kind::Growth;
}

Finding decide_growth(Measure measure, bool enough_rounds) {
  const double base = std::ranges::max(measure.base);
  const double rise = std::ranges::min(measure.now) - base;
  if (rise <= base * kCountSlack)
    return {.measure = std::move(measure), .shift = {.base_cost = base}, .call = Call::Pass};
  return {.measure = std::move(measure),
          .shift = {{rise}, base, rise},
          .call = enough_rounds ? Call::Slower : Call::Open};
}

bool within_tolerance(const Finding& finding) {
  const double limit = finding.measure.limit;
  const Shift& shift = finding.shift;
  return shift.size.value <= limit + kRounding && shift.best_gap <= 1.5 * limit &&
         shift.size.value + shift.size.margin(finding.pass_risk) < 2 * limit;
}

bool beyond_tolerance(const Finding& finding, bool last) {
  const Estimate& size = finding.shift.size;
  return finding.leans_slower() &&
         size.value - (last ? 0 : size.margin(kBorderlineRisk)) > finding.measure.limit + kRounding;
}

bool looks_faster(const Finding& finding) {
  const Shift& shift = finding.shift;
  const double limit = finding.measure.limit;
  return finding.measure.overall() && shift.size.value + std::max(finding.machine, 0.0) < -limit &&
         shift.best_gap < -limit / 2;
}

/// The call for a measure that is not confirmed as slower.
Call call_unless_slower(const Finding& finding, bool gain_is_real, bool last) {
  if (!within_tolerance(finding)) return Call::Open;
  if (!looks_faster(finding)) return Call::Pass;
  if (gain_is_real && (last || finding.measure.now.size() >= kRoundsForGain)) return Call::Faster;
  return last ? Call::Pass : Call::Open;
}

void take_out(Shift& shift, double amount) {
  shift.size.value -= amount;
  shift.best_gap -= amount;
}

/// A baseline that is new in this change has no old one, so `accepted` then starts from today's
/// base.
double accepted_shift(const Finding& finding, const std::vector<Measure>& accepted) {
  const auto same = std::ranges::find_if(
      accepted, [&](const Measure& other) { return other.same_as(finding.measure); });
  if (same == accepted.end()) return 0;
  const double rise = same->now.front() - median(same->base);
  return rise > same->limit / 2 ? std::clamp(finding.shift.size.value, 0.0, rise) : 0;
}

/// Tests of one track's measures at its share of the job's false-alarm rate.
class Confirmation {
 public:
  Confirmation(const Look& look, size_t measures, std::span<const Pairs> pairs)
      : last_(look.last),
        suspect_risk_(look.false_alarm_rate / static_cast<double>(look.suspects)),
        measure_risk_(look.false_alarm_rate / static_cast<double>(measures)),
        single_test_risk_(suspect_risk_ / static_cast<double>(measures) *
                          (pairs.empty() ? 1 : kLastLookShare)),
        bet_won_(winnings(pairs) * suspect_risk_ * (1 - kLastLookShare) >= 1) {}

  /// A won bet shows that something changed; the t test beside it, that this measure did.
  [[nodiscard]] bool slower(const Estimate& size, bool solid) const {
    return (bet_won_ && size.value > size.margin(measure_risk_)) ||
           (last_ && solid && size.value > size.margin(single_test_risk_));
  }
  [[nodiscard]] bool faster(const Estimate& size) const {
    return -size.value > size.margin(std::min(suspect_risk_, measure_risk_));
  }

 private:
  bool last_;
  double suspect_risk_;
  double measure_risk_;
  double single_test_risk_;
  bool bet_won_;
};

/// The control's shifts as they would show in this measure, so that the two can be paired.
Pairs pairs_with_control(const Measure& measure, const std::vector<double>& control) {
  Pairs pairs{measure.now, control, measure.limit};
  for (double& cost : pairs.witness) cost = measure.base.front() + cost * measure.sensitivity;
  return pairs;
}

std::vector<Pairs> pairs_with_control(const std::vector<Measure>& measures,
                                      const std::vector<double>& control) {
  std::vector<Pairs> pairs;
  for (const Measure& measure : measures) {
    if (!is_growth(measure) && measure.gates) pairs.push_back(pairs_with_control(measure, control));
  }
  return pairs;
}

}  // namespace

double Finding::detectable() const {
  return std::min(measure.limit + shift.size.margin(pass_risk), 2 * measure.limit);
}

Findings screen(std::vector<Measure> measures) {
  Findings findings;
  for (Measure& measure : measures) {
    if (is_growth(measure)) {
      findings.push_back(decide_growth(std::move(measure), false));
      continue;
    }
    const Shift shift = shift_from_baseline(measure);
    Finding& finding = findings.emplace_back(Finding{std::move(measure), shift});
    finding.call = call_unless_slower(finding, false, false);
  }
  return findings;
}

Findings decide_against_base(std::vector<Measure> measures, Sampling sampling, const Look& look,
                             const std::vector<Measure>& accepted) {
  Findings findings;
  std::vector<Pairs> pairs;
  for (Measure& measure : measures) {
    if (is_growth(measure)) {
      const bool enough = look.last || measure.now.size() >= kRoundsForGrowth;
      Finding& finding = findings.emplace_back(decide_growth(std::move(measure), enough));
      finding.accepted = accepted_shift(finding, accepted);
      if (finding.accepted >= finding.shift.size.value) finding.call = Call::Pass;
      continue;
    }
    const Shift shift = shift_from_base(measure, sampling, look.last);
    Finding& finding = findings.emplace_back(Finding{std::move(measure), shift});
    if (look.last && sampling == Sampling::Separate) finding.pass_risk = kPassRiskAtFloor;
    finding.accepted = accepted_shift(finding, accepted);
    take_out(finding.shift, finding.accepted);
    if (sampling != Sampling::Paired || !finding.measure.gates) continue;
    pairs.push_back({finding.measure.now, finding.measure.base, finding.measure.limit});
    for (double& cost : pairs.back().witness) cost += finding.accepted;
  }

  const Confirmation confirmation(look, findings.size(), pairs);
  for (Finding& finding : findings) {
    if (is_growth(finding.measure)) continue;
    const Shift& shift = finding.shift;
    const bool slower =
        beyond_tolerance(finding, look.last) && confirmation.slower(shift.size, shift.solid);
    finding.call = slower ? Call::Slower
                          : call_unless_slower(
                                finding, shift.solid && confirmation.faster(shift.size), look.last);
  }
  return findings;
}

Findings decide_against_baseline(std::vector<Measure> measures, const Look& look,
                                 const std::optional<ControlReadings>& readings) {
  if (measures.empty()) return {};
  const auto pairs =
      readings ? pairs_with_control(measures, readings->control) : std::vector<Pairs>{};
  const Confirmation confirmation(look, measures.size(), pairs);
  // A baseline that is off made its workload a suspect, and stays off. So every workload counts.
  const double baseline_risk =
      look.false_alarm_rate / static_cast<double>(look.workloads * measures.size());
  const double overall_limit = measures.front().limit;

  Findings findings;
  for (Measure& measure : measures) {
    const size_t rounds = measure.now.size();
    if (is_growth(measure)) {
      findings.push_back(
          decide_growth(std::move(measure), look.last || rounds >= kRoundsForGrowth));
      continue;
    }
    const MachineShift machine =
        readings ? machine_shift(measure, *readings, overall_limit) : MachineShift{};
    const bool witnessed =
        readings ? confirmation.slower(
                       trimmed_mean(differences(
                           measure.now, pairs_with_control(measure, readings->control).witness)),
                       true)
                 : rounds >= (look.last ? 2 : kRoundsWithoutWitness);
    const Shift shift = shift_from_baseline(measure);
    Finding& finding = findings.emplace_back(Finding{std::move(measure), shift, machine.size});
    if (look.last || rounds >= kRoundsToFloor) finding.pass_risk = kPassRiskAtFloor;
    take_out(finding.shift, machine.size);
    const Estimate cautious = finding.shift.size.widened(machine.widest_spread);
    finding.shift.size = finding.shift.size.widened(machine.usual_spread);
    if (!shift.solid) finding.doubt = Doubt::Erratic;
    if (machine.moved) finding.doubt = Doubt::MachineMoved;
    if (readings && rounds < (look.last ? 2 : 3)) continue;

    const bool stands_out =
        machine.understood && std::abs(cautious.value) > cautious.margin(baseline_risk);
    const bool slower =
        stands_out && shift.solid && witnessed && beyond_tolerance(finding, look.last);
    finding.call = slower ? Call::Slower : call_unless_slower(finding, stands_out, look.last);
  }
  return findings;
}

Findings decide_by_tolerance(std::vector<Measure> measures) {
  Findings findings;
  for (Measure& measure : measures) {
    if (is_growth(measure)) {
      findings.push_back(decide_growth(std::move(measure), true));
      continue;
    }
    const double base = median(measure.base);
    const double size = median(measure.now) - base;
    Finding& finding = findings.emplace_back(
        Finding{.measure = std::move(measure), .shift = {{size}, base, size}, .call = Call::Pass});
    if (size > finding.measure.limit + kRounding) finding.call = Call::Slower;
    if (looks_faster(finding)) finding.call = Call::Faster;
  }
  return findings;
}

Call overall_call(const Findings& findings) {
  for (const Call call : {Call::Slower, Call::Open, Call::Faster}) {
    if (std::ranges::any_of(findings, [&](const Finding& finding) {
          return finding.measure.gates && finding.call == call;
        }))
      return call;
  }
  return Call::Pass;
}

}  // namespace kernelgate
