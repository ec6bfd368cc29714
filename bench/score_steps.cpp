// Prints the detector's table of docs/history.md: steps added to noise, beside a 5% step rule.
// usage: score_steps [HISTORY...]      Real noise is cut from the histories that are given.

#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <random>

#include "report/render/document.h"
#include "stats/descriptive.h"
#include "stats/steps.h"
#include "store/import/import.h"

namespace kernelgate {
namespace {

using Logs = std::vector<double>;
using Detector = std::function<std::vector<size_t>(const Logs&)>;

std::vector<size_t> by_kernelgate(const Logs& logs) {
  std::vector<size_t> places;
  for (const Step& step : find_steps(logs)) places.push_back(step.at);
  return places;
}

std::vector<size_t> by_five_percent(const Logs& logs) {
  std::vector<size_t> places;
  for (size_t i = 1; i < logs.size(); ++i) {
    if (std::abs(logs[i] - logs[i - 1]) > std::log(1.05)) places.push_back(i);
  }
  return places;
}

/// Stretches whose four quarters have nearly one median. The detector has no say in this.
std::vector<Logs> flat_stretches(const fs::path& file) {
  constexpr size_t kQuarter = 10;
  std::map<std::string, Logs> all;
  const ImportedHistory history(file, {});
  for (size_t i = 0; i < history.runs(); ++i) {
    for (const HistoryResult& entry : history.run(i).workloads) {
      if (!entry.readings.empty() && entry.readings[0].value > 0)
        all[entry.id].push_back(std::log(entry.readings[0].value));
    }
  }
  std::vector<Logs> stretches;
  for (const auto& [name, logs] : all) {
    for (size_t from = 0; from + 4 * kQuarter <= logs.size(); from += 4 * kQuarter) {
      const auto stretch = std::span(logs).subspan(from, 4 * kQuarter);
      const auto is_level = [&](size_t quarter) {
        return std::abs(median(stretch.subspan(quarter * kQuarter, kQuarter)) - median(stretch)) <
               robust_deviation(stretch) * 0.75;
      };
      if (std::ranges::all_of(std::array<size_t, 4>{0, 1, 2, 3}, is_level))
        stretches.emplace_back(stretch.begin(), stretch.end());
    }
  }
  return stretches;
}

template <typename Distribution>
std::vector<Logs> made_up(Distribution distribution, double memory = 0) {
  std::mt19937 random(1);  // NOLINT(cert-msc*): the same noise every time.
  std::vector<Logs> all(2000, Logs(200));
  for (Logs& logs : all) {
    double last = 0;
    for (double& value : logs) value = last = memory * last + 0.01 * distribution(random);
  }
  return all;
}

void add_rows(Table& table, const std::string& noise, const std::vector<Logs>& all) {
  const auto share = [&](const std::function<bool(const Logs&)>& holds) {
    return fmt::format("{:.1f}%", 100.0 * static_cast<double>(std::ranges::count_if(all, holds)) /
                                      static_cast<double>(all.size()));
  };
  const auto row = [&](const std::string& label, const char* name, const Detector& detect) {
    const auto found = [&](double size, size_t points_after) {
      return share([&](Logs logs) {
        const size_t at = logs.size() - (points_after == 0 ? logs.size() / 2 : points_after);
        const double step = size * robust_deviation(logs);
        for (double& value : std::span(logs).subspan(at)) value += step;
        return std::ranges::any_of(
            detect(logs), [&](size_t place) { return place + 2 >= at && place <= at + 2; });
      });
    };
    table.rows.push_back({label, name,
                          share([&](const Logs& logs) { return !detect(logs).empty(); }),
                          found(2, 0), found(4, 0), found(4, 5)});
  };
  row(fmt::format("{} ({})", noise, all.size()), "kernelgate", by_kernelgate);
  row("", "5% rule", by_five_percent);
}

void score(const std::vector<std::string>& files) {
  Table table{{"Noise (series)", "Detector", "Alarm with no step", "2σ found", "4σ found",
               "4σ found in 5 runs"},
              "llrrrr"};
  add_rows(table, "normal", made_up(std::normal_distribution()));
  add_rows(table, "Student's t, 3", made_up(std::student_t_distribution(3.0)));
  add_rows(table, "Cauchy", made_up(std::cauchy_distribution()));
  add_rows(table, "log-normal", made_up(std::lognormal_distribution()));
  add_rows(table, "normal, correlated 0.5", made_up(std::normal_distribution(), 0.5));
  add_rows(table, "normal, a fifth disturbed",
           made_up([normal = std::normal_distribution()](auto& random) mutable {
             return normal(random) + (random() % 5 == 0 ? 10 : 0);
           }));
  for (const fs::path file : files) add_rows(table, file.stem().stem(), flat_stretches(file));
  fmt::print("{}", render_markdown({table}));
}

}  // namespace
}  // namespace kernelgate

int main(int argc, char** argv) {
  try {
    kernelgate::score({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    static_cast<void>(std::fputs(error.what(), stderr));
    return 2;
  }
}
