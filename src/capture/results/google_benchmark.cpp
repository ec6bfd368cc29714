// Google Benchmark's JSON, of any version. Each benchmark is a row, judged by its real time.

#include <set>

#include "capture/format.h"
#include "capture/parsing/json_records.h"
#include "util/error.h"
#include "util/parsing/numbers.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

struct BenchmarkLine {
  std::string name;       ///< Without the aggregate's ending, if the file gives that name.
  std::string aggregate;  ///< Empty for a repetition.
  bool typed = false;     ///< Has `run_type`, as lines do from version 1.5 on.
  double ns = 0;
  std::optional<Loss> loss;
};

double ns_per(std::string_view unit) {
  static const std::map<std::string_view, double> kUnits{
      {"", 1}, {"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}};
  if (!kUnits.contains(unit)) throw Error("unknown time_unit '{}'", shorten(unit, 20));
  return kUnits.at(unit);
}

std::vector<BenchmarkLine> read_benchmark_lines(const fs::path& path) {
  std::vector<BenchmarkLine> lines;
  JsonRecords layout;
  JsonRecords& rows = layout.records("benchmarks[]");
  rows.each([&lines, name = rows.field("name"), run_name = rows.field("run_name"),
             type = rows.field("run_type"), aggregate = rows.field("aggregate_name"),
             time = rows.field("real_time"), unit = rows.field("time_unit"),
             failed = rows.field("error_occurred"), error = rows.field("error_message"),
             skipped = rows.field("skipped"), reason = rows.field("skip_message")] {
    if (!name->present()) throw Error("a benchmark has no name");
    // Complexity rows have no time, and neither has a mere list of benchmarks.
    if (!time->present() && !failed->present() && !skipped->present()) return;
    BenchmarkLine line{valid_utf8((run_name->present() ? run_name : name)->text()),
                       aggregate->string(), type->present()};
    const auto number = parse_number(time->text());
    if (skipped->text() == "1") {
      line.loss = {false, printable("skipped: " + reason->string())};
    } else if (failed->text() == "1") {
      line.loss = {true, printable("failed: " + error->string())};
    } else if (number.value_or(0) > 0) {
      line.ns = *number * ns_per(unit->text());
    } else {
      line.loss = {true, printable("its time is " + shorten(time->text(), 40))};
    }
    lines.push_back(std::move(line));
  });
  layout.read(path);
  return lines;
}

/// Before version 1.5 only the ending of a name marks an aggregate. Aggregates always include a
/// `_stddev` line.
void mark_old_aggregates(std::vector<BenchmarkLine>& lines) {
  std::set<std::string> names;
  for (const BenchmarkLine& line : lines) names.insert(line.name);
  for (BenchmarkLine& line : lines) {
    const size_t cut = line.name.rfind('_');
    if (line.typed || cut == std::string::npos ||
        !names.contains(line.name.substr(0, cut) + "_stddev"))
      continue;
    const std::string ending = line.name.substr(cut + 1);
    if (ending != "mean" && ending != "median" && ending != "stddev") continue;
    line.aggregate = ending;
    line.name.resize(cut);
  }
}

void read_google_benchmark(const fs::path& path, TraceBuilder& builder) {
  auto lines = read_benchmark_lines(path);
  mark_old_aggregates(lines);
  std::map<std::string, std::set<std::string>> kinds;
  for (const BenchmarkLine& line : lines) kinds[line.name].insert(line.aggregate);
  for (const BenchmarkLine& line : lines) {
    const auto& known = kinds.at(line.name);
    const char* wanted = known.contains("") ? "" : known.contains("median") ? "median" : "mean";
    if (line.aggregate != wanted) continue;
    ResultRow& row = builder.row({line.name, "ns", Better::Lower});
    if (line.loss) row.loss = line.loss;
    if (!line.loss) row.values.push_back(line.ns);
  }
}

}  // namespace

std::vector<Format> google_benchmark_formats() {
  return {{"Google Benchmark's results", Role::Results,
           [](const FileHead& head) {
             return head.has_json_key("benchmarks") &&
                    (head.has_json_key("context") || head.has_json_key("real_time"));
           },
           read_google_benchmark, Naming::ByStem,
           "Check that --benchmark_filter matches something"}};
}

}  // namespace kernelgate
