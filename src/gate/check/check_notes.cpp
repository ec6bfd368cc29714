#include "gate/check/check_notes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gate/disturbance.h"
#include "gate/verdict/wording.h"
#include "util/text.h"

namespace kernelgate {
namespace {

void add_window_note(WorkloadResult& result, const WorkloadCheck& check) {
  const Workload& workload = *check.workload;
  if (workload.profiler == Profiler::None) return;
  if (!std::ranges::all_of(check.evidence.findings, &Finding::gates)) {
    result.notes.emplace_back(
        "No steady iteration was found on both sides, so its kernel times explain a change but do "
        "not gate. To have them gate, set `window` or `per`.");
  } else if (result.window == Window{} && !workload.summary.window.is_whole() && result.change) {
    result.notes.push_back(
        fmt::format("Kernel figures are for the whole trace: the window '{}' was not found alike "
                    "on both sides.",
                    workload.summary.window.text()));
  }
}

/// Says what the figures of a workload that passed leave out.
void add_correction_notes(WorkloadResult& result, const Findings& findings) {
  if (result.status != Status::Pass || findings.empty() || !findings[0].quantity.overall()) return;
  const Finding& first = findings[0];
  if (const size_t slow = first.slow_executions(); slow > 1)
    result.notes.push_back(fmt::format(
        "{} of its {} executions were slow, and were put down to the machine. If the change may be "
        "slow only at times, check it with --executions 15.",
        slow, first.quantity.now.size()));
  if (std::abs(first.shift.machine) > first.quantity.limit)
    result.notes.push_back(
        fmt::format("The machine itself is {}, which is taken out of the difference.",
                    change_phrase(speed_change(first.shift.machine), first.quantity.metric())));
}

/// What a red that rests on a stored baseline does not rule out.
void add_unpaired_notes(WorkloadResult& result, const Baseline& baseline, const BaseBuild& base) {
  // Beside a failed build, only a baseline of the base commit convicts.
  if (base.state != BaseBuild::State::Failed)
    result.notes.push_back(fmt::format(
        "The baseline's age is not ruled out: it is from {}, and a commit since then may be the "
        "cause.{}",
        baseline.origin.date.substr(0, 10),
        base.has_build_step ? "" : " A base build (--base-dir or base.build) would tell."));
  if (result.witness != Witness::None) return;
  result.notes.emplace_back(
      "No witness ran beside it. A control or a base build would rule out a steadily slower "
      "machine.");
}

std::string base_failure_note(const Sample& failure) {
  const std::string error = last_error(failure.log_tail);
  return fmt::format("The base cannot run it: {}.{}", failure.message,
                     error.empty() ? "" : " Its log says: " + error);
}

std::string definition_note(const WorkloadCheck& check) {
  const auto& [purpose, own] = *check.base_definitions.begin();
  return fmt::format("The two sides' definitions differ: {}. {}, so it ran its own.",
                     differences_text(own->differences),
                     check.switched.contains(purpose)
                         ? "The base cannot run the change's definition"
                         : "The change's definition could slow the base too");
}

std::optional<std::string> control_note(const Control& control) {
  switch (control.state()) {
    case Control::State::NoBaseline:
      return "The control has no baseline, so it is no witness. Run `kernelgate baseline update`.";
    case Control::State::BaselineDiffers:
      return fmt::format("The control is no witness, because its baseline differs: {}.",
                         differences_text(control.differences()));
    case Control::State::Failed: {
      const Sample& last = control.run().samples.back();
      return fmt::format("The control is no witness: {}.",
                         last.ok() ? "its baseline lacks the metric" : last.message);
    }
    default:
      return std::nullopt;
  }
}

}  // namespace

void add_check_notes(WorkloadResult& result, const WorkloadCheck& check, const BaseBuild& base) {
  auto& notes = result.notes;
  if (check.base_failure) notes.push_back(base_failure_note(*check.base_failure));
  if (!check.base_definitions.empty()) notes.push_back(definition_note(check));
  if (result.status == Status::Improved && check.baseline != nullptr &&
      !result.flags.contains(Flag::Accepted))
    notes.emplace_back(
        "To keep this gain, run `kernelgate baseline update` and commit the result. A later change "
        "could otherwise lose the gain and still match the old baseline.");
  if (check.profiling_failure)
    notes.push_back(
        fmt::format("Its kernels could not be profiled: {}.", check.profiling_failure->message));
  if (check.series.front().estimated() > 0)
    notes.emplace_back(
        "Its rate is estimated from a profiled execution, less the profiler's cost in the "
        "baseline.");
  add_correction_notes(result, check.evidence.findings);
  add_window_note(result, check);
  if (const auto busy = std::ranges::count_if(check.run.samples, gpu_was_busy); busy > 0)
    notes.push_back(fmt::format("The GPU was in use by others before {}.",
                                count_of(static_cast<size_t>(busy), "execution")));
  const bool paired = result.witness == Witness::Base;
  if (paired && !check.baseline_differences.empty())
    notes.push_back(fmt::format("Its baseline was not used, because {}.",
                                differences_text(check.baseline_differences)));
  if (!paired && check.baseline != nullptr && result.status == Status::Regressed)
    add_unpaired_notes(result, *check.baseline, base);
}

std::vector<std::string> witness_notes(const Sampler& sampler) {
  std::vector<std::string> notes;
  const auto& base = sampler.base_build();
  if (!base || (base->state != BaseBuild::State::Absent && base->state != BaseBuild::State::Failed))
    return notes;
  if (!base->note.empty()) notes.push_back(base->note);
  if (const auto note = control_note(sampler.control())) notes.push_back(*note);
  return notes;
}

}  // namespace kernelgate
