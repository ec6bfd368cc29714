// Rows from tables and labelled lines, as programs print them and people save them.

#include <gmock/gmock.h>

#include "capture/results/labelled.h"
#include "capture/results/results.h"
#include "runner/setup/guess.h"
#include "util/error.h"

namespace kernelgate {
namespace {

using Values = std::map<std::string, double>;

/// A row that failed is -1, and one that was skipped is 0.
Values values_in(const std::string& text, const RowFormat& format = {}) {
  Values values;
  for (const auto& [metric, figures, loss] : required_rows({text, "t"}, format))
    values[metric.name] = loss ? -static_cast<double>(loss->failed) : figures.at(0);
  return values;
}

std::string refusal_of(const std::string& text, const RowFormat& format = {}) {
  try {
    values_in(text, format);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

class OneTable : public testing::TestWithParam<const char*> {};

TEST_P(OneTable, GivesTheSameRowsInEveryLayout) {
  const Values expected{{"M=16 dtype=fp8", 12.5}, {"M=4096 dtype=bf16", 1250.25}};
  EXPECT_EQ(values_in(GetParam()), expected) << GetParam();
  EXPECT_EQ(values_in(GetParam(), {{"M", "dtype"}, {{"time"}}}), expected) << GetParam();
}

INSTANTIATE_TEST_SUITE_P(
    Layouts, OneTable,
    testing::Values(
        "M,dtype,time_us\n16,fp8,12.5\n4096,bf16,1250.25\n",
        "M,dtype,time_us\r\n16,fp8,12.5\r\n4096,bf16,\"1,250.25\"",
        "Results of "
        "Monday;;\n\nM;dtype;time_us\n16;fp8;12,5\n;;\n4096;bf16;1.250,25\nTotal;;1262,75\n",
        ",M,dtype,time_us,err\n0,16.0,fp8,12.5,0.01\n1,4096.0,bf16,1250.25,0.02\n",
        "M;dtype;time_us\n-;-;us\n16;fp8;12,5\n4\u00a0096;bf16;1 250,25\n",
        "M\tdtype\ttime (us)\n16\tfp8\t12.5\n4096\tbf16\t1250.25\n",
        "Running on 2596 MHz\n| M | dtype | time (us) |\n|--:|:--|--:|\n| 16 | fp8 | 12.5 "
        "|\n[INFO] tuning\n"
        "| 4096 | `bf16` | 1250.25 ± 3 |\n\n| a | b | c |\n|---|---|---|\n| 1 | 2 | 3 |\n",
        "┏━━┳━━┳━━┓\n┃ M ┃ dtype ┃ time [us] ┃\n│ 16 │ fp8 │ 12.5 │\n│ 4096 │ bf16 │ 1250.25 "
        "│\n└──┴──┴──┘\n",
        "warming up\n\x1b[1m   M  dtype  time (us)\x1b[0m\n----  -----  ---------\n  16  fp8       "
        "  12.5\n"
        "4096  bf16     1250.25\nall is done\n",
        "        M dtype  time_us\n0    16.0   fp8    12.50\n1  4096.0  bf16  1250.25\n",
        "M dtype time\n16 fp8 12.5 us\n4096 bf16 1250.25 us\n",
        R"([{"M": 16, "dtype": "fp8", "time_us": 12.5}, {"M": 4096, "dtype": "bf16", "time_us": 1250.25}])",
        "[1/2] start\n{\"M\": 16, \"dtype\": \"fp8\", \"time_us\": 12.5}\n{'log': 1}\n"
        "{\"M\": 4096, \"dtype\": \"bf16\", \"time_us\": 1250.25}\ndone\n",
        R"({"gpu": "x", "rows": [{"M": 16, "dtype": "fp8", "time_us": 12.5},
                                 {"M": 4096, "dtype": "bf16", "time_us": 1250.25}]})"));

TEST(Tables, EachValueColumnHasItsUnitAndDirection) {
  const Rows rows = find_rows({"M,latency_ms,TFLOPS,size (MB),speedup\n1,2,3,4,5\n", "t"}).rows;
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(std::tuple(rows[0].metric.name, rows[0].metric.unit, rows[0].metric.better),
            std::tuple("latency M=1", "ms", Better::Lower));
  EXPECT_EQ(std::tuple(rows[1].metric.name, rows[1].metric.better),
            std::tuple("TFLOPS M=1", Better::Higher));
}

TEST(Tables, ACellWithoutANumberIsAFailedOrSkippedRow) {
  EXPECT_EQ(values_in("M,us\n1,5\n2,OOM\n3,\n4,nan\n5,0\n"),
            (Values{{"M=1", 5}, {"M=2", -1}, {"M=3", 0}, {"M=4", -1}, {"M=5", -1}}));
}

TEST(Tables, RowsThatShareAKeyStayApart) {
  EXPECT_EQ(values_in("M,us\n1,5\n1,6\n"), (Values{{"M=1", 5}, {"M=1 #2", 6}}));
  EXPECT_EQ(values_in("fwd:\nM,us\n1,5\nbwd:\nM,us\n1,6\n"),
            (Values{{"M=1 table=fwd", 5}, {"M=1 table=bwd", 6}}));
}

TEST(Tables, FurtherColumnsJoinTheKeysIfTheRowsNeedThem) {
  EXPECT_EQ(values_in("M,us,dtype\n1,5,a\n1,6,b\n"),
            (Values{{"M=1 dtype=a", 5}, {"M=1 dtype=b", 6}}));
  EXPECT_EQ(values_in(",us\n16,5\n32,6\n"), (Values{{"index=16", 5}, {"index=32", 6}}));
  EXPECT_EQ(values_in(R"({"M": {"0": 16, "1": 32}, "us": {"0": 5, "1": 6}})"),
            (Values{{"M=16", 5}, {"M=32", 6}}));
}

TEST(Tables, AnAlignedRowMayHaveExtraWords) {
  EXPECT_EQ(values_in("M  us\n1  5.0\n2  6.0  <- best so far\ntuning... 3  7.0\nDone in 3.2 s\n"),
            (Values{{"M=1", 5}, {"M=2", 6}, {"M=3", 7}}));
}

TEST(Tables, ATitleShowsItsDirectionOrIsAskedFor) {
  const auto better = [](const std::string& title) {
    return find_rows({"N," + title + "\n1,5\n", "t"}).rows.at(0).metric.better;
  };
  for (const char* rate : {"images_sec", "tokens_per_ms", "GB/s"})
    EXPECT_EQ(better(rate), Better::Higher) << rate;
  for (const char* time : {"time_s", "max_pool_us", "std_attn_ms"})
    EXPECT_EQ(better(time), Better::Lower) << time;
  EXPECT_THAT(refusal_of("N,foo_sec\n1,5\n", {.values = {{"foo_sec"}}}),
              testing::HasSubstr("--better"));
}

TEST(Guess, ALoggersPrefixAndADeviationAreNoPartOfARow) {
  for (const char* prefix :
       {"[2025-01-02 10:11:11] ", "INFO 01-02 10:11:11 [bench.py:3] ", "(Worker pid=12) ",
        "INFO:root:", "2025-01-02 10:11:11,123 - bench - INFO - "}) {
    EXPECT_EQ(values_in(fmt::format("{0}load M=1: 5.0 ± 0.3 us\n{0}load M=2: 6.0 us +/- 0.1 us\n",
                                    prefix)),
              (Values{{"load M=1", 5}, {"load M=2", 6}}))
        << prefix;
  }
}

TEST(Guess, NamesWhatItDoesNotJudge) {
  EXPECT_THAT(guess_figures("M,torch_us,ours\n1,2.5,3.5\n").description,
              testing::HasSubstr("not by the column `ours`"));
  EXPECT_THAT(guess_figures("N  Triton  Torch\n1  2.5  3.5\n").description,
              testing::HasSubstr("(N Triton Torch)"));
}

TEST(Tables, AnOperationCalledSumIsNoTotal) {
  EXPECT_EQ(values_in("name,us\nsum,5\nmean,6\nTotal,11\n"), (Values{{"sum", 5}, {"mean", 6}}));
}

TEST(Tables, APatternGivesARowForEachMatch) {
  EXPECT_EQ(values_in("m 1 took 5 us\nm 2 took 6 us\n",
                      {.values = {{"time"}}, .regex = R"(m (?P<M>\d+) took (?P<time>\S+ us))"}),
            (Values{{"M=1", 5}, {"M=2", 6}}));
}

TEST(Tables, WhatIsAmbiguousIsRefusedWithItsLine) {
  using testing::HasSubstr;
  EXPECT_THAT(refusal_of("M,score\n1,5\n", {{"M"}, {{"score"}}}),
              HasSubstr("t:2: is a higher or a lower 'score' better?"));
  EXPECT_THAT(refusal_of("M;us\n1;987\n2;1,234\n"),
              HasSubstr("t:3: the comma in 1,234 could mark"));
  EXPECT_THAT(refusal_of("M;us\n1;9\n2;ca. 12\n"), HasSubstr("t:3: 'ca. 12' under 'us'"));
  EXPECT_THAT(refusal_of("M;us\n1;9,5\n2;1.25\n"), HasSubstr("t:3: the table mixes"));
  EXPECT_THAT(refusal_of("M,us\n1,9\n2,12,5\n"), HasSubstr("t:3: this row has 3 cells"));
  EXPECT_THAT(refusal_of("M,N,us\n1,1,9\n2,1"), HasSubstr("t:3: this row has 2 cells"));
  EXPECT_THAT(refusal_of("    M   us\n0   1    9\n..  ...  ...\n"), HasSubstr("pandas left out"));
  EXPECT_THAT(refusal_of("[{\"M\": 1, \"us\": 2},\n {\"M\": 2"),
              HasSubstr("t:2: the JSON is cut off"));
  EXPECT_THAT(refusal_of("M,us\n1,9\n", {{"N"}, {{"us"}}}), HasSubstr("has the columns M, us"));
}

TEST(Units, ConvertOnlyWithinOneKind) {
  EXPECT_DOUBLE_EQ(unit_factor("s", "ms").value(), 1000);
  EXPECT_DOUBLE_EQ(unit_factor("GiB/s", "MB/s").value(), 1073.741824);
  EXPECT_DOUBLE_EQ(unit_factor("GFLOP/s", "TFLOPS").value(), 0.001);
  EXPECT_DOUBLE_EQ(unit_factor("tok/s", "tokens/sec").value(), 1);
  EXPECT_FALSE(unit_factor("it/s", "s/it"));
  EXPECT_FALSE(unit_factor("images/s", "tokens/s"));
}

TEST(Guess, LinesThatNameACaseEachAreRows) {
  EXPECT_EQ(
      values_in("loaded in 3 s\nM=1: a 5 us, b 6 us\nM=2: a 7 us, b 8 us\nM=3: a 9 us, b 2 ms\n"),
      (Values{{"M=1: a", 5},
              {"b M=1: a", 6},
              {"M=2: a", 7},
              {"b M=2: a", 8},
              {"M=3: a", 9},
              {"b M=3: a", 2}}));
}

TEST(Guess, TheStepsOfALoopAreNoRows) {
  EXPECT_EQ(guess_figures("step 1: 5 it/s\nstep 2: 6 it/s\nstep 3: 7 it/s\n").metrics.size(), 1);
}

TEST(Guess, AUnitMayStandBeforeItsNumber) {
  EXPECT_EQ(
      guess_figures("Will wait up to 600 seconds\nGenerated rate (tok/s):   700.0\n").description,
      "`Generated rate (tok/s): N` (higher is better)");
}

TEST(Guess, BannersTimeoutsAndProgressBarsAreNoMetrics) {
  for (const char* log : {"Run on (2 X 2596.13 MHz CPU s)\n", "The server is up in 600 seconds\n",
                          "timeout: 30 s\n", "100%|██████| 10/10 [00:07<00:00,  1.39it/s]\n",
                          "Downloading at 80 MB/s\n", "Model loaded in 3.2 s\n"})
    EXPECT_TRUE(guess_figures(log).is_duration()) << log;
}

}  // namespace
}  // namespace kernelgate
