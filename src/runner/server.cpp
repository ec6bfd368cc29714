#include "runner/server.h"

#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>

#include "util/error.h"
#include "util/io/http.h"
#include "util/parsing/numbers.h"
#include "util/parsing/regex.h"

namespace kernelgate {

int free_port() {
  const Descriptor probe(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof(address);
  if (!probe || bind(probe.get(), generic, size) != 0 ||
      getsockname(probe.get(), generic, &size) != 0)
    throw Error("cannot find a free port: {}", system_error_text());
  return ntohs(address.sin_port);
}

std::optional<Exit> wait_until_ready(Child& server, const fs::path& log, const Server& settings,
                                     const std::string& url) {
  constexpr size_t kSearched = size_t{16} << 20U;
  const Regex pattern(settings.ready_log);
  const double start = steady_seconds();
  while (true) {
    if (interrupted()) return Exit::interruption();
    if (auto exit = server.poll()) return exit;
    if (pattern.found_in(read_tail(log, kSearched)) &&
        (url.empty() ||
         send_http({.method = "GET", .url = url, .timeout_s = 1, .direct = true}).ok()))
      return std::nullopt;
    const double waited = steady_seconds() - start;
    if (waited >= settings.ready_timeout_s)
      return Exit{Exit::Kind::TimedOut, 0, waited,
                  "was not ready after " + format_duration(settings.ready_timeout_s)};
    wait_for_event(std::clamp(waited / 20, 0.01, 1.0));
  }
}

}  // namespace kernelgate
