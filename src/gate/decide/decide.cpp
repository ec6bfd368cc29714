#include "gate/decide/decide.h"

#include <algorithm>
#include <cmath>

#include "gate/decide/constants.h"
#include "gate/decide/quantity_index.h"
#include "gate/kernels/name_similarity.h"
#include "stats/descriptive.h"
#include "stats/fisher.h"

namespace kernelgate {
namespace {

using namespace decision;

/// A slowdown of exactly the tolerance is within it.
constexpr double kRounding = 1e-9;

bool is_growth(const Quantity& quantity) {
  return quantity.kind == Quantity::Kind::Growth;
}

Finding decide_growth(Quantity quantity, bool has_enough, double accepted = 0) {
  const double base = std::ranges::max(quantity.base);
  const double rise = std::ranges::min(quantity.now) - base;
  Finding finding{std::move(quantity), {.base_cost = base}};
  finding.decision = Decision::Pass;
  if (rise <= base * kCountSlack) return finding;
  finding.shift.size.value = rise;
  finding.accepted = std::min(accepted, rise);
  if (accepted < rise) finding.decision = has_enough ? Decision::Slower : Decision::Undecided;
  return finding;
}

/// The rise from the old baseline to the change's. A baseline that is new in the change has no old
/// one, so the rise then starts from today's base.
double accepted_rise(const Quantity& quantity, const QuantityIndex& accepted) {
  const Quantity* same = accepted.same_as(quantity);
  if (same == nullptr || quantity.base_executions().empty()) return 0;
  const double rise = same->now.front() - median(same->base);
  return rise > same->limit / 2 ? rise : 0;
}

/// The cost from which one execution counts as slow.
double slow_from(const Finding& finding) {
  return finding.shift.base_cost + finding.accepted + finding.shift.machine +
         std::max(2 * finding.quantity.limit, kOwnNoises * finding.shift.noise);
}

SlowCount count_slow(std::span<const double> costs, double from) {
  return {
      static_cast<size_t>(std::ranges::count_if(costs, [&](double cost) { return cost > from; })),
      costs.size()};
}

/// The executions after the first, which made the quantity a suspect and so is no evidence.
std::span<const double> repeats_of(const Quantity& quantity) {
  return std::span(quantity.now).subspan(1);
}

/// Disturbances only slow, so a disturbed base cannot feign this.
bool is_fastest_yet(const Finding& finding) {
  const Quantity& quantity = finding.quantity;
  double fastest = std::min(finding.shift.base_cost, quantity.stored.value_or(INFINITY));
  for (const double cost : quantity.base_executions()) fastest = std::min(fastest, cost);
  return finding.shift.chance < kBetFrom &&
         std::ranges::min(quantity.now) < fastest - quantity.limit;
}

/// Whether the base's executions agree to within their usual noise. Disturbed ones do not.
bool base_agrees(const Quantity& quantity) {
  const auto base = quantity.base_executions();
  return base.empty() || quantile(base, 0.75) - std::ranges::min(base) <
                             std::max(quantity.limit, kOwnNoises * quantity.stored_noise);
}

class Decider {
 public:
  Decider(const std::vector<Quantity>& quantities, const Circumstances& circumstances)
      : circumstances_(circumstances),
        quantities_(static_cast<double>(quantities.size())),
        overall_(static_cast<double>(std::ranges::count_if(quantities, &Quantity::overall))) {
    for (const Quantity& quantity : circumstances.accepted) accepted_.add(quantity);
  }

  [[nodiscard]] Finding finding_of(Quantity quantity) const {
    const double rise = accepted_rise(quantity, accepted_);
    if (is_growth(quantity)) {
      const bool has_enough = has_enough_for_growth(quantity);
      return decide_growth(std::move(quantity), has_enough, rise);
    }
    Finding finding{std::move(quantity)};
    Shift& shift = finding.shift =
        ShiftModel(finding.quantity, {circumstances_.machine, circumstances_.may_be_stale, rise})
            .shift();
    // A change that loses less than it may is no gain.
    finding.accepted = std::clamp(shift.size.value + rise, 0.0, rise);
    shift.size.value += rise - finding.accepted;
    shift.base_cost -= rise;
    if (shift.chance < kSure) look_for_intermittence(finding);
    if (has_enough_of_both(finding.quantity)) choose(finding);
    return finding;
  }

 private:
  [[nodiscard]] bool is_last() const { return circumstances_.spent >= 1; }

