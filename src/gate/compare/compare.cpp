#include "gate/compare/compare.h"

#include <algorithm>
#include <utility>

#include "gate/kernels/trace_comparison.h"
#include "gate/row_names.h"
#include "gate/verdict/missing_work.h"
#include "gate/verdict/regression_wording.h"
#include "gate/verdict/wording.h"
#include "gate/verdict/workload_result.h"
#include "util/error.h"

namespace kernelgate {
namespace {

/// One workload on one side, whether it comes from a run or from a baseline.
struct Measured {
  const Identity* identity = nullptr;
  const Baseline* stored = nullptr;
  std::vector<std::string> renamed_from;
  std::vector<Sample> samples;  ///< The executions that worked, and are sound if any is.
  Evidence evidence;            ///< How the side's executions went, as if it were the change.
};

Measured measured_in(const WorkloadRun& run) {
  Measured side{.identity = &run, .renamed_from = run.renamed_from};
  std::ranges::copy_if(run.samples, std::back_inserter(side.samples), &Sample::ok);
  if (std::ranges::any_of(side.samples,
                          [](const Sample& sample) { return sample.whole.has_value(); }))
    std::erase_if(side.samples, std::mem_fn(&Sample::unsound));
  const bool timed_apart = !std::ranges::all_of(run.samples, &Sample::profiled);
  for (const Sample& sample : run.samples) {
    Outcomes& outcomes =
        timed_apart && sample.profiled ? side.evidence.profiling : side.evidence.timing;
    outcomes.now.add(sample);
    outcomes.gave_up = !sample.ok();
  }
  side.evidence.accuracy.now = accuracy_tally(run);
  return side;
}

std::vector<Measured> measured_in(const Results& results) {
  std::vector<Measured> all;
  for (const WorkloadRun& run : results.workloads) all.push_back(measured_in(run));
  for (const auto& [id, baseline] : results.baselines) {
    Measured& side = all.emplace_back(Measured{&baseline, &baseline});
    if (baseline.typical.ok()) side.samples = {baseline.typical};
    side.evidence.timing = {.now = baseline.tally(Purpose::Metrics),
                            .gave_up = !baseline.typical.ok()};
    side.evidence.accuracy.now = baseline.tally(Purpose::Accuracy);
  }
  std::erase_if(all, [](const Measured& side) { return side.identity->id == kControlId; });
  return all;
}

/// The evidence that needs no figures: how each side ran, and whether there is a base at all.
Evidence outcomes_of(const Measured* base, const Measured& now) {
  Evidence evidence = now.evidence;
  evidence.reference = Reference::NotInBase;
  evidence.stop = Stop::OutOfInput;
  if (base == nullptr) return evidence;
  evidence.reference = base->stored != nullptr ? Reference::Baseline : Reference::Base;
  const auto role = base->stored != nullptr ? &Outcomes::baseline : &Outcomes::base;
  for (const auto kind : {&Evidence::timing, &Evidence::profiling, &Evidence::accuracy})
    evidence.*kind.*role = (base->evidence.*kind).now;
  const Outcomes& timing = base->evidence.timing;
  const Outcomes& profiling = base->evidence.profiling;
  if (timing.gave_up) evidence.reference = Reference::FailedOnBase;
  if (timing.gave_up && timing.now.last.outcome == Outcome::Unavailable)
    evidence.differences = {{Difference::Kind::BaseUnavailable, timing.now.last.message}};
  if (profiling.gave_up)
    evidence.caveats = {{Difference::Kind::BaseUnavailable, profiling.now.last.message}};
  return evidence;
}

int base_executions(const Quantity& quantity) {
  return std::max(static_cast<int>(quantity.base.size()), quantity.stored_executions);
}

/// Quantities that have a single execution on a side are decided by their tolerance alone.
void add_findings(Evidence& evidence, std::vector<Quantity> quantities, double risk) {
  if (std::ranges::none_of(quantities, [](const Quantity& quantity) {
        return quantity.gates && quantity.overall();
      })) {
    for (Quantity& quantity : quantities) quantity.gates = true;
  }
  std::vector<Quantity> repeated;
  std::vector<Quantity> single;
  single.reserve(quantities.size());
  for (Quantity& quantity : std::exchange(quantities, {})) {
    const bool has_repeats = quantity.now.size() > 1 && base_executions(quantity) > 1;
    (has_repeats ? repeated : single).push_back(std::move(quantity));
  }
  evidence.unconfirmed = !single.empty();

  Findings& findings = evidence.findings;
  findings = decide(std::move(repeated),
                    {.may_be_stale = false, .proof = Proof::TTest, .risk = risk, .spent = 1});
  Findings unconfirmed = decide_by_tolerance(std::move(single));
  findings.insert(findings.end(), std::move_iterator(unconfirmed.begin()),
                  std::move_iterator(unconfirmed.end()));
  std::ranges::stable_partition(findings, [](const Finding& finding) {
    return finding.quantity.kind == Quantity::Kind::Metric;
  });
}

bool share_few_kernels(const KernelComparison& sides) {
  constexpr size_t kKernelsOfTwoModels = 16;
  constexpr double kLittle = 0.02;
  size_t kernels = 0;
  double all_ns = 0;
  double shared_ns = 0;
  for (const ComparedGroup& group : sides.groups) {
    const double ns = group.base_cost.ns + group.new_cost.ns;
    kernels += std::max<size_t>(group.now.size(), 1);
    all_ns += ns;
    if (group.lineage == Lineage::Same || group.lineage == Lineage::Renamed) shared_ns += ns;
  }
  return kernels >= kKernelsOfTwoModels && shared_ns < kLittle * all_ns;
}

/// Unlike a check, a comparison of captures may have been handed the wrong files.
void doubt_captures(Evidence& evidence, const std::optional<TraceComparison>& sides) {
  const auto has_reason = [](const LostRow& row) { return row.loss.has_value(); };
  if (evidence.findings.empty() && evidence.caveats.empty() &&
      std::ranges::none_of(evidence.lost_rows, has_reason))
    evidence.differences.push_back({Difference::Kind::NoFigureInCommon});
  if (sides && share_few_kernels(*sides))
    evidence.differences.push_back({Difference::Kind::NoKernelInCommon});
}

bool may_be_on_amd_gpu(const Sample& sample) {
  return sample.rows.empty() && (sample.devices.empty() || may_be_amd(sample.devices[0]));
}

class Comparison {
 public:
  Comparison(const Results& base, const Results& now, const Policy& policy, size_t workloads)
      : base_(base),
        now_(now),
        policy_(policy),
        risk_(policy.false_alarm_rate / static_cast<double>(workloads)) {}

