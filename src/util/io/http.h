#pragma once

#include <map>
#include <string>
#include <vector>

namespace kernelgate {

struct HttpRequest {
  std::string method;
  std::string url;
  std::vector<std::string> headers;
  std::string body;
  long timeout_s = 30;
  bool direct = false;  ///< Bypasses any proxy.
};

struct HttpResponse {
  long status = 0;                             ///< Zero if no answer came; `body` then says why.
  std::map<std::string, std::string> headers;  ///< By lower-case name.
  std::string body;

  [[nodiscard]] bool ok() const { return status / 100 == 2; }
  [[nodiscard]] std::string header(const std::string& name) const {
    return headers.contains(name) ? headers.at(name) : "";
  }
};

/// Sends one request, and follows no redirect. Honours the proxy variables, and a private CA named
/// by `CURL_CA_BUNDLE`, `SSL_CERT_FILE` or `NODE_EXTRA_CA_CERTS`.
HttpResponse send_http(const HttpRequest& request);

/// `link` made absolute against `base`; empty if the link leads to another scheme, host or port.
std::string same_origin_url(const std::string& base, const std::string& link);

/// Seconds since the epoch of a `Date` header, or the present time if the text is no date.
double http_date(const std::string& text);

}  // namespace kernelgate
