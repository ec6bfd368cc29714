#include <fmt/format.h>

#include <algorithm>

#include "report/views/phrases.h"
#include "report/views/views.h"
#include "util/parsing/dates.h"
#include "util/parsing/numbers.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

Text remarks(const Change& change) {
  std::vector<std::string> parts;
  if (change.is_new) parts.emplace_back("new");
  if (!change.accepted.empty()) parts.push_back("accepted: " + shorten(change.accepted, 90));
  if (change.undone) parts.emplace_back("undone since");
  if (change.kind == ChangeKind::Drift) parts.emplace_back("drift");
  if (!change.environment.empty())
    parts.push_back("came with " + shorten(join(change.environment, ", "), 90));
  return name_text(join(parts, "; "));
}

void add_rows(Table& table, const Change& change, bool with_target) {
  const std::string metric = metric_label(change.metric.name);
  table.rows.push_back(
      {format_day(change.date), name_text(with_target ? change.target : ""),
       name_text(change.workload), name_text(metric == "value" ? "" : metric),
       code_text(range_label(change.range)),
       name_text(format_quantity(change.before, change.metric.unit)),
       name_text(format_quantity(change.after, change.metric.unit)),
       fmt::format("{} {}", history_change_phrase(change),
                   status_mark(change.change < 0 ? Status::Regressed : Status::Improved)),
       remarks(change)});
  const auto labels = kernel_labels({.kernels = change.kernels});
  for (const KernelResult& kernel : change.kernels) {
    table.rows.push_back({"", "", "↳ " + labels.at(kernel.name), "", "", format_ns(kernel.base_ns),
                          format_ns(kernel.new_ns), format_signed_ns(kernel.delta_ns),
                          kernel_differences(kernel, labels)});
  }
}

std::string outcome_line(const Bisection& bisection) {
  if (bisection.interrupted) return "interrupted; continue with --resume";
  if (bisection.suspects.size() == 1) return "found the commit";
  if (!bisection.suspects.empty())
    return fmt::format("the cause is one of {} commits, which could not all be judged",
                       bisection.suspects.size());
  if (bisection.sought != Sought::Slowdown)
    return "the bad commit is not shown to fail where the good commit works";
  if (!bisection.steps.empty() && bisection.steps.front().result.status == Status::Error)
    return "the bad commit could not be measured";
  return "the bad commit is not confirmed as slower than the good commit";
}

/// A warning if the commit explains under half of the slowdown. The search finds where the
/// tolerance is first exceeded, and there may be later losses.
Document remainder_note(const Bisection& bisection) {
  if (bisection.sought != Sought::Slowdown || bisection.suspects.empty() || !bisection.evidence ||
      !bisection.evidence->change)
    return {};
  const double found = *bisection.evidence->change;
  const double whole = bisection.steps.front().result.change.value_or(found);
  double before = 0;
  for (const auto& [commit, result] : bisection.steps) {
    if (result.status == Status::Pass) before = result.change.value_or(0);
  }
  constexpr double kWorthTelling = 0.02;
  if (whole > -kWorthTelling || found - before < whole / 2) return {};
  return {
      Paragraph{fmt::format("⚠️ That commit explains only {} of the {} between the good and the bad "
                            "commit. Bisect again from that commit, or with another `--tolerance`.",
                            format_change(found - before), format_change(whole))}};
}

}  // namespace

Document changes_document(const std::vector<Change>& changes,
                          const std::vector<Incident>& incidents, size_t most) {
  constexpr size_t kMembersShown = 5;
  std::map<IncidentState, size_t> counts;
  for (const Incident& incident : incidents) ++counts[incident.state];
  const size_t open = counts[IncidentState::Open];
  std::string title = open == 0 ? "No open incident" : count_of(open, "open incident");
  for (const IncidentState state : {IncidentState::Accepted, IncidentState::Fixed})
    title += counts[state] == 0 ? "" : fmt::format(", {} {}", counts[state], name_of(state));
  Document document{Heading{2, title}};
  List settled;
  for (const Incident& incident : at_most(most, incidents)) {
    const Text name = code_text(incident.id) + " " + name_text(incident_title(incident));
    if (incident.state == IncidentState::Open) {
      document.emplace_back(Heading{3, "🔴 " + name});
      append(document, incident_document(incident, most == kEverything ? most : kMembersShown));
    } else {
      const bool is_fixed = incident.state == IncidentState::Fixed;
      settled.items.push_back(
          name +
          (is_fixed
               ? Text(" (fixed)")
               : " (accepted: " +
                     name_text(incident.reason.empty() ? incident.link : incident.reason) + ")"));
    }
  }
  if (!settled.items.empty()) append(document, {Heading{3, "Accepted and fixed"}, settled});
  if (incidents.size() > most)
    document.emplace_back(Paragraph{fmt::format(
        "{} left out; `--top 0` shows all.", count_of(incidents.size() - most, "older incident"))});
  if (changes.empty()) return document;
  document.emplace_back(Heading{3, count_of(changes.size(), "confirmed change") + " of level"});
  const bool several_targets = std::ranges::any_of(
      changes, [&](const Change& change) { return change.target != changes.front().target; });
  Table table{{"Date", "Target", "Workload", "Metric", "Commits", "Before", "After", "Change", ""},
              "lllllrrrl"};
  for (const Change& change : at_most(most, changes)) add_rows(table, change, several_targets);
  document.emplace_back(without_empty_columns(std::move(table)));
  if (changes.size() > most) {
    document.emplace_back(Paragraph{
        fmt::format("{} more are left out; `--top 0` shows all.", changes.size() - most)});
  }
  return document;
}

Document bisection_document(const Bisection& bisection) {
  Document document{Heading{2, "kernelgate bisect: " + outcome_line(bisection)}};
  List suspects;
  for (const auto& [commit, subject] : bisection.suspects)
    suspects.items.push_back(code_text(commit) + " " + name_text(subject));
  append(document, {suspects});
  append(document, remainder_note(bisection));
  Table table{{"Tested", "Workload against " + short_commit(bisection.good), "Status", ""}, "lrll"};
  for (const auto& [commit, result] : bisection.steps) {
    const bool judged = !result.undecided() && result.status != Status::Error;
    table.rows.push_back({code_text(short_commit(commit)),
                          result.change ? format_change(*result.change) : "", status_phrase(result),
                          name_text(judged ? "" : shorten(result.reason, 120))});
  }
  append(document, {without_empty_columns(std::move(table))});
  if (auto evidence = bisection.evidence) {
    if (bisection.sought != Sought::Slowdown) evidence->metrics.clear();  // Speed was not judged.
    append(document, workload_document(*evidence, Medium::Terminal));
  }
  return document;
}

}  // namespace kernelgate
