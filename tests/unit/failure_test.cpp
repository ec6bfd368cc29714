// When two failures are one, and whose fault a failure is.

#include "model/failure.h"

#include <gtest/gtest.h>

#include "gate/verdict/outcomes.h"
#include "scripted_job.h"

namespace kernelgate {
namespace {

struct TwoLogs {
  const char* name;
  const char* first;
  const char* second;
};

std::string name_of_logs(const testing::TestParamInfo<TwoLogs>& info) {
  return info.param.name;
}

class OneCause : public testing::TestWithParam<TwoLogs> {};

TEST_P(OneCause, IsFoundInBothLogs) {
  EXPECT_EQ(failure_cause("failed", GetParam().first), failure_cause("failed", GetParam().second));
}

INSTANTIATE_TEST_SUITE_P(
    Logs, OneCause,
    testing::Values(
        TwoLogs{"address", "fault at 0x7ffd12", "fault at 0x55e0aa"},
        TwoLogs{"pid", "==71==ERROR: worker 71 died (pid=9)",
                "==8203==ERROR: worker 8203 died (pid=40)"},
        TwoLogs{"path", "/a/new/k.cpp:12: assertion `n > 0' failed",
                "/c/k.cpp:40: assertion `n > 0' failed"},
        TwoLogs{"mktemp", "cannot lock tmp.FC9Kcnn0DB", "cannot lock tmp.a81LqZx0Pw"},
        TwoLogs{"tempfile", "error in 'tmp_x3k9a0b.onnx'", "error in 'tmpq7w2zzk1.onnx'"},
        TwoLogs{"time", "[12:00:01.5] error after 12 ms", "[13:10:44.25] error after 9 ms"},
        TwoLogs{"memory", "out of memory: 1.50 GiB free", "out of memory: 12 MiB free"},
        TwoLogs{"earlier_lines", "loading\nKeyError: 3", "warning: slow\nKeyError: 3\n\n"},
        TwoLogs{"progress", "batch 7 of 90", "batch 12 of 90"}),
    name_of_logs);

class TwoCauses : public testing::TestWithParam<TwoLogs> {};

TEST_P(TwoCauses, AreToldApart) {
  EXPECT_NE(failure_cause("failed", GetParam().first), failure_cause("failed", GetParam().second));
}

INSTANTIATE_TEST_SUITE_P(
    Logs, TwoCauses,
    testing::Values(
        TwoLogs{"text_of_one_exception", "RuntimeError: bad shape", "RuntimeError: bad device"},
        TwoLogs{"error_number", "HIP error 700", "HIP error 719"},
        TwoLogs{"small_number", "invalid axis 1", "invalid axis 2"},
        TwoLogs{"before_a_farewell", "KeyError: a\nbye", "KeyError: b\nbye"},
        TwoLogs{"unusual_words", "failed to load a plugin\nno rows",
                "failed to load a plugin\nodd sizes"},
        TwoLogs{"under_make", "KeyError: a\nmake: *** [run] Error 1",
                "KeyError: b\nmake: *** [run] Error 1"},
        TwoLogs{
            "under_torchrun",
            "KeyError: a\nerrors.ChildFailedError:\n====\nrun.py FAILED\n  exitcode : 1 (pid: 7)",
            "KeyError: b\nerrors.ChildFailedError:\n====\nrun.py FAILED\n  exitcode : 1 (pid: 7)"}),
    name_of_logs);

Tally tally_of(int worked, int failed, const Sample& failure = crash()) {
  Tally tally;
  for (int i = 0; i < worked + failed; ++i) tally.add(i < worked ? Sample{} : failure);
  return tally;
}

TEST(Condition, OfAFailureThatTheBaseDoesNotShareIsNew) {
  EXPECT_EQ(condition_of({tally_of(0, 3), tally_of(1, 0), tally_of(0, 1)}), Condition::NewFailure);
}

TEST(Condition, OfAFailureThatTheBaseSharesIsKnown) {
  EXPECT_EQ(condition_of({tally_of(0, 3), tally_of(0, 3)}), Condition::KnownFailure);
}

TEST(Condition, OfAFailureUnlikeTheBasesIsUnattributed) {
  EXPECT_EQ(condition_of({tally_of(0, 3), tally_of(0, 3, crash("RuntimeError: no device"))}),
            Condition::Unattributed);
}

TEST(Condition, OfAFailureUnlikeTheBaselinesIsUnattributed) {
  EXPECT_EQ(condition_of({.now = tally_of(0, 3), .baseline = Tally(crash("KeyError: 3"))}),
            Condition::Unattributed);
}

TEST(Condition, OfACrashWithOnlyItsExitStatusOnRecordIsUnattributed) {
  EXPECT_EQ(condition_of({.now = tally_of(0, 3), .baseline = Tally(crash(""))}),
            Condition::Unattributed);
}

TEST(Condition, OfACrashOnBothSidesAfterAWorkingBaselineIsNoExcuse) {
  EXPECT_EQ(condition_of({tally_of(0, 3), tally_of(0, 3), tally_of(5, 0)}),
            Condition::BrokenOnBothSides);
}

TEST(Condition, OfAMissingFileOnBothSidesIsNoExcuse) {
  const Tally missing(missing_file());
  EXPECT_EQ(condition_of({missing, missing, missing}), Condition::BrokenOnBothSides);
}

TEST(Condition, OfACrashWhereTheBaseWasOnlyWrongIsNew) {
  EXPECT_EQ(condition_of({tally_of(0, 3), Tally(wrong_answer())}), Condition::NewFailure);
}

TEST(Condition, OfASuccessAfterAFailedBaselineIsFixed) {
  EXPECT_EQ(condition_of({.now = tally_of(1, 0), .baseline = tally_of(0, 1)}), Condition::Fixed);
}

TEST(Condition, OfOneCrashAmongManySuccessesIsFlaky) {
  EXPECT_EQ(condition_of({tally_of(9, 1)}), Condition::Flaky);
}

TEST(Condition, OfOneWrongResultAmongManySuccessesIsInDoubt) {
  EXPECT_EQ(condition_of({tally_of(20, 1, wrong_answer()), tally_of(20, 0)}),
            Condition::Intermittent);
}

TEST(Condition, OfFailuresFarMoreFrequentThanTheBasesIsInDoubt) {
  EXPECT_EQ(condition_of({tally_of(10, 9), tally_of(19, 1)}), Condition::Intermittent);
}

TEST(Condition, OfFailuresThatTheBaseHasForAnotherCauseIsInDoubt) {
  EXPECT_EQ(condition_of({tally_of(5, 5), tally_of(5, 5, crash("KeyError: 3"))}),
            Condition::Intermittent);
}

}  // namespace
}  // namespace kernelgate
