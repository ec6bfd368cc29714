#include "gate/compare/compare.h"

#include <fmt/format.h>

#include <algorithm>

#include "gate/verdict/comparable.h"
#include "gate/verdict/lost_rows.h"
#include "gate/verdict/result_rows.h"
#include "gate/verdict/wording.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// One workload on one side, wherever it came from.
struct Contender {
  const Identity* identity = nullptr;
  const Baseline* stored = nullptr;
  std::vector<Sample> samples;    ///< Those that worked.
  std::optional<Sample> failure;  ///< If some kind of execution never did.
  std::optional<Sample> accuracy;
  bool flaky = false;
};

Contender contender_of(const WorkloadRun& run) {
  Contender entry{.identity = &run, .failure = lasting_failure(run), .accuracy = run.accuracy};
  std::ranges::copy_if(run.samples, std::back_inserter(entry.samples), &Sample::ok);
  entry.flaky = !entry.failure && entry.samples.size() < run.samples.size();
  return entry;
}

std::vector<Contender> entries_in(const Results& results) {
  std::vector<Contender> entries;
  for (const WorkloadRun& run : results.workloads) entries.push_back(contender_of(run));
  for (const auto& [id, baseline] : results.baselines) {
    Contender& entry = entries.emplace_back(Contender{&baseline, &baseline});
    if (baseline.typical.ok()) entry.samples = {baseline.typical};
    if (!baseline.typical.ok()) entry.failure = baseline.typical;
    if (baseline.accuracy) entry.accuracy = {*baseline.accuracy};
  }
  std::erase_if(entries, [](const Contender& entry) { return entry.identity->id == kControlId; });
  return entries;
}

void compare_accuracy(WorkloadResult& result, const Contender* base, const Contender& now) {
  if (!now.accuracy || now.accuracy->outcome == Outcome::Unavailable) return;
  const Outcome before = base != nullptr && base->accuracy ? base->accuracy->outcome : Outcome::Ok;
  result.accuracy_message = now.accuracy->message;
  result.accuracy_log_tail = now.accuracy->log_tail;
  if (now.accuracy->ok()) {
    result.accuracy = Accuracy::Pass;
    if (before != Outcome::Ok) result.flags.insert(Flag::Fixed);
  } else if (excuses(before, now.accuracy->outcome)) {
    result.accuracy = Accuracy::KnownFailure;
    if (!now.failure) result.flags.insert(Flag::KnownFailure);
  } else {
    result.accuracy =
        now.accuracy->outcome == Outcome::Inaccurate ? Accuracy::Fail : Accuracy::Error;
  }
}

/// Measures that have a single execution on a side are decided by their tolerance alone.
Findings decide(WorkloadResult& result, const Contender& base, const Contender& now,
                const Rules& rules, const RiskBudget& risk) {
  auto quantities = base.stored != nullptr
                        ? quantities_of(*now.identity, rules, *base.stored, now.samples)
                        : quantities_of(*now.identity, rules, base.samples, now.samples);
  const auto base_count = [](const Quantity& quantity) {
    return std::max(static_cast<int>(quantity.base.size()), quantity.stored_executions);
  };
  if (std::ranges::none_of(quantities, [](const Quantity& quantity) {
        return quantity.gates && quantity.overall();
      })) {
    for (Quantity& quantity : quantities) quantity.gates = true;
  }
  if (!quantities.empty()) result.base_executions = base_count(quantities[0]);
  if (!quantities.empty()) result.new_executions = static_cast<int>(quantities[0].now.size());
  const auto single = std::ranges::stable_partition(quantities, [&](const Quantity& quantity) {
    return quantity.now.size() > 1 && base_count(quantity) > 1;
  });
  const Findings unconfirmed = decide_by_tolerance({single.begin(), single.end()});
  quantities.erase(single.begin(), single.end());
  if (!unconfirmed.empty()) result.flags.insert(Flag::Unconfirmed);

  Findings findings = base.stored != nullptr
                          ? decide_against_baseline(std::move(quantities), risk, std::nullopt)
                          : decide_against_base(std::move(quantities), Sampling::Separate, risk);
  findings.insert(findings.end(), unconfirmed.begin(), unconfirmed.end());
  std::ranges::stable_sort(findings, {},
                           [](const Finding& finding) { return finding.quantity.kind; });
  return findings;
}

double dispatches_in(const Contender& side) {
  double calls = 0;
  const Profile whole = side.samples.front().whole.value_or(Profile{});
  for (const auto& [name, kernel] : whole.kernels) calls += kernel.calls;
  return calls;
}

/// Unlike a check, a comparison may have been handed the wrong files.
std::string mix_up(const WorkloadResult& result, const Contender& base, const Contender& now) {
  constexpr size_t kKernelsOfTwoModels = 16;
  constexpr double kLittle = 0.02;
  constexpr double kMuchLessWork = 0.75;
  if (result.kernels.empty() || !now.identity->definition.empty()) return "";
  double all_ns = 0;
  double shared_ns = 0;
  for (const KernelResult& kernel : result.kernels) {
    all_ns += kernel.base_ns + kernel.new_ns;
    if (kernel.lineage == Lineage::Same || kernel.lineage == Lineage::Renamed)
      shared_ns += kernel.base_ns + kernel.new_ns;
  }
  if (result.kernels.size() >= kKernelsOfTwoModels && shared_ns < kLittle * all_ns)
    return "the two sides have next to no kernel in common. Are they of one workload?";
  if (result.status == Status::Regressed || !base.samples.front().windowed ||
      now.samples.front().windowed || dispatches_in(now) > kMuchLessWork * dispatches_in(base))
    return "";
  return fmt::format(
      "the new side has {:.0f} of the base's {:.0f} dispatches, and lacks its iterations. Was it "
      "cut short?",
      dispatches_in(now), dispatches_in(base));
}

