#include "gate/verdict/wording.h"

#include <fmt/format.h>

#include <algorithm>

#include "gate/verdict/regression_wording.h"
#include "model/kernel_name.h"
#include "util/parsing/numbers.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

constexpr std::string_view kEnoughReds = "confirming stopped, because the job is red already";

std::string setting_text(const Difference& setting) {
  constexpr size_t kLongest = 160;
  const std::string& base = setting.base;
  // Long commands mostly differ near their end.
  const auto common =
      static_cast<size_t>(std::ranges::mismatch(base, setting.now).in1 - base.begin());
  const size_t cut =
      common > kLongest / 2 ? base.rfind(' ', common - kLongest / 4) : std::string::npos;
  const auto shown = [&](const std::string& text) -> std::string {
    if (text.empty()) return "nothing";
    return "'" + shorten(cut == std::string::npos ? text : "…" + text.substr(cut), kLongest) + "'";
  };
  return fmt::format("{} was {} and is {}", setting.subject, shown(base), shown(setting.now));
}

std::string difference_text(const Difference& difference) {
  const auto& [kind, subject, base, now] = difference;
  switch (kind) {
    case Difference::Kind::Setting:
      return setting_text(difference);
    case Difference::Kind::GpuCount:
      return fmt::format(
          "it ran on {} GPU{} and now on {}{}", base, base == "1" ? "" : "s", now,
          parse_unsigned(now) < parse_unsigned(base) ? ", as if a rank was lost" : "");
    case Difference::Kind::CutShort:
      return fmt::format(
          "the new side has {} of the base's {} dispatches in the loop of {}, as if it was cut "
          "short",
          now, base, backticked(shorten(kernel_stem(subject), 60)));
    case Difference::Kind::UnsoundCapture:
      return fmt::format("the {} side's capture is unsound: {}", base, subject);
    case Difference::Kind::BaseUnavailable:
      return "the base could not be measured: " + subject;
    case Difference::Kind::InterruptedRun:
      return "one of the runs was interrupted";
    case Difference::Kind::SeveralExecutions:
      return "one side seems to hold several executions. Name a single execution, or give each "
             "with its own --base or --new";
    case Difference::Kind::NoFigureInCommon:
      return "the two sides have no figure in common";
    case Difference::Kind::NotMeasured:
      return fmt::format("a rule asks for {}, which was not measured on both sides. {}", subject,
                         subject == kGpuMemory
                             ? "Only AMD's driver shows it, for a process on this host"
                             : "It is not known behind a launcher, or for a process that is "
                               "smaller than kernelgate");
    case Difference::Kind::NoKernelInCommon:
      return "the two sides have next to no kernel in common, as if they were not of one workload";
  }
  return {};
}

/// How often each side failed, and the change's last failure.
std::string frequency_text(const Outcomes& outcomes) {
  std::string text =
      fmt::format("{} of {} executions failed", outcomes.now.failed, outcomes.now.executions());
  if (outcomes.base.executions() > 0)
    text +=
        fmt::format(", and {} of the base's {}", outcomes.base.failed, outcomes.base.executions());
  if (outcomes.baseline.failed > 0)
    text += fmt::format(", and {} of the baseline's {}", outcomes.baseline.failed,
                        outcomes.baseline.executions());
  return text + ": " + outcomes.now.last.message;
}

std::string unattributed_text(const Outcomes& outcomes) {
  const Sample& failure = outcomes.now.last;
  if (!outcomes.base_fault.empty())
    return fmt::format("{}; and {}", failure.message, outcomes.base_fault);
  if (outcomes.base.failed > 0)
    return fmt::format(
        "{}. The base fails in another way ({}), so it does not show whether the change is at "
        "fault",
        failure.message, cause_of(outcomes.base.last));
  return fmt::format(
      "{}. Its baseline records a failure, but not one with this cause. Give a base build, or run "
      "`kernelgate baseline update` on the main branch",
      failure.message);
}

