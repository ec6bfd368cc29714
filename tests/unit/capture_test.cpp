#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "analysis/summarize.h"
#include "capture/read.h"
#include "made_trace.h"
#include "store/documents.h"

namespace kernelgate {
namespace {

MadeTrace any_trace() {
  MadeTrace trace{
      {"k", "a<1, 2>(int, \"x\")", "back\\slash", "{\"ü\": [1,", std::string(700, 'n')}};
  const auto count = *rc::gen::inRange<uint32_t>(1, 300);
  std::mt19937 random(*rc::gen::arbitrary<uint32_t>());
  const auto below = [&](uint32_t limit) { return static_cast<uint32_t>(random() % limit); };
  int64_t now = *rc::gen::element<int64_t>(0, 999'999'999'000, int64_t{1} << 54U);
  for (uint32_t id = 1; id <= count; ++id) {
    now += below(1000);
    trace.dispatches.push_back({id, below(5), below(2), 1 + below(3), now, now + below(2000)});
  }
  return trace;
}

Summary summary_when_written(MadeTrace trace, MadeFormat format, const SummaryOptions& options) {
  std::ranges::shuffle(trace.dispatches, std::mt19937(*rc::gen::arbitrary<uint32_t>()));
  const TempDir folder;
  const ReadSettings settings{*rc::gen::inRange<size_t>(1, 5), *rc::gen::inRange<size_t>(64, 3000)};
  return summarize(read_capture(write_capture(trace, format, folder.path()), settings), options);
}

RC_GTEST_PROP(Capture, OneSummaryWhateverTheFormatOrderThreadsAndBlocks, ()) {
  const MadeTrace trace = any_trace();
  const SummaryOptions options{
      .window = {*rc::gen::element(Window::Kind::All, Window::Kind::Steady)}};
  const std::string expected = summary_json(summary_when_written(trace, MadeFormat::Csv, options));
  for (const auto format : {MadeFormat::Csv, MadeFormat::Rocpd, MadeFormat::Json})
    RC_ASSERT(summary_json(summary_when_written(trace, format, options)) == expected);
}

RC_GTEST_PROP(Capture, FiguresAreThoseOfTheRows, ()) {
  const MadeTrace trace = any_trace();
  std::map<std::string, std::vector<int64_t>> times;
  for (const MadeDispatch& d : trace.dispatches)
    times[trace.kernels[d.kernel]].push_back(d.end - d.start);
  const Summary summary =
      summary_when_written(trace, *rc::gen::element(MadeFormat::Csv, MadeFormat::Chrome), {});
  RC_ASSERT(summary.kernels.size() == times.size());
  for (const KernelSummary& kernel : summary.kernels) {
    auto& ns = times.at(kernel.name);
    std::ranges::sort(ns);
    RC_ASSERT(kernel.timing.total_ns == std::accumulate(ns.begin(), ns.end(), int64_t{0}));
    RC_ASSERT(kernel.timing.median_ns.value_or(-1) ==
              static_cast<double>(ns[(ns.size() - 1) / 2] + ns[ns.size() / 2]) / 2);
  }
}

RC_GTEST_PROP(Capture, CutOffJsonIsRefused, ()) {
  const TempDir folder;
  const fs::path file = write_capture(
      any_trace(), *rc::gen::element(MadeFormat::Json, MadeFormat::Chrome), folder.path());
  fs::resize_file(file, *rc::gen::resize(100, rc::gen::inRange<size_t>(0, fs::file_size(file))));
  RC_ASSERT_THROWS_AS(read_capture(file), Error);
}

Trace trace_of_stats(const std::string& rows) {
  const TempDir folder;
  write_file(folder.path() / "kernel_stats.csv", "Name,Calls,TotalDurationNs\n" + rows);
  return read_capture(folder.path());
}

Trace trace_of_text(const std::string& text) {
  const TempDir folder;
  write_file(folder.path() / "capture", text);
  return read_capture(folder.path() / "capture");
}

TEST(Capture, AnEmptyColumnInATraceIsPassedOver) {
  const Trace trace =
      trace_of_text("Kind,,Kernel_Name,Start_Timestamp,End_Timestamp\nK,,add,10,30\n");
  EXPECT_EQ(trace.names.at(trace.variants.at(0).name), "add");
}

TEST(Capture, AnEmptyColumnInThePlaceOfTheNamesIsPointedOut) {
  EXPECT_THAT(
      [] { trace_of_text("Kind,Kernel_Name,,Start_Timestamp,End_Timestamp\nK,,add,10,30\n"); },
      testing::ThrowsMessage<Error>(testing::HasSubstr(":2: column 2 is empty, but the header")));
}

TEST(Capture, AWarpSizeWithAFractionStillGivesTheArchitecture) {
  const Trace trace = trace_of_text(R"({
      "deviceProperties": [
        {"id": 0, "name": "NVIDIA Test", "computeMajor": 9.0, "computeMinor": 0, "warpSize": 32.0}],
      "traceEvents": [
        {"ph": "X", "cat": "kernel", "name": "add", "pid": 0, "tid": 7, "ts": 10, "dur": 5}]})");
  EXPECT_EQ(trace.devices.at(0).arch, "sm_90");
}

TEST(Capture, DispatchesShareAStreamOnlyIfTheyShareItsQueue) {
  const Trace trace = trace_of_text(
      "Queue_Id,Stream_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n"
      "1,1,a,10,20\n1,1,b,20,30\n1,2,a,30,40\n2,1,a,40,50\n1,2,a,50,60\n");
  std::vector<uint32_t> streams;
  for (const Dispatch& dispatch : trace.processes[0].dispatches)
    streams.push_back(trace.variants[dispatch.variant].stream);
  EXPECT_EQ(streams[0], streams[1]);
  EXPECT_EQ(streams[2], streams[4]);
  EXPECT_EQ(std::set(streams.begin(), streams.end()).size(), 3);
}

TEST(Capture, ARowOfSumsInAStatsFileIsNoKernel) {
  EXPECT_EQ(trace_of_stats("a,2,300\nb,1,400\nTotal,3,700\n").totals.size(), 2);
}

TEST(Capture, ARowOfSumsMayComeFirstOrHaveAnyLabel) {
  EXPECT_EQ(trace_of_stats("TOTAL,,700\na,2,300\nb,1,400\n").totals.size(), 2);
  EXPECT_EQ(trace_of_stats("a,2,300\nb,1,400\nSumme,3,700\n").totals.size(), 2);
  EXPECT_EQ(trace_of_stats("a,2,300\nb,2,300\n").totals.size(), 2);
}

Trace trace_of_events(const std::string& events) {
  return trace_of_text(R"({"traceEvents": [)" + events + "]}");
}

TEST(Capture, ADecimalCommaIsPassedOverUnlessTheNumberIsNeeded) {
  const std::string kernel = R"({"ph": "X", "cat": "kernel", "name": "k", "ts": 10, )";
  const Trace trace = trace_of_events(kernel + R"("args": {"blocks per SM": 3,25}, "dur": 5})");
  EXPECT_EQ(trace.processes.at(0).dispatches.front().time.length(), 5000);
  EXPECT_THAT([&] { trace_of_events(kernel + R"("dur": 1,250})"); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("LC_NUMERIC")));
}

TEST(Capture, ANameMayHoldBareQuotes) {
  const Trace trace = trace_of_events(
      R"({"ph": "X", "cat": "user_annotation", "name": "{"a": "b", "c": "d"}(4): f", "ts": 1, "dur": 9},
         {"ph": "X", "cat": "kernel", "name": "k", "ts": 2, "dur": 5})");
  EXPECT_EQ(trace.names.at(trace.processes.at(0).ranges.at(0).name),
            R"({"a": "b", "c": "d"}(4): f)");
  EXPECT_EQ(trace.processes.at(0).dispatches.size(), 1);
}

TEST(Capture, XlaGivesResourcesOnRocmAndLaunchesOnTheHost) {
  const Trace trace = trace_of_events(R"(
      {"ph": "M", "pid": 7, "name": "process_name", "args": {"name": "/host:CPU"}},
      {"ph": "X", "pid": 7, "ts": 1, "dur": 1, "name": "k",
       "args": {"correlation_id": "1", "kernel_details": "grid:1,1,1"}},
      {"ph": "X", "pid": 1, "ts": 3, "dur": 5, "name": "k",
       "args": {"correlation_id": "1", "kernel_details": " grid:1,1,1 private_mem:16 group_mem:512"}})");
  ASSERT_EQ(trace.variants.size(), 1);
  EXPECT_EQ(trace.variants[0].launch.resources, (Resources{.lds_bytes = 512, .scratch_bytes = 16}));
}

TEST(Capture, TheLegacyHipTraceListsKernelsAmongCopies) {
  std::string events = "{}";
  for (const char* name : {"CopyHostToDevice", "CopyRows", "Marker"}) {
    events += fmt::format(R"(,{{"ph": "X", "name": "{}", "pid": "6",
        "args": {{"BeginNs": "100", "EndNs": "500", "dev-id": "0"}}}})",
                          name);
  }
  const Summary summary = summarize(trace_of_events(events), {});
  ASSERT_EQ(summary.kernels.size(), 1);
  EXPECT_EQ(summary.kernels[0].name, "CopyRows");
  EXPECT_EQ(summary.copy_ns, 400);
}

TEST(Capture, ThePeakOfRegistersIsOfOneLaunch) {
  EXPECT_EQ(
      peak({.vgprs = 100, .accum_vgprs = 0}, {.vgprs = 8, .accum_vgprs = 128}).vector_registers(),
      136);
}

TEST(Capture, AKernelMayBeCalledSum) {
  EXPECT_EQ(trace_of_stats("a,2,300\nsum,2,400\n").totals.size(), 2);
}

}  // namespace
}  // namespace kernelgate
