#include "runner/setup/guess.h"

#include <fmt/format.h>

#include "capture/results/columns.h"
#include "capture/results/labelled.h"
#include "capture/results/results.h"
#include "runner/gpu/diagnosis.h"
#include "util/error.h"
#include "util/parsing/regex.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

Guess by_duration(std::string_view why) {
  return {{{"time", "s", Better::Lower}}, fmt::format("the command's duration, since {}", why)};
}

std::string described(const Metric& metric, const std::string& example) {
  return fmt::format("{} ({} is better)", backticked(shorten(printable(example), 80)),
                     name_of(metric.better));
}

}  // namespace

Guess guess_figures(std::string_view log) {
  const ResultText text(without_profiler_lines(log), "the output");
  if (Regex("^Total instructions time: ").found_in(text.text()))
    return {{migraphx_rate()}, "migraphx-driver's rate"};
  Guess guess;
  try {
    if (const auto [rows, source, unjudged] = find_rows(text); !rows.empty())
      return {{},
              fmt::format("{} of {}{} {}{}", count_of(rows.size(), "row"), source,
                          rows.size() > 1 ? ", such as" : ",",
                          described(rows[0].metric, rows[0].metric.name),
                          unjudged.empty()
                              ? ""
                              : ", and not by the column " + backticked(join(unjudged, ", ")))};
    guess.metrics = labelled_metrics(text);
    if (const Cells titles = guess.metrics.empty() ? titles_of_any_table(text) : Cells{};
        !titles.empty())
      return by_duration(
          fmt::format("no title of its table ({}) shows a time or a rate. A suite can name the "
                      "columns under `results`",
                      shorten(printable(trim(join(titles, " "))), 80)));
  } catch (const Error& error) {
    return by_duration(fmt::format("its rows cannot be read ({})", error.what()));
  }
  if (guess.metrics.empty()) return by_duration("it prints no clear rate, time or table");
  std::vector<std::string> parts;
  for (const Metric& metric : guess.metrics)
    parts.push_back(described(metric, sample_line(metric)));
  guess.description = join(parts, ", ");
  return guess;
}

}  // namespace kernelgate
