#include <gtest/gtest.h>

#include "report/views/views.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

std::string junit_of(const WorkloadResult& workload) {
  return junit_xml({.verdict = Verdict::Fail, .workloads = {workload}});
}

/// The element inside the test case of that name; empty for a pass.
std::string junit_element(const WorkloadResult& workload, const std::string& name = "w") {
  return Regex("name=\"" + regex_quote(name) + "\"><(\\w*)")
      .last_capture(junit_of(workload))
      .value_or("no such case");
}

TEST(Junit, APassIsAnEmptyCaseInItsTargetsSuite) {
  EXPECT_EQ(junit_of({.id = "w", .target = "mi300x", .status = Status::Pass}),
            R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="kernelgate" tests="1" failures="0" errors="0" skipped="0">
  <testsuite name="kernelgate.mi300x" tests="1" failures="0" errors="0" skipped="0">
    <testcase classname="kernelgate.mi300x" name="w"></testcase>
  </testsuite>
</testsuites>
)");
}

TEST(Junit, AnImprovementPasses) {
  EXPECT_EQ(junit_element({.id = "w", .status = Status::Improved}), "");
}

TEST(Junit, ARegressionIsAFailure) {
  EXPECT_EQ(junit_element({.id = "w", .status = Status::Regressed}), "failure");
}

TEST(Junit, WhatCouldNotBeMeasuredIsAnError) {
  for (const Status status : {Status::Error, Status::Inconclusive, Status::Missing})
    EXPECT_EQ(junit_element({.id = "w", .status = status}), "error") << name_of(status);
}

TEST(Junit, AKnownFailureIsSkipped) {
  EXPECT_EQ(junit_element({.id = "w", .status = Status::Error, .flags = {Flag::KnownFailure}}),
            "skipped");
}

TEST(Junit, ANewWorkloadIsSkipped) {
  EXPECT_EQ(junit_element({.id = "w", .status = Status::New}), "skipped");
}

TEST(Junit, AWorkloadThatDoesNotGateIsSkipped) {
  for (const Status status : {Status::Regressed, Status::Error, Status::Inconclusive})
    EXPECT_EQ(junit_element({.id = "w", .gate = false, .status = status}), "skipped")
        << name_of(status);
}

TEST(Junit, TheAccuracyCheckIsACaseOfItsOwn) {
  const auto element = [](Accuracy accuracy) {
    return junit_element({.id = "w", .status = Status::Pass, .accuracy = accuracy}, "w (accuracy)");
  };
  EXPECT_EQ(element(Accuracy::None), "no such case");
  EXPECT_EQ(element(Accuracy::Pass), "");
  EXPECT_EQ(element(Accuracy::Fail), "failure");
  EXPECT_EQ(element(Accuracy::Error), "error");
  EXPECT_EQ(element(Accuracy::KnownFailure), "skipped");
}

TEST(Junit, AJobThatComparedNothingHasAnError) {
  EXPECT_TRUE(contains(junit_xml({.verdict = Verdict::Inconclusive}),
                       R"(name="verdict"><error message="nothing could be compared">)"));
}

TEST(Junit, EscapesMarkupInNames) {
  EXPECT_TRUE(contains(junit_of({.id = "<a>&\"", .status = Status::Pass}),
                       R"(name="&#60;a&#62;&#38;&#34;")"));
}

TEST(Junit, ReplacesCharactersThatXmlForbids) {
  const std::string xml =
      junit_of({.id = "w", .status = Status::Error, .log_tail = "a\xEF\xBF\xBFz\x01"});
  EXPECT_TRUE(contains(xml, "a?z")) << xml;
  EXPECT_FALSE(contains(xml, "\x01"));
}

}  // namespace
}  // namespace kernelgate
