// Google Benchmark's JSON and its console table, of any version. Each benchmark is a row, judged by
// its real time.

#include <set>

#include "capture/results/tools.h"
#include "util/parsing/numbers.h"
#include "util/parsing/regex.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

struct BenchmarkLine {
  std::string name;       ///< Without the aggregate's ending, if the file gives that name.
  std::string aggregate;  ///< Empty for a repetition.
  bool typed = false;     ///< Has `run_type`, as JSON does from version 1.5 on.
  std::string instance;   ///< Tells benchmarks of one name apart, from version 1.5.5 on.
  double ns = 0;
  std::optional<Loss> loss;
};

void set_time(BenchmarkLine& line, const std::string& time, const std::string& unit) {
  const double ns =
      parse_number(time).value_or(0) * unit_factor(unit.empty() ? "ns" : unit, "ns").value_or(0);
  if (ns > 0)
    line.ns = ns;
  else
    line.loss = {true, printable(shorten("its time is " + time + " " + unit, 50))};
}

std::vector<BenchmarkLine> lines_of_json(const ResultText& text) {
  std::vector<BenchmarkLine> lines;
  for (const JsonDocument& object : text.objects()) {
    for (const JsonDocument& row : object.items("/benchmarks")) {
      // Complexity rows have no time, and neither has a mere list of benchmarks.
      if (!row.has("/real_time") && !row.has("/error_occurred") && !row.has("/skipped")) continue;
      if (!row.has("/name")) text.fail(0, "a benchmark has no name");
      BenchmarkLine& line =
          lines.emplace_back(BenchmarkLine{row.text(row.has("/run_name") ? "/run_name" : "/name"),
                                           row.text("/aggregate_name"), row.has("/run_type")});
      if (row.has("/family_index"))
        line.instance =
            row.spelling("/family_index") + "/" + row.spelling("/per_family_instance_index");
      if (row.spelling("/skipped") == "true") {
        line.loss = {false, printable("skipped: " + row.text("/skip_message"))};
      } else if (row.spelling("/error_occurred") == "true") {
        line.loss = {true, printable("failed: " + row.text("/error_message"))};
      } else {
        set_time(line, row.spelling("/real_time"), row.text("/time_unit"));
      }
    }
  }
  return lines;
}

std::vector<BenchmarkLine> lines_of_console(const ResultText& text) {
  static const Regex kLine(
      R"(^(\S.*?) +(?:(\d\S*) (\w?s) +\S+ \w?s +\d+|(ERROR OCCURRED|SKIPPED): '(.*)'))");
  std::vector<BenchmarkLine> lines;
  kLine.each_match(text.text(), [&](auto parts) {
    BenchmarkLine& line = lines.emplace_back(BenchmarkLine{std::string(parts[1])});
    const bool failed = parts[4] == "ERROR OCCURRED";
    if (parts[4].empty())
      set_time(line, std::string(parts[2]), std::string(parts[3]));
    else
      line.loss = {failed, printable((failed ? "failed: " : "skipped: ") + std::string(parts[5]))};
  });
  return lines;
}

/// Where only the ending of a name marks an aggregate. Aggregates always include a `_stddev` line.
void mark_untyped_aggregates(std::vector<BenchmarkLine>& lines) {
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

/// Repetitions end in their aggregates. Any other line with the same name is another benchmark.
void number_instances(std::vector<BenchmarkLine>& lines) {
  std::set<std::string> repeated;
  for (const BenchmarkLine& line : lines) {
    if (!line.aggregate.empty() || line.loss) repeated.insert(line.name);
  }
  std::map<std::string, int> finished;
  for (BenchmarkLine& line : lines) {
    if (line.instance.empty()) line.instance = std::to_string(finished[line.name]);
    if (!repeated.contains(line.name) || line.aggregate == "stddev") ++finished[line.name];
  }
}

Rows read_google_benchmark(const ResultText& text) {
  auto lines = lines_of_json(text);
  if (lines.empty()) lines = lines_of_console(text);
  mark_untyped_aggregates(lines);
  number_instances(lines);
  using Key = std::pair<std::string, std::string>;
  std::map<Key, std::set<std::string>> kinds;
  for (const BenchmarkLine& line : lines) kinds[{line.name, line.instance}].insert(line.aggregate);
  Rows rows;
  std::map<Key, size_t> places;
  for (const BenchmarkLine& line : lines) {
    const auto& known = kinds.at({line.name, line.instance});
    const char* wanted = known.contains("") ? "" : known.contains("median") ? "median" : "mean";
    if (line.aggregate != wanted) continue;
    const auto [place, is_new] = places.try_emplace({line.name, line.instance}, rows.size());
    ResultRow& row = is_new ? rows.emplace_back(ResultRow{{line.name, "ns", Better::Lower}})
                            : rows[place->second];
    if (line.loss) row.loss = line.loss;
    if (!line.loss) row.values.push_back(line.ns);
  }
  return rows;
}

}  // namespace

KnownTool google_benchmark() {
  return {
      "Google Benchmark's results",
      R"re("context"\s*:\s*\{(?s:.*)"benchmarks"\s*:|"benchmarks"\s*:(?s:.*)"(real_time|context)"|)re"
      R"(Benchmark +Time +CPU +Iterations)",
      read_google_benchmark, "Check that --benchmark_filter matches something"};
}

}  // namespace kernelgate
