#include <gtest/gtest.h>

#include "report/render/document.h"

namespace kernelgate {
namespace {

TEST(RenderText, SeparatesBlocksByABlankLine) {
  EXPECT_EQ(render_text({Heading{2, "Title"}, List{{"a", "b"}}, CodeBlock{"x\ny"}}),
            "Title\n\n- a\n- b\n\n    x\n    y\n");
}

TEST(RenderText, WrapsProseAtAHundredColumns) {
  const std::string word(49, 'x');
  EXPECT_EQ(render_text({Paragraph{word + " " + word + "y z"}}), word + " " + word + "y\nz\n");
}

TEST(RenderText, IndentsTheRestOfAWrappedListItem) {
  const std::string word(60, 'x');
  EXPECT_EQ(render_text({List{{word + " " + word}}}), "- " + word + "\n  " + word + "\n");
}

TEST(RenderText, AlignsColumns) {
  EXPECT_EQ(render_text({Table{{"Name", "N"}, "lr", {{"a", "100"}, {"longer", "2"}}}}),
            "Name      N\n"
            "------  ---\n"
            "a       100\n"
            "longer    2\n");
}

TEST(RenderText, GivesWideCharactersTwoColumns) {
  EXPECT_EQ(render_text({Table{{"Name", "N"}, "lr", {{"模型", "1"}, {"✅", "2"}}}}),
            "Name  N\n"
            "----  -\n"
            "模型  1\n"
            "✅    2\n");
}

TEST(RenderText, MovesARemarkThatIsTooWideBelowItsRow) {
  const std::string remark(95, 'x');
  EXPECT_EQ(render_text({Table{{"Kernel", "Why"}, "ll", {{"gemm", remark}, {"fill", "new"}}}}),
            "Kernel  Why\n------  ---\ngemm\n    " + remark + "\nfill    new\n");
}

TEST(RenderText, ShowsAnEssentialFold) {
  EXPECT_EQ(render_text({Fold{"More", {Paragraph{"inside"}}}}), "More:\ninside\n");
}

TEST(RenderText, HidesOtherFolds) {
  EXPECT_EQ(render_text({Fold{"More", {Paragraph{"inside"}}, false}, Paragraph{"after"}}),
            "after\n");
}

TEST(RenderText, LeavesOutCharts) {
  EXPECT_EQ(render_text({Waterfall{{{"gemm", 5}}}, DotPlot{"rate", "", {{"New", {2}}}}}), "");
}

TEST(RenderText, RemovesColourCodesFromNames) {
  EXPECT_EQ(render_text({Paragraph{name_text("\x1b[31mred\x1b[0m")}}), "red\n");
}

TEST(RenderText, StartsNoLineWithAWorkflowCommand) {
  const std::string text = render_text({Paragraph{name_text("::error::boom")}});
  EXPECT_FALSE(text.starts_with("::")) << text;
  EXPECT_TRUE(text.ends_with("boom\n")) << text;
}

}  // namespace
}  // namespace kernelgate