std::string lost_rows_text(const std::vector<LostRow>& rows) {
  const auto failed = std::ranges::find_if(rows, &LostRow::failed);
  const LostRow& row = failed == rows.end() ? rows.front() : *failed;
  return fmt::format(
      "{} {}{}", metric_subject(row.metric.name),
      row.loss ? row.loss->reason : "is not among the new results",
      rows.size() > 1 ? fmt::format(", like {}", count_of(rows.size() - 1, "other row")) : "");
}

/// Which quantity is undecided, and how far its interval reaches.
std::string doubt_text(const Finding& finding, const WorkloadResult& result) {
  const Quantity& quantity = finding.quantity;
  const Estimate& size = finding.shift.size;
  const auto executions = count_of(quantity.now.size(), "execution");
  if (!quantity.overall() && quantity.kind != Quantity::Kind::ProfileTime)
    return fmt::format("{} is neither cleared nor confirmed after {}",
                       backticked(shorten(kernel_stem(quantity.name), 60)), executions);
  const double margin = size.freedom == 0 ? 0 : size.margin(kIntervalRisk);
  const double speed = 1 + shown_change(finding, result);
  return fmt::format(
      "{} is {}{} after {}", metric_subject(quantity.name),
      range_phrase(speed * std::exp(-margin) - 1, speed * std::exp(margin) - 1, quantity.metric()),
      margin == 0 ? ", unconfirmed" : "", executions);
}

std::string remedy_text(const Finding& finding, const Evidence& evidence) {
  if (finding.doubt == Doubt::Intermittent)
    return "some of its executions are slow, more often than chance explains. Look for what only "
           "happens at times, or take more executions";
  if (evidence.stop == Stop::OutOfInput) return "give more executions";
  if (evidence.stop == Stop::EnoughReds) return std::string(kEnoughReds);
  switch (finding.doubt) {
    case Doubt::Erratic:
      return "the slowdown is erratic, as when the GPU is shared. Run again on a quiet machine, or "
             "give a base build";
    case Doubt::MachineMoved:
      return fmt::format(
          "the machine itself is about {}, and only a base build can tell that "
          "from the change. Give a base build, or run again when the machine is as it was",
          change_phrase(speed_change(finding.shift.machine), finding.quantity.metric()));
    case Doubt::GpuState:
      return "the GPU was busy, or at another performance level than for the baseline. Free or "
             "reset the GPU, or give a base build";
    default:
      break;
  }
  if (evidence.stop == Stop::OutOfTime) return "the time budget ran out. Raise budget.time";
  const Estimate& size = finding.shift.size;
  if (size.freedom == 0 || size.value - size.margin(kIntervalRisk) > finding.quantity.limit)
    return "the rounds ran out before that was confirmed. Raise budget.rounds";
  if (size.value + size.margin(kIntervalRisk) < finding.quantity.limit)
    return "the executions that agree are within the tolerance, but too many others do not agree "
           "with them. Raise budget.rounds, or quiet the machine";
  return fmt::format(
      "too noisy for its tolerance. Raise budget.rounds, set the tolerance to auto, quiet the "
      "machine{}",
      evidence.reference == Reference::Base ? "" : ", or give a base build");
}

/// Speaks of the undecided finding that comes closest to a regression.
std::string undecided_text(const Evidence& evidence, const WorkloadResult& result) {
  const Finding& closest =
      *std::ranges::max_element(evidence.findings, {}, [](const Finding& finding) {
        return std::tuple(finding.decision == Decision::Undecided, finding.gates(),
                          finding.quantity.overall(),
                          finding.shift.size.value - finding.quantity.limit);
      });
  return doubt_text(closest, result) + ": " + remedy_text(closest, evidence);
}

std::string nothing_to_compare_text(Reference reference) {
  switch (reference) {
    case Reference::NoBaseline:
      return "no baseline; record one with `kernelgate baseline update`";
    case Reference::NotInBase:
      return "the base lacks this workload";
    case Reference::FailedOnBase:
      return "this workload failed on the base";
    case Reference::Baseline:
      return "its baseline has none of its figures that gate; run `kernelgate baseline update`";
    default:
      return "the base has none of its figures that gate";
  }
}

