// How executions become a baseline.

#include <gtest/gtest.h>

#include "gate/kernels/kernel_time.h"
#include "scripted_job.h"

namespace kernelgate {
namespace {

Baseline baseline_of_rates(const std::vector<double>& rates) {
  std::vector<Sample> samples;
  for (const double rate : rates) samples.push_back(rate_sample(rate));
  return baseline_of(ScriptedJob().run_of(cycling(samples)).workloads.at(0), {}, Rules());
}

TEST(Baseline, LeavesOutDisturbedExecutions) {
  const Baseline baseline = baseline_of_rates({40, 70, 100, 100, 100, 100, 100});
  EXPECT_NEAR(baseline.typical.metrics.at("rate"), 100, 1e-9);
  EXPECT_EQ(baseline.disturbed, 2);
  EXPECT_TRUE(baseline_warnings(baseline, Rules()).empty());
}

TEST(Baseline, NamesTheToleranceThatItsNoiseAllows) {
  const auto warnings = baseline_warnings(baseline_of_rates({100, 97, 103, 95, 105}), Rules());
  ASSERT_EQ(warnings.size(), 1);
  EXPECT_NE(warnings[0].find("A tolerance of 8% would hold"), std::string::npos) << warnings[0];
}

TEST(Baseline, IsNotDisturbedByAnIgnoredKernel) {
  ScriptedJob job;
  job.profile();
  job.workload().metrics.clear();
  job.job.policy.tolerances = {{.match = {.kernel = "copy"}, .ignore = true}};
  const auto run = job.run_of([](const Request&, int nth) {
    return rate_sample(100, {{"gemm", 60'000}, {"copy", 20'000.0 * (1 + nth % 5)}});
  });
  const Baseline baseline =
      baseline_of(run.workloads.at(0), {}, Rules(job.job.policy, job.workload(), ""));
  EXPECT_EQ(run.workloads[0].samples.size(), kFewestRecorded);
  EXPECT_EQ(baseline.disturbed, 0);
  EXPECT_EQ(baseline.typical.windowed->noise, 0);
}

TEST(KernelTime, LeavesOutIgnoredKernels) {
  const Policy policy{.tolerances = {{.match = {.kernel = "copy"}, .ignore = true}}};
  const Profile profile{.kernels = {{"gemm", {1, 60}}, {"copy", {1, 40}}}};
  EXPECT_EQ(kernel_time_ns(profile, Rules(policy, {}, "")), 60);
}

TEST(KernelTime, CountsEveryRankAsTheSlowest) {
  const Profile profile{.kernels = {{"gemm", {.calls = 2, .ns = 100, .rank_ns = {30, 70}}}}};
  EXPECT_EQ(kernel_time_ns(profile, Rules()), 140);
}

}  // namespace
}  // namespace kernelgate
