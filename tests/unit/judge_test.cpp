#include "gate/verdict/judge.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "scripted_job.h"

namespace kernelgate {
namespace {

Finding finding_of(Decision decision, bool gates = true) {
  return {.quantity = {.name = "rate", .gates = gates}, .decision = decision};
}

/// A workload that ran, and whose one metric got this decision.
Evidence measured(Decision decision) {
  return {.timing = {.now = Sample{}}, .findings = {finding_of(decision)}};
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
  evidence.caveats = {{Difference::Kind::LostRank, "", "8", "7"}};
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
  const Judgement judgement = judge({.timing = {.now = crash(), .base = Sample{}},
                                     .accuracy = {.now = wrong_answer(), .base = wrong_answer()}});
  EXPECT_EQ(judgement.status, Status::Error);
  EXPECT_EQ(judgement.accuracy, Accuracy::KnownFailure);
  EXPECT_FALSE(judgement.flags.contains(Flag::KnownFailure));
}

TEST(Judge, LetsNoDoubtOnAccuracyHideANewCrash) {
  expect_judged({.timing = {.now = crash(), .base = Sample{}},
                 .accuracy = {.now = crash(), .base = crash("ImportError: torch")}},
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
      [](Evidence& e) { e.timing.now.reset(); },
      [](Evidence& e) { e.timing.now = crash(); },
      [](Evidence& e) { e.timing = {.now = crash(), .base = crash()}; },
      [](Evidence& e) { e.timing = {.now = crash(), .worked_at_first = true}; },
      [](Evidence& e) { e.timing.now = {Outcome::Unavailable}; },
      [](Evidence& e) { e.accuracy.now = {Outcome::Unavailable}; },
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

TEST(Condition, OfAFailureThatTheBaseDoesNotShareIsNew) {
  EXPECT_EQ(condition_of({.now = crash(), .base = Sample{}, .baseline = Outcome::Error}),
            Condition::NewFailure);
}

TEST(Condition, OfAFailureThatTheBaseSharesIsKnown) {
  EXPECT_EQ(condition_of({.now = crash(), .base = crash()}), Condition::KnownFailure);
}

TEST(Condition, OfAFailureUnlikeTheBasesIsUnattributed) {
  EXPECT_EQ(condition_of({.now = crash(), .base = crash("ImportError: torch")}),
            Condition::Unattributed);
}

TEST(Condition, OfACrashWhereTheBaseWasOnlyWrongIsNew) {
  EXPECT_EQ(condition_of({.now = crash(), .base = wrong_answer()}), Condition::NewFailure);
}

TEST(Condition, OfASuccessAfterAFailedBaselineIsFixed) {
  EXPECT_EQ(condition_of({.now = Sample{}, .baseline = Outcome::Error}), Condition::Fixed);
}

}  // namespace
}  // namespace kernelgate
