// Region attribution at two sizes, beside a sort of as many intervals: if both take O(n log n),
// their ratio stays the same.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <random>

#include "analysis/summarize.h"

namespace kernelgate {
namespace {

constexpr int64_t kDispatchesPerRange = 3;
constexpr uint32_t kNames = 100;

/// Ranges from a microsecond to a tenth of the trace long, so that thousands nest and overlap at
/// any moment.
Trace tangled_trace(int64_t ranges) {
  constexpr int64_t kStep = 1000;
  std::mt19937_64 random(1);  // NOLINT(cert-msc*): the same trace every time.
  Trace trace{.devices = {{"gfx942", ""}}, .processes = {{}}};
  for (uint32_t i = 0; i < kNames; ++i) {
    trace.names.push_back("name" + std::to_string(i));
    trace.variants.push_back({i});
  }
  const int64_t length = ranges * kDispatchesPerRange * kStep;
  std::uniform_real_distribution<double> log_length(std::log(kStep), std::log(length / 10));
  for (uint32_t i = 0; i < ranges; ++i) {
    const int64_t start = i * kDispatchesPerRange * kStep;
    trace.processes[0].ranges.push_back(
        {{{start, start + std::llround(std::exp(log_length(random)))}, 1, i + 1}, i % kNames});
  }
  for (uint32_t i = 0; i < ranges * kDispatchesPerRange; ++i) {
    const int64_t start = i * kStep + static_cast<int64_t>(random() % kStep);
    trace.processes[0].dispatches.push_back(
        {{{start, start + kStep}, 1, static_cast<uint32_t>(i / kDispatchesPerRange) + 1},
         i % kNames,
         i + 1});
  }
  return trace;
}

void attribute_regions(benchmark::State& state, Attribution attribution) {
  const Trace trace = tangled_trace(state.range(0));
  while (state.KeepRunning())
    benchmark::DoNotOptimize(summarize(trace, {.attribution = attribution}).regions.size());
}

void sort_as_many_intervals(benchmark::State& state) {
  std::mt19937_64 random(1);  // NOLINT(cert-msc*): the same intervals every time.
  std::vector<Interval> intervals(static_cast<size_t>(state.range(0) * (1 + kDispatchesPerRange)));
  for (Interval& interval : intervals) interval.start = static_cast<int64_t>(random() / 2);
  while (state.KeepRunning()) {
    auto sorted = intervals;
    std::ranges::sort(sorted);
    benchmark::DoNotOptimize(sorted.data());
  }
}

void by_ranges(benchmark::internal::Benchmark* benchmark) {
  benchmark->Arg(100'000)->Arg(1'000'000)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(attribute_regions, overlap, Attribution::Overlap)->Apply(by_ranges);
BENCHMARK_CAPTURE(attribute_regions, launch, Attribution::Launch)->Apply(by_ranges);
BENCHMARK(sort_as_many_intervals)->Apply(by_ranges);

}  // namespace
}  // namespace kernelgate
