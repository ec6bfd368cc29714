#include "github/pulls.h"

#include "util/error.h"
#include "util/parsing/json_document.h"
#include "util/parsing/regex.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {

std::string head_commit_of(GitHubApi& api, const std::string& repository, uint64_t pull_request) {
  const HttpResponse response =
      api.call("GET", fmt::format("/repos/{}/pulls/{}", repository, pull_request));
  // A token may lack the right to ask, but an outage must not let an older run through.
  if (is_transient(response) || is_rate_limited(response))
    throw Error("cannot tell whether the pull request has moved on, so nothing is posted");
  return response.ok() ? JsonDocument(response.body).text("/head/sha") : "";
}

uint64_t verified_pull_request(GitHubApi& api, const ActionsEvent& event,
                               std::optional<uint64_t> claimed) {
  if (event.head_commit.empty() || event.head_repository.empty())
    throw Error("the workflow_run event names no head commit or repository");
  const std::string owner = event.head_repository.substr(0, event.head_repository.find('/'));
  const HttpResponse response = api.call(
      "GET", claimed
                 ? fmt::format("/repos/{}/pulls/{}", event.repository, *claimed)
                 : fmt::format("/repos/{}/pulls?state=open&per_page=100&head={}", event.repository,
                               percent_encoded(owner + ":" + event.head_branch, "-_.")));
  if (!response.ok() && response.status != 404)
    GitHubApi::fail("look up the pull request", response);
  const JsonDocument answer(response.body);
  for (const JsonDocument& pull : claimed ? std::vector{answer} : answer.items()) {
    const auto number = pull.integer("/number");
    if (number && pull.text("/head/sha") == event.head_commit &&
        pull.text("/head/repo/full_name") == event.head_repository)
      return *number;
  }
  throw Error(
      "refused: {} {} from {} as its head. Either the pull request has moved on, or the report is "
      "about another pull request",
      claimed ? fmt::format("the report names pull request {}, which does not have", *claimed)
              : "no open pull request has",
      event.head_commit.substr(0, 12), event.head_repository);
}

std::string commit_state(Verdict verdict, bool inconclusive_fails) {
  if (verdict == Verdict::Fail) return "failure";
  return verdict == Verdict::Inconclusive && inconclusive_fails ? "error" : "success";
}

void set_status(GitHubApi& api, const std::string& repository, const std::string& commit,
                const CommitStatus& status) {
  constexpr size_t kLongestDescription = 135;
  if (!Regex(R"(\A[0-9a-f]{7,64}\z)").found_in(commit))
    throw Error("cannot set a status: the report names no commit");
  std::map<std::string, std::string> fields{
      {"state", status.state},
      {"context", status.context},
      {"description", shorten(status.description, kLongestDescription)}};
  if (!status.url.empty()) fields["target_url"] = status.url;
  // This POST can be repeated, because setting the same status twice does no harm.
  for (int attempt = 0;; ++attempt) {
    const HttpResponse response = api.call(
        "POST", fmt::format("/repos/{}/statuses/{}", repository, commit), json_object(fields));
    if (response.ok()) return;
    if (!is_transient(response) || !api.back_off(attempt))
      GitHubApi::fail("set the commit status", response);
  }
}

}  // namespace kernelgate