  [[nodiscard]] bool has_enough_for_growth(const Quantity& quantity) const {
    const size_t base = quantity.base_executions().size();
    if (circumstances_.may_be_stale && base == 0) return false;
    return (is_last() && quantity.now.size() > 1) ||
           (quantity.now.size() >= kFewestForGrowth && (base == 0 || base >= kFewestForGrowth));
  }

  [[nodiscard]] bool has_enough_of_both(const Quantity& quantity) const {
    constexpr double kTooSmallToMatter = 0.1;
    return quantity.stored ||
           (quantity.sensitivity < kTooSmallToMatter && quantity.now.size() > 1) ||
           std::min(quantity.now.size(), quantity.base.size()) >=
               (is_last() ? kFewestAtEnd : kFewestUnstored);
  }

  /// The model puts slow executions down to the machine, which does not pick one side.
  void look_for_intermittence(Finding& finding) const {
    const Quantity& quantity = finding.quantity;
    const auto base = quantity.base_executions();
    const SlowCount now = count_slow(repeats_of(quantity), slow_from(finding));
    SlowCount usual = count_slow(base, slow_from(finding) - finding.accepted);
    // A few calm executions of the base say little, so the rest of the job speaks with them.
    if (usual.slow == 0)
      usual = {circumstances_.usually_slow.slow, circumstances_.usually_slow.all + usual.all};
    if (!quantity.overall() || now.slow == 0 || now.slow == now.all ||
        fisher_tail(now.slow, now.all, usual.slow, usual.all) > kIntermittentRisk / overall_)
      return;
    const double base_cost = base.empty() ? finding.shift.base_cost : mean(base);
    const auto count = static_cast<double>(quantity.now.size());
    const double size = mean(quantity.now) - base_cost - finding.shift.machine - finding.accepted;
    // If even the fastest execution is beyond the tolerance, the slowdown is a steady one.
    const double least = size - mean(quantity.now) + std::ranges::min(quantity.now);
    if (size <= quantity.limit || least > quantity.limit) return;
    finding.shift.base_cost = base_cost;
    finding.shift.size = {size, deviation(quantity.now) / std::sqrt(count), count - 1};
    finding.shift.base_range = std::ranges::minmax(quantity.base);
    finding.shift.new_range = std::ranges::minmax(quantity.now);
    finding.shift.chance = kSureAtEnd;
    finding.doubt = Doubt::Intermittent;
  }

  void choose(Finding& finding) const {
    const Shift& shift = finding.shift;
    const double limit = finding.quantity.limit + kRounding;
    const bool is_steady = finding.doubt != Doubt::Intermittent;
    const bool is_cleared =
        shift.size.value <= limit && shift.likeliest <= limit && shift.bound < 2 * limit;
    if (shift.size.value > limit && is_proven(finding)) {
      finding.decision = Decision::Slower;
    } else if (finding.looks_faster() &&
               ((is_cleared && base_agrees(finding.quantity)) || is_fastest_yet(finding))) {
      if (circumstances_.has_seen_enough_of_gain || is_last() || !finding.quantity.stored)
        finding.decision = Decision::Faster;
    } else if (is_steady && is_cleared) {
      finding.decision = Decision::Pass;
    } else if (is_steady && is_only_noisy(finding)) {
      finding.widened = finding.quantity.tolerance.automatic;
      if (finding.widened) finding.decision = Decision::Pass;
      // The distance to the bound shrinks with the root of the executions.
      if ((shift.bound - shift.likeliest) * std::sqrt(circumstances_.spent) > 2 * limit)
        finding.doubt = Doubt::Hopeless;
    }
  }

  [[nodiscard]] bool is_only_noisy(const Finding& finding) const {
    const Quantity& quantity = finding.quantity;
    const double noise = quantity.stored
                             ? std::max(quantity.stored_noise, kLeastNoise * quantity.limit)
                             : finding.shift.noise;
    const auto base = quantity.base_executions();
    const double usual =
        base.empty() ? finding.shift.base_cost + finding.shift.machine : median(base);
    return quantity.now.size() + base.size() >= kFewestForNoisy &&
           median(quantity.now) - usual - finding.accepted <= finding.shift.bound &&
           finding.shift.chance < kBetFrom * circumstances_.spent &&
           finding.shift.bound < 2 * quantity.limit + kOwnNoises * noise;
  }

