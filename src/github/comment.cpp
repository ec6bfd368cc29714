#include <optional>

#include "github/pulls.h"
#include "util/error.h"
#include "util/parsing/json_document.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

constexpr int kMostPages = 100;

std::string marker_for(const std::string& key) {
  static const Regex kPlainKey(R"(\A\w+([./-]\w+)*\z)");
  return fmt::format("<!-- kernelgate:{} -->",
                     kPlainKey.found_in(key) && key.size() < 100 ? key : fingerprint(key));
}

std::string own_login(GitHubApi& api) {
  const HttpResponse response = api.call("GET", "/user");
  if (is_transient(response)) GitHubApi::fail("reach GitHub", response);
  // GitHub refuses /user to a workflow's token, whose comments come from github-actions[bot].
  const std::string login = response.ok() ? JsonDocument(response.body).text("/login") : "";
  return login.empty() ? "github-actions[bot]" : login;
}

std::string comments_path(const CommentPlace& place) {
  return fmt::format("/repos/{}/issues/{}/comments", place.repository, place.pull_request);
}

std::string commit_mark(const std::string& commit) {
  return fmt::format("\n<!-- commit:{} -->", fingerprint(commit));
}

/// Anyone can paste the marker, so the author has to match too. Comments come oldest first.
std::optional<JsonDocument> find_own_comment(GitHubApi& api, const CommentPlace& place) {
  static const Regex kNextPage(R"(<([^>]*)>\s*;\s*rel="?next"?)");
  std::string page = comments_path(place) + "?per_page=100";
  for (int pages = 0; !page.empty(); ++pages) {
    if (pages == kMostPages)
      throw Error("the pull request has more than {} pages of comments", kMostPages);
    const HttpResponse response = api.call("GET", page);
    const JsonDocument comments(response.body);
    if (!response.ok() || !comments.is_list()) GitHubApi::fail("list the comments", response);
    for (const JsonDocument& comment : comments.items()) {
      const std::string body = comment.text("/body");
      const bool marked = body.substr(0, body.find_first_of("\r\n")) == marker_for(place.key);
      if (marked && lowercase(comment.text("/user/login")) == lowercase(place.author))
        return comment;
    }
    page = kNextPage.last_capture(response.header("link")).value_or("");
  }
  return std::nullopt;
}

}  // namespace

PostedComment post_comment(GitHubApi& api, CommentPlace place, const std::string& markdown) {
  if (place.author.empty()) place.author = own_login(api);
  const std::string body =
      json_object({{"body", marker_for(place.key) + "\n" + markdown + commit_mark(place.commit)}});
  // A POST that got no clear answer may have worked, so each attempt first looks for the comment.
  for (int attempt = 0;; ++attempt) {
    if (const auto own = find_own_comment(api, place)) {
      if (!place.head.empty() && place.commit != place.head &&
          own->text("/body").ends_with(commit_mark(place.head)))
        return {.outdated = true};
      const uint64_t id = own->integer("/id").value_or(0);
      const HttpResponse response = api.call(
          "PATCH", fmt::format("/repos/{}/issues/comments/{}", place.repository, id), body);
      if (response.ok())
        return {.created = attempt > 0, .url = JsonDocument(response.body).text("/html_url")};
      if (response.status != 404) GitHubApi::fail("edit the comment", response);
    }
    const HttpResponse response = api.call("POST", comments_path(place), body);
    if (is_transient(response) && api.back_off(attempt)) continue;
    if (!response.ok()) GitHubApi::fail("create the comment", response);

    const JsonDocument comment(response.body);
    PostedComment posted{.created = true, .url = comment.text("/html_url")};
    if (const auto author = comment.text("/user/login");
        !author.empty() && lowercase(author) != lowercase(place.author)) {
      posted.warning = fmt::format(
          "the comment's author is {0}, not {1}; pass --author {0}, or each run will add a comment",
          author, place.author);
    }
    return posted;
  }
}

}  // namespace kernelgate
