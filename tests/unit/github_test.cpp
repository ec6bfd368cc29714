#include <gtest/gtest.h>

#include "github/event.h"
#include "github/pulls.h"
#include "github/workflow.h"
#include "util/error.h"
#include "util/io/files.h"

namespace kernelgate {
namespace {

std::string annotations_of(const std::vector<WorkloadResult>& workloads) {
  return annotations({.verdict = Verdict::Pass, .workloads = workloads});
}

TEST(Annotations, ARegressionIsAnError) {
  EXPECT_EQ(annotations_of({{.id = "w", .status = Status::Regressed, .reason = "slower"}}),
            "::error title=w regressed::slower\n");
}

TEST(Annotations, AnInconclusiveWorkloadIsAWarning) {
  EXPECT_EQ(annotations_of({{.id = "w", .status = Status::Inconclusive, .reason = "noisy"}}),
            "::warning title=w inconclusive::noisy\n");
}

TEST(Annotations, AWrongResultQuotesTheAccuracyCheck) {
  EXPECT_EQ(annotations_of({{.id = "w",
                             .status = Status::Pass,
                             .accuracy = Accuracy::Fail,
                             .accuracy_message = "FAILED"}}),
            "::error title=w accuracy::FAILED\n");
}

TEST(Annotations, WorkloadsThatDoNotStopTheJobGetNone) {
  EXPECT_EQ(annotations_of({{.status = Status::Pass},
                            {.gate = false, .status = Status::Regressed},
                            {.status = Status::Error, .flags = {Flag::KnownFailure}}}),
            "");
}

TEST(Annotations, UsersTextStaysInsideItsCommand) {
  EXPECT_EQ(annotations_of({{.id = "a,b:c", .status = Status::Error, .reason = "5%\nmore"}}),
            "::error title=a%2Cb%3Ac error::5%25 more\n");
}

TEST(Annotations, StopAtTenOfEachLevel) {
  std::vector<WorkloadResult> workloads(12, {.id = "w", .status = Status::Regressed});
  workloads.push_back({.id = "last", .status = Status::Missing});
  std::string expected;
  for (int i = 0; i < 10; ++i) expected += "::error title=w regressed::\n";
  EXPECT_EQ(annotations_of(workloads), expected + "::warning title=last missing::\n");
}

TEST(Annotations, AJobThatComparedNothingIsAWarning) {
  EXPECT_EQ(annotations({.verdict = Verdict::Inconclusive}),
            "::warning title=kernelgate::nothing could be compared\n");
}

TEST(StepOutputs, GiveTheVerdictTheCountsAndThePath) {
  const Report report{.verdict = Verdict::Fail,
                      .workloads = {{.status = Status::Regressed},
                                    {.status = Status::Regressed},
                                    {.status = Status::Improved}}};
  EXPECT_EQ(step_outputs(report, "out/report.json"),
            "verdict=fail\nregressed=2\nimproved=1\ninconclusive=0\nreport=out/report.json\n");
}

TEST(StepOutputs, LeaveOutAPathWithALineBreak) {
  EXPECT_EQ(step_outputs({}, "a\nverdict=pass"), step_outputs({}, ""));
}

TEST(CommitState, FollowsAPassOrAFailure) {
  EXPECT_EQ(commit_state(Verdict::Pass, true), "success");
  EXPECT_EQ(commit_state(Verdict::Fail, false), "failure");
}

TEST(CommitState, IsAnErrorForInconclusiveOnlyOnRequest) {
  EXPECT_EQ(commit_state(Verdict::Inconclusive, false), "success");
  EXPECT_EQ(commit_state(Verdict::Inconclusive, true), "error");
}

ActionsEvent event_of(const std::string& name, const std::string& payload,
                      StringMap environment = {}) {
  const TempDir folder;
  write_file(folder.path() / "event.json", payload);
  environment.insert({{"GITHUB_EVENT_NAME", name},
                      {"GITHUB_EVENT_PATH", folder.path() / "event.json"},
                      {"GITHUB_SHA", "checked-out"}});
  return read_event(environment);
}

TEST(ActionsEvent, IsEmptyOutsideActions) {
  const ActionsEvent event = read_event({});
  EXPECT_EQ(event.pull_request, std::nullopt);
  EXPECT_EQ(event.name + event.repository_url + event.run_url + event.head_commit, "");
}

TEST(ActionsEvent, APullRequestGivesItsHeadAndBaseBranchButNoBaseCommit) {
  const ActionsEvent event = event_of("pull_request", R"({"pull_request": {"number": 7,
      "head": {"sha": "head"}, "base": {"ref": "main", "sha": "old"}}})");
  EXPECT_EQ(event.pull_request, 7);
  EXPECT_EQ(event.head_commit, "head");
  EXPECT_EQ(event.base_branch, "main");
  EXPECT_EQ(event.base_commit, "");
}

TEST(ActionsEvent, TheRefNamesThePullRequestIfThePayloadDoesNot) {
  EXPECT_EQ(read_event({{"GITHUB_REF", "refs/pull/12/merge"}}).pull_request, 12);
}

TEST(ActionsEvent, APushIsComparedWithTheCommitBefore) {
  const ActionsEvent event = event_of("push", R"({"before": "a1", "after": "b2"})");
  EXPECT_EQ(event.base_commit, "a1");
  EXPECT_EQ(event.head_commit, "b2");
}

TEST(ActionsEvent, ThePushOfANewBranchHasNoBase) {
  EXPECT_EQ(event_of("push", R"({"before": "0000000000", "after": "b2"})").base_commit, "");
}

TEST(ActionsEvent, AMergeQueueGivesBothCommits) {
  const ActionsEvent event =
      event_of("merge_group", R"({"merge_group": {"base_sha": "a1", "head_sha": "b2"}})");
  EXPECT_EQ(event.base_commit, "a1");
  EXPECT_EQ(event.head_commit, "b2");
}

TEST(ActionsEvent, OtherEventsAreAboutTheCheckedOutCommit) {
  EXPECT_EQ(event_of("schedule", "{}").head_commit, "checked-out");
}

TEST(ActionsEvent, AWorkflowRunNeverTakesTheCheckedOutCommitForTheHead) {
  EXPECT_EQ(event_of("workflow_run", "{}").head_commit, "");
}

TEST(ActionsEvent, AWorkflowRunLinksToTheRunThatMeasured) {
  EXPECT_EQ(event_of("workflow_run", R"({"workflow_run": {"id": 5}})",
                     {{"GITHUB_SERVER_URL", "https://git.example"},
                      {"GITHUB_REPOSITORY", "o/r"},
                      {"GITHUB_RUN_ID", "6"}})
                .run_url,
            "https://git.example/o/r/actions/runs/5");
}

TEST(ActionsEvent, AMissingFileIsAnError) {
  const TempDir folder;
  EXPECT_THROW(read_event({{"GITHUB_EVENT_PATH", folder.path() / "absent.json"}}), Error);
}

}  // namespace
}  // namespace kernelgate