  bool is_proven(Finding& finding) const {
    const Shift& shift = finding.shift;
    const bool is_intermittent = finding.doubt == Doubt::Intermittent;
    const bool baselines_hold = circumstances_.machine.scatter < finding.quantity.limit / 2 ||
                                !finding.quantity.base_executions().empty();
    const bool is_final = is_last() && baselines_hold;
    if (circumstances_.proof == Proof::Bets)
      return is_intermittent || shift.chance >= (is_final ? kSureAtEnd : kSure);
    // Repeats cannot lessen the drift between days, so in the end the t test decides alone.
    const bool is_sure =
        shift.chance >= kSure || (is_final && circumstances_.proof == Proof::Steadiness);
    if (circumstances_.proof == Proof::None || is_intermittent || !is_sure) return false;
    if (finding.quantity.base_executions().empty() && is_erratic(finding.quantity)) {
      finding.doubt = Doubt::Erratic;
      return false;
    }
    // A baseline that is off made its workload a suspect, and stays off. So every quantity counts.
    return shift.size.value > shift.size.margin(circumstances_.risk / quantities_) &&
           (circumstances_.proof == Proof::TTest || is_nearly_always_slow(finding.quantity));
  }

  /// False if three quarters of the executions agree, to within the usual noise or a third of the
  /// shift.
  static bool is_erratic(const Quantity& quantity) {
    const double lowest = std::ranges::min(quantity.now);
    return quantile(quantity.now, 0.75) - lowest >
           std::max(4 * std::max(quantity.stored_noise, kAssumedNoise),
                    std::abs(lowest - *quantity.stored) / 3);
  }

  /// Bets on each repeat being slow, which an innocent suspect is at most half of the time.
  [[nodiscard]] bool is_nearly_always_slow(const Quantity& quantity) const {
    const auto [slow, all] =
        count_slow(repeats_of(quantity), *quantity.stored + quantity.limit / 2);
    return std::pow(1 + kStake, slow) * std::pow(1 - kStake, all - slow) *
               circumstances_.job_risk >=
           circumstances_.suspects;
  }

  const Circumstances& circumstances_;
  double quantities_;
  double overall_;
  QuantityIndex accepted_;
};

}  // namespace

bool Finding::looks_faster() const {
  return quantity.overall() && shift.size.value < -quantity.limit &&
         shift.size.value + shift.size.margin(kIntervalRisk) < 0;
}

size_t Finding::slow_executions() const {
  return count_slow(quantity.now, slow_from(*this)).slow;
}

double Finding::detectable() const {
  if (widened) return shift.bound;
  return std::clamp(quantity.limit + shift.bound - shift.size.value, quantity.limit,
                    2 * quantity.limit);
}

Findings decide(std::vector<Quantity> quantities, const Circumstances& circumstances) {
  const Decider decider(quantities, circumstances);
  Findings findings;
  findings.reserve(quantities.size());
  for (Quantity& quantity : quantities) findings.push_back(decider.finding_of(std::move(quantity)));
  return findings;
}

double edge_of(const Finding& finding, const Circumstances& circumstances, double cost, Side side) {
  const Quantity& quantity = finding.quantity;
  QuantityIndex accepted;
  for (const Quantity& each : circumstances.accepted) accepted.add(each);
  const double rise = accepted_rise(quantity, accepted);
  if (side == Side::Base) cost += rise;
  if (finding.doubt != Doubt::Intermittent)
    return ShiftModel(quantity, {circumstances.machine, circumstances.may_be_stale, rise})
        .edge(cost);
  // The change's slow executions lie beyond its mean, and the others speak a little for the base.
  const double from =
      finding.shift.base_cost + finding.shift.machine + rise + finding.shift.size.value;
  const auto [slow, all] = count_slow(quantity.now, from);
  return cost > from ? 1 : -static_cast<double>(slow) / static_cast<double>(2 * all - slow);
}

Findings decide_by_tolerance(std::vector<Quantity> quantities) {
  Findings findings;
  findings.reserve(quantities.size());
  for (Quantity& quantity : quantities) {
    if (is_growth(quantity)) {
      findings.push_back(decide_growth(std::move(quantity), true));
      continue;
    }
    const double base = median(quantity.base);
    const double size = median(quantity.now) - base;
    Decision decision = Decision::Pass;
    if (size > quantity.limit + kRounding) decision = Decision::Slower;
    if (quantity.overall() && size < -quantity.limit) decision = Decision::Faster;
    findings.push_back({std::move(quantity), {{size}, base}, 0, decision});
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
