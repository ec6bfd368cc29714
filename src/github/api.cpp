#include "github/api.h"

#include <cmath>
#include <optional>
#include <thread>

#include "util/error.h"
#include "util/parsing/json_document.h"
#include "util/parsing/numbers.h"
#include "util/parsing/regex.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

constexpr int kMostRedirects = 3;
constexpr int kMostAttempts = 4;

/// The seconds that a rate limit asks to wait, or nothing if the response is not a rate limit.
std::optional<double> rate_limit_wait(const HttpResponse& response, int attempt) {
  constexpr double kSecondaryWait = 60;
  if (response.status != 403 && response.status != 429) return std::nullopt;
  if (const auto seconds = parse_number(response.header("retry-after")))
    return std::max(*seconds, 0.0);
  if (response.header("x-ratelimit-remaining") == "0") {
    const double reset = parse_number(response.header("x-ratelimit-reset")).value_or(0);
    return std::max(reset - http_date(response.header("date")), 0.0) + 1;
  }
  if (response.status == 429 || contains(lowercase(response.body), "secondary rate limit"))
    return std::ldexp(kSecondaryWait, attempt);
  return std::nullopt;
}

std::string remedy_for(const HttpResponse& response) {
  if (is_rate_limited(response)) return ". The rate limit lasts longer than --max-wait";
  if (response.status == 401) return ". Check the token in GITHUB_TOKEN";
  if (const std::string needed = response.header("x-accepted-github-permissions");
      response.status == 403 && !needed.empty())
    return fmt::format(". The token needs the permission {}; a fork's token is read-only",
                       shorten(needed, 100));
  if (response.status == 403)
    return ". The token needs write permission, such as 'pull-requests: write' or 'issues: write'; "
           "a fork's token is "
           "read-only";
  if (response.status == 404)
    return ". Check the repository and the number; a private repository also gives 404 if the "
           "token has no access";
  return "";
}

}  // namespace

bool is_rate_limited(const HttpResponse& response) {
  return rate_limit_wait(response, 0).has_value();
}

bool is_transient(const HttpResponse& response) {
  return response.status == 0 || response.status >= 500;
}

GitHubApi::GitHubApi(ApiSettings settings) : settings_(std::move(settings)) {
  while (settings_.url.ends_with('/')) settings_.url.pop_back();
  if (!Regex(R"(\Ahttps?://[^\s/@]+(/\S*)?\z)").found_in(settings_.url))
    throw Error("the API's address must look like https://HOST or https://HOST/api/v3");
  settings_.token = trim(settings_.token);
  if (!Regex(R"(\A[!-~]+\z)").found_in(settings_.token))
    throw Error("no usable token: set GITHUB_TOKEN, which a workflow has to pass on in env");
}

HttpResponse GitHubApi::send(const std::string& method, std::string url,
                             const std::string& body) const {
  const std::vector<std::string> headers{
      "Authorization: Bearer " + settings_.token, "Accept: application/vnd.github+json",
      "Content-Type: application/json", "X-GitHub-Api-Version: " + settings_.version,
      "User-Agent: kernelgate"};
  for (int redirects = 0; redirects <= kMostRedirects; ++redirects) {
    if (url.empty()) throw Error("GitHub pointed to another host, where the token must not go");
    HttpResponse response = send_http({method, url, headers, body});
    if (response.status / 100 != 3) return response;
    url = same_origin_url(url, response.header("location"));
  }
  throw Error("GitHub redirected more than {} times", kMostRedirects);
}

HttpResponse GitHubApi::call(const std::string& method, const std::string& path,
                             const std::string& body) {
  const std::string url =
      same_origin_url(settings_.url, path.starts_with('/') ? settings_.url + path : path);
  for (int attempt = 0;; ++attempt) {
    HttpResponse response = send(method, url, body);
    const auto limit = rate_limit_wait(response, attempt);
    const bool again = limit ? attempt + 1 < kMostAttempts && wait(*limit)
                             : is_transient(response) && method != "POST" && back_off(attempt);
    if (!again) return response;
  }
}

bool GitHubApi::back_off(int attempt) {
  return attempt + 1 < kMostAttempts && wait(std::ldexp(1, attempt));
}

bool GitHubApi::wait(double seconds) {
  if (waited_s_ + seconds > settings_.longest_wait_s) return false;
  waited_s_ += seconds;
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
  return true;
}

std::optional<JsonDocument> GitHubApi::find_in_pages(
    std::string path, const std::string& what,
    const std::function<bool(const JsonDocument&)>& is_it) {
  constexpr int kMostPages = 100;
  static const Regex kNextPage(R"(<([^>]*)>\s*;\s*rel="?next"?)");
  for (int pages = 0; !path.empty(); ++pages) {
    if (pages == kMostPages) throw Error("there are more than {} pages of {}", kMostPages, what);
    const HttpResponse response = call("GET", path);
    const JsonDocument items(response.body);
    if (!response.ok() || !items.is_list()) fail("list the " + what, response);
    for (const JsonDocument& item : items.items()) {
      if (is_it(item)) return item;
    }
    path = kNextPage.last_capture(response.header("link")).value_or("");
  }
  return std::nullopt;
}

std::string GitHubApi::own_login() {
  const HttpResponse response = call("GET", "/user");
  if (is_transient(response)) fail("reach GitHub", response);
  // GitHub refuses /user to a workflow's token, whose posts come from github-actions[bot].
  const std::string login = response.ok() ? JsonDocument(response.body).text("/login") : "";
  return login.empty() ? "github-actions[bot]" : login;
}

void GitHubApi::fail(const std::string& action, const HttpResponse& response) {
  if (response.status == 0) throw Error("cannot {}: {}", action, response.body);
  const JsonDocument answer(response.body);
  const std::string detail = answer.text("/errors/0/message");
  throw Error("cannot {}: GitHub answered {}: {}{}", action, response.status,
              shorten(answer.text("/message") + (detail.empty() ? "" : ", " + detail), 300),
              remedy_for(response));
}

}  // namespace kernelgate
