#include "gate/check/confirm.h"

#include <algorithm>
#include <random>

#include "gate/baselines/gate_changes.h"
#include "gate/check/assessor.h"
#include "gate/decide/constants.h"

namespace kernelgate {
namespace {

using namespace decision;

struct Suspicion {
  WorkloadCheck* check = nullptr;
  ExecutionSeries* series = nullptr;
  const Finding* worst = nullptr;  ///< Null if the series only owes executions.

  [[nodiscard]] double chance() const { return worst == nullptr ? 0 : worst->shift.chance; }
  /// Whether the chance of a regression is high enough to bet on.
  [[nodiscard]] bool is_strong() const { return chance() >= kBetFrom; }
};

class Confirmation {
 public:
  Confirmation(const CheckJob& job, std::vector<WorkloadCheck>& checks, Sampler& sampler)
      : job_(job),
        checks_(checks),
        sampler_(sampler),
        assessor_(job, checks, sampler),
        random_(job.seed),
        start_s_(sampler.attempts().seconds()) {}

  Stop run() {
    for (WorkloadCheck& check : checks_) {
      for (ExecutionSeries& series : check.series) assessor_.compare(check, series);
    }
    decide_all();
    while (!reason_to_stop()) {
      const auto next = most_urgent();
      if (!next) break;
      spend_on(*next);
      if (assessor_.read_machine()) decide_open();
    }
    const Stop stop = reason_to_stop().value_or(Stop::OutOfRounds);
    if (stop == Stop::OutOfTime) decide_open(/*is_last=*/true);
    for (WorkloadCheck& check : checks_) explain_if_red(check);
    return sampler_.attempts().interrupted() ? Stop::Interrupted : stop;
  }

 private:
  [[nodiscard]] std::optional<Stop> reason_to_stop() const {
    const auto fails = [](const WorkloadCheck& check) {
      return check.workload->gate &&
             (check.is_red() || condition_of(check.evidence.timing) == Condition::NewFailure ||
              condition_of(check.evidence.accuracy) == Condition::NewFailure);
    };
    const Budget& budget = job_.policy.budget;
    if (sampler_.attempts().interrupted()) return Stop::Interrupted;
    if (budget.reds && std::ranges::count_if(checks_, fails) >= *budget.reds)
      return Stop::EnoughReds;
    if (sampler_.attempts().seconds() - start_s_ >= budget.time_s) return Stop::OutOfTime;
    return std::nullopt;
  }

  /// The first decisions, for which the machine has to be known.
  void decide_all() {
    if (std::ranges::any_of(checks_, [](const auto& check) { return check.baseline != nullptr; }))
      sampler_.read_control();
    assessor_.read_machine();
    std::vector<WorkloadCheck*> peers;
    for (WorkloadCheck& check : checks_) {
      const ExecutionSeries& first = check.series.front();
      if (first.open && !first.findings.empty()) peers.push_back(&check);
    }
    std::shuffle(peers.begin(), peers.end(), random_);
    for (size_t i = 0; i < 2 * kFewestWitnesses && !peers.empty(); ++i) {
      WorkloadCheck& check = *peers[i % peers.size()];
      if (!assessor_.reading().wants_witness || reason_to_stop() || assessor_.budget_of(check) == 0)
        break;
      if (!check.witness) choose_witness(check, /*and_decide=*/false);
      if (check.series.front().open && check.witness != Witness::None)
        execute(check, check.series.front(), Side::Base);
      assessor_.read_machine();
    }
    decide_open();
  }

  void decide_open(bool is_last = false) {
    for (WorkloadCheck& check : checks_) assessor_.decide(check, is_last);
  }

  void choose_witness(WorkloadCheck& check, bool and_decide) {
    // A base that proves nothing leaves only the workloads that agree with their baselines.
    for (ExecutionSeries& series : check.series) {
      if (series.open && !and_decide) assessor_.weigh(check, series);
    }
    sampler_.choose_witness(check);
    if (and_decide) assessor_.decide(check);
  }

