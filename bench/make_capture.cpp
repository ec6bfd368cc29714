// Writes a large made-up capture, and prints its file.

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "made_trace.h"
#include "util/enum_names.h"
#include "util/parsing/numbers.h"

int main(int argc, char** argv) try {
  using namespace kernelgate;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const auto format = arguments.size() < 3 ? std::nullopt : enum_named<MadeFormat>(arguments[0]);
  if (!format) {
    fmt::print(stderr, "usage: make_capture csv|rocpd|json|chrome DISPATCHES FOLDER [shuffled]\n");
    return 2;
  }
  MadeTrace trace = made_model(parse_unsigned(arguments[1]).value_or(0));
  if (arguments.back() == "shuffled")
    std::ranges::shuffle(trace.dispatches, std::mt19937(1));  // NOLINT(cert-msc*): repeatable.
  fs::create_directories(arguments[2]);
  fmt::print("{}\n", write_capture(trace, *format, arguments[2]).string());
} catch (const std::exception& error) {
  static_cast<void>(std::fputs(error.what(), stderr));
  return 2;
}
