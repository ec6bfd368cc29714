#include <fmt/format.h>

#include "model/kernel_name.h"
#include "report/views/phrases.h"
#include "report/views/views.h"
#include "util/parsing/dates.h"
#include "util/parsing/numbers.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

std::string what_happened(const Incident& incident, bool is_one) {
  const Change& worst = incident.members.front();
  const char* have = is_one ? "has" : "have";
  switch (incident.kind) {
    case ChangeKind::Crash:
      return is_one ? "fails to run" : "fail to run";
    case ChangeKind::Accuracy:
      return is_one ? "fails its accuracy check" : "fail their accuracy checks";
    case ChangeKind::Silence:
      return fmt::format("{} stopped reporting", have);
    case ChangeKind::Drift:
      return fmt::format("{} drifted to {}{}", have, is_one ? "" : "as much as ",
                         history_change_phrase(worst));
    case ChangeKind::Step:
      break;
  }
  return fmt::format("{} {}", is_one ? "is" : "are up to", history_change_phrase(worst));
}

List incident_facts(const Incident& incident) {
  const Change& worst = incident.members.front();
  const auto& [from, to] = incident.range;
  List facts;
  const std::string day = format_day(incident.date());
  if (incident.kind == ChangeKind::Silence) {
    facts.items.push_back(fmt::format("Last measured on {}, at ", day) +
                          code_text(commit_label(from)) + ".");
  } else if (worst.range_points[0] == worst.range_points[1]) {
    facts.items.emplace_back(fmt::format("Since its first run, on {}.", day));
  } else if (from == to) {
    facts.items.push_back(fmt::format("Since {}, with no new commit after ", day) +
                          code_text(commit_label(from)) + ".");
  } else {
    facts.items.push_back(fmt::format("Since {}, from a commit in ", day) +
                          code_text(range_label(incident.range)) + ".");
  }
  if (const size_t runs = incident.unconfirmed_runs(); runs > 0)
    facts.items.emplace_back(fmt::format("Seen {}. Later runs will confirm or withdraw it.",
                                         runs == 1 ? "once" : "in " + count_of(runs, "run")));
  if (!worst.environment.empty())
    facts.items.push_back("It came with " + name_text(join(worst.environment, ", ")) + ".");
  if (incident.state == IncidentState::Accepted)
    facts.items.push_back("Accepted: " +
                          name_text(incident.reason.empty() ? incident.link : incident.reason));
  if (incident.state == IncidentState::Fixed) facts.items.emplace_back("It has recovered.");
  return facts;
}

Table member_table(const Incident& incident, size_t most) {
  const bool several_targets = std::ranges::any_of(incident.members, [&](const Change& each) {
    return each.target != incident.members[0].target;
  });
  Table table{{"Workload", "Target", "Metric", "Before", "After", "Change", "Kernel"}, "lllrrrl"};
  for (const Change& member : at_most(most, incident.members)) {
    auto& row = table.rows.emplace_back(
        std::vector{name_text(member.workload), name_text(several_targets ? member.target : "")});
    if (member.is_of_series()) {
      const std::string metric = metric_label(member.metric.name);
      row.insert(row.end(),
                 {name_text(metric == "value" ? "" : metric),
                  quantity_cell(member.before, member.metric.unit),
                  quantity_cell(member.after, member.metric.unit),
                  history_change_phrase(member) + (member.recovered ? ", recovered" : ""),
                  member.kernels.empty() ? Text() : KernelLabels().at(member.kernels[0].name)});
    }
    row.resize(table.header.size());
  }
  return without_empty_columns(std::move(table));
}

}  // namespace

std::string incident_title(const Incident& incident) {
  const Change& worst = incident.members.front();
  const size_t workloads = incident.workload_keys().size();
  std::string title = fmt::format(
      "{} {}", workloads == 1 ? shorten(worst.workload, 80) : count_of(workloads, "workload"),
      what_happened(incident, workloads == 1));
  if (!worst.kernels.empty()) title += " in " + shorten(kernel_stem(worst.kernels[0].name), 60);
  if (worst.target != kImportedTarget &&
      std::ranges::all_of(incident.members,
                          [&](const Change& each) { return each.target == worst.target; }))
    title += " on " + shorten(worst.target, 40);
  return printable(title);
}

Document incident_document(const Incident& incident, size_t most) {
  Document document{incident_facts(incident)};
  if (incident.members.size() > 1 || incident.members[0].is_of_series())
    document.emplace_back(member_table(incident, most));
  if (incident.members.size() > most)
    document.emplace_back(Paragraph{
        fmt::format("{} left out here.", count_of(incident.members.size() - most, "more row"))});
  List commits;
  for (const auto& [commit, subject] : incident.commits)
    commits.items.push_back(code_text(short_commit(commit)) + " " + name_text(subject));
  if (incident.commit_count > incident.commits.size())
    commits.items.emplace_back(
        fmt::format("and {} more", incident.commit_count - incident.commits.size()));
  if (incident.commit_count > 0)
    append(document,
           {Paragraph{incident.commit_count == 1 ? "The range has one commit:"
                                                 : "The cause may be any of these commits:"},
            commits});
  if (incident.state == IncidentState::Open && !incident.bisect_command.empty() &&
      incident.commit_count != 1)
    append(document, {Paragraph{"To find the commit:"}, CodeBlock{incident.bisect_command}});
  return document;
}

}  // namespace kernelgate
