#include "util/io/http.h"

#include <curl/curl.h>

#include <array>
#include <cstdlib>
#include <ctime>
#include <memory>

#include "util/text.h"

namespace kernelgate {
namespace {

constexpr size_t kLargestAnswer = size_t{64} << 20U;

size_t take_body(char* data, size_t /*one*/, size_t size, void* response) {
  std::string& body = static_cast<HttpResponse*>(response)->body;
  body.append(data, size);
  return body.size() > kLargestAnswer ? 0 : size;
}

size_t take_header(char* data, size_t /*one*/, size_t size, void* response) {
  const std::string_view line(data, size);
  if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
    static_cast<HttpResponse*>(response)->headers[lowercase(line.substr(0, colon))] =
        trim(line.substr(colon + 1));
  }
  return size;
}

std::string url_part(CURLU* url, CURLUPart part) {
  char* text = nullptr;
  curl_url_get(url, part, &text, part == CURLUPART_PORT ? CURLU_DEFAULT_PORT : 0);
  const std::unique_ptr<char, void (*)(void*)> owned(text, curl_free);
  return text == nullptr ? "" : text;
}

}  // namespace

HttpResponse send_http(const HttpRequest& request) {
  const std::unique_ptr<CURL, void (*)(CURL*)> handle(curl_easy_init(), curl_easy_cleanup);
  curl_slist* list = curl_slist_append(nullptr, "Expect:");
  for (const auto& header : request.headers) list = curl_slist_append(list, header.c_str());
  const std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(list, curl_slist_free_all);

  HttpResponse response;
  std::array<char, CURL_ERROR_SIZE> error{};
  CURL* curl = handle.get();
  curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_TIMEOUT, request.timeout_s);
  if (request.direct) curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, error.data());
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_body);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &response);
  curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, take_header);
  curl_easy_setopt(curl, CURLOPT_HEADERDATA, &response);
  if (!request.body.empty()) curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body.c_str());
  // The last variable that is set names the private certificate authority.
  for (const char* name : {"NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {
    if (const char* file = std::getenv(name); file != nullptr && *file != '\0')
      curl_easy_setopt(curl, CURLOPT_CAINFO, file);
  }

  if (const CURLcode code = curl_easy_perform(curl); code != CURLE_OK)
    return {0, {}, error[0] != '\0' ? error.data() : curl_easy_strerror(code)};
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &response.status);
  return response;
}

std::string same_origin_url(const std::string& base, const std::string& link) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> url(curl_url(), curl_url_cleanup);
  const auto origin = [&] {
    return std::array{url_part(url.get(), CURLUPART_SCHEME),
                      lowercase(url_part(url.get(), CURLUPART_HOST)),
                      url_part(url.get(), CURLUPART_PORT)};
  };
  if (curl_url_set(url.get(), CURLUPART_URL, base.c_str(), 0) != CURLUE_OK) return "";
  const auto before = origin();
  if (link.empty() || curl_url_set(url.get(), CURLUPART_URL, link.c_str(), 0) != CURLUE_OK)
    return "";
  return origin() == before ? url_part(url.get(), CURLUPART_URL) : "";
}

double http_date(const std::string& text) {
  const time_t date = curl_getdate(text.c_str(), nullptr);
  return static_cast<double>(date < 0 ? std::time(nullptr) : date);
}

}  // namespace kernelgate