void compare_timing(WorkloadResult& result, const Contender& base, const Contender& now,
                    const Rules& rules, const RiskBudget& risk) {
  const Findings findings = decide(result, base, now, rules, risk);
  result.status = findings.empty() ? Status::Inconclusive : status_of(overall_decision(findings));
  if (findings.empty()) result.reason = "the two sides have no figure in common";
  if (overall_decision(findings) == Decision::Undecided)
    result.reason = describe_doubt(most_doubtful(findings)) + ": give more executions";
  add_metrics(result, findings);
  add_kernels(result, rules, findings, base.samples, now.samples);
  if (result.status == Status::Regressed) result.reason = regression_reason(result, findings);
  if (const std::string doubt = mix_up(result, base, now); !doubt.empty()) {
    result.status = Status::Inconclusive;
    result.reason = doubt;
  }
  refuse_if_idle(result);
  if (result.window == "all")
    result.notes.emplace_back(
        "Kernel figures are for the whole trace, not for a steady iteration.");
  const auto on_amd = [](const Sample& sample) {
    return sample.rows.empty() && (sample.devices.empty() || may_be_amd(sample.devices[0]));
  };
  add_advice(result, "./your-workload", std::ranges::all_of(now.samples, on_amd));
  add_lost_rows(
      result, lost_rows(metrics_of(*base.identity, base.samples), base.samples, now.samples, rules),
      now.samples);
}

class Comparison {
 public:
  Comparison(const Results& base, const Results& now, const Policy& policy, size_t workloads)
      : base_(base),
        now_(now),
        policy_(policy),
        risk_{policy.false_alarm_rate, workloads, workloads, true} {}

  [[nodiscard]] WorkloadResult blank(const Identity& workload) const {
    WorkloadResult result{.id = workload.id,
                          .name = workload.name,
                          .params = workload.params,
                          .batch = workload.batch,
                          .target = now_.origin.target,
                          .gate = workload.gate};
    result.compared_with = base_.origin.commit;
    return result;
  }

  [[nodiscard]] WorkloadResult judge(const Contender* base, const Contender& now) const {
    const Rules rules(policy_, *now.identity, now_.origin.target);
    WorkloadResult result = blank(*now.identity);
    result.executions =
        static_cast<int>(now.samples.size() + (base == nullptr ? 0 : base->samples.size()));
    if (now.flaky) result.flags.insert(Flag::Flaky);
    compare_accuracy(result, base, now);
    if (now.failure) {
      result.status = now.failure->outcome == Outcome::Error ? Status::Error : Status::Inconclusive;
      result.reason = now.failure->message;
      result.log_tail = now.failure->log_tail;
      if (base != nullptr && base->failure && base->failure->outcome == Outcome::Error)
        result.flags.insert(Flag::KnownFailure);
    } else if (const auto found = differences(base, now); !found.empty()) {
      result.status = Status::Inconclusive;
      result.reason = "not compared, because " + join(found, "; ");
    } else if (base == nullptr || base->failure) {
      result.status = Status::New;
      result.reason = base == nullptr ? "the base lacks it" : "it failed on the base";
      if (base != nullptr) result.flags.insert(Flag::Fixed);
    } else {
      compare_timing(result, *base, now, rules, risk_);
      if (!now_.shortfall.empty() && result.status != Status::Regressed) {
        result.status = Status::Inconclusive;
        result.reason = now_.shortfall;
      }
    }
    add_unmatched_metrics(result, *now.identity, rules, now.samples);
    return result;
  }

 private:
  [[nodiscard]] std::vector<std::string> differences(const Contender* base,
                                                     const Contender& now) const {
    if (now.accuracy && now.accuracy->outcome == Outcome::Unavailable)
      return {"its accuracy could not be checked: " + now.accuracy->message};
    if (base == nullptr) return {};
    if (base->failure && base->failure->outcome != Outcome::Error)
      return {"the base could not be measured: " + base->failure->message};
    if (base->failure) return {};
    auto found = definition_differences(*base->identity, *now.identity);
    for (auto& difference : gpu_differences(base_.origin, base->samples, now_.origin, now.samples))
      found.push_back(std::move(difference));
    for (const Results* side : {&base_, &now_}) {
      if (!side->doubt.empty()) found.push_back(side->doubt);
    }
    return found;
  }

  const Results& base_;
  const Results& now_;
  const Policy& policy_;
  RiskBudget risk_;
};

}  // namespace

Report compare(const Results& base, const Results& now, const Policy& policy) {
  const auto before = entries_in(base);
  const auto after = entries_in(now);
  const auto find = [](const std::vector<Contender>& entries,
                       const Contender& wanted) -> const Contender* {
    const auto found = std::ranges::find_if(
        entries, [&](const Contender& entry) { return entry.identity->id == wanted.identity->id; });
    return found == entries.end() ? nullptr : &*found;
  };
  const Comparison comparison(base, now, policy, std::max<size_t>(after.size(), 1));
  Report report{.origin = now.origin,
                .false_alarm_rate = policy.false_alarm_rate,
                .notes = environment_notes(base.origin, now.origin)};
  for (const Contender& entry : after)
    report.workloads.push_back(comparison.judge(find(before, entry), entry));
  for (const Contender& entry : before) {
    if (find(after, entry) != nullptr) continue;
    report.workloads.push_back(comparison.blank(*entry.identity));
    report.workloads.back().reason = "the new side lacks it";
  }
  report.verdict = verdict_of(report.workloads);
  return report;
}

}  // namespace kernelgate
