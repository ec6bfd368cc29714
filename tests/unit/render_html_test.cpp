#include <gtest/gtest.h>

#include "report/render/document.h"
#include "util/parsing/numbers.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// The part of the page that shows the document.
std::string html_main(const Document& document) {
  constexpr std::string_view kStart = "<main>\n";
  const std::string page = render_html(document);
  const size_t start = page.find(kStart) + kStart.size();
  return page.substr(start, page.rfind("</main>") - start);
}

TEST(RenderHtml, WritesHeadingsListsAndCode) {
  EXPECT_EQ(html_main({Heading{2, "Title"}, List{{"a `b`"}}, CodeBlock{"x"}}),
            "<h1>Title</h1>\n<ul>\n<li>a <code>b</code></li>\n</ul>\n<pre>x</pre>\n");
}

TEST(RenderHtml, EscapesMarkupAndQuotes) {
  EXPECT_EQ(html_main({Paragraph{name_text("<b>&\"'")}}), "<p>&#60;b&#62;&#38;&#34;&#39;</p>\n");
}

TEST(RenderHtml, EscapesTheTextOfEveryKindOfBlock) {
  const std::string text = "<blink>";
  const std::string page =
      render_html({Heading{2, text}, Paragraph{code_text(text)}, List{{text}}, CodeBlock{text},
                   Table{{text}, "l", {{text}}}, Waterfall{{{text, 1}}},
                   DotPlot{text, text, {{text, {1}}}}, Fold{text, {Paragraph{text}}}});
  EXPECT_FALSE(contains(page, text));
  EXPECT_TRUE(contains(page, "&#60;blink&#62;"));
}

TEST(RenderHtml, TakesTheTitleFromTheFirstHeading) {
  EXPECT_TRUE(contains(render_html({Heading{2, "a < b"}}), "<title>a &#60; b</title>"));
}

TEST(RenderHtml, ATableHasButtonsKeysAndItsTotalsApart) {
  EXPECT_EQ(html_main({Table{{"Share"}, "r", {{number_cell(0.5, format_percent)}, {"all"}}, 1}}),
            "<div class=\"scroll\"><table><thead><tr><th "
            "class=\"r\"><button>Share</button></th></tr></thead><tbody>\n"
            "<tr><td class=\"r\" data-key=\"0.5\">50%</td></tr>\n</tbody><tfoot>\n"
            "<tr><td class=\"r\">all</td></tr>\n</tfoot></table></div>\n");
}

TEST(RenderHtml, ALabelCarriesItsFullName) {
  EXPECT_EQ(html_main({Paragraph{standing_for("f<\"a\">", code_text("f"))}}),
            "<p><code data-full=\"f&#60;&#34;a&#34;&#62;\">f</code></p>\n");
}

TEST(RenderHtml, APlotHasARoundScaleThatHoldsTheTolerance) {
  const std::string html =
      html_main({DotPlot{"rate", "", {{"Old", {100, 101}}, {"New", {104}}}, 97}});
  EXPECT_TRUE(contains(html, "<span>96.00</span><span>105.00</span>")) << html;
  EXPECT_TRUE(contains(html, R"(class="limit" style="left:11.11%")")) << html;
}

TEST(RenderHtml, OpensOnlyEssentialFolds) {
  EXPECT_EQ(html_main({Fold{"A", {}, true}, Fold{"B", {}, false}}),
            "<details "
            "open><summary>A</summary>\n</details>\n<details><summary>B</summary>\n</details>\n");
}

TEST(RenderHtml, EachBarOfAWaterfallStartsWhereTheLastEnded) {
  const std::string html = html_main({Waterfall{{{"gemm", 400}, {"fill", -100}}}});
  EXPECT_TRUE(contains(html, R"(bar slower" style="left:0.00%;width:100.00%")")) << html;
  EXPECT_TRUE(contains(html, R"(bar faster" style="left:75.00%;width:25.00%")")) << html;
  EXPECT_TRUE(contains(html, R"(bar total" style="left:0.00%;width:75.00%")")) << html;
}

TEST(RenderHtml, EqualExecutionsAreDrawnInTheMiddle) {
  EXPECT_TRUE(contains(html_main({DotPlot{"rate", "", {{"New", {7, 7}}}}}),
                       R"(dot new" style="left:50.00%")"));
}

}  // namespace
}  // namespace kernelgate
