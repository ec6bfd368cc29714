// Reading and summarizing a capture in each format, beside merely reading its bytes.

#include <benchmark/benchmark.h>

#include "analysis/summarize.h"
#include "capture/read.h"
#include "made_trace.h"
#include "util/io/byte_source.h"

namespace kernelgate {
namespace {

template <typename Read>
void time_reading(benchmark::State& state, MadeFormat format, Read read) {
  const TempDir folder;
  const fs::path file =
      write_capture(made_model(static_cast<size_t>(state.range(0))), format, folder.path());
  while (state.KeepRunning()) read(file);
  state.SetBytesProcessed(state.iterations() * static_cast<int64_t>(fs::file_size(file)));
}

void summarize_capture(benchmark::State& state, MadeFormat format) {
  time_reading(state, format, [](const fs::path& file) {
    benchmark::DoNotOptimize(summarize(read_capture(file), {}).kernels.size());
  });
}

void read_csv_bytes(benchmark::State& state) {
  std::string buffer(ReadSettings().block_bytes, '\0');
  time_reading(state, MadeFormat::Csv, [&](const fs::path& file) {
    for (ByteSource source(file); source.read(buffer) > 0;) benchmark::ClobberMemory();
  });
}

void by_dispatches(benchmark::internal::Benchmark* benchmark) {
  benchmark->Arg(200'000)->UseRealTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(summarize_capture, csv, MadeFormat::Csv)->Apply(by_dispatches);
BENCHMARK_CAPTURE(summarize_capture, rocpd, MadeFormat::Rocpd)->Apply(by_dispatches);
BENCHMARK_CAPTURE(summarize_capture, json, MadeFormat::Json)->Apply(by_dispatches);
BENCHMARK_CAPTURE(summarize_capture, chrome, MadeFormat::Chrome)->Apply(by_dispatches);
BENCHMARK(read_csv_bytes)->Apply(by_dispatches);

}  // namespace
}  // namespace kernelgate
