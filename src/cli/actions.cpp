#include "cli/actions.h"

#include "runner/process/environment.h"
#include "util/error.h"
#include "util/parsing/regex.h"

namespace kernelgate {

void declare(Options& options, GitHubOptions& github) {
  options.option("--repo OWNER/NAME", github.repository,
                 "The repository (default: from GitHub Actions)");
  options.option("--api-url URL", github.api_url,
                 "The API's address (default: GITHUB_API_URL, else github.com's)");
}

std::string github_token() {
  return environment_value("GITHUB_TOKEN", environment_value("GH_TOKEN"));
}

std::string checked_repository(std::string name) {
  if (!Regex(R"(\A[\w-][\w.-]*/[\w.-]*\w[\w.-]*\z)").found_in(name))
    throw Error("which repository? Give --repo OWNER/NAME, or set GITHUB_REPOSITORY");
  return name;
}

GitHubApi connect_to_github(const std::optional<std::string>& url, double longest_wait_s) {
  return GitHubApi(
      {.url = url.value_or(environment_value("GITHUB_API_URL", "https://api.github.com")),
       .token = github_token(),
       .version = environment_value("KERNELGATE_API_VERSION", ApiSettings().version),
       .longest_wait_s = longest_wait_s});
}

void refuse_if_forged(const Report& report, const ActionsEvent& event) {
  if (event.name != "workflow_run") return;
  const std::string& measured =
      report.head_commit.empty() ? report.origin.commit : report.head_commit;
  if (measured != event.head_commit)
    throw Error("refused: the report is not of {}, the commit that the run measured",
                event.head_commit.substr(0, 12));
  if (report.verdict != verdict_of(report.workloads))
    throw Error("refused: the report's verdict, {}, does not follow from its workloads",
                name_of(report.verdict));
}

}  // namespace kernelgate
