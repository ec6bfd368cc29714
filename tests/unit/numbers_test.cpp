#include <gmock/gmock.h>

#include "util/parsing/numbers.h"

namespace kernelgate {
namespace {

TEST(Numbers, MayHaveThousandsSeparators) {
  EXPECT_EQ(parse_number("3,166.53"), 3166.53);
}

TEST(Numbers, MayHaveAnExponent) {
  EXPECT_EQ(parse_number("3.2e+03"), 3200);
}

TEST(Numbers, MustBeFiniteAndFillTheText) {
  for (const char* text : {"", "nan", "inf", "3,16", "1e999", "12x"})
    EXPECT_EQ(parse_number(text), std::nullopt) << text;
}

TEST(Numbers, APercentageNeedsItsSign) {
  EXPECT_EQ(parse_percent("3 %"), 0.03);
  EXPECT_EQ(parse_percent("5"), std::nullopt);
}

TEST(Numbers, ADurationNeedsItsUnit) {
  EXPECT_EQ(parse_duration("1h30m"), 5400);
  EXPECT_EQ(parse_duration("90"), std::nullopt);
}

TEST(Numbers, AWholeNumberMustFit64Bits) {
  EXPECT_EQ(parse_unsigned("18446744073709551615"), UINT64_MAX);
  EXPECT_EQ(parse_unsigned("18446744073709551616"), std::nullopt);
}

TEST(Numbers, AreShownForReading) {
  EXPECT_EQ(format_value(3166.526), "3,166.53");
  EXPECT_EQ(format_value(0.001234), "0.00123");
  EXPECT_EQ(format_change(-0.0612), "-6.12%");
  EXPECT_EQ(format_signed_ns(1'234'567), "+1.23 ms");
}

}  // namespace
}  // namespace kernelgate
