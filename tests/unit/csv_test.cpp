#include <gmock/gmock.h>

#include "util/io/files.h"
#include "util/parsing/csv.h"

namespace kernelgate {
namespace {

void expect_the_one_row(std::string_view text) {
  const TempDir folder;
  write_file(folder.path() / "t.csv", text);
  CsvReader csv(folder.path() / "t.csv", "Name");
  ASSERT_TRUE(csv.next());
  EXPECT_EQ(csv.text(csv.column("Name")), "f<a, b>");
  EXPECT_EQ(csv.integer(csv.column("Ns")), 5);
  EXPECT_FALSE(csv.next());
}

TEST(Csv, AQuotedCellMayHoldSeparators) {
  expect_the_one_row("Id,Name,Ns\n1,\"f<a, b>\",5\n");
}

TEST(Csv, FreeTextNeedsNoQuotes) {
  expect_the_one_row("Ns,Name,Id\n5,f<a, b>,1\n");
}

TEST(Csv, TitlesAndBlankRowsAreSkipped) {
  expect_the_one_row("\uFEFFTitle\r\n\r\nId,Name,Ns\r\n\r\n1,f<a, b>,5");
}

TEST(Csv, SemicolonsMaySeparateCells) {
  expect_the_one_row("Id;Name;Ns\n1;f<a, b>;5\n");
}

TEST(Csv, ColumnsMatchInAnyLetterCase) {
  expect_the_one_row("ID,name,ns\n1,f<a, b>,5\n");
}

}  // namespace
}  // namespace kernelgate
