// oneDNN's verbose log, in which each execution of a primitive stands for a dispatch:
//
//   onednn_verbose[,v1][,timestamp][,primitive],exec,engine,kind,implementation,...,problem,ms
//
// The bracketed fields depend on the version and on ONEDNN_VERBOSE_TIMESTAMP.

#include <algorithm>
#include <cmath>

#include "capture/format.h"
#include "capture/read.h"
#include "util/error.h"
#include "util/io/input.h"
#include "util/parsing/numbers.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

constexpr std::string_view kLogMarker = "onednn_verbose,";

/// Drops the width of a square problem, which repeats its height.
std::string short_problem(std::string_view problem) {
  static const Regex kHeight("_(ih[a-z0-9]+)");
  std::string text(problem);
  const auto height = kHeight.last_capture(text);
  return height ? replace_all(text, "_" + replace_all(*height, "h", "w"), "") : text;
}

void read_onednn_lines(const fs::path& path, TraceBuilder& builder) {
  constexpr double kNsPerMs = 1e6;
  constexpr double kLatestMs = 4e12;
  constexpr double kLongestMs = 1e8;
  Input input(path);
  builder.describe_agent("", "", {"cpu", ""});
  auto& dispatches = builder.process().dispatches;
  while (const auto line = input.read_line()) {
    const size_t marker = line->find(kLogMarker);
    if (marker == std::string_view::npos) continue;
    const auto fields = split(line->substr(marker), ',');
    const auto exec = std::ranges::find(fields, "exec");
    if (exec == fields.end() || exec[-1] == "graph") continue;

    const auto ms = fields.end() - exec < 6 ? std::nullopt : parse_number(fields.back());
    const auto stamp = parse_number(fields[fields[1] == "v1" ? 2 : 1]);
    if (!ms || *ms < 0 || *ms > kLongestMs || stamp.value_or(0) < 0 ||
        stamp.value_or(0) > kLatestMs) {
      throw Error("{}:{}: this oneDNN line is cut off or mixed with other output", input.name(),
                  input.line_number());
    }
    const int64_t previous_end = dispatches.empty() ? 0 : dispatches.back().time.end;
    const int64_t start = stamp ? std::llround(*stamp * kNsPerMs) : previous_end;
    // The implementation reads as a template argument, so that a new choice is a rename.
    const auto name = fmt::format("{}_{}<{}>", exec[2], short_problem(fields.end()[-2]), exec[3]);
    dispatches.push_back(
        {{checked_interval(static_cast<uint64_t>(start),
                           static_cast<uint64_t>(start + std::llround(*ms * kNsPerMs)))},
         builder.variant({builder.name(name), builder.device(""), {}}),
         static_cast<uint32_t>(dispatches.size() + 1)});
  }
}

}  // namespace

std::vector<Format> onednn_formats() {
  return {{"a oneDNN verbose log", Role::KernelTrace,
           [](const FileHead& head) { return contains(head.text, kLogMarker); },
           read_onednn_lines}};
}

Trace read_onednn_log(const fs::path& log) {
  TraceBuilder builder;
  builder.begin_process();
  read_onednn_lines(log, builder);
  if (builder.process().dispatches.empty())
    throw NoKernels("{}: oneDNN logged no primitive", log.string());
  return builder.finish();
}

}  // namespace kernelgate
