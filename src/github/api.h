#pragma once

#include <functional>
#include <string>

#include "util/io/http.h"
#include "util/parsing/json_document.h"

namespace kernelgate {

struct ApiSettings {
  std::string url;  ///< The API's address with its path, as in "https://host/api/v3".
  std::string token;
  std::string version = "2022-11-28";
  double longest_wait_s = 120;  ///< The limit on all waits for rate limits and retries together.
};

/// A client of GitHub's REST API. The token is sent to the API's own origin and nowhere else.
class GitHubApi {
 public:
  /// Throws Error if the address or the token is malformed.
  explicit GitHubApi(ApiSettings settings);

  /// Sends a request, follows redirects and waits out rate limits. After a server error the request
  /// is repeated, except for a POST, which may have taken effect. `path` is relative to the API's
  /// address, or is a link that the API returned.
  HttpResponse call(const std::string& method, const std::string& path,
                    const std::string& body = "");

  /// The first item of a paged list that `is_it` takes. `what` names the items, for errors.
  std::optional<JsonDocument> find_in_pages(std::string path, const std::string& what,
                                            const std::function<bool(const JsonDocument&)>& is_it);

  /// Whose the token is.
  std::string own_login();

  /// Waits before trying again. Returns false if the attempts or the time are used up.
  bool back_off(int attempt);

  /// Throws Error with GitHub's own message and a remedy.
  [[noreturn]] static void fail(const std::string& action, const HttpResponse& response);

 private:
  HttpResponse send(const std::string& method, std::string url, const std::string& body) const;
  bool wait(double seconds);

  ApiSettings settings_;
  double waited_s_ = 0;
};

bool is_rate_limited(const HttpResponse& response);

/// Whether the server or the network failed, so that the request may or may not have been done.
bool is_transient(const HttpResponse& response);

}  // namespace kernelgate
