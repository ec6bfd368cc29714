#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "gate/compare/compare.h"

namespace kernelgate {
namespace {

/// Calls and time by kernel.
using Kernels = std::map<std::string, KernelCost>;

WorkloadResult compared(const Kernels& base, const Kernels& now, const Policy& policy = {}) {
  const auto side = [](const Kernels& kernels) {
    return Results{.workloads = {{{"w"}, {{.whole = Profile{.kernels = kernels}}}}}};
  };
  return compare(side(base), side(now), policy).workloads.at(0);
}

std::map<std::string, std::string> renames_in(const WorkloadResult& result) {
  std::map<std::string, std::string> renames;
  for (const KernelResult& kernel : result.kernels) {
    if (kernel.renamed_from) renames[*kernel.renamed_from] = kernel.name;
  }
  return renames;
}

Status beside_a_large_kernel(Kernels base, Kernels now, const Policy& policy = {}) {
  base["large"] = now["large"] = {1, 900};
  return compared(base, now, policy).status;
}

TEST(Kernels, FailOnlyBeyondBothToleranceAndImpact) {
  EXPECT_EQ(beside_a_large_kernel({{"k", {1, 100}}}, {{"k", {1, 109}}}), Status::Pass);
  EXPECT_EQ(beside_a_large_kernel({{"k", {1, 100}}}, {{"k", {1, 111}}}), Status::Regressed);
  EXPECT_EQ(beside_a_large_kernel({{"k", {1, 900}}}, {{"k", {1, 940}}}), Status::Pass);
  EXPECT_EQ(beside_a_large_kernel({{"k", {1, 900}}}, {{"k", {1, 950}}}), Status::Regressed);
}

TEST(Kernels, ANewOneCountsWithItsWholeTime) {
  EXPECT_EQ(beside_a_large_kernel({}, {{"k", {1, 8}}}), Status::Pass);
  EXPECT_EQ(beside_a_large_kernel({}, {{"k", {1, 10}}}), Status::Regressed);
  EXPECT_EQ(
      beside_a_large_kernel({}, {{"k", {1, 500}}}, {{{.match = {.kernel = "k"}, .ignore = true}}}),
      Status::Pass);
}

TEST(Kernels, RulesSelectThemAsTablesShowThem) {
  const auto ignoring = [](const char* glob) {
    return beside_a_large_kernel({}, {{"void ck::gemm<float>(int)", {1, 500}}},
                                 {{{.match = {.kernel = glob}, .ignore = true}}});
  };
  for (const char* glob : {"void ck::gemm<float>(int)", "gemm<float>", "gemm", "gem*"})
    EXPECT_EQ(ignoring(glob), Status::Pass) << glob;
  for (const char* glob : {"gem", "gemm<half>", "float"})
    EXPECT_EQ(ignoring(glob), Status::Regressed) << glob;
}

TEST(Kernels, AreFollowedThroughRenames) {
  const std::map<std::string, std::string> renames{
      {"void norm<float, 128>(int)", "void norm<float, 256>(int)"},
      {"void norm<half, 128>(int)", "void norm<half, 256>(int)"},
      {"Cijk_Ailk_Bljk_HHS_BH_MT64x64x32_MI16", "Cijk_Ailk_Bljk_HHS_BH_MT128x96x64_MI32_SK3"},
      {"ck_gemm_256x16x128", "ck_gemm_256x32x128"},
      {"triton_poi_fused_add_3", "triton_poi_fused_add_5"},
      {"loop_add_fusion.2", "loop_add_fusion.7"},
      {"old_attention", "flash"}};
  Kernels base;
  Kernels now;
  for (const auto& [from, to] : renames) base[from] = now[to] = {1, 100};
  const WorkloadResult result = compared(base, now, {.renames = {{"old_*", "flash"}}});
  EXPECT_EQ(result.status, Status::Pass);
  EXPECT_EQ(renames_in(result), renames);
}

TEST(Kernels, ShiftedSerialNumbersAreNotTakenAtFaceValue) {
  const WorkloadResult result = compared({{"fusion_1", {1, 100}}, {"fusion_2", {8, 900}}},
                                         {{"fusion_2", {1, 100}}, {"fusion_3", {8, 900}}});
  EXPECT_EQ(result.status, Status::Pass);
  EXPECT_EQ(renames_in(result), (StringMap{{"fusion_1", "fusion_2"}, {"fusion_2", "fusion_3"}}));
}

TEST(Kernels, FusionsAndSplitsAreShownAsSuch) {
  const Kernels apart{{"mlir_dot", {1, 700}}, {"add_kernel", {1, 300}}};
  const Kernels fused{{"mlir_dot_add", {1, 800}}};
  const KernelResult fusion = compared(apart, fused).kernels.at(0);
  EXPECT_EQ(fusion.lineage, Lineage::Fused);
  EXPECT_THAT(fusion.related, testing::ElementsAre("mlir_dot", "add_kernel"));
  EXPECT_EQ(fusion.delta_ns, -200);
  const WorkloadResult split = compared(fused, apart);
  EXPECT_EQ(split.status, Status::Regressed);
  EXPECT_THAT(split.kernels, testing::Each(testing::Field(&KernelResult::lineage, Lineage::Split)));
}

TEST(Kernels, AFasterOneHidesNoSlowerOneThatWasRenamedWithIt) {
  const WorkloadResult result = compared({{"old_prefill", {1, 500}}, {"old_decode", {8, 500}}},
                                         {{"flash_prefill", {1, 400}}, {"flash_decode", {8, 600}}},
                                         {.renames = {{"old_*", "flash_*"}}});
  EXPECT_EQ(result.status, Status::Regressed);
  EXPECT_EQ(result.kernels.at(0).renamed_from, "old_decode");
}

TEST(Kernels, ANewTileCanTakeOverOneShape) {
  const ShapeCost small{.grid = {64, 1, 1}, .calls = 9, .ns = 100};
  const ShapeCost large{.grid = {4096, 1, 1}, .calls = 1, .ns = 900};
  const auto with_tile = [&](double ns) {
    return compared(
        {{"gemm<64>", {.calls = 10, .ns = 1000, .shapes = {large, small}}}},
        {{"gemm<64>", {.calls = 9, .ns = 100, .shapes = {small}}}, {"gemm<256>", {1, ns}}});
  };
  EXPECT_EQ(with_tile(890).status, Status::Pass);
  EXPECT_EQ(with_tile(890).kernels.at(0).lineage, Lineage::Split);
  EXPECT_EQ(with_tile(990).status, Status::Regressed);
}

TEST(Kernels, AnOperationCanMoveFromOneFusionToAnother) {
  EXPECT_EQ(beside_a_large_kernel({{"mlir_dot_add", {1, 300}}, {"norm_kernel", {1, 100}}},
                                  {{"mlir_dot", {1, 200}}, {"add_norm_kernel", {1, 190}}}),
            Status::Pass);
}

TEST(Kernels, TheirTotalIsThatOfTheSlowestRank) {
  const auto ranks = [](double first, double second) {
    return Kernels{{"k", {.calls = 2, .ns = first + second, .rank_ns = {first, second}}}};
  };
  EXPECT_EQ(compared(ranks(100, 100), ranks(96, 104)).status, Status::Regressed);
}

Kernels any_kernels() {
  Kernels kernels;
  for (const char* name :
       {"add", "add_mul", "mul", "dot<1>", "dot<2>", "fusion_1", "fusion_2", "relu"}) {
    if (kernels.empty() || *rc::gen::arbitrary<bool>())
      kernels[name] = {*rc::gen::element(1.0, 2.0, 5.0),
                       *rc::gen::element(3.0, 40.0, 100.0, 700.0)};
  }
  return kernels;
}

RC_GTEST_PROP(Kernels, TheirChangesAddUpToTheWhole, ()) {
  const Profile base{.kernels = any_kernels()};
  const Profile now{.kernels = any_kernels()};
  double sum = 0;
  for (const KernelResult& kernel : compared(base.kernels, now.kernels).kernels)
    sum += kernel.more_calls_ns + kernel.slower_calls_ns;
  RC_ASSERT(std::abs(sum - (now.kernel_ns() - base.kernel_ns())) < 1e-6);
}

RC_GTEST_PROP(Kernels, AFusionThatSavesTimeIsNeverRed, ()) {
  const Kernels base = any_kernels();
  Kernels now = base;
  double saved = 0;
  for (const auto& [name, kernel] : base) {
    if (saved > 0 && *rc::gen::arbitrary<bool>()) continue;
    saved += kernel.ns;
    now.erase(name);
  }
  now[*rc::gen::element<std::string>("merged", "add_mul_relu", "dot<3>", "fusion_9")] = {
      1, 0.99 * saved};
  RC_ASSERT(compared(base, now).status != Status::Regressed);
}

}  // namespace
}  // namespace kernelgate
