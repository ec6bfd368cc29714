#include <gmock/gmock.h>

#include "gate/compare/compare.h"

namespace kernelgate {
namespace {

using Costs = std::map<std::string, KernelCost>;
using testing::ElementsAre;
using testing::IsEmpty;

/// The kernels that regressed, beside a large one that keeps the total within its tolerance.
std::vector<std::string> red_kernels(Costs base, Costs now) {
  base["large"] = now["large"] = {1, 900};
  const auto side = [](const Costs& kernels) {
    return Results{.workloads = {{{"w"}, {{.whole = Profile{.kernels = kernels}}}}}};
  };
  const Report report = compare(side(base), side(now), {});
  std::vector<std::string> red;
  for (const KernelResult& kernel : report.workloads.at(0).kernels) {
    if (kernel.status == Status::Regressed) red.push_back(kernel.name);
  }
  return red;
}

TEST(Offsets, AFasterKernelGivesNone) {
  EXPECT_THAT(red_kernels({{"gemm", {4, 100}}, {"relu", {4, 100}}},
                          {{"gemm", {4, 150}}, {"relu", {4, 50}}}),
              ElementsAre("gemm"));
}

TEST(Offsets, AnUnrelatedKernelThatVanishesOrLosesCallsGivesNone) {
  for (const char* gone : {"debug_checksum", "histogram", "softmax", "gemm_debug_dump"}) {
    for (const char* gemm : {"gemm<64>", "gemm<128>", "gemm_v2", "gemm_tiled"}) {
      const Costs base{{"gemm<64>", {4, 100}}, {gone, {8, 100}}};
      EXPECT_THAT(red_kernels(base, {{gemm, {4, 130}}}), ElementsAre(gemm)) << gone;
      EXPECT_THAT(red_kernels(base, {{gemm, {4, 130}}, {gone, {4, 50}}}), ElementsAre(gemm))
          << gone;
    }
  }
}

TEST(Offsets, ANewKernelReplacesAnythingButACheck) {
  const auto replacing = [](const char* second, double ns) {
    return red_kernels({{"one", {4, 100}}, {second, {3, 100}}}, {{"other", {4, ns}}});
  };
  EXPECT_THAT(replacing("two", 190), IsEmpty());
  EXPECT_THAT(replacing("two", 225), ElementsAre("other"));
  EXPECT_THAT(replacing("debug_checksum", 130), ElementsAre("other"));
  EXPECT_THAT(red_kernels({{"debug_sum", {1, 50}}}, {{"verify_all", {1, 50}}}), IsEmpty());
}

TEST(Offsets, FlashAttentionReplacesTwoGemmsAndASoftmax) {
  for (const char* softmax : {"softmax", "attn_softmax"}) {
    EXPECT_THAT(red_kernels({{"gemm", {12, 300}}, {softmax, {4, 60}}},
                            {{"gemm", {4, 100}}, {"flash_attn_fwd", {4, 220}}}),
                IsEmpty());
  }
}

TEST(Offsets, AGemmTakesAnEpilogueUnderItsOwnNameIfTheCallsMatch) {
  const auto without = [](const char* host, const char* gone, double calls) {
    return red_kernels({{host, {4, 100}}, {gone, {calls, 40}}}, {{host, {4, 130}}});
  };
  EXPECT_THAT(without("gemm", "bias_add", 4), IsEmpty());
  EXPECT_THAT(without("conv2d", "void at::vectorized_kernel<4, at::GeluFunctor>(int)", 4),
              IsEmpty());
  EXPECT_THAT(without("gemm", "bias_add", 12), ElementsAre("gemm"));
  EXPECT_THAT(without("sort", "bias_add", 4), ElementsAre("sort"));
}

TEST(Offsets, AnEpilogueMayMoveIntoSeveralTilesOrIntoOneShape) {
  EXPECT_THAT(red_kernels({{"gemm<1>", {2, 100}}, {"gemm<2>", {5, 100}}, {"relu", {7, 60}}},
                          {{"gemm<1>", {2, 120}}, {"gemm<2>", {5, 120}}}),
              IsEmpty());
  const auto gemm = [](double ns) {
    return KernelCost{
        .calls = 4, .ns = 100 + ns, .shapes = {{{8, 1, 1}, {}, 3, 100}, {{64, 1, 1}, {}, 1, ns}}};
  };
  EXPECT_THAT(red_kernels({{"gemm", gemm(50)}, {"gelu", {1, 40}}}, {{"gemm", gemm(80)}}),
              IsEmpty());
}

TEST(Offsets, AnotherInstanceTakesAnEpilogueOrWhatItNames) {
  EXPECT_THAT(red_kernels({{"gemm<0>", {4, 100}}, {"bias", {4, 20}}, {"relu", {4, 20}}},
                          {{"gemm<2>", {4, 135}}}),
              IsEmpty());
  EXPECT_THAT(red_kernels({{"gemm<Plain>", {4, 100}}, {"softmax", {3, 40}}},
                          {{"gemm<RowSoftmax>", {4, 135}}}),
              IsEmpty());
}

TEST(Offsets, OtherRegistersShowNewWorkUnlessTheKernelSpills) {
  const auto with = [](const Resources& now) {
    const Resources before{.vgprs = 64, .scratch_bytes = 0};
    return red_kernels({{"scan", {4, 100, 0, before}}, {"histogram", {4, 40}}},
                       {{"scan", {4, 130, 0, now}}});
  };
  EXPECT_THAT(with({.vgprs = 96, .scratch_bytes = 0}), IsEmpty());
  EXPECT_THAT(with({.vgprs = 64, .scratch_bytes = 0}), ElementsAre("scan"));
  EXPECT_THAT(with({.vgprs = 96, .scratch_bytes = 16}), ElementsAre("scan"));
}

TEST(Offsets, CompilersFuseUnderNewNames) {
  EXPECT_THAT(
      red_kernels({{"triton_red_fused_sum_0", {2, 100}}, {"triton_poi_fused_cos_1", {2, 50}}},
                  {{"triton_red_fused_cos_sum_0", {2, 140}}}),
      IsEmpty());
  EXPECT_THAT(red_kernels({{"fusion.3", {2, 100}}, {"wrapped_transpose", {2, 50}}},
                          {{"fusion.2", {2, 140}}}),
              IsEmpty());
}

TEST(Offsets, AddedCallsStandInForLostCallsAndNoMore) {
  const Costs base{{"gemm", {20, 100}}, {"custom", {20, 100}}};
  EXPECT_THAT(red_kernels(base, {{"gemm", {40, 190}}}), IsEmpty());
  EXPECT_THAT(red_kernels(base, {{"gemm", {21, 150}}}), ElementsAre("gemm"));
}

TEST(Offsets, AFusionElsewhereGivesNone) {
  const Costs base{{"gemm", {1, 100}}, {"bias_add", {1, 50}}, {"relu", {1, 50}}};
  for (const char* fused : {"bias_add_relu", "tail"})
    EXPECT_THAT(red_kernels(base, {{"gemm", {1, 130}}, {fused, {1, 60}}}), ElementsAre("gemm"));
}

}  // namespace
}  // namespace kernelgate