  [[nodiscard]] WorkloadResult result_of(const Measured* base, const Measured& now) const {
    const Rules rules(policy_, *now.identity, now_.origin.target);
    Evidence evidence = outcomes_of(base, now);
    const bool both_work =
        base != nullptr && !base->evidence.timing.gave_up && !evidence.timing.gave_up;
    if (both_work) add_differences(evidence, *base, now);
    const bool comparable = both_work && evidence.differences.empty();
    ComparedSamples compared(rules,
                             {comparable ? base->samples : std::span<const Sample>(), now.samples});
    if (comparable) add_figures(evidence, *base, *now.identity, rules, compared);
    WorkloadResult result =
        workload_result(*now.identity, now_.origin.target, rules, evidence, {&compared, 1});
    result.compared_with = base_.origin.commit;
    result.executions =
        static_cast<int>(now.samples.size() + (base == nullptr ? 0 : base->samples.size()));
    if (compared.base.empty()) {  // Against nothing, every kernel would be listed as new.
      result.kernels.clear();
      result.window.reset();
    }
    if (evidence.findings.empty()) return result;
    result.base_executions = base_executions(evidence.findings.front().quantity);
    result.new_executions = static_cast<int>(evidence.findings.front().quantity.now.size());
    if (result.window == Window{} && result.phases.empty())
      result.notes.emplace_back(
          "Kernel figures are for the whole trace, not for a steady iteration.");
    if (std::ranges::all_of(now.samples, may_be_on_amd_gpu)) add_advice(result, "./your-workload");
    return result;
  }

  /// For a workload that only the base has.
  [[nodiscard]] WorkloadResult result_of(const Measured& base) const {
    WorkloadResult result = workload_result(*base.identity, now_.origin.target, Rules(), {}, {});
    result.compared_with = base_.origin.commit;
    return result;
  }

