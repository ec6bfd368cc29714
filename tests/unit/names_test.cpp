#include <gmock/gmock.h>

#include "model/kernel_name.h"
#include "model/region_name.h"
#include "util/parsing/regex.h"

namespace kernelgate {
namespace {

TEST(KernelNames, AreDemangled) {
  EXPECT_EQ(normalize_kernel_name("_Z3addPfi.kd"), "add(float*, int)");
  const std::string long_name(2000, 'k');
  EXPECT_EQ(normalize_kernel_name("_Z2000" + long_name + "i"), long_name + "(int)");
}

TEST(KernelNames, ANameTooDeepToDemangleIsKept) {
  const std::string too_deep = "_Z1k" + std::string(8000, 'P') + "i";
  EXPECT_EQ(normalize_kernel_name(too_deep), too_deep);
}

TEST(KernelNames, StayDistinctWhenShortened) {
  const std::string common = "void ck::gemm<" + std::string(300, 'x');
  const auto labels = short_kernel_names(
      {common + ", 128>(int)", common + ", 256>(int)", "void ns::add<float>(int)"});
  EXPECT_THAT(labels.at(common + ", 128>(int)"),
              testing::AllOf(testing::HasSubstr("128"), testing::SizeIs(testing::Lt(80))));
  EXPECT_THAT(labels.at(common + ", 256>(int)"), testing::HasSubstr("256"));
  EXPECT_EQ(labels.at("void ns::add<float>(int)"), "add<float>");
}

TEST(KernelNames, ACutNameShowsHowItDiffersFromANameThatFits) {
  const std::string fits = std::string(50, 'k') + "<gemm>";
  const std::string cut = std::string(50, 'k') + "<winograd, avx512_core>";
  const auto labels = short_kernel_names({fits, cut});
  EXPECT_EQ(labels.at(fits), fits);
  EXPECT_THAT(labels.at(cut), testing::EndsWith("…winograd…"));
}

TEST(KernelNames, LoseAComputedReturnType) {
  for (const std::string type :
       {"std::enable_if<!(false), void>::type ", "std::enable_if<(4)<(8), void>::type ",
        "std::enable_if_t<is_a<T, U>::value> ", "decltype (f(1)) "}) {
    const std::string name = type + "lib::gemv<int, float>(Params<float>)";
    EXPECT_EQ(short_kernel_names({name}).at(name), "gemv<int, float>");
    EXPECT_EQ(kernel_stem(name), "gemv");
  }
  EXPECT_EQ(kernel_stem("gemm<half, 4> forward"), "gemm");
  EXPECT_EQ(kernel_stem("gemm<half>(int, pair<a, b> const&)"), "gemm");
}

TEST(KernelRegex, LeavesOutAComputedReturnTypeAndSelectsNoOtherKernel) {
  const std::string type = "std::enable_if<!(false), void>::type ";
  const std::string pattern = kernel_regex(type + "gemv<int>(Params)");
  EXPECT_EQ(pattern.find("enable_if"), std::string::npos);
  EXPECT_TRUE(Regex(pattern).found_in(type + "gemv<int>(Params)"));
  EXPECT_FALSE(Regex(pattern).found_in(type + "batched_gemv<int>(Params)"));
}

TEST(RegionNames, GroupByWhatIsNotANumberOrAnId) {
  EXPECT_EQ(region_key("run=0badf00d11/step 7"), region_key("run=12345678ab/step 12"));
  EXPECT_NE(region_key("prefill 1"), region_key("decode 1"));
  EXPECT_EQ(region_group_name({"v1 step 7", "v1 step 12"}), "v1 step #");
}

}  // namespace
}  // namespace kernelgate
