#include "capture/formats/chrome_event.h"

#include <cmath>

#include "capture/builder.h"
#include "util/error.h"
#include "util/parsing/numbers.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

/// Converts microseconds to nanoseconds exactly, which a double cannot do for a time since 1970.
uint64_t ns_in(const JsonField& microseconds, const char* key) {
  constexpr uint64_t kLargest = INT64_MAX / 2000;
  const std::string_view text = microseconds.text();
  const size_t point = std::min(text.find('.'), text.size());
  const auto whole = parse_unsigned(text.substr(0, point));
  const std::string_view decimals = text.substr(std::min(point + 1, text.size()));
  if (whole && *whole < kLargest && (decimals.empty() || parse_unsigned(decimals))) {
    uint64_t tenths_of_ns = 0;
    for (size_t i = 0; i < 4; ++i)
      tenths_of_ns =
          10 * tenths_of_ns + (i < decimals.size() ? static_cast<uint64_t>(decimals[i] - '0') : 0);
    return *whole * 1000 + (tenths_of_ns + 5) / 10;
  }
  const auto number = parse_number(text);
  if (!number || *number < 0 || *number >= static_cast<double>(kLargest))
    throw Error("{} is '{}', not a time in microseconds from zero up", key, shorten(text, 40));
  return static_cast<uint64_t>(std::llround(*number * 1000));
}

/// Reads XLA's "regs:16 static_shared:0 dynamic_shared:0 grid:4,1,1 block:128,1,1". On ROCm, the
/// resources are "private_mem:0 group_mem:0".
Launch launch_in(std::string_view details) {
  constexpr uint32_t kMostRegisters = 1024;
  Launch launch;
  for (const auto line : split(details, '\n')) {
    for (const auto item : split(line, ' ')) {
      const std::string_view key = item.substr(0, item.find(':'));
      const auto values = split(item.substr(std::min(key.size() + 1, item.size())), ',');
      const auto value = [&](size_t i) {
        return static_cast<uint32_t>(i < values.size() ? parse_unsigned(values[i]).value_or(0) : 1);
      };
      if (key == "grid") launch.grid = {value(0), value(1), value(2)};
      if (key == "block") launch.workgroup = {value(0), value(1), value(2)};
      if (key == "regs") launch.resources.vgprs = value(0);
      if (key == "private_mem") launch.resources.scratch_bytes = value(0);
      if (key.ends_with("_shared") || key == "group_mem")
        launch.resources.lds_bytes = launch.resources.lds_bytes.value_or(0) + value(0);
    }
  }
  // Older XLA on ROCm leaves the resources uninitialized.
  if (launch.resources.vgprs > kMostRegisters) launch.resources = {};
  return launch;
}

}  // namespace

Event ChromeEvent::event() const {
  const auto id = (correlation->present() ? correlation : correlation_id)->optional_integer();
  const uint64_t from = begin_ns->present() ? begin_ns->integer() : ns_in(*start, "ts");
  const uint64_t to = begin_ns->present() ? end_ns->integer() : from + ns_in(*duration, "dur");
  return {checked_interval(from, to), static_cast<uint32_t>(quick_hash(tid->text())) | 1U,
          static_cast<uint32_t>(id.value_or(0))};
}

Launch ChromeEvent::launch() const {
  if (kernel_details->present()) return launch_in(kernel_details->text());
  Launch launch{.resources = {.vgprs = registers->optional_count(),
                              .lds_bytes = shared_memory->optional_count()}};
  for (size_t i = 0; i < 3; ++i) {
    launch.grid.at(i) =
        (grid->present() ? grid->optional_count(i) : grid_axes.at(i)->optional_count()).value_or(0);
    launch.workgroup.at(i) =
        (block->present() ? block->optional_count(i) : block_axes.at(i)->optional_count())
            .value_or(0);
  }
  return launch;
}

}  // namespace kernelgate
