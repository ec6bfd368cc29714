#include <gtest/gtest.h>

#include "report/render/document.h"
#include "util/parsing/numbers.h"

namespace kernelgate {
namespace {

TEST(Document, AppendLeavesOutEmptyBlocks) {
  Document document;
  append(document, {List{}, Table{{"Name"}, "l"}, Fold{"More"}, Paragraph{"kept"}});
  ASSERT_EQ(document.size(), 1);
  EXPECT_EQ(std::get<Paragraph>(document[0]).text.plain(), "kept");
}

TEST(Document, AnEmptyColumnGoesWithItsHeaderAndAlignment) {
  Table table{{"A", "B", "C"}, "llr", {{"1", "", ""}, {"2", "", "3"}}};
  table = without_empty_columns(table);
  EXPECT_EQ(render_markdown({table}), "| A | C |\n| --- | ---: |\n| 1 |  |\n| 2 | 3 |\n");
}

TEST(Document, ANumberCellSortsByItsValue) {
  const Text cell = number_cell(0.25, format_percent);
  EXPECT_EQ(cell.plain(), "25%");
  EXPECT_EQ(cell.sort_key, 0.25);
}

TEST(Document, ANumberCellWithoutAValueIsEmpty) {
  EXPECT_EQ(number_cell(std::nullopt, format_percent).plain(), "");
}

TEST(Document, AVeryLongNameIsCut) {
  EXPECT_EQ(name_text(std::string(500, 'x')).plain(), std::string(199, 'x') + "…");
}

}  // namespace
}  // namespace kernelgate
