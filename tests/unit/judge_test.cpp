#include "gate/verdict/judge.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "scripted_job.h"

namespace kernelgate {
namespace {

Finding finding_of(Decision decision, bool gates = true) {
  return {.quantity = {.name = "rate", .gates = gates}, .decision = decision};
}

const Tally kWorks{Sample{}};

/// Timing that crashed until its retries ran out, beside a base that went as given.
Outcomes crashed_beside(const Tally& base) {
  return {.now = Tally(crash()), .base = base, .gave_up = true};
}

/// A workload that ran, and whose one metric got this decision.
Evidence measured(Decision decision) {
  return {.timing = {.now = kWorks}, .findings = {finding_of(decision)}};
}

void expect_judged(const Evidence& evidence, Status status, Reason reason) {
  const Judgement judgement = judge(evidence);
  EXPECT_EQ(name_of(judgement.status), name_of(status));
  EXPECT_EQ(judgement.reason, reason);
}

TEST(Judge, GivesEachDecisionItsStatus) {
  expect_judged(measured(Decision::Pass), Status::Pass, Reason::WithinTolerance);
  expect_judged(measured(Decision::Faster), Status::Improved, Reason::Faster);
  expect_judged(measured(Decision::Slower), Status::Regressed, Reason::Slower);
  expect_judged(measured(Decision::Undecided), Status::Inconclusive, Reason::Undecided);
}

TEST(Judge, CountsNoGainForLessWork) {
  Evidence evidence = measured(Decision::Faster);
  evidence.did_less_work = true;
  expect_judged(evidence, Status::Pass, Reason::LessWork);
}

TEST(Judge, CallsAWorkloadWithNoEvidenceMissing) {
  expect_judged({}, Status::Missing, Reason::NotMeasured);
}

TEST(Judge, PassesNothingOnFindingsThatDoNotGate) {
  Evidence evidence = measured(Decision::Pass);
  evidence.findings = {finding_of(Decision::Pass, false)};
  expect_judged(evidence, Status::New, Reason::NothingToCompare);
}

TEST(Judge, LetsNoGainOutweighALoss) {
  Evidence evidence = measured(Decision::Faster);
  evidence.findings.push_back(finding_of(Decision::Slower));
  expect_judged(evidence, Status::Regressed, Reason::Slower);
}

TEST(Judge, BelievesNoSlowdownBetweenSidesThatDiffer) {
  Evidence evidence = measured(Decision::Slower);
  evidence.differences = {{Difference::Kind::Setting, "command", "a", "b"}};
  expect_judged(evidence, Status::Inconclusive, Reason::NotComparable);
}

TEST(Judge, LetsACaveatForbidAPassButNotARed) {
  Evidence evidence = measured(Decision::Pass);
  evidence.caveats = {{Difference::Kind::UnsoundCapture, "kernels are missing", "new"}};
  expect_judged(evidence, Status::Inconclusive, Reason::Caveat);
  evidence.findings = {finding_of(Decision::Slower)};
  expect_judged(evidence, Status::Regressed, Reason::Slower);
}

TEST(Judge, KeepsAConfirmedSlowdownThroughAnInterruption) {
  Evidence evidence = measured(Decision::Slower);
  evidence.stop = Stop::Interrupted;
  expect_judged(evidence, Status::Regressed, Reason::Slower);
}

TEST(Judge, PassesNothingThatTheBudgetCutShort) {
  Evidence evidence = measured(Decision::Pass);
  evidence.stop = Stop::OutOfTime;
  expect_judged(evidence, Status::Inconclusive, Reason::Unfinished);
}

TEST(Judge, TellsAFailedRowFromAnAbsentOne) {
  Evidence evidence = measured(Decision::Pass);
  evidence.lost_rows = {{{"a"}}};
  expect_judged(evidence, Status::Missing, Reason::LostRow);
  evidence.lost_rows.push_back({{"b"}, Loss{true, "failed"}});
  expect_judged(evidence, Status::Error, Reason::FailedRow);
}

TEST(Judge, LetsNoKnownWrongResultExcuseANewCrash) {
  const Judgement judgement =
      judge({.timing = crashed_beside(kWorks),
             .accuracy = {.now = Tally(wrong_answer()), .base = Tally(wrong_answer())}});
  EXPECT_EQ(judgement.status, Status::Error);
  EXPECT_EQ(judgement.accuracy, Accuracy::KnownFailure);
  EXPECT_FALSE(judgement.flags.contains(Flag::KnownFailure));
}

TEST(Judge, LetsNoDoubtOnAccuracyHideANewCrash) {
  expect_judged({.timing = crashed_beside(kWorks),
                 .accuracy = crashed_beside(Tally(crash("ImportError: torch")))},
                Status::Error, Reason::Failure);
}

TEST(Judge, FlagsAnAcceptanceOnlyWhereItHelped) {
  Evidence evidence = measured(Decision::Pass);
  evidence.accepted = true;
  EXPECT_EQ(judge(evidence).flags, std::set{Flag::Accepted});
  evidence.findings = {finding_of(Decision::Slower)};
  EXPECT_TRUE(judge(evidence).flags.empty());
}

/// Each of these alone forbids a pass, whatever else the evidence holds.
std::vector<std::function<void(Evidence&)>> flaws() {
  return {
      [](Evidence& e) { e.timing = {}; },
      [](Evidence& e) { e.timing = crashed_beside({}); },
      [](Evidence& e) { e.timing = crashed_beside(Tally(crash())); },
      [](Evidence& e) { e.timing.now.add(crash()); },
      [](Evidence& e) { e.timing.now.add({Outcome::Unavailable}); },
      [](Evidence& e) { e.profiling = crashed_beside(Tally(crash())); },
      [](Evidence& e) { e.accuracy.now.add({Outcome::Unavailable}); },
      [](Evidence& e) { e.reference = Reference::BaseRunsNewCode; },
      [](Evidence& e) { e.differences.emplace_back(); },
      [](Evidence& e) { e.caveats.emplace_back(); },
      [](Evidence& e) { e.lost_rows.emplace_back(); },
      [](Evidence& e) { e.only_ignored_kernels = true; },
      [](Evidence& e) { e.stop = Stop::Interrupted; },
      [](Evidence& e) { e.stop = Stop::OutOfRounds; },
      [](Evidence& e) { e.findings.clear(); },
      [](Evidence& e) { e.findings.push_back(finding_of(Decision::Undecided)); },
      [](Evidence& e) { e.findings.push_back(finding_of(Decision::Slower)); },
  };
}

RC_GTEST_PROP(Judge, PassesNoEvidenceWithAFlaw, (bool faster, bool accepted)) {
  Evidence evidence = measured(faster ? Decision::Faster : Decision::Pass);
  evidence.accepted = accepted;
  const auto all = flaws();
  for (int count = *rc::gen::inRange(1, 4); count > 0; --count)
    all[*rc::gen::resize(100, rc::gen::inRange<size_t>(0, all.size()))](evidence);
  RC_ASSERT(!is_green(judge(evidence).status));
}

TEST(Judge, LetsNoDoubtOnAccuracyHideASlowdown) {
  Evidence evidence = measured(Decision::Slower);
  evidence.accuracy.now.add({Outcome::Unavailable});
  expect_judged(evidence, Status::Regressed, Reason::Slower);
}

}  // namespace
}  // namespace kernelgate