  /// The series that have budget left, or owe executions that the user asked for.
  std::vector<Suspicion> suspicions() {
    std::vector<Suspicion> found;
    for (WorkloadCheck& check : checks_) {
      for (ExecutionSeries& series : check.series) {
        const bool is_owed =
            job_.pairing.least_rounds > 0 && assessor_.side_that_owes(check, series);
        if (series.open && (!check.witness || series.spent < assessor_.budget_of(check) || is_owed))
          found.push_back({&check, &series, worst_undecided(series)});
      }
    }
    return found;
  }

  std::optional<Suspicion> most_urgent() {
    const auto all = suspicions();
    if (all.empty()) return std::nullopt;
    // Until the base has run for them, gains pass for scatter and keep all other workloads open.
    const bool is_scattered = assessor_.reading().machine.scatter > 0;
    return *std::ranges::max_element(all, {}, [&](const Suspicion& each) {
      const bool is_gain = is_scattered && each.worst != nullptr && each.worst->looks_faster();
      const bool is_growth = each.worst != nullptr && each.worst->quantity.growth;
      // A red from the kernels also names the kernel.
      const bool names_kernel = each.is_strong() && each.series->purpose == Purpose::Kernels;
      return std::tuple(each.check->workload->gate, names_kernel,
                        is_growth ? 1 : std::max(each.chance(), is_gain ? kBetFrom : 0));
    });
  }

  [[nodiscard]] static bool wants_bet(const Suspicion& suspicion) {
    const auto& [check, series, worst] = suspicion;
    if (worst == nullptr || worst->quantity.growth || check->witness == Witness::None) return false;
    // With no baseline, every execution is needed on some side anyway.
    if (!worst->quantity.stored)
      return suspicion.is_strong() || worst->shift.size.value > worst->quantity.limit;
    return suspicion.is_strong() && series->now.size() > 1;
  }

  /// The side that tells most, if no coin chooses.
  [[nodiscard]] Side side_to_run(const Suspicion& suspicion) const {
    const auto& [check, series, worst] = suspicion;
    if (const auto side = assessor_.side_that_owes(*check, *series)) return *side;
    if (check->witness.value_or(Witness::Base) != Witness::Base || worst == nullptr)
      return Side::New;
    const Quantity& quantity = worst->quantity;
    const bool baselines_hold = assessor_.reading().machine.scatter < quantity.limit / 2;
    size_t lead = quantity.stored && baselines_hold ? kLead : 0;
    if (quantity.growth || worst->looks_faster())
      lead = series->base.empty() && baselines_hold ? 1 : 0;
    return series->now.size() <= series->base.size() + lead ? Side::New : Side::Base;
  }

  void spend_on(const Suspicion& suspicion) {
    WorkloadCheck& check = *suspicion.check;
    const bool bets = wants_bet(suspicion);
    const Side side = side_to_run(suspicion);
    const bool is_spent = suspicion.series->spent >= assessor_.budget_of(check);
    if (!check.witness && (bets || side == Side::Base || is_spent))
      return choose_witness(check, /*and_decide=*/true);
    // An autotuner's unlucky pick would slow every execution alike.
    if (bets || (!check.workload->prepare.empty() && suspicion.worst != nullptr &&
                 (suspicion.worst->leans_slower() || suspicion.worst->looks_faster())))
      ++check.preparation;
    if (bets && !is_spent) {
      bet(suspicion);
    } else {
      execute(check, serving(check, *suspicion.series, side), side);
    }
    assessor_.decide(check);
  }

  /// A profiled execution also serves the rates, for as long as those are only estimated.
  static ExecutionSeries& serving(WorkloadCheck& check, ExecutionSeries& series, Side side) {
    ExecutionSeries& profiled = check.series.back();
    const bool serves_both =
        side == Side::New && series.now.size() == 1 && series.estimated() == 1 && profiled.open;
    return serves_both ? profiled : series;
  }

  /// `Side::Base` stands for the witness. Returns false if the execution failed.
  bool execute(WorkloadCheck& check, ExecutionSeries& series, Side side) {
    const auto witness = check.witness;
    const size_t estimates = check.series.front().estimated();
    const bool worked = side == Side::New ? sampler_.sample_change(check, series)
                                          : sampler_.sample_witness(check, series);
    ++series.spent;
    for (ExecutionSeries& each : check.series) {
      if (&each == &series ||
          (each.open && (check.witness != witness || each.estimated() > estimates)))
        assessor_.compare(check, each);
      if (&each == &series && !each.open) assessor_.weigh(check, each);
    }
    return worked;
  }

