// Has the real Google Benchmark write timed rows, a failed one and a counter that is not a number.

#include <benchmark/benchmark.h>

#include <cmath>
#include <cstdlib>
#include <string>

namespace {

void fixed(benchmark::State& state) {
  while (state.KeepRunning()) state.SetIterationTime(static_cast<double>(state.range(0)) / 1000);
  state.counters["undefined"] = NAN;
}

void chosen(benchmark::State& state) {
  const char* milliseconds = std::getenv("MILLISECONDS");  // NOLINT(concurrency-mt-unsafe)
  if (milliseconds == nullptr) return state.SkipWithError("MILLISECONDS is not set");
  while (state.KeepRunning()) state.SetIterationTime(std::stod(milliseconds) / 1000);
}

void failing(benchmark::State& state) {
  state.SkipWithError("no device");
}

BENCHMARK(fixed)->Arg(2)->Iterations(3)->UseManualTime()->Unit(benchmark::kMillisecond);
BENCHMARK(chosen)->Iterations(3)->UseManualTime();
BENCHMARK(failing);

}  // namespace
