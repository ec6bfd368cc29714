#include "github/issues.h"

#include <fmt/format.h>

#include <algorithm>

#include "util/error.h"
#include "util/text.h"

namespace kernelgate {
namespace {

Issue issue_in(const JsonDocument& json) {
  return {json.integer("/number").value_or(0), json.text("/state") == "open", json.text("/title"),
          replace_all(json.text("/body"), "\r\n", "\n"), json.text("/html_url")};
}

}  // namespace

OwnIssues::OwnIssues(GitHubApi& api, const std::string& repository, std::string author)
    : api_(api),
      path_(fmt::format("/repos/{}/issues", repository)),
      author_(author.empty() ? api.own_login() : std::move(author)) {}

std::vector<Issue> OwnIssues::list() {
  std::vector<Issue> issues;
  api_.find_in_pages(
      fmt::format("{}?state=all&direction=asc&per_page=100&creator={}", path_,
                  percent_encoded(author_, "-")),
      "issues", [&](const JsonDocument& item) {
        if (!item.has("/pull_request") && lowercase(item.text("/user/login")) == lowercase(author_))
          issues.push_back(issue_in(item));
        return false;
      });
  return issues;
}

Issue OwnIssues::open(const std::string& title, const std::string& body) {
  for (int attempt = 0;; ++attempt) {
    const HttpResponse response =
        api_.call("POST", path_, json_object({{"title", title}, {"body", body}}));
    if (response.ok()) {
      const JsonDocument answer(response.body);
      if (const std::string author = answer.text("/user/login");
          lowercase(author) != lowercase(author_))
        throw Error(
            "the new issue's author is {0}, not {1}; pass --author {0}, or each run will open it "
            "again",
            author, author_);
      return issue_in(answer);
    }
    if (!is_transient(response) || !api_.back_off(attempt))
      GitHubApi::fail("open an issue", response);
    for (const Issue& issue : list()) {
      if (issue.body.starts_with(body.substr(0, body.find('\n')))) return issue;
    }
  }
}

void OwnIssues::edit(const Issue& issue, const std::string& why_closed) {
  std::map<std::string, std::string> fields{
      {"title", issue.title}, {"body", issue.body}, {"state", issue.is_open ? "open" : "closed"}};
  if (!issue.is_open) fields["state_reason"] = why_closed;
  const HttpResponse response =
      api_.call("PATCH", fmt::format("{}/{}", path_, issue.number), json_object(fields));
  if (!response.ok()) GitHubApi::fail("edit an issue", response);
}

}  // namespace kernelgate
