#include "cli/commands/triage.h"

#include "cli/actions.h"
#include "cli/flags.h"
#include "cli/program.h"
#include "jobs/triage.h"
#include "report/views/views.h"
#include "runner/process/environment.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

struct DecisionCommand : TriageOptions {
  std::string id;
  std::string reason;
  std::string link;
};

int accept_incident(const DecisionCommand& command) {
  if (command.reason.empty() && command.link.empty())
    throw Error("say why it is accepted, with --reason TEXT or --link URL");
  triage(command, command.id, IncidentState::Accepted, command.reason, command.link);
  print(fmt::format("accepted {}\n", command.id));
  return kPassed;
}

int reopen_incident(const DecisionCommand& command) {
  triage(command, command.id, IncidentState::Open, "", "");
  print(fmt::format("reopened {}\n", command.id));
  return kPassed;
}

struct IssuesCommand : TriageOptions {
  GitHubOptions github;
  std::string author;
  std::optional<int> most_new;
};

IssueText issue_text(const Incident& incident) {
  constexpr size_t kMostMembers = 30;
  Document document = incident_document(incident, kMostMembers);
  if (incident.state == IncidentState::Open)
    document.emplace_back(
        Paragraph{"kernelgate closes this issue when the runs recover. Close it yourself to accept "
                  "the incident, " +
                  code_text(incident.id) + "."});
  return {incident_title(incident), render_markdown(document)};
}

int post_issues(const IssuesCommand& command) {
  constexpr int kUsuallyNew = 5;
  const std::string repository = checked_repository(
      command.github.repository.value_or(read_event(own_environment()).repository));
  GitHubApi api = connect_to_github(command.github.api_url, ApiSettings().longest_wait_s);
  OwnIssues issues(api, repository, command.author);
  sync_issues(command, issues, static_cast<size_t>(command.most_new.value_or(kUsuallyNew)),
              issue_text, [](const std::string& line) { print(log_safe(printable(line)) + "\n"); });
  return kPassed;
}

void declare_triage(Options& options, TriageOptions& values) {
  declare(options, values.finder);
  options.option("--runs DIR", values.runs,
                 "Also write the decision to this folder of runs, to keep in git");
}

}  // namespace

void add_triage_commands(Options& history) {
  auto [accept, accepting] = history.command(
      "accept", "Accept an incident",
      "kernelgate history accept 3f2a9c1 --reason 'exact GELU' --runs data", accept_incident);
  accept.option("ID", accepting.id, "The incident");
  accept.option("--reason TEXT", accepting.reason, "Why it is accepted");
  accept.option("--link URL", accepting.link, "Where it was discussed");
  declare_triage(accept, accepting);

  auto [reopen, reopening] =
      history.command("reopen", "Take back the acceptance of an incident",
                      "kernelgate history reopen 3f2a9c1 --runs data", reopen_incident);
  reopen.option("ID", reopening.id, "The incident");
  declare_triage(reopen, reopening);

  auto [issues, posting] = history.command(
      "issues",
      "Open, edit and close a GitHub issue for each incident; the token is in GITHUB_TOKEN",
      "kernelgate history issues --repo owner/name --runs data", post_issues);
  declare_triage(issues, posting);
  declare(issues, posting.github);
  issues.number("--max-new N", posting.most_new, 0, "The most issues to open at once (default: 5)");
  issues.option("--author LOGIN", posting.author,
                "Whose issues to edit (default: the token's owner)");
}

}  // namespace kernelgate
