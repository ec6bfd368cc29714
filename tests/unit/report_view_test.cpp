#include <gtest/gtest.h>

#include "report/views/views.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// A report whose workloads w0, w1, ... are each 1% slower than the one before.
Report report_of_slowdowns(int count) {
  Report report{.verdict = Verdict::Fail};
  for (int i = 0; i < count; ++i) {
    const double change = -0.01 * (i + 5);
    report.workloads.push_back(
        {.id = "w" + std::to_string(i),
         .status = Status::Regressed,
         .reason = std::string(300, 'x'),
         .change = change,
         .metrics = {{.name = "rate", .status = Status::Regressed, .change = change}}});
  }
  return report;
}

TEST(FitReport, AReportThatFitsIsWhole) {
  const Report report = report_of_slowdowns(10);
  const std::string whole = render_markdown(report_document(report));
  EXPECT_EQ(report_markdown(report, whole.size()), whole);
}

TEST(FitReport, StaysWithinTheSize) {
  const Report report = report_of_slowdowns(20);
  for (const size_t bytes : {100U, 700U, 2000U, 6000U})
    EXPECT_LE(report_markdown(report, bytes).size(), bytes);
}

TEST(FitReport, CutsExplanationsBeforeRows) {
  const std::string text = report_markdown(report_of_slowdowns(20), 6000);
  EXPECT_TRUE(contains(text, "more explanations left out")) << text;
  for (int i = 0; i < 20; ++i) EXPECT_TRUE(contains(text, "| w" + std::to_string(i) + " |")) << i;
}

TEST(FitReport, CutsTheSmallestSlowdownsFirst) {
  const std::string text = report_markdown(report_of_slowdowns(20), 2000);
  EXPECT_TRUE(contains(text, "| w19 |")) << text;
  EXPECT_FALSE(contains(text, "| w0 |")) << text;
}

TEST(FitReport, KeepsTheVerdictWhateverTheSize) {
  EXPECT_EQ(report_markdown(report_of_slowdowns(20), 0), "## 🔴 kernelgate: fail (20 regressed)\n");
}

TEST(ReportView, CountsTheRowsThatItCuts) {
  EXPECT_TRUE(contains(
      render_text(report_document(report_of_slowdowns(5), {.medium = Medium::Terminal, .rows = 2})),
      "3 more rows left out"));
}

TEST(ReportView, CountsAKnownFailureApartFromANewFailure) {
  const Report report{.verdict = Verdict::Fail,
                      .workloads = {{.status = Status::Error},
                                    {.status = Status::Error, .flags = {Flag::KnownFailure}}}};
  EXPECT_EQ(verdict_line(report), "fail (1 failed to run, 1 with a known failure)");
}

TEST(ReportView, DoesNotCountAnUngatedSlowdownAsRegressed) {
  const Report report{
      .verdict = Verdict::Pass,
      .workloads = {{.status = Status::Pass}, {.gate = false, .status = Status::Regressed}}};
  EXPECT_EQ(verdict_line(report), "pass (1 within tolerance, 1 not gated)");
}

}  // namespace
}  // namespace kernelgate
