#include "gate/check/check.h"

#include <algorithm>
#include <random>
#include <utility>

#include "gate/baselines/gate_changes.h"
#include "gate/check/check_result.h"
#include "gate/check/sampler.h"
#include "gate/decide/quantity_index.h"
#include "gate/disturbance.h"
#include "stats/descriptive.h"

namespace kernelgate {
namespace {

/// Profiled rounds that a red workload gets even when its kernels are no suspects.
constexpr size_t kRoundsToExplain = 3;
constexpr size_t kFewestForMedian = 3;
constexpr int kScreeningRepeats = 2;

struct OpenSeries {
  WorkloadCheck* check;
  ExecutionSeries* series;
};

bool is_decided_red(const WorkloadCheck& check) {
  return std::ranges::any_of(check.series, [](const ExecutionSeries& series) {
    return !series.open && overall_decision(series.findings) == Decision::Slower;
  });
}

bool any_leans_slower(const Findings& findings) {
  return std::ranges::any_of(
      findings, [](const Finding& finding) { return finding.gates() && finding.leans_slower(); });
}

class CheckProcedure {
 public:
  CheckProcedure(const CheckJob& job, const CheckHooks& hooks)
      : job_(job), sampler_(job, hooks), random_(job.seed) {
    for (const Workload& workload : job.workloads) checks_.push_back(begin_check(workload));
  }

  CheckResult run() {
    for (WorkloadCheck& check : checks_) screen_workload(check);
    baselines_can_pass_ = !machine_got_faster();
    close_screened();
    screening_seconds_ = sampler_.attempts().seconds();
    for (int i = 0; i < kScreeningRepeats; ++i) screen_again();
    confirm();
    for (WorkloadCheck& check : checks_) {
      attribute_retries(check);
      profile_if_red(check);
    }
    return conclude(job_, checks_, sampler_, why_stopped());
  }

 private:
  [[nodiscard]] WorkloadCheck begin_check(const Workload& workload) const {
    WorkloadCheck check{.workload = &workload,
                        .rules = Rules(job_.policy, workload, job_.origin.target),
                        .run = {workload}};
    check.run.renamed_from = workload.renamed_from;
    for (const Purpose purpose : screening_purposes(workload)) check.series.push_back({purpose});
    const Baseline* stored = find_baseline(job_.precedents.baselines, workload.id);
    if (stored == nullptr) return check;
    check.evidence.timing.baseline = stored->tally(Purpose::Metrics);
    check.baseline_differences =
        differences_between({*stored, stored->origin}, {workload, job_.origin});
    if (check.baseline_differences.empty() && stored->typical.ok()) check.baseline = stored;
    return check;
  }

  void screen_workload(WorkloadCheck& check) {
    for (ExecutionSeries& series : check.series) {
      if (!series.open || !sampler_.sample_change(check, series) || check.baseline == nullptr)
        continue;
      check.baseline_differences = gpu_differences({&check.baseline->typical, 1}, series.now);
      if (!check.baseline_differences.empty()) check.baseline = nullptr;
    }
    time_without_profiler(check);
    sampler_.check_accuracy(check);
    for (ExecutionSeries& series : check.series) compare_with_baseline(check, series);
  }

  /// A workload that is timed under a failing profiler still has a rate. Only the base can be
  /// compared with, because the baseline's rate was taken under the profiler.
  void time_without_profiler(WorkloadCheck& check) {
    const Workload& workload = *check.workload;
    Evidence& evidence = check.evidence;
    if (workload.profiler != Profiler::Rocprofv3 || check.series[0].purpose != Purpose::Kernels ||
        (workload.metrics.empty() && workload.results.empty()) ||
        condition_of(evidence.timing) != Condition::RunnerFault || evidence.timing.base.failed == 0)
      return;
    evidence.profiling = std::exchange(evidence.timing, {});
    check.abandoned = false;
    check.baseline = nullptr;
    sampler_.sample_change(check, *check.series.insert(check.series.begin(), {Purpose::Metrics}));
  }

