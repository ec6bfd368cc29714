#include "cli/actions.h"
#include "cli/output.h"
#include "cli/program.h"
#include "github/pulls.h"
#include "report/views/views.h"
#include "runner/process/environment.h"
#include "store/documents.h"
#include "util/error.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

struct CommentOptions {
  std::string report;
  GitHubOptions github;
  std::optional<int> pull_request;
  std::optional<std::string> key;
  std::string author;
  std::optional<double> max_wait_s;
  bool status = false;
  std::string inconclusive = "warn";
};

std::string comment_text(const Report& report, const std::string& run_url) {
  const std::string footer =
      run_url.empty() ? "" : fmt::format("\n[The run]({}) has the full report.\n", run_url);
  constexpr size_t kMarkerRoom = 200;
  return report_markdown(report, kLargestComment - kMarkerRoom - footer.size()) + footer;
}

/// Other CI systems may have measured a merge, which is never the head. Their report only gives way
/// to a comment on the head commit.
void post_unless_outdated(GitHubApi& api, const CommentPlace& place, bool was_head,
                          const std::string& text) {
  const bool moved_on = was_head && !place.head.empty() && place.head != place.commit;
  const PostedComment posted =
      moved_on ? PostedComment{.outdated = true} : post_comment(api, place, text);
  if (posted.outdated) {
    return tell(fmt::format(
        "the pull request has moved on to {}, so its comment is left to that commit's run",
        place.head.substr(0, 12)));
  }
  if (!posted.warning.empty()) tell("warning: " + posted.warning);
  print(log_safe(
            fmt::format("{} {}", posted.created ? "created" : "updated", printable(posted.url))) +
        "\n");
}

bool fails_if_inconclusive(const Report& report, const CommentOptions& options) {
  return options.inconclusive == "fail-unless-noise" ? !is_only_noise(report.workloads)
                                                     : options.inconclusive == "fail";
}

int run_comment(const CommentOptions& options) {
  Report report =
      read_report(fs::is_directory(options.report) ? fs::path(options.report) / "report.json"
                                                   : fs::path(options.report));
  limit_remarks({&report, 1});
  ActionsEvent event = read_event(own_environment());
  event.repository = checked_repository(options.github.repository.value_or(event.repository));
  auto pull_request =
      options.pull_request ? std::optional<uint64_t>(*options.pull_request) : event.pull_request;
  if (!pull_request && event.name.empty() && !options.status)
    throw Error("which pull request? Give --pr NUMBER");
  const bool second_stage = event.name == "workflow_run";
  refuse_if_forged(report, event);
  if (!pull_request && !second_stage && !options.status) {
    tell(fmt::format("a {} event has no pull request to comment on", event.name));
    return kPassed;
  }

  GitHubApi api = connect_to_github(options.github.api_url,
                                    options.max_wait_s.value_or(ApiSettings().longest_wait_s));
  if (second_stage)
    pull_request =
        verified_pull_request(api, event, pull_request ? pull_request : report.pull_request);
  const std::string key = options.key.value_or(
      second_stage || report.origin.target.empty() ? "report" : report.origin.target);
  const std::string measured = report.head_commit.empty() ? event.head_commit : report.head_commit;
  const std::string commit = measured.empty() ? report.origin.commit : measured;
  // The status and the comment each need a permission, and one refusal must not cost both.
  std::exception_ptr refusal;
  try {
    if (options.status)
      set_status(api, event.repository, commit,
                 {commit_state(report.verdict, fails_if_inconclusive(report, options)),
                  "kernelgate/" + key, verdict_line(report), event.run_url});
  } catch (const Error&) {
    refusal = std::current_exception();
  }
  if (pull_request) {
    const std::string head =
        commit.empty() || second_stage ? "" : head_commit_of(api, event.repository, *pull_request);
    post_unless_outdated(api, {event.repository, *pull_request, key, options.author, commit, head},
                         !measured.empty(), comment_text(report, event.run_url));
  }
  if (refusal) std::rethrow_exception(refusal);
  return kPassed;
}

}  // namespace

void add_comment_command(Options& program) {
  auto [options, values] = program.command(
      "comment", "Create or update the pull request's comment; the token is in GITHUB_TOKEN",
      "kernelgate comment kernelgate-out/report.json --repo owner/name --pr 12", run_comment);
  options.option("REPORT", values.report, "A report.json");
  declare(options, values.github);
  options.number("--pr NUMBER", values.pull_request, 1,
                 "The pull request (default: from GitHub Actions)");
  options.option("--key KEY", values.key,
                 "Tells this comment from other gates' (default: the target)");
  options.option("--author LOGIN", values.author,
                 "Whose comment to edit (default: the token's owner)");
  options.seconds("--max-wait DURATION", values.max_wait_s,
                  "The longest wait for rate limits and retries together (default: 2m)");
  options.flag("--status", values.status, "Also set a commit status");
  options.choice("--inconclusive WHAT", values.inconclusive, {"warn", "fail", "fail-unless-noise"},
                 "What an inconclusive result does to that status");
}

}  // namespace kernelgate
