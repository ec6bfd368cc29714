#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "gate/code/code_gate.h"
#include "report/views/views.h"
#include "store/documents.h"

namespace kernelgate {
namespace {

KernelCode made_kernel(std::string name, uint64_t instructions, uint32_t scratch = 0) {
  return {std::move(name), "gfx942", {instructions}, {.scratch = scratch}};
}

/// Few names and few bodies, so that variants, renames and namesakes are common.
BuiltCode made_build(std::mt19937& random) {
  std::set<std::pair<std::string, uint32_t>> drawn;
  for (size_t count = 1 + random() % 8; count > 0; --count)
    drawn.emplace(fmt::format("f{}<{}>", random() % 3, random() % 2), random() % 9);
  BuiltCode build;
  for (const auto& [name, body] : drawn)
    build.kernels.push_back(made_kernel(name, body, 16 * (body % 3)));
  return build;
}

std::map<std::string, CodeChange> changes_between(const BuiltCode& base, const BuiltCode& now) {
  std::map<std::string, CodeChange> changes;
  for (const CodeResult& kernel : compare_code(base, now, {}).kernels)
    changes[kernel.renamed_from.value_or("") + ">" + kernel.name] = kernel.code;
  return changes;
}

RC_GTEST_PROP(MachineCode, EveryVariantIsListedOnce, (uint32_t seed)) {
  std::mt19937 random(seed);
  const BuiltCode base = made_build(random);
  const BuiltCode now = made_build(random);
  std::array<std::multiset<std::pair<std::string, uint32_t>>, 2> given;
  for (const KernelCode& each : base.kernels) given[0].emplace(each.name, each.resources.scratch);
  for (const KernelCode& each : now.kernels) given[1].emplace(each.name, each.resources.scratch);
  decltype(given) listed;
  for (const CodeResult& each : compare_code(base, now, {}).kernels) {
    if (each.base) listed[0].emplace(each.renamed_from.value_or(each.name), each.base->scratch);
    if (each.now) listed[1].emplace(each.name, each.now->scratch);
  }
  RC_ASSERT(listed == given);
}

RC_GTEST_PROP(MachineCode, TheOrderOfFilesChangesNothing, (uint32_t seed)) {
  std::mt19937 random(seed);
  const BuiltCode base = made_build(random);
  BuiltCode now = base;
  std::ranges::shuffle(now.kernels, random);
  const Report report = compare_code(base, now, {});
  RC_ASSERT(report.verdict == Verdict::Pass);
  RC_ASSERT(std::ranges::count(report.kernels, CodeChange::Same, &CodeResult::code) ==
            std::ssize(base.kernels));
}

RC_GTEST_PROP(MachineCode, AnEditThatAddsScratchIsRedUnderItsOwnOrANewName, (uint32_t seed)) {
  std::mt19937 random(seed);
  const BuiltCode base = made_build(random);
  BuiltCode now = base;
  KernelCode& edited = now.kernels[random() % now.kernels.size()];
  edited.hash.instructions = 100;
  edited.resources.scratch += 4;
  if (random() % 2 == 0) edited.name = fmt::format("f{}<2>", random() % 4);
  RC_ASSERT(compare_code(base, now, {}).verdict == Verdict::Fail);
}

TEST(MachineCode, ANumberThatShiftsIsARename) {
  const BuiltCode base{
      {made_kernel("triton_poi_fused_0", 1, 64), made_kernel("triton_poi_fused_1", 2)}};
  const BuiltCode now{{made_kernel("triton_poi_fused_0", 3),
                       made_kernel("triton_poi_fused_1", 1, 64),
                       made_kernel("triton_poi_fused_2", 2)}};
  EXPECT_EQ(changes_between(base, now),
            (std::map<std::string, CodeChange>{
                {">triton_poi_fused_0", CodeChange::Added},
                {"triton_poi_fused_0>triton_poi_fused_1", CodeChange::Renamed},
                {"triton_poi_fused_1>triton_poi_fused_2", CodeChange::Renamed}}));
}

TEST(MachineCode, KernelsThatSwapTheirBodiesHaveChanged) {
  const BuiltCode base{{made_kernel("a", 1, 64), made_kernel("b", 2)}};
  const BuiltCode now{{made_kernel("a", 2), made_kernel("b", 1, 64)}};
  EXPECT_EQ(changes_between(base, now),
            (std::map<std::string, CodeChange>{{">a", CodeChange::Changed},
                                               {">b", CodeChange::Changed}}));
}

TEST(MachineCode, ARuleOnAnUnknownFigureIsNoPass) {
  const Suite suite{.policy = {.tolerances = {{.no_more = {{Growth::Occupancy}}}}}};
  EXPECT_EQ(compare_code({{made_kernel("a", 1)}}, {{made_kernel("a", 2)}}, suite).verdict,
            Verdict::Inconclusive);
}

TEST(MachineCode, AReportThatIsCutKeepsItsRedsAndItsCounts) {
  BuiltCode base;
  for (uint64_t i = 0; i < 1000; ++i) base.kernels.push_back(made_kernel(fmt::format("k{}", i), i));
  BuiltCode now = base;
  now.kernels[777] = made_kernel("k777", 5000, 8);
  const TempDir folder;
  write_file(folder.path() / "report.json", report_json(compare_code(base, now, {}), 20'000));
  const Report cut = read_report(folder.path() / "report.json");
  EXPECT_LT(cut.kernels.size(), 100);
  EXPECT_THAT(report_markdown(cut, 2000),
              testing::AllOf(testing::HasSubstr("1 regressed; 1 changed, 999 same"),
                             testing::HasSubstr("`k777` on gfx942: new scratch (8 B)")));
}

}  // namespace
}  // namespace kernelgate
