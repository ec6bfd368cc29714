#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "model/command.h"
#include "model/kernel_name.h"
#include "model/region_name.h"
#include "util/io/files.h"
#include "util/parsing/csv.h"
#include "util/parsing/numbers.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

using testing::ElementsAre;

TEST(Numbers, ReadAsPeopleWriteThem) {
  EXPECT_EQ(parse_number("3,166.53"), 3166.53);
  EXPECT_EQ(parse_number("3.2e+03"), 3200);
  EXPECT_EQ(parse_percent("3 %"), 0.03);
  EXPECT_EQ(parse_duration("1h30m"), 5400);
  for (const char* text : {"", "nan", "inf", "3,16", "1e999", "12x"})
    EXPECT_EQ(parse_number(text), std::nullopt) << text;
  EXPECT_EQ(parse_percent("5"), std::nullopt);
  EXPECT_EQ(parse_duration("90"), std::nullopt);
  EXPECT_EQ(parse_unsigned("18446744073709551616"), std::nullopt);
}

TEST(Numbers, AreShownForReading) {
  EXPECT_EQ(format_value(3166.526), "3,166.53");
  EXPECT_EQ(format_value(0.001234), "0.00123");
  EXPECT_EQ(format_change(-0.0612), "-6.12%");
  EXPECT_EQ(format_signed_ns(1'234'567), "+1.23 ms");
}

RC_GTEST_PROP(Files, ANameNeverLeavesItsFolderOrMeetsAnother, ()) {
  const auto names = rc::gen::container<std::string>(rc::gen::elementOf(std::string("./%2Ea\n")));
  const std::string name = *names;
  const std::string other = *names;
  const fs::path path = safe_relative_path(name);
  RC_ASSERT(path.is_relative() && path == path.lexically_normal() && *path.begin() != "..");
  RC_ASSERT((name == other) == (path == safe_relative_path(other)));
}

RC_GTEST_PROP(Unicode, PrintableTextIsOneValidLine, (const std::string& bytes)) {
  const std::string text = printable(bytes);
  RC_ASSERT(text == valid_utf8(text) && text.find_first_of("\n\r\x1b") == std::string::npos);
}

TEST(Csv, ReadsFilesAsTheyAreSaved) {
  const TempDir folder;
  for (const std::string text :
       {"Id,Name,Ns\n1,\"f<a, b>\",5\n", "\xEF\xBB\xBFTitle\r\n\r\nID;name;ns\r\n1;f<a, b>;5",
        "Ns,Name,Id\n\n5,f<a, b>,1\n"}) {
    write_file(folder.path() / "t.csv", text);
    CsvReader csv(folder.path() / "t.csv", "Name");
    ASSERT_TRUE(csv.next());
    EXPECT_EQ(csv.text(csv.column("Name")), "f<a, b>");
    EXPECT_EQ(csv.integer(csv.column("Ns")), 5);
    EXPECT_FALSE(csv.next());
  }
}

TEST(Command, ValuesStayOneWordInAScript) {
  const StringMap values{{"v", "a b'c"}};
  EXPECT_THAT((Command{{"x={v}", "${v}", "{{v}}", "{1}"}}).arguments(values),
              ElementsAre("x=a b'c", "${v}", "{v}", "{1}"));
  EXPECT_EQ((Command{{"echo {v}"}, true}).arguments(values).back(), R"(echo 'a b'\''c')");
}

TEST(KernelNames, AreDemangledAndShortenedButStayDistinct) {
  EXPECT_EQ(normalize_kernel_name("_Z3addPfi.kd"), "add(float*, int)");
  const std::string long_name(2000, 'k');
  EXPECT_EQ(normalize_kernel_name("_Z2000" + long_name + "i"), long_name + "(int)");
  const std::string too_deep = "_Z1k" + std::string(8000, 'P') + "i";
  EXPECT_EQ(normalize_kernel_name(too_deep), too_deep);
  const std::string common = "void ck::gemm<" + std::string(300, 'x');
  const auto labels = short_kernel_names(
      {common + ", 128>(int)", common + ", 256>(int)", "void ns::add<float>(int)"});
  EXPECT_THAT(labels.at(common + ", 128>(int)"),
              testing::AllOf(testing::HasSubstr("128"), testing::SizeIs(testing::Lt(80))));
  EXPECT_THAT(labels.at(common + ", 256>(int)"), testing::HasSubstr("256"));
  EXPECT_EQ(labels.at("void ns::add<float>(int)"), "add<float>");
}

TEST(KernelNames, ACutOneShowsHowItDiffersFromOneThatFits) {
  const std::string fits = std::string(50, 'k') + "<gemm>";
  const std::string cut = std::string(50, 'k') + "<winograd, avx512_core>";
  const auto labels = short_kernel_names({fits, cut});
  EXPECT_EQ(labels.at(fits), fits);
  EXPECT_THAT(labels.at(cut), testing::EndsWith("…winograd…"));
}

TEST(RegionNames, GroupByWhatIsNotANumberOrAnId) {
  EXPECT_EQ(region_key("run=0badf00d11/step 7"), region_key("run=12345678ab/step 12"));
  EXPECT_NE(region_key("prefill 1"), region_key("decode 1"));
  EXPECT_EQ(region_group_name({"v1 step 7", "v1 step 12"}), "v1 step #");
}

}  // namespace
}  // namespace kernelgate
