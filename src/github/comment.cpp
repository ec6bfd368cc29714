#include <optional>

#include "github/pulls.h"
#include "util/error.h"
#include "util/parsing/json_document.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

std::string marker_for(const std::string& key) {
  static const Regex kPlainKey(R"(\A\w+([./-]\w+)*\z)");
  return fmt::format("<!-- kernelgate:{} -->",
                     kPlainKey.found_in(key) && key.size() < 100 ? key : fingerprint(key));
}

std::string comments_path(const CommentPlace& place) {
  return fmt::format("/repos/{}/issues/{}/comments", place.repository, place.pull_request);
}

std::string commit_mark(const std::string& commit) {
  return fmt::format("\n<!-- commit:{} -->", fingerprint(commit));
}

/// Anyone can paste the marker, so the author has to match too. Comments come oldest first.
std::optional<JsonDocument> find_own_comment(GitHubApi& api, const CommentPlace& place) {
  return api.find_in_pages(
      comments_path(place) + "?per_page=100", "comments", [&](const JsonDocument& comment) {
        const std::string body = comment.text("/body");
        return body.substr(0, body.find_first_of("\r\n")) == marker_for(place.key) &&
               lowercase(comment.text("/user/login")) == lowercase(place.author);
      });
}

}  // namespace

PostedComment post_comment(GitHubApi& api, CommentPlace place, const std::string& markdown) {
  if (place.author.empty()) place.author = api.own_login();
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
