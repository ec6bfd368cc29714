#include "github/event.h"

#include <fmt/format.h>

#include "util/io/files.h"
#include "util/parsing/json_document.h"
#include "util/parsing/numbers.h"
#include "util/parsing/regex.h"

namespace kernelgate {

ActionsEvent read_event(const StringMap& environment) {
  const auto variable = [&](const std::string& name) { return value_in(environment, name); };
  const std::string path = variable("GITHUB_EVENT_PATH");
  const JsonDocument payload(path.empty() ? "" : read_file(path));
  ActionsEvent event{.name = variable("GITHUB_EVENT_NAME"),
                     .repository = variable("GITHUB_REPOSITORY"),
                     .pull_request = payload.integer("/pull_request/number"),
                     .head_commit = payload.text("/pull_request/head/sha"),
                     .base_branch = payload.text("/pull_request/base/ref"),
                     .default_branch = payload.text("/repository/default_branch")};
  if (payload.text("/action") == "labeled") event.added_label = payload.text("/label/name");
  event.on_default_branch = variable("GITHUB_REF") == "refs/heads/" + event.default_branch;
  if (!event.pull_request)
    event.pull_request = parse_unsigned(
        Regex(R"(\Arefs/pull/(\d+)/)").last_capture(variable("GITHUB_REF")).value_or(""));
  if (event.base_branch.empty()) event.base_branch = variable("GITHUB_BASE_REF");
  if (!variable("GITHUB_SERVER_URL").empty())
    event.repository_url = variable("GITHUB_SERVER_URL") + "/" + event.repository;
  if (!variable("GITHUB_RUN_ID").empty() && !event.repository_url.empty()) {
    event.run_url =
        fmt::format("{}/actions/runs/{}", event.repository_url,
                    payload.integer("/workflow_run/id")
                        .value_or(parse_unsigned(variable("GITHUB_RUN_ID")).value_or(0)));
  }

  // A pull request's own `base.sha` can lag behind what its merge commit was made from.
  if (event.name == "merge_group") {
    event.head_commit = payload.text("/merge_group/head_sha");
    event.base_commit = payload.text("/merge_group/base_sha");
  } else if (event.name == "push") {
    event.head_commit = payload.text("/after");
    if (const auto before = payload.text("/before");
        before.find_first_not_of('0') != std::string::npos)
      event.base_commit = before;
    event.forced = !event.base_commit.empty() && payload.spelling("/forced") == "true";
  } else if (event.name == "workflow_run") {
    event.head_commit = payload.text("/workflow_run/head_sha");
    event.head_repository = payload.text("/workflow_run/head_repository/full_name");
    event.head_branch = payload.text("/workflow_run/head_branch");
  }
  if (event.head_commit.empty() && !event.pull_request && event.name != "workflow_run")
    event.head_commit = variable("GITHUB_SHA");
  return event;
}

}  // namespace kernelgate
