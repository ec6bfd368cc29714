#include "jobs/triage.h"

#include "history/incidents.h"
#include "jobs/console.h"
#include "store/history/records.h"
#include "util/parsing/dates.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

constexpr std::string_view kClosedReason = "its issue was closed";
/// A first sync must not open an issue for every old step of a long history.
constexpr int64_t kOldestForIssue = 30 * kSecondsPerDay;

void keep_note(const IncidentNote& note, const TriageOptions& options, History& history) {
  if (options.runs) write_note(note, *options.runs);
  history.put(note);
}

/// An issue holds its incident's note, so that GitHub alone suffices to never post twice.
std::string issue_marker(IncidentNote note) {
  constexpr size_t kMostWorkloads = 1000;  // Leaves room for the text in an issue's body.
  while (note.workloads.size() > kMostWorkloads) note.workloads.erase(note.workloads.begin());
  note.reason = note.link = "";
  return fmt::format("<!-- kernelgate-incident {} -->\n", note_text(note));
}

std::string_view why_gone(ChangeKind kind) {
  if (kind == ChangeKind::Drift)
    return "It has recovered, or steps explain it, or the pin has moved past it.";
  if (kind == ChangeKind::Step)
    return "Later runs did not confirm this, or it is now part of another incident.";
  if (kind == ChangeKind::Silence)
    return "It reports again, or has been silent so long that it counts as retired.";
  return "It works again, or is now part of another incident.";
}

class IssueSync {
 public:
  IssueSync(const TriageOptions& options, OwnIssues& issues,
            const std::function<IssueText(const Incident&)>& text_of,
            const std::function<void(const std::string&)>& report)
      : options_(options),
        issues_(issues),
        text_of_(text_of),
        report_(report),
        finder_(options.finder) {
    static const Regex kMarker(R"(\A(?s:.*?)<!-- kernelgate-incident (.*) -->)");
    for (const IncidentNote& note : finder_.history().notes()) notes_[note.id] = note;
    for (const Issue& issue : issues.list()) {
      const auto marked = parse_note(kMarker.last_capture(issue.body).value_or(""));
      if (marked && posted_.try_emplace(marked->id, issue, *marked).second)
        read_decision(issue, *marked);
    }
  }

  void run(size_t most_new) {
    std::vector<IncidentNote> notes;
    for (const auto& [id, note] : notes_) notes.push_back(note);
    // If two incidents have become one, the issue that is still open goes on.
    std::ranges::stable_partition(
        notes, [](const IncidentNote& note) { return note.state != IncidentState::Fixed; });
    auto incidents = incidents_of(finder_.all_setbacks(), notes);
    add_commits(incidents);
    size_t due = 0;
    for (const Incident& incident : incidents) {
      if (auto posted = posted_.extract(incident.id)) {
        update(posted.mapped().first, posted.mapped().second, incident);
      } else if (incident.state == IncidentState::Open &&
                 incident.date() > finder_.latest() - kOldestForIssue && ++due <= most_new) {
        open(incident);
      }
    }
    if (due > most_new)
      tell(fmt::format("{} will be opened by a later run; see --max-new",
                       count_of(due - most_new, "more issue")));
    close_vanished();
  }

 private:
  /// The marker has the state that kernelgate left, so any other is a person's decision.
  void read_decision(const Issue& issue, const IncidentNote& marked) {
    IncidentNote note = notes_.try_emplace(marked.id, marked).first->second;
    if (note.link.empty()) note.link = issue.url;
    if (!issue.is_open && marked.state == IncidentState::Open) note.state = IncidentState::Accepted;
    if (issue.is_open && marked.state == IncidentState::Accepted) note.state = IncidentState::Open;
    if (note.state != IncidentState::Accepted) note.reason.clear();
    if (note.state == IncidentState::Accepted && note.reason.empty()) note.reason = kClosedReason;
    notes_[note.id] = note;
  }

