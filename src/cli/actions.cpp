#include "cli/actions.h"

#include <chrono>
#include <thread>

#include "runner/process/environment.h"
#include "util/error.h"

namespace kernelgate {
namespace {

std::string first_set(std::initializer_list<const char*> variables, const std::string& fallback) {
  for (const char* name : variables) {
    if (auto value = environment_value(name); !value.empty()) return value;
  }
  return fallback;
}

}  // namespace

std::string github_token() {
  return first_set({"GITHUB_TOKEN", "GH_TOKEN"}, "");
}

GitHubApi connect_to_github(const std::optional<std::string>& url, double longest_wait_s) {
  return GitHubApi({.url = url.value_or(first_set({"GITHUB_API_URL"}, "https://api.github.com")),
                    .token = github_token(),
                    .version = first_set({"KERNELGATE_API_VERSION"}, ApiSettings().version),
                    .longest_wait_s = longest_wait_s,
                    .sleep = [](double seconds) {
                      std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
                    }});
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
