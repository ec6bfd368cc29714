// The figures of a report agree with each other, whatever was measured.

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "report/views/views.h"
#include "scripted_job.h"
#include "util/parsing/numbers.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// A build whose executions scatter, and of which a few are disturbed.
Program scattered(const KernelTimes& kernels, int gpus, uint32_t seed) {
  return [=, random = std::mt19937(seed)](const Request&, int) mutable {
    std::uniform_real_distribution<double> scatter(0.99, 1.01);
    const double machine = scatter(random) * (random() % 8 == 0 ? 1.4 : 1);
    KernelTimes times = kernels;
    double sum_ns = 0;
    for (auto& [name, ns] : times) sum_ns += ns *= machine * scatter(random);
    Sample sample = rate_sample(1e9 / sum_ns, times);
    Profile& loop = *sample.windowed;
    loop.busy_ns = 0.95 * sum_ns;
    loop.wall_ns = 1.1 * sum_ns;
    for (auto& [name, kernel] : loop.kernels) {
      const double skew = name.size() % 2 == 0 ? 1.2 : 0.9;
      if (gpus > 1) kernel.rank_ns = {kernel.ns * skew, kernel.ns * (2 - skew)};
    }
    return sample;
  };
}

/// A change that slows, speeds up, renames, removes and adds kernels at random.
Report random_report(uint32_t seed) {
  std::mt19937 random(seed);
  KernelTimes before;
  KernelTimes after;
  const auto count = 1 + random() % 25;
  for (size_t i = 0; i < count; ++i) {
    const std::string name = fmt::format("{}_{}", i % 7 == 6 ? "ignored" : "kernel", i);
    const double ns = before[name] = static_cast<double>(1000 + random() % 90'000);
    const auto fate = random() % 12;
    if (fate == 0 && i > 0) continue;
    after[fate == 1 ? name + "_v2" : name] = ns * (fate == 2 ? 2.5 : fate == 3 ? 0.6 : 1);
    if (fate == 4) after[fmt::format("added_{}", i)] = ns / 2;
  }
  ScriptedJob s;
  s.profile();
  s.job.policy.tolerances.push_back({.match = {.kernel = "ignored*"}, .ignore = true});
  const int gpus = 1 + static_cast<int>(random() % 2);
  s.recorded = scattered(before, gpus, random());
  s.base = scattered(before, gpus, random());
  s.now = scattered(after, gpus, random());
  if (random() % 4 == 0) s.remove_base();
  if (random() % 4 == 0) s.job.policy.acceptances = {{{"w"}, 0.6, "intended", "3333333"}};
  return random() % 4 == 0 ? s.compare() : s.check().report;
}

void find_tables(const Document& document, const std::string& title, std::vector<Table>& found) {
  for (const Block& block : document) {
    if (const auto* fold = std::get_if<Fold>(&block)) find_tables(fold->content, title, found);
    const auto* table = std::get_if<Table>(&block);
    if (table != nullptr && table->header[0] == title) found.push_back(*table);
  }
}

/// The value under a title. A column that was left out holds zeros.
double figure(const Table& table, const std::vector<Text>& row, const std::string& title) {
  const auto column = std::ranges::find(table.header, title);
  return column == table.header.end()
             ? 0
             : row.begin()[column - table.header.begin()].sort_key.value_or(0);
}

bool is_close(double one, double other) {
  return std::abs(one - other) <= 1e-6 * std::max({std::abs(one), std::abs(other), 1.0});
}

void assert_kernels_add_up(const Table& table, const MetricResult& kernel_time) {
  const std::vector<Text>& total = table.rows.back();
  RC_ASSERT(total[0].plain() == "Total");
  RC_ASSERT(is_close(figure(table, total, "Old"), kernel_time.base.value()));
  RC_ASSERT(is_close(figure(table, total, "New"), kernel_time.now.value()));
  for (const char* title : {"Old", "New", "Change", "Share of change"}) {
    double sum = 0;
    for (size_t i = 0; i + 1 < table.rows.size(); ++i) sum += figure(table, table.rows[i], title);
    RC_ASSERT(is_close(sum, figure(table, total, title)));
  }
}

RC_GTEST_PROP(Figures, AddUpInEveryReport, (uint32_t seed)) {
  const Report report = random_report(seed);
  const WorkloadResult& workload = report.workloads.at(0);
  for (const MetricResult& metric : workload.metrics) {
    if (!metric.change) continue;
    RC_ASSERT(
        is_close(change_of_figure(*metric.change, metric.better), *metric.now / *metric.base - 1));
    if (metric.interval)
      RC_ASSERT((*metric.interval)[0] <= *metric.change && *metric.change <= (*metric.interval)[1]);
    const std::string subject = metric_subject(metric.name) + " is ";
    if (workload.status == Status::Regressed && contains(workload.reason, subject))
      RC_ASSERT(
          contains(workload.reason, subject + change_phrase(*metric.change, metric.metric())));
  }
  const auto kernel_time = std::ranges::find(workload.metrics, kKernelTime, &MetricResult::name);
  RC_PRE(kernel_time != workload.metrics.end() && kernel_time->change && workload.kernel_time());
  for (const Medium medium : {Medium::Comment, Medium::Page}) {
    const Document document = workload_document(workload, medium);
    std::vector<Table> tables;
    find_tables(document, "Kernel", tables);
    assert_kernels_add_up(tables.at(0), *kernel_time);
    for (const Block& block : document) {
      const auto* chart = std::get_if<Waterfall>(&block);
      if (chart == nullptr || !workload.breakdown) continue;
      double rest_ns = workload.breakdown->new_ns - workload.breakdown->base_ns;
      for (const Waterfall::Step& step : chart->steps) rest_ns -= step.ns;
      RC_ASSERT(std::abs(rest_ns) < 20);  // Steps of under a nanosecond are not drawn.
    }
  }
}

RC_GTEST_PROP(Figures, TheHeadlineCountsEachWorkloadOnce, (const std::vector<uint32_t>& draws)) {
  Report report;
  for (const uint32_t draw : draws) {
    std::mt19937 random(draw);
    report.workloads.push_back(
        {.gate = random() % 4 > 0,
         .status = static_cast<Status>(random() % names(Status{}).size()),
         .flags = {static_cast<Flag>(random() % names(Flag{}).size())},
         .accuracy = static_cast<Accuracy>(random() % names(Accuracy{}).size())});
  }
  const std::string line = verdict_line(report);
  size_t sum = 0;
  for (const std::string_view word : words(line)) sum += parse_unsigned(word).value_or(0);
  RC_ASSERT(sum == draws.size());
}

}  // namespace
}  // namespace kernelgate
