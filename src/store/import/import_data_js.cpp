#include "store/import/import.h"
#include "util/error.h"
#include "util/io/input.h"
#include "util/parsing/dates.h"
#include "util/parsing/json_document.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

std::optional<Better> tool_direction(const std::string& tool, const std::string& unit) {
  if (tool == "customBiggerIsBetter" || tool == "customSmallerIsBetter") {
    // Teams mix rates and times under one custom tool, so a unit's own direction comes first.
    return direction_of(unit).value_or(tool == "customBiggerIsBetter" ? Better::Higher
                                                                      : Better::Lower);
  }
  if (direction_of(unit) || tool.empty()) return std::nullopt;
  return tool == "benchmarkjs" || tool == "pytest" ? Better::Higher : Better::Lower;
}

}  // namespace

void read_benchmark_data(const fs::path& path, const ImportSettings& settings,
                         const PointSink& sink) {
  // Rows that Google Benchmark derives from other rows, and that have no direction.
  static const Regex kSpread(R"(_(stddev|cv|BigO|RMS)\z)");
  const std::string text = read_whole_text(path, size_t{1} << 30U);
  std::string_view json =
      trim(std::string_view(text).substr(std::min(text.find('{'), text.size())));
  if (json.ends_with(';')) json.remove_suffix(1);
  const JsonDocument data(json);
  if (!data.fault().empty()) throw Error("{}: {}", path.string(), data.fault());
  const auto suites = data.members("/entries");
  if (data.has("/schema"))
    throw Error("{}: kernelgate wrote this file; use `kernelgate history add`", path.string());

  for (const auto& [suite, runs] : suites) {
    const std::string prefix = suites.size() > 1 && !settings.target.empty() ? suite + "/" : "";
    size_t index = 0;
    for (const JsonDocument& run : runs.items()) {
      const std::string place = fmt::format("{}: entry {} of '{}'", path.string(), ++index, suite);
      const auto date = parse_imported_date(run.has("/date") ? run.spelling("/date")
                                                             : run.text("/commit/timestamp"));
      if (!date) throw Error("{} has no date", place);
      const std::string message = run.text("/commit/message");
      const std::string tool = run.text("/tool");
      const auto committed = parse_imported_date(run.text("/commit/timestamp"));
      const RunContext context{.commit_date = committed ? format_date(*committed) : "",
                               .subject = message.substr(0, message.find('\n')),
                               .repository = data.text("/repoUrl")};
      for (const JsonDocument& bench : run.items("/benches")) {
        const std::string name = bench.text("/name");
        if (name.empty()) throw Error("{} has a benchmark with no name", place);
        if (tool == "googlecpp" && kSpread.found_in(name)) continue;
        sink({.date = *date,
              .commit = run.text("/commit/id"),
              .workload = prefix + name,
              .value = bench.number("/value"),
              .unit = bench.text("/unit"),
              .better = tool_direction(tool, bench.text("/unit")),
              .target = suite,
              .context = context});
      }
    }
  }
}

}  // namespace kernelgate
