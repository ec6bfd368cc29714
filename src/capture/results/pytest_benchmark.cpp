// pytest-benchmark's JSON and its console tables. Each test is a row, judged by its median.

#include <algorithm>

#include "capture/results/tools.h"
#include "util/parsing/numbers.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

std::vector<std::string> without_remarks(std::string_view line) {
  static const Regex kRemark(R"( \((>?[\d.]+|inf|[KM]?ops/s)\))");
  const std::string bare = kRemark.replace_all(line, "");
  std::vector<std::string> cells;
  for (const auto cell : split(bare, ' ')) {
    if (!cell.empty()) cells.emplace_back(cell);
  }
  return cells;
}

/// Each group of tests has a table in a unit of its own, between two rules.
Rows rows_of_pytest_console(const ResultText& text) {
  static const Regex kTable(R"(Name \(time in (\w+)\)(.*)\n-+\n((?:[^-\n].*\n)+))");
  Rows rows;
  kTable.each_match(text.text(), [&](auto parts) {
    const auto titles = without_remarks(parts[2]);
    auto chosen = titles.end();
    for (const char* title : {"Min", "Mean", "Median"}) {
      if (const auto found = std::ranges::find(titles, title); found != titles.end())
        chosen = found;
    }
    const double scale = unit_factor(std::string(parts[1]), "ns").value_or(0);
    for (const auto line : split(parts[3], '\n')) {
      const auto cells = without_remarks(line);
      if (chosen == titles.end() || cells.size() <= titles.size()) continue;
      rows.push_back(row_with(
          {join({cells.begin(), cells.end() - std::ssize(titles)}, " "), "ns", Better::Lower},
          scale * parse_number(*(cells.end() - (titles.end() - chosen))).value_or(0)));
    }
  });
  return rows;
}

Rows read_pytest_benchmark(const ResultText& text) {
  Rows rows = rows_of_pytest_console(text);
  if (!rows.empty()) return rows;
  for (const JsonDocument& object : text.objects()) {
    for (const JsonDocument& test : object.items("/benchmarks"))
      rows.push_back(row_with({test.text("/fullname"), "ns", Better::Lower},
                              1e9 * test.number("/stats/median").value_or(0)));
  }
  return rows;
}

}  // namespace

KnownTool pytest_benchmark() {
  return {"pytest-benchmark's results",
          R"re("machine_info"\s*:(?s:.*)"benchmarks"\s*:|Name \(time in \w+\) )re",
          read_pytest_benchmark, "Check that a test uses the benchmark fixture"};
}

}  // namespace kernelgate