/// The few findings whose tolerance was widened most.
std::vector<const Finding*> widest_findings(const Findings& findings) {
  constexpr size_t kMostListed = 3;
  std::vector<const Finding*> widened;
  for (const Finding& finding : findings) {
    if (finding.widened && finding.gates() && finding.quantity.sensitivity > 0)
      widened.push_back(&finding);
  }
  std::ranges::stable_sort(widened, std::greater(), [](auto* each) { return each->shift.bound; });
  widened.resize(std::min(widened.size(), kMostListed));
  return widened;
}

std::string pass_text(const Evidence& evidence, const WorkloadResult& result) {
  const std::set<Flag>& flags = result.flags;
  if (const auto& trailer = result.acceptance)
    return fmt::format("slower than before, and accepted up to {} by {}: {}",
                       format_percent(trailer->most), short_commit(trailer->commit),
                       trailer->reason);
  if (flags.contains(Flag::Accepted))
    return "slower than before, and accepted by the baseline that this change brings";
  if (!flags.contains(Flag::StaleBaseline)) return "";
  return fmt::format(
      "{} than its baseline, but so is the base; update the baseline on the main branch",
      evidence.staleness == Staleness::BaseIsSlower ? "slower" : "faster");
}

}  // namespace

std::string outcome_text(const Outcomes& outcomes) {
  const Sample& last = outcomes.now.last;
  switch (condition_of(outcomes)) {
    case Condition::Fixed:
      return "fixed: it failed before this change";
    case Condition::Flaky:
      return frequency_text(outcomes);
    case Condition::Intermittent:
      return fmt::format("{}. That is not enough to blame the change or to clear it. {}",
                         frequency_text(outcomes),
                         outcomes.alternated ? "Mend the failure, or raise budget.rounds"
                                             : "A check beside a base build can tell");
    case Condition::StoppedWorking:
      return "it worked at first, then kept failing: " + last.message;
    case Condition::NewFailure:
      if (outcomes.now.worked > 0) return frequency_text(outcomes);
      // The message has a remedy for the runner, which is innocent.
      return last.suspect == Suspect::Runner
                 ? cause_of(last) + ". The base works on the same runner"
                 : last.message;
    case Condition::BrokenOnBothSides:
      return fmt::format(
          "{}. It {} on the base too, so it was not measured. Check the runner, the suite and the "
          "main branch",
          last.message,
          outcomes.baseline.worked > 0 ? "worked in its baseline, and now fails" : "fails");
    case Condition::Unattributed:
      return unattributed_text(outcomes);
    default:
      return last.message;
  }
}