  void open(const Incident& incident) {
    const auto [title, body] = text_of_(incident);
    IncidentNote note = note_of(incident);
    note.link = issues_.open(title, issue_marker(note) + body).url;
    keep_note(note, options_, finder_.history());
    report_(fmt::format("opened {} {}", incident.id, note.link));
  }

  void update(const Issue& issue, const IncidentNote& marked, const Incident& incident) {
    // An acceptance does not grow with its incident, and ends with a recovery.
    const IncidentNote& known = notes_.at(incident.id);
    const bool stays_accepted =
        known.state == IncidentState::Accepted && incident.state == known.state;
    keep_note(stays_accepted ? known : note_of(incident), options_, finder_.history());
    const bool is_open = incident.state == IncidentState::Open;
    if (!is_open && !issue.is_open && marked.state != IncidentState::Open) return;
    const auto [title, body] = text_of_(incident);
    const Issue wanted{issue.number, is_open, title, issue_marker(note_of(incident)) + body};
    if (is_open == issue.is_open && title == issue.title && trim(wanted.body) == trim(issue.body))
      return;
    issues_.edit(wanted, incident.state == IncidentState::Fixed ? "completed" : "not_planned");
    const std::string action = is_open == issue.is_open ? "updated"
                               : is_open                ? "reopened"
                                                        : "closed";
    report_(fmt::format("{} {} ({}) {}", action, incident.id, name_of(incident.state), issue.url));
  }

  /// An incident of workloads that were not looked at may well be there still.
  void close_vanished() {
    std::set<std::string> studied;
    for (const WorkloadKey& workload : finder_.workloads())
      studied.insert(workload_key(workload.target, workload.id));
    for (auto& [id, posted] : posted_) {
      auto& [issue, note] = posted;
      const bool was_looked_for = note.kind != ChangeKind::Drift || options_.finder.pin;
      if (!issue.is_open || !was_looked_for || !std::ranges::includes(studied, note.workloads))
        continue;
      note.state = IncidentState::Fixed;
      issue.is_open = false;
      issue.body = fmt::format("{}**{}**\n{}", issue_marker(note), why_gone(note.kind),
                               issue.body.substr(issue.body.find("-->") + 3));
      issues_.edit(issue, "completed");
      note.link = issue.url;
      keep_note(note, options_, finder_.history());
      report_(fmt::format("closed {} (no longer seen) {}", id, issue.url));
    }
  }

  const TriageOptions& options_;
  OwnIssues& issues_;
  const std::function<IssueText(const Incident&)>& text_of_;
  const std::function<void(const std::string&)>& report_;
  ChangeFinder finder_;
  std::map<std::string, IncidentNote> notes_;
  std::map<std::string, std::pair<Issue, IncidentNote>> posted_;  ///< With the note in its marker.
};

}  // namespace

void triage(const TriageOptions& options, const std::string& id, IncidentState state,
            const std::string& reason, const std::string& link) {
  ChangeFinder finder(options.finder);
  const auto incidents = incidents_of(finder.all_setbacks(), finder.history().notes());
  const auto found = std::ranges::find(incidents, id, &Incident::id);
  if (found == incidents.end())
    throw Error(
        "there is no incident '{}'; `kernelgate history changes` lists them, and drift needs the "
        "same --pin",
        id);
  if (state == IncidentState::Open && !found->members.front().accepted.empty())
    throw Error("a commit's trailer accepted {}, and that cannot be taken back", id);
  IncidentNote note = note_of(*found);
  note.state = state;
  note.reason = reason;
  if (!link.empty()) note.link = link;
  keep_note(note, options, finder.history());
  if (!options.runs)
    tell("only the database knows this; give --runs DIR, so that it survives a rebuild");
}

void sync_issues(const TriageOptions& options, OwnIssues& issues, size_t most_new,
                 const std::function<IssueText(const Incident&)>& text_of,
                 const std::function<void(const std::string&)>& report) {
  IssueSync(options, issues, text_of, report).run(most_new);
}

}  // namespace kernelgate