  /// The execution's cost in the quantity. It is always taken as if it were the change's, so that
  /// it cannot depend on the coin.
  static double cost_in(const Quantity& quantity, const WorkloadCheck& check,
                        std::span<const Sample> base, const Sample& sample) {
    const std::span alone(&sample, 1);
    for (const Quantity& each :
         base.empty() ? quantities_of(*check.workload, check.rules, *check.baseline, alone)
                      : quantities_of(*check.workload, check.rules, base, alone)) {
      if (each.same_as(quantity)) return each.now[0];
    }
    return std::ranges::min(quantity.base);
  }

  /// A coin picks the side. If the change does nothing, the cost says nothing of the coin, so the
  /// factor on the wealth averages 1 however wrong the model is.
  void bet(const Suspicion& suspicion) {
    WorkloadCheck& check = *suspicion.check;
    ExecutionSeries& series = *suspicion.series;
    const Finding finding = *suspicion.worst;
    const Circumstances circumstances = assessor_.circumstances_of(check, series);
    double none = 1;
    for (const WorkloadCheck& other : checks_) {
      double chance = 0;
      for (const ExecutionSeries& each : other.series) {
        if (each.open)
          chance = std::max(chance, Suspicion{.worst = worst_undecided(each)}.chance());
      }
      none *= 1 - chance;
    }
    const double share = std::min(suspicion.chance() / std::max(1 - none, 1e-9), 1.0);

    const Side side = random_() % 2 == 0 ? Side::New : Side::Base;
    const size_t earlier = series.base.size();
    if (!execute(check, series, side)) {
      // The other side might have lost this bet, so a failure must not be a way around it.
      check.wealth *= 1 - kStake * share;
      return;
    }
    const Quantity& quantity = finding.quantity;
    const double cost = side == Side::Base && check.witness == Witness::Control
                            ? *quantity.stored + series.control.back() * quantity.sensitivity
                            : cost_in(quantity, check, std::span(series.base).first(earlier),
                                      side == Side::New ? series.now.back() : series.base.back());
    check.wealth *= 1 + kStake * share * (side == Side::New ? 1 : -1) *
                            edge_of(finding, circumstances, cost, side);
  }

  /// A red or an accepted loss has to name the kernel and show the rate, even past the budget.
  void explain_if_red(WorkloadCheck& check) {
    const bool is_accepted =
        check.witness == Witness::Base &&
        (check.rules.acceptance() || brings_baseline(job_.precedents, check.workload->id));
    if ((!check.is_red() && !is_accepted) || check.abandoned || check.evidence.profiling.gave_up)
      return;
    // Works on a copy: whatever goes wrong from here on must not undo the verdict.
    WorkloadCheck copy = check;
    if (copy.series.size() < timing_purposes(*check.workload).size())
      copy.series.push_back({.purpose = Purpose::Kernels, .open = false});
    for (ExecutionSeries& series : copy.series) {
      if (!series.findings.empty() && overall_decision(series.findings) != Decision::Undecided)
        continue;
      if (top_up(copy, series)) continue;
      const Outcomes& profiling = copy.evidence.profiling;
      if (series.purpose == Purpose::Kernels)
        check.profiling_failure = profiling.gave_up ? profiling.now.last : copy.base_failure;
      return;
    }
    check = std::move(copy);
  }

  bool top_up(WorkloadCheck& check, ExecutionSeries& series) {
    const size_t fewest = check.baseline == nullptr ? kFewestAtEnd : 1;
    while (series.now.size() - series.estimated() < fewest) {
      if (!execute(check, series, Side::New)) return false;
    }
    while (check.witness == Witness::Base && series.base.size() < fewest) {
      if (!execute(check, series, Side::Base)) return false;
    }
    return true;
  }

  const CheckJob& job_;
  std::vector<WorkloadCheck>& checks_;
  Sampler& sampler_;
  Assessor assessor_;
  std::mt19937 random_;
  double start_s_;
};

}  // namespace

Stop confirm(const CheckJob& job, std::vector<WorkloadCheck>& checks, Sampler& sampler) {
  return Confirmation(job, checks, sampler).run();
}

}  // namespace kernelgate