std::string reason_text(Reason reason, const Evidence& evidence, const WorkloadResult& result) {
  switch (reason) {
    case Reason::Failure:
      return outcome_text(evidence.timing);
    case Reason::ProfilingFailure:
      return "its kernels could not be measured: " + outcome_text(evidence.profiling);
    case Reason::AccuracyUnknown:
      return "its accuracy could not be judged: " + outcome_text(evidence.accuracy);
    case Reason::BaseRunsNewCode:
      return evidence.base_fault;
    case Reason::NotComparable:
      if (evidence.stop == Stop::OutOfInput || evidence.reference == Reference::Base ||
          evidence.reference == Reference::BaseOwnDefinition)
        return "not compared, because " + differences_text(evidence.differences);
      return fmt::format(
          "not compared with its baseline, because {}. Update the baseline, or give a base build",
          differences_text(evidence.differences));
    case Reason::BaseDidNotRun:
      if (evidence.reference == Reference::BaseOwnDefinition)
        return "not compared: the base's own definition gives none of its figures that gate";
      if (evidence.base_has_build_step)
        return "not compared: it has no baseline, and the base did not run it. Have the base's "
               "build make all that the command needs, or record a baseline";
      return "not compared: it has no baseline, and the base did not run it. Is the base built? "
             "base.build or --build builds the base";
    case Reason::OnlyIgnoredKernels:
      return "only ignored kernels were recorded. Did the workload fall back to the CPU?";
    case Reason::Slower:
      return regression_reason(result, evidence.findings);
    case Reason::FailedRow:
    case Reason::LostRow:
      return lost_rows_text(evidence.lost_rows);
    case Reason::Caveat:
      return "no pass, because " + differences_text(evidence.caveats);
    case Reason::NotMeasured:
      return std::string(evidence.stop == Stop::Interrupted ? kInterruptedReason
                                                            : "the new side lacks this workload");
    case Reason::Interrupted:
      return std::string(kInterruptedReason);
    case Reason::Undecided:
      return undecided_text(evidence, result);
    case Reason::Unfinished:
      if (evidence.stop == Stop::EnoughReds) return std::string(kEnoughReds);
      return "the budget ended before it was measured beside its witness. Raise budget.rounds or "
             "budget.time";
    case Reason::NothingToCompare:
      return nothing_to_compare_text(evidence.reference);
    case Reason::LessWork:
      return "faster, but that is no gain, because it ran fewer iterations or calls";
    case Reason::Faster:
    case Reason::WithinTolerance:
      return pass_text(evidence, result);
    case Reason::NoEvidence:
      break;
  }
  return "nothing that was measured supports a verdict";
}

std::string differences_text(const std::vector<Difference>& differences) {
  std::vector<std::string> clauses;
  std::ranges::transform(differences, std::back_inserter(clauses), difference_text);
  return join(clauses, "; ");
}

std::vector<std::string> evidence_notes(const Evidence& evidence) {
  std::vector<std::string> notes;
  if (!evidence.row_settings.empty())
    notes.push_back(fmt::format("⚠️ The benchmark reports other settings: {}.",
                                differences_text(evidence.row_settings)));
  for (const Outcomes* outcomes : {&evidence.timing, &evidence.profiling}) {
    if (condition_of(*outcomes) == Condition::Flaky)
      notes.push_back(fmt::format("Worked on a retry. {}.", frequency_text(*outcomes)));
  }
  if (evidence.profiling.gave_up && overall_decision(evidence.findings) == Decision::Slower)
    notes.push_back(
        fmt::format("Its kernels could not be profiled: {}.", evidence.profiling.now.last.message));
  for (const Finding* widest : widest_findings(evidence.findings))
    notes.push_back(fmt::format(
        "Its noise widened the tolerance of {} from {}. A slowdown of over {} is ruled out.",
        widest->quantity.overall() ? metric_label(widest->quantity.name)
                                   : backticked(shorten(kernel_stem(widest->quantity.name), 60)),
        format_percent(widest->quantity.tolerance.slowdown),
        format_percent(slowdown_of(widest->shift.bound / widest->quantity.sensitivity,
                                   widest->quantity.better))));
  if (condition_of(evidence.accuracy) == Condition::KnownFailure &&
      evidence.accuracy.baseline.worked > 0)
    notes.emplace_back(
        "Its accuracy check passed in its baseline, and now fails on the base too. Check the "
        "runner "
        "and the main branch.");
  if (condition_of(evidence.timing) == Condition::Fixed &&
      evidence.reference != Reference::BaseDidNotRun)
    notes.emplace_back("Fixed: it failed before this change.");
  return notes;
}

void add_environment_notes(Report& report, const Origin& base) {
  const Origin& now = report.origin;
  if (base.rocm.empty() || now.rocm.empty() || base.rocm == now.rocm) return;
  const auto note = fmt::format("ROCm changed from {} to {}, which can move results by itself.",
                                base.rocm, now.rocm);
  if (std::ranges::count(report.notes, note) == 0) report.notes.push_back(note);
}

}  // namespace kernelgate
