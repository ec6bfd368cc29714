// Has the real Google Benchmark write a timed row, a failed one and a counter that is not a number.

#include <benchmark/benchmark.h>

#include <cmath>

namespace {

void fixed(benchmark::State& state) {
  while (state.KeepRunning()) state.SetIterationTime(static_cast<double>(state.range(0)) / 1000);
  state.counters["undefined"] = NAN;
}

void failing(benchmark::State& state) {
  state.SkipWithError("no device");
}

BENCHMARK(fixed)->Arg(2)->Iterations(3)->UseManualTime()->Unit(benchmark::kMillisecond);
BENCHMARK(failing);

}  // namespace
