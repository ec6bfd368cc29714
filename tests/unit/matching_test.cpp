#include "gate/kernels/matching.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "gate/kernels/name_similarity.h"

namespace kernelgate {
namespace {

/// The name of kernel `i` on the base and on the new side.
using Renaming = std::array<std::string, 2> (*)(int i);

const std::array<Renaming, 6> kRenamings{
    [](int i) {
      return std::array{fmt::format("gemm<float, {}>", i), fmt::format("gemm<half, {}>", i)};
    },
    [](int i) {  // The changed number is also among those that tell the kernels apart.
      const auto rest = fmt::format("{}, {}, {}", i % 7, i / 7 % 7, i / 49);
      return std::array{"norm<1, " + rest + ">(int)", "norm<2, " + rest + ">(int)"};
    },
    [](int i) {
      const auto rest = fmt::format("{}, {}", i % 20, i / 20);
      return std::array{"norm<" + rest + ">", "norm<true, " + rest + ">"};
    },
    [](int i) {
      const auto tile = fmt::format("Cijk_Ailk_Bljk_HHS_BH_MT{}x{}x32", i % 20, i / 20);
      return std::array{tile + "_MI16_SK0", tile + "_MI32_SK3_WGM8"};
    },
    [](int i) {
      return std::array{fmt::format("old_sum_v{}", i), fmt::format("sum_blocked_v{}", i)};
    },
    [](int i) {  // No one rename holds for all.
      return std::array{fmt::format("scan<{}, n{}>", i % 2, i),
                        fmt::format("scan<{}, n{}>", 1 - i % 2, i)};
    }};

StringMap matched_names(const Profile& base, const Profile& now) {
  StringMap matched;
  for (const KernelGroup& group : match_kernels(base, now, {})) {
    if (group.base.size() == 1 && group.now.size() == 1) matched[group.base[0]] = group.now[0];
  }
  return matched;
}

RC_GTEST_PROP(Matching, NamesPairManyKernelsWhateverTheirTimes, ()) {
  const Renaming renaming = kRenamings[*rc::gen::inRange<size_t>(0, kRenamings.size())];
  std::mt19937 random(*rc::gen::arbitrary<uint32_t>());
  std::uniform_real_distribution<double> factor(0.7, 1.4);
  Profile base;
  Profile now;
  StringMap expected;
  for (int i = *rc::gen::inRange(100, 300); i >= 0; --i) {
    const auto [from, to] = renaming(i);
    base.kernels[from] = {4, 1000 * factor(random)};
    now.kernels[to] = {4, 1000 * factor(random)};
    expected[from] = to;
  }
  RC_ASSERT(matched_names(base, now) == expected);
}

RC_GTEST_PROP(Matching, WorkPairsManyKernelsWhateverTheirNumbers, ()) {
  std::mt19937 random(*rc::gen::arbitrary<uint32_t>());
  std::uniform_real_distribution<double> noise(0.98, 1.02);
  std::vector<int> numbers(*rc::gen::inRange<size_t>(2, 300));
  std::iota(numbers.begin(), numbers.end(), 0);
  std::shuffle(numbers.begin(), numbers.end(), random);
  Profile base;
  Profile now;
  StringMap expected;
  for (uint32_t i = 0; i < numbers.size(); ++i) {
    KernelCost cost{
        .calls = 1.0 + i % 3, .ns = 1e3 * (1U << i % 5), .shapes = {{.grid = {1 + i / 15}}}};
    const auto from = fmt::format("triton_poi_fused_add_{}", i);
    expected[from] = fmt::format("triton_poi_fused_add_{}", numbers[i] + 1);
    base.kernels[from] = cost;
    cost.ns *= noise(random);
    now.kernels[expected[from]] = cost;
  }
  RC_ASSERT(matched_names(base, now) == expected);
}

RC_GTEST_PROP(Matching, PutsEachKernelInOneGroup, ()) {
  std::mt19937 random(*rc::gen::arbitrary<uint32_t>());
  std::array<Profile, 2> sides;
  for (Profile& side : sides) {
    const std::array forms{"k<{}>", "fusion.{}", "add_{}x", "{}"};
    for (int i = *rc::gen::inRange(0, 400); i > 0; --i) {
      const auto word = fmt::format("{:c}{:c}{:c}", static_cast<char>('a' + random() % 26),
                                    static_cast<char>('a' + random() % 26), 'z');
      const auto form = fmt::runtime(forms[random() % forms.size()]);
      side.kernels[random() % 2 == 0 ? fmt::format(form, word)
                                     : fmt::format(form, random() % 999)] = {
          static_cast<double>(1 + random() % 3), static_cast<double>(random() % 50)};
    }
  }
  std::array<std::multiset<std::string>, 2> grouped;
  for (const KernelGroup& group : match_kernels(sides[0], sides[1], {})) {
    grouped[0].insert(group.base.begin(), group.base.end());
    grouped[1].insert(group.now.begin(), group.now.end());
  }
  for (const size_t side : {0, 1}) {
    std::multiset<std::string> all;
    for (const auto& kernel : sides[side].kernels) all.insert(kernel.first);
    RC_ASSERT(grouped[side] == all);
  }
}

TEST(Matching, KnowsSerialNumbersAndTiles) {
  const StringMap plain{{"triton_poi_fused_add_12", "triton_poi_fused_add"},
                        {"triton_red_fused_3_0d1d2de", "triton_red_fused"},
                        {"loop_add_fusion.2.1", "loop_add_fusion"},
                        {"copy.7", "copy"},
                        {"copy_rows_4", "copy_rows_4"},
                        {"fusion2", "fusion2"},
                        {"gemm_64", "gemm_64"}};
  for (const auto& [name, expected] : plain) EXPECT_EQ(without_serial_number(name), expected);
  EXPECT_EQ(kernel_family("Custom_Cijk_Ailk_Bljk_HHS_BH_MT64"), "Custom_Cijk_Ailk_Bljk_HHS");
  EXPECT_EQ(kernel_family("ck_gemm_256x16"), "ck_gemm_#x#");
}

}  // namespace
}  // namespace kernelgate
