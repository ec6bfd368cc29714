#include "gate/verdict/workload_result.h"

#include <fmt/format.h>

#include "gate/code/executed_code.h"
#include "gate/verdict/result_rows.h"
#include "gate/verdict/sweep.h"
#include "gate/verdict/wording.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// Adds a row for each lost one, and a note on the rows that have no result on either side.
void add_lost_rows(WorkloadResult& result, const std::vector<LostRow>& lost,
                   std::span<const Sample> now) {
  if (now.empty()) return;
  auto others = now.back().losses;
  std::set<std::string_view> names;
  for (const LostRow& row : lost) names.insert(row.metric.name);
  std::erase_if(result.metrics, [&](const MetricResult& row) { return names.contains(row.name); });
  for (const LostRow& row : lost) {
    others.erase(row.metric.name);
    result.metrics.push_back({row.metric.name, row.metric.unit, row.metric.better,
                              row.failed() ? Status::Error : Status::Missing});
  }
  if (others.empty()) return;
  result.notes.push_back(fmt::format("{} with no result and none to compare with: {} {}.",
                                     count_of(others.size(), "row"), others.begin()->first,
                                     others.begin()->second.reason));
}

/// One note for each kind of flaw that was left out of a side's captures.
void add_flaw_notes(WorkloadResult& result, std::string_view side,
                    std::span<const Sample> samples) {
  std::set<Flaw::Kind> told;
  for (const Sample& sample : samples) {
    for (const Flaw& flaw : sample.flaws) {
      if (!sample.unsound() && told.insert(flaw.kind).second)
        result.notes.push_back(fmt::format(
            "Part of the {} side's capture was left out, because {}.", side, flaw.text));
    }
  }
}

bool looks_slower(const Finding& finding) {
  return finding.gates() && finding.decision == Decision::Undecided &&
         finding.shift.size.value > finding.quantity.limit;
}

std::string log_tail_for(Reason reason, const Evidence& evidence) {
  if (reason == Reason::ProfilingFailure) return evidence.profiling.now.last.log_tail;
  return reason == Reason::Failure ? evidence.timing.now.last.log_tail : "";
}

}  // namespace

WorkloadResult workload_result(const Identity& workload, const std::string& target,
                               const Rules& rules, const Evidence& evidence,
                               std::span<ComparedSamples> compared) {
  const Judgement judgement = judge(evidence);
  WorkloadResult result{.id = workload.id,
                        .name = workload.name,
                        .params = workload.params,
                        .batch = workload.batch,
                        .target = target,
                        .gate = workload.gate,
                        .status = judgement.status,
                        .flags = judgement.flags,
                        .notes = evidence_notes(evidence),
                        .log_tail = log_tail_for(judgement.reason, evidence),
                        .accuracy = judgement.accuracy};
  result.accuracy_message = outcome_text(evidence.accuracy);
  result.accuracy_log_tail = evidence.accuracy.now.last.log_tail;

  add_metrics(result, evidence.findings);
  const auto by_baseline = [](const Finding& finding) {
    return finding.accepted > finding.quantity.limit;
  };
  if (result.flags.contains(Flag::Accepted) && std::ranges::none_of(evidence.findings, by_baseline))
    result.acceptance = rules.acceptance();
  result.count_rose = std::ranges::any_of(evidence.findings, [](const Finding& finding) {
    return finding.quantity.growth && finding.decision == Decision::Slower;
  });
  for (ComparedSamples& sides : compared) {
    average_as_decided(sides, rules, evidence.findings);
    const auto [base, now] = SamplePair(sides);
    add_unmatched_metrics(result, workload, rules, now);
    if (const auto doubts = capture_doubts(base, now); doubts.empty()) {
      add_kernels(result, rules, evidence.findings, sides);
      add_code(result, base, now);
    } else if (judgement.reason != Reason::Caveat) {
      result.notes.push_back(
          fmt::format("Its kernels were not compared, because {}.", differences_text(doubts)));
    }
    add_flaw_notes(result, "old", base);
    add_flaw_notes(result, "new", now);
  }
  if (judgement.reason == Reason::OnlyIgnoredKernels) {  // The figures would read as a speed-up.
    result.change.reset();
    result.metrics.clear();
  }
  if (!compared.empty()) {
    const SamplePair timed = compared.front();
    add_lost_rows(result, evidence.lost_rows, timed.now);
    add_memory_rows(result, timed);
    if (!timed.now.empty())
      std::ranges::copy(timed.now.back().notes, std::back_inserter(result.notes));
  }
  const auto namesake = std::ranges::find_if(
      result.metrics, [](const MetricResult& row) { return row.name.ends_with(" #2"); });
  if (namesake != result.metrics.end())
    result.notes.push_back(
        fmt::format("⚠️ Rows that share a name, such as {}, are paired by their order.",
                    backticked(namesake->name)));
  result.sweep = sweep_of(result);
  if (result.sweep && result.status != Status::Regressed)
    result.notes.push_back(sweep_text(result) + ".");
  result.only_noise = judgement.reason == Reason::Undecided &&
                      std::ranges::none_of(evidence.findings, looks_slower);
  result.reason = reason_text(judgement.reason, evidence, result);
  return result;
}

}  // namespace kernelgate