  static void compare_with_baseline(const WorkloadCheck& check, ExecutionSeries& series) {
    if (check.baseline != nullptr)
      series.against_baseline =
          screen(quantities_of(*check.workload, check.rules, *check.baseline, series.now));
    if (series.basis == Witness::None) series.findings = series.against_baseline;
  }

  /// A machine that is faster than when the baselines were taken would hide a slowdown.
  bool machine_got_faster() {
    std::vector<double> shifts;  // In tolerances.
    double tightest = std::numeric_limits<double>::infinity();
    for (const WorkloadCheck& check : checks_) {
      const Findings& findings = check.series.front().against_baseline;
      if (findings.empty() || !findings[0].quantity.overall()) continue;
      shifts.push_back(findings[0].shift.size.value / findings[0].quantity.limit);
      tightest = std::min(tightest, findings[0].quantity.limit);
    }
    if (shifts.empty()) return false;
    return sampler_.read_control().value_or(0) < -tightest / 2 ||
           (shifts.size() >= kFewestForMedian && median(shifts) < -0.5);
  }

  [[nodiscard]] bool always_pairs(const WorkloadCheck& check) const {
    return job_.pairing.always || job_.pairing.forced.contains(check.workload->id);
  }

  [[nodiscard]] bool baseline_can_pass(const WorkloadCheck& check) const {
    const bool must_pair = always_pairs(check) && check.witness == Witness::Base;
    return check.baseline != nullptr && !must_pair &&
           (baselines_can_pass_ || (confirming_ && check.witness == Witness::None));
  }

  [[nodiscard]] bool passes_screening(const WorkloadCheck& check,
                                      const ExecutionSeries& series) const {
    return baseline_can_pass(check) && (confirming_ || !always_pairs(check)) &&
           std::ssize(series.now) > job_.pairing.least_rounds && !series.against_baseline.empty() &&
           overall_decision(series.against_baseline) == Decision::Pass &&
           (series.purpose != Purpose::Kernels ||
            capture_doubts({&check.baseline->typical, 1}, series.now).empty()) &&
           lost_rows(metrics_of(*check.baseline, {}), {&check.baseline->typical, 1}, series.now,
                     check.rules)
               .empty();
  }

  std::vector<OpenSeries> suspects() {
    std::vector<OpenSeries> found;
    for (WorkloadCheck& check : checks_) {
      for (ExecutionSeries& series : check.series) {
        if (series.open) found.push_back({&check, &series});
      }
    }
    return found;
  }

  void close_screened() {
    for (const auto& [check, series] : suspects())
      series->open = !passes_screening(*check, *series);
  }

  [[nodiscard]] bool out_of_time() const {
    return sampler_.attempts().seconds() - screening_seconds_ >= job_.policy.budget.time_s;
  }

  [[nodiscard]] int rounds() const {
    return std::max(job_.policy.budget.rounds, job_.pairing.least_rounds);
  }
  [[nodiscard]] bool must_stop() const {
    return out_of_time() || sampler_.attempts().interrupted();
  }

  [[nodiscard]] Stop why_stopped() const {
    if (sampler_.attempts().interrupted()) return Stop::Interrupted;
    return out_of_time() ? Stop::OutOfTime : Stop::OutOfRounds;
  }

  /// Most suspects met a passing disturbance, which a repeat shows without a base build.
  void screen_again() {
    if (rounds() == 0 || job_.pairing.always || job_.pairing.least_rounds > 0) return;
    for (const auto& [check, series] : suspects()) {
      if (must_stop() || !series->open || !baseline_can_pass(*check) ||
          series->against_baseline.empty())
        continue;
      if (sampler_.sample_change(*check, *series)) compare_with_baseline(*check, *series);
    }
    close_screened();
  }

