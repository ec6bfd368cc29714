// NVBench's JSON and its Markdown tables. Each state is a row, judged by its cold GPU time.

#include <algorithm>

#include "capture/results/tables.h"
#include "capture/results/tools.h"
#include "util/parsing/numbers.h"
#include "util/parsing/regex.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

std::optional<double> seconds_of_state(const JsonDocument& state) {
  for (const char* tag :
       {"nv/cold/time/gpu/mean", "nv/batch/time/gpu/mean", "nv/cpu_only/time/cpu/mean"}) {
    for (const JsonDocument& summary : state.items("/summaries")) {
      if (summary.text("/tag") == tag) return summary.number("/data/0/value");
    }
  }
  return std::nullopt;
}

void add_nvbench_json(Rows& rows, const JsonDocument& object) {
  StringMap gpus;
  for (const JsonDocument& device : object.items("/devices"))
    gpus[device.spelling("/id")] = device.text("/name");
  for (const JsonDocument& benchmark : object.items("/benchmarks")) {
    for (const JsonDocument& state : benchmark.items("/states")) {
      ResultRow& row =
          rows.emplace_back(row_with({.name = benchmark.text("/name") + " " + state.text("/name"),
                                      .unit = "ns",
                                      .better = Better::Lower,
                                      .settings = {{kGpuSetting, gpus[state.spelling("/device")]}}},
                                     1e9 * seconds_of_state(state).value_or(0)));
      if (state.spelling("/is_skipped") == "true")
        row.loss = {false, printable("skipped: " + state.text("/skip_reason"))};
    }
  }
}

/// A table stands under its benchmark's name, and under "[0] the GPU's name". Its axes come first.
void add_nvbench_table(Rows& rows, const TextTable& table, size_t time) {
  static const Regex kDevice(R"(\A\[(\d+)\] (.*))");
  const auto device = kDevice.captures(table.headings.size() == 3 ? table.headings[2] : "");
  if (device.empty()) return;
  for (const auto& [line, cells] : table.rows) {
    Metric metric{.name = table.headings[1] + " Device=" + device[0],
                  .unit = "ns",
                  .better = Better::Lower,
                  .settings = {{kGpuSetting, device[1]}}};
    for (size_t i = 0; i < time && table.titles[i] != "Samples"; ++i)
      metric.name += " " + table.titles[i] + "=" + cells[i].substr(0, cells[i].find(" = "));
    const auto [number, unit] = cell_figure(cells[time]).value_or(CellFigure{});
    rows.push_back(
        row_with(metric, parse_number(number).value_or(0) * unit_factor(unit, "ns").value_or(0)));
  }
}

Rows read_nvbench(const ResultText& text) {
  Rows rows;
  for (const JsonDocument& object : text.objects()) add_nvbench_json(rows, object);
  if (!rows.empty()) return rows;
  const auto time_column = [](const Cells& titles) {
    const auto time = std::ranges::find(titles, "GPU Time");
    return std::vector<size_t>(time == titles.end() ? 0 : 1,
                               static_cast<size_t>(time - titles.begin()));
  };
  for (const TextTable& table : find_tables(text, time_column))
    add_nvbench_table(rows, table, time_column(table.titles)[0]);
  return rows;
}

}  // namespace

KnownTool nvbench() {
  return {"NVBench's results",
          R"("nvbench"\s*:\s*\{|"nv/cold/|\| *Samples *\| *CPU Time *\| *Noise *\| *GPU Time *\|)",
          read_nvbench};
}

}  // namespace kernelgate
