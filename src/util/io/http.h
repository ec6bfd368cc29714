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
  bool direct = false;  ///< Past any proxy.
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

/// One exchange, following no redirect. Honours the proxy variables, and a private CA named by
/// `CURL_CA_BUNDLE`, `SSL_CERT_FILE` or `NODE_EXTRA_CA_CERTS`.
HttpResponse send_http(const HttpRequest& request);

/// `link` made absolute against `base`; empty if it leads to another scheme, host or port.
std::string same_origin_url(const std::string& base, const std::string& link);

/// Seconds since the epoch of a `Date` header, or the present time if it is none.
double http_date(const std::string& text);

}  // namespace kernelgate