  /// Gives each suspect a witness, and closes the series that have nothing to be compared with.
  void choose_witnesses() {
    confirming_ = true;
    for (WorkloadCheck& check : checks_) {
      if (std::ranges::any_of(check.series, &ExecutionSeries::open)) sampler_.choose_witness(check);
    }
    if (sampler_.attempts().interrupted()) return;
    for (const auto& [check, series] : suspects()) {
      const bool comparable = check->witness == Witness::Base || !series->against_baseline.empty();
      series->open =
          comparable && (check->witness != Witness::None || !passes_screening(*check, *series));
    }
  }

  void confirm() {
    if (sampler_.attempts().interrupted()) return;
    choose_witnesses();
    if (sampler_.attempts().interrupted()) return;
    RiskBudget risk{job_.false_alarm_rate(), std::max<size_t>(suspects().size(), 1),
                    checks_.size()};
    for (int round = 0; round < rounds() && !risk.last; ++round) {
      auto open = suspects();
      if (round % 2 == 1) prepare_again();
      std::shuffle(open.begin(), open.end(), random_);
      for (const auto& [check, series] : open) {
        const bool witness_first = random_() % 2 == 0;
        if (series->open && !must_stop() && sampler_.sample_round(*check, *series, witness_first))
          compare_with_baseline(*check, *series);
      }
      if (open.empty() || sampler_.attempts().interrupted()) return;
      risk.last = round + 1 == rounds() || out_of_time();
      for (const auto& [check, series] : open) {
        if (series->open) decide(*check, *series, risk);
      }
      for (const auto& [check, series] : open)
        series->open = series->open && !is_decided_red(*check);
    }
  }

  /// An autotuner's unlucky pick slows every execution alike, so a slowdown has to outlast
  /// several preparations.
  void prepare_again() {
    for (WorkloadCheck& check : checks_) {
      const auto leans = [](const ExecutionSeries& series) {
        return series.open &&
               (any_leans_slower(series.findings) || any_leans_slower(series.against_baseline));
      };
      if (!check.workload->prepare.empty() && std::ranges::any_of(check.series, leans))
        ++check.preparation;
    }
  }

  void decide(WorkloadCheck& check, ExecutionSeries& series, const RiskBudget& risk) {
    if (series.fresh().empty()) return;
    weigh(check, series, risk);
    if (!check.workload->prepare.empty() && check.preparation == 0) {
      for (Finding& finding : series.findings)
        finding.decision =
            finding.decision == Decision::Slower ? Decision::Undecided : finding.decision;
    }
    const Decision decision = overall_decision(series.findings);
    const auto slower_than_base = [](const Finding& finding) {
      return finding.gates() && finding.shift.best_gap > finding.quantity.limit;
    };
    const bool base_disagrees =
        series.basis == Witness::Base && std::ranges::any_of(series.findings, slower_than_base);
    if (decision == Decision::Undecided && !base_disagrees && passes_screening(check, series)) {
      series.findings = series.against_baseline;
      series.basis = Witness::None;
      series.open = false;
    } else if (decision != Decision::Undecided &&
               std::ssize(series.fresh()) >= job_.pairing.least_rounds) {
      series.open = false;
    }
  }

  void weigh(WorkloadCheck& check, ExecutionSeries& series, const RiskBudget& risk) {
    series.basis = check.witness;
    if (check.witness == Witness::Base) {
      auto quantities = quantities_of(*check.workload, check.rules, series.witness, series.fresh());
      QuantityIndex screened;
      for (const Finding& finding : series.against_baseline) screened.add(finding.quantity);
      for (Quantity& quantity : quantities) {
        if (const Quantity* same = screened.same_as(quantity))
          quantity.stored_noise = same->stored_noise;
      }
      series.findings =
          decide_against_base(std::move(quantities), Sampling::Paired, risk,
                              accepted_quantities(job_.precedents, check, series.witness));
    } else {
      auto quantities =
          quantities_of(*check.workload, check.rules, *check.baseline, series.fresh());
      series.findings =
          decide_against_baseline(std::move(quantities), risk, control_readings(check, series));
      if (check.witness == Witness::None) doubt_if_machine_differs(*check.baseline, series);
    }
  }

