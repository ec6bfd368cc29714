#include <gtest/gtest.h>

#include "report/render/document.h"

namespace kernelgate {
namespace {

std::string markdown_line(const Text& text) {
  return render_markdown({Paragraph{text}});
}

TEST(RenderMarkdown, WritesHeadingsListsAndCode) {
  EXPECT_EQ(render_markdown({Heading{3, "Title"}, List{{"a", "b"}}, CodeBlock{"x"}}),
            "### Title\n\n- a\n- b\n\n```text\nx\n```\n");
}

TEST(RenderMarkdown, LeavesAPlainNameAlone) {
  EXPECT_EQ(markdown_line(name_text("resnet_50/batch=1")), "resnet_50/batch=1\n");
}

TEST(RenderMarkdown, QuotesANameThatReadsAsMarkup) {
  for (const std::string name :
       {"*a*", "__a", "<b>", "[a](b)", "@team", "#12", "GH-12", ":tada:", "a://b", "$x$", "1. a"})
    EXPECT_EQ(markdown_line(name_text(name)), "`" + name + "`\n");
}

TEST(RenderMarkdown, QuotesOnlyTheWordsOfProseThatReadAsMarkup) {
  EXPECT_EQ(markdown_line("ask @team, then retry"), "ask `@team`, then retry\n");
}

TEST(RenderMarkdown, KeepsTheCodeSpansOfProse) {
  EXPECT_EQ(markdown_line("pass `--top 0` here"), "pass `--top 0` here\n");
}

TEST(RenderMarkdown, ABacktickCannotEndACodeSpan) {
  EXPECT_EQ(markdown_line(code_text("a`b")), "`` a`b ``\n");
}

TEST(RenderMarkdown, JoinsCodeSpansThatTouch) {
  EXPECT_EQ(markdown_line(code_text("a") + code_text("b")), "`ab`\n");
}

TEST(RenderMarkdown, ProseCannotStartAList) {
  EXPECT_EQ(markdown_line("- a"), "&#8203;- a\n");
}

TEST(RenderMarkdown, AFenceCannotEndACodeBlock) {
  EXPECT_EQ(render_markdown({CodeBlock{"```\n# a"}}), "````text\n```\n# a\n````\n");
}

TEST(RenderMarkdown, AlignsColumns) {
  EXPECT_EQ(render_markdown({Table{{"Name", "N"}, "lr", {{"a", "1"}}}}),
            "| Name | N |\n| --- | ---: |\n| a | 1 |\n");
}

TEST(RenderMarkdown, APipeOrALineBreakCannotEndACell) {
  EXPECT_EQ(render_markdown({Table{{"Name"}, "l", {{name_text("a|b\nc")}}}}),
            "| Name |\n| --- |\n| `a\\|b c` |\n");
}

TEST(RenderMarkdown, ShowsAFoldThatIsNotEssential) {
  EXPECT_EQ(render_markdown({Fold{"More", {Paragraph{"inside"}}, false}}),
            "<details>\n<summary>More</summary>\n\ninside\n\n</details>\n");
}

}  // namespace
}  // namespace kernelgate