 private:
  void add_differences(Evidence& evidence, const Measured& base, const Measured& now) const {
    evidence.differences = differences_between({*base.identity, base_.origin, base.samples},
                                               {*now.identity, now_.origin, now.samples});
    const bool may_be_the_change = !base_.from_captures && !now_.from_captures;
    for (const Difference& difference :
         row_differences(metrics_of(*base.identity, base.samples), now.samples))
      (may_be_the_change && difference.subject != kGpuSetting ? evidence.row_settings
                                                              : evidence.differences)
          .push_back(difference);
    for (const Results* side : {&base_, &now_})
      std::ranges::copy(side->differences, std::back_inserter(evidence.differences));
  }

  void add_figures(Evidence& evidence, const Measured& base, const Identity& workload,
                   const Rules& rules, const ComparedSamples& compared) const {
    add_findings(evidence, quantities_of(workload, rules, compared, base.stored), risk_);
    evidence.lost_rows =
        lost_rows(metrics_of(*base.identity, compared.base), compared.base, compared.now, rules);
    add_missing_work(evidence, rules, compared);
    std::ranges::copy(capture_doubts(compared.base, compared.now),
                      std::back_inserter(evidence.caveats));
    if (base_.from_captures || now_.from_captures)
      return doubt_captures(evidence, compared.kernels);
    std::ranges::copy(unmeasured_memory(rules, compared.base, compared.now),
                      std::back_inserter(evidence.caveats));
  }

  const Results& base_;
  const Results& now_;
  const Policy& policy_;
  double risk_;  ///< Each workload's share of the false-alarm rate.
};

/// The base's side of a workload, under its present id or else under an earlier one.
Measured* counterpart(std::vector<Measured>& before, const Measured& now) {
  auto ids = now.renamed_from;
  ids.insert(ids.begin(), now.identity->id);
  for (const auto& id : ids) {
    const auto found =
        std::ranges::find(before, id, [](const Measured& side) { return side.identity->id; });
    if (found != before.end()) return &*found;
  }
  return nullptr;
}

void align_rows(Measured* base, Measured& now) {
  RowNames names;
  for (Measured* side : {base, &now}) {
    if (side == nullptr) continue;
    if (side->stored != nullptr) names.expect(side->stored->metrics);
    for (Sample& sample : side->samples) names.align(sample);
  }
}

/// A failure of the workload weighs more than a fault of the runner, and that more than a success.
int gravity(const std::optional<Sample>& sample) {
  if (!sample) return 0;
  if (sample->ok()) return 1;
  if (sample->outcome == Outcome::Unavailable) return 2;
  return sample->outcome == Outcome::Error ? 3 : 4;
}

}  // namespace

void Results::add(const Run& run) {
  origin = run.origin;
  if (!run.complete) differences = {{Difference::Kind::InterruptedRun}};
  for (const WorkloadRun& more : run.workloads) {
    const auto known = std::ranges::find(workloads, more.id, &WorkloadRun::id);
    if (known == workloads.end()) {
      workloads.push_back(more);
      continue;
    }
    if (known->definition != more.definition)
      throw Error("{} is defined differently in two runs of one side", more.id);
    // A lasting failure is known by being the last sample.
    const bool goes_first = gravity(lasting_failure(*known)) > gravity(lasting_failure(more));
    known->samples.insert(goes_first ? known->samples.begin() : known->samples.end(),
                          more.samples.begin(), more.samples.end());
    const auto failing = [](const WorkloadRun& each) {
      return std::pair(gravity(each.accuracy), accuracy_tally(each).failed);
    };
    if (failing(more) <= failing(*known)) continue;
    known->accuracy = more.accuracy;
    known->accuracy_tally = more.accuracy_tally;
  }
}

Report compare(const Results& base, const Results& now, const Policy& policy) {
  auto before = measured_in(base);
  auto after = measured_in(now);
  const Comparison comparison(base, now, policy, std::max<size_t>(after.size(), 1));
  Report report{.origin = now.origin, .false_alarm_rate = policy.false_alarm_rate};
  add_environment_notes(report, base.origin);
  std::set<const Measured*> joined;
  for (Measured& side : after) {
    Measured* old = counterpart(before, side);
    joined.insert(old);
    align_rows(old, side);
    report.workloads.push_back(comparison.result_of(old, side));
  }
  for (const Measured& side : before) {
    if (!joined.contains(&side)) report.workloads.push_back(comparison.result_of(side));
  }
  report.verdict = verdict_of(report.workloads);
  return report;
}

}  // namespace kernelgate
