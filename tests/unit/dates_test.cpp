#include <gmock/gmock.h>

#include "store/import/import.h"
#include "util/parsing/dates.h"

namespace kernelgate {
namespace {

TEST(IsoDates, MayHaveATimeAndAZone) {
  EXPECT_EQ(parse_iso_date("1970-01-02"), 86'400);
  for (const char* text : {"2026-03-14T15:09:00Z", "2026-03-14 15:09",
                           "2026-03-14T16:39:00.5+01:30", "2026-03-14 10:09:00 -0500"})
    EXPECT_EQ(format_date(parse_iso_date(text).value_or(0)), "2026-03-14T15:09:00Z") << text;
}

TEST(IsoDates, NothingElseIsADate) {
  for (const char* text : {"7.1.44", "6.4.1", "26-03-14", "14/03/2026", "46095", "20260314",
                           "2026-02-30", "2026-03-14T24:00", "2026-03-14-rc1", ""})
    EXPECT_EQ(parse_iso_date(text), std::nullopt) << text;
}

TEST(ImportedDates, EverySpellingIsOneTime) {
  for (const char* text :
       {"2026-03-14T15:09:00Z", "2026-03-14 16:09:00.5+01:00", "2026/3/14 3:09 PM",
        "14.03.26 15:09", "Sat, 14 Mar 2026 10:09:00 -0500", "March 14th, 2026 15:09 UTC",
        "1773500940", "1773500940000", "46095.63125", "Sat Mar 14 16:09:00 2026 +0100",
        "Sat Mar 14 15:09:00 UTC 2026", "14-Mar-26 15:09", "2026年3月14日 15:09"})
    EXPECT_EQ(format_date(parse_imported_date(text).value_or(0)), "2026-03-14T15:09:00Z") << text;
}

TEST(ImportedDates, ADayNeedsNoTime) {
  for (const char* text : {"20260901", "Tues 1 Sept 2026", "2026-Sep-01", "1/9/26"})
    EXPECT_EQ(parse_imported_date(text), parse_iso_date("2026-09-01")) << text;
}

TEST(ImportedDates, TheOrderDecidesExceptWithDots) {
  EXPECT_EQ(parse_imported_date("01/02/2026", DateOrder::DayFirst), parse_iso_date("2026-02-01"));
  EXPECT_EQ(parse_imported_date("01/02/2026", DateOrder::MonthFirst), parse_iso_date("2026-01-02"));
  EXPECT_EQ(parse_imported_date("01.02.2026", DateOrder::MonthFirst), parse_iso_date("2026-02-01"));
  EXPECT_EQ(parse_imported_date("14/03/26", DateOrder::MonthFirst), std::nullopt);
}

TEST(ImportedDates, ImpossibleDatesAreRefused) {
  for (const char* text :
       {"", "2026-02-30", "2026-03", "14 Foo 2026", "2026-03-14 25:00", "12", "0-0-0"})
    EXPECT_EQ(parse_imported_date(text), std::nullopt) << text;
}

}  // namespace
}  // namespace kernelgate