  /// With no witness, a steady neighbour or a clock cap would look just like a slowdown.
  static void doubt_if_machine_differs(const Baseline& baseline, ExecutionSeries& series) {
    const std::string usual = baseline.typical.machine.value_or(MachineState{}).performance_level;
    const auto differs = [&](const Sample& sample) {
      const std::string level = sample.machine.value_or(MachineState{}).performance_level;
      return gpu_was_busy(sample) || (!usual.empty() && !level.empty() && level != usual);
    };
    if (!too_disturbed(std::ranges::count_if(series.fresh(), differs), std::ssize(series.fresh())))
      return;
    for (Finding& finding : series.findings) {
      if (finding.decision == Decision::Slower && finding.quantity.kind != Quantity::Kind::Growth)
        finding.decision = Decision::Undecided;
      finding.doubt = Doubt::GpuState;
    }
  }

  [[nodiscard]] std::optional<ControlReadings> control_readings(
      const WorkloadCheck& check, const ExecutionSeries& series) const {
    if (check.witness != Witness::Control) return std::nullopt;
    ControlReadings readings;
    for (const Sample& sample : series.witness)
      readings.control.push_back(sampler_.control().shift(sample).value_or(0));
    for (const WorkloadCheck& peer : checks_) {
      for (const ExecutionSeries& peer_series : peer.series) {
        for (const Finding& finding : peer_series.against_baseline) {
          if (&peer != &check && finding.quantity.overall())
            readings.peers[finding.quantity.name].push_back(finding.shift.size.value);
        }
      }
    }
    return readings;
  }

  /// A failure that a retry got past could still be the change's, unless the workload is red
  /// anyway.
  void attribute_retries(WorkloadCheck& check) {
    if (check.evidence.timing.gave_up || is_decided_red(check)) return;
    sampler_.attribute_failures(check, check.series.front().purpose);
    if (check.series.size() > 1 && !check.evidence.profiling.gave_up)
      sampler_.attribute_failures(check, Purpose::Kernels);
  }

  /// A red has to name the kernel, so a red workload gets profiled rounds even when the budget is
  /// spent.
  void profile_if_red(WorkloadCheck& check) {
    if (!is_decided_red(check) || check.abandoned || check.evidence.profiling.gave_up ||
        timing_purposes(*check.workload).back() != Purpose::Kernels ||
        (check.series.back().purpose == Purpose::Kernels && check.series.size() == 1))
      return;
    if (check.series.back().purpose != Purpose::Kernels)
      check.series.push_back({.purpose = Purpose::Kernels, .open = false});
    if (overall_decision(check.series.back().findings) == Decision::Slower) return;

    // Works on a copy: whatever goes wrong from here on must not undo the verdict.
    WorkloadCheck copy = check;
    ExecutionSeries& series = copy.series.back();
    if (series.witness.empty()) series.screened = series.now.size();
    while (series.fresh().size() < kRoundsToExplain) {
      if (sampler_.sample_round(copy, series, random_() % 2 == 0)) continue;
      const Outcomes& profiling = copy.evidence.profiling;
      check.profiling_failure = profiling.gave_up ? profiling.now.last : copy.base_failure;
      return;
    }
    weigh(copy, series, {job_.false_alarm_rate(), 1, checks_.size(), true});
    check = std::move(copy);
  }

  const CheckJob& job_;
  Sampler sampler_;
  std::mt19937 random_;
  std::vector<WorkloadCheck> checks_;
  bool baselines_can_pass_ = true;
  bool confirming_ = false;
  double screening_seconds_ = 0;
};

}  // namespace

CheckResult check(const CheckJob& job, const CheckHooks& hooks) {
  return CheckProcedure(job, hooks).run();
}

}  // namespace kernelgate
