#include "capture/results/results.h"

#include "capture/format.h"
#include "capture/results/columns.h"
#include "capture/results/labelled.h"
#include "capture/results/tools.h"
#include "util/io/input.h"
#include "util/parsing/regex.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

const std::vector<std::pair<KnownTool, Regex>>& known_tools() {
  static const auto kTools = [] {
    std::vector<std::pair<KnownTool, Regex>> tools;
    for (const KnownTool& tool : {pytest_benchmark(), nvbench(), google_benchmark(), llama_bench(),
                                  serving_benchmark(), vllm_offline_benchmark()})
      tools.emplace_back(tool, Regex(tool.sign));
    return tools;
  }();
  return kTools;
}

FoundRows rows_with_any_names(const ResultText& text, const RowFormat& format) {
  for (const auto& [tool, sign] : known_tools()) {
    if (format.empty() && sign.found_in(text.text()))
      return {tool.read(text), std::string(tool.description)};
  }
  FoundRows found = rows_of_tables(text, format);
  if (!found.rows.empty() || !format.empty()) return found;
  return {labelled_rows(text), "its lines"};
}

void read_results(const fs::path& path, TraceBuilder& builder) {
  const ResultText text(read_whole_text(path, kLargestResults), path);
  for (const auto& [metric, values, loss] : find_rows(text).rows) {
    ResultRow& row = builder.row(metric);
    row.values.insert(row.values.end(), values.begin(), values.end());
    if (loss) row.loss = loss;
  }
}

}  // namespace

FoundRows find_rows(const ResultText& text, const RowFormat& format) {
  FoundRows found = rows_with_any_names(text, format);
  keep_apart(found.rows);
  return found;
}

Rows required_rows(const ResultText& text, const RowFormat& format) {
  auto [rows, source, unjudged] = find_rows(text, format);
  if (!rows.empty()) return std::move(rows);
  if (!format.regex.empty())
    text.fail(0, fmt::format("the pattern '{}' matches nothing", format.regex));
  for (const auto& [tool, sign] : known_tools()) {
    if (tool.description == source)
      text.fail(0, fmt::format("{} with no rows. {}", source, tool.remedy));
  }
  const Cells titles = titles_of_any_table(text);
  if (titles.empty()) text.fail(0, "there is no table, and no result of a known benchmark");
  std::vector<std::string> wanted = format.keys;
  for (const ValueColumn& value : format.values) wanted.push_back(value.name);
  text.fail(0, fmt::format("{}, and the first table has the columns {}. Name them with --key, "
                           "--value and --better, or under `results` in the suite",
                           format.values.empty() ? "no column's title shows a time or a rate"
                                                 : "no table has all of " + join(wanted, ", "),
                           shorten(join(titles, ", "), 300)));
}

std::vector<Format> result_formats() {
  std::vector<Format> formats;
  for (const auto& [tool, sign] : known_tools()) {
    formats.push_back(
        {tool.description, Role::Results,
         [&pattern = sign](const FileHead& head) { return pattern.found_in(head.text); },
         read_results, Naming::ByStem, tool.remedy});
  }
  return formats;
}

const Format* format_of_any_rows(const fs::path& file) {
  static const Format kAnyRows{"a table", Role::Results, nullptr, read_results, Naming::ByStem};
  if (fs::file_size(file) > kLargestResults || contains(read_head(file, 1024), {"\0", 1}))
    return nullptr;
  const ResultText text(read_whole_text(file, kLargestResults), file);
  return find_rows(text).rows.empty() ? nullptr : &kAnyRows;
}

}  // namespace kernelgate
