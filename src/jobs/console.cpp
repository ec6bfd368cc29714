#include "jobs/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>

#include "runner/process/environment.h"
#include "util/error.h"
#include "util/io/files.h"
#include "util/unicode.h"

namespace kernelgate {

void write_stderr(std::string_view text) {
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

void print(std::string_view result) {
  show_status("");
  if (std::fwrite(result.data(), 1, result.size(), stdout) != result.size() ||
      std::fflush(stdout) != 0) {
    throw Error("cannot write the result: {}", system_error_text());
  }
}

void tell(const std::string& message) {
  show_status("");
  write_stderr(log_safe("kernelgate: " + message) + "\n");
}

bool show_status(const std::string& line) {
  constexpr size_t kUsualColumns = 80;
  constexpr std::string_view kEraseLine = "\r\x1b[K";
  if (isatty(STDERR_FILENO) != 1 || !environment_value("CI").empty() ||
      environment_value("TERM") == "dumb")
    return false;
  winsize size{};
  const bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1;
  write_stderr(std::string(kEraseLine) +
               shorten(printable(line), (known ? size.ws_col : kUsualColumns) - 1));
  return true;
}

}  // namespace kernelgate
