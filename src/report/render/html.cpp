#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/render/document.h"
#include "report/render/page_files.h"
#include "util/parsing/numbers.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

std::string escaped(std::string_view text) {
  return with_escapes(valid_utf8(text), "&<>\"'#", "&#{:d};");
}

std::string inline_html(const Text& text) {
  std::string html;
  for (const Span& span : resolved_spans(text)) {
    const char* tag = span.style == Span::Style::Code ? "code" : "span";
    if (!span.full.empty()) {
      html += fmt::format(R"(<{0} data-full="{1}">{2}</{0}>)", tag, escaped(printable(span.full)),
                          escaped(span.text));
    } else {
      html += span.style == Span::Style::Code ? "<code>" + escaped(span.text) + "</code>"
                                              : escaped(span.text);
    }
  }
  return html;
}

/// Maps values onto 0 to 100 percent of a chart's width.
struct Axis {
  double low = 0;
  double high = 0;

  void include(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  [[nodiscard]] double percent(double value) const {
    return high > low ? 100 * (value - low) / (high - low) : 50;
  }
};

/// The axis widened to round numbers, with room around its values.
Axis rounded(const Axis& axis) {
  const double span = std::max(axis.high - axis.low, std::abs(axis.high) / 50);
  const double step = span > 0 ? std::pow(10, std::floor(std::log10(span / 2))) : 1;
  const double low = std::floor(axis.low / step - 0.25) * step;
  return {axis.low < 0 ? low : std::max(low, 0.0), std::ceil(axis.high / step + 0.25) * step};
}

std::string chart_row(const Text& label, const std::string& marks, std::string_view value) {
  return fmt::format(
      R"(<span class="label">{}</span><span class="track">{}</span><span class="value">{}</span>)"
      "\n",
      inline_html(label), marks, escaped(value));
}

struct HtmlRenderer {
  std::string operator()(const Heading& heading) const {
    return fmt::format("<h{0}>{1}</h{0}>\n", heading.level - 1, inline_html(heading.text));
  }
  std::string operator()(const Paragraph& paragraph) const {
    return "<p>" + inline_html(paragraph.text) + "</p>\n";
  }
  std::string operator()(const CodeBlock& code) const {
    return "<pre>" + escaped(log_safe(code.text)) + "</pre>\n";
  }

  std::string operator()(const List& list) const {
    std::string html;
    for (const Text& item : list.items) html += "<li>" + inline_html(item) + "</li>\n";
    return "<ul>\n" + html + "</ul>\n";
  }

  std::string operator()(const Table& table) const {
    const auto side = [&](size_t column) {
      return table.alignment[column] == 'r' ? R"( class="r")" : "";
    };
    std::string html = R"(<div class="scroll"><table><thead><tr>)";
    for (size_t i = 0; i < table.header.size(); ++i)
      html += fmt::format("<th{}><button>{}</button></th>", side(i), escaped(table.header[i]));
    html += "</tr></thead><tbody>\n";
    size_t left = table.rows.size();
    for (const auto& row : table.rows) {
      if (left-- == table.totals) html += "</tbody><tfoot>\n";
      html += "<tr>";
      for (size_t i = 0; i < row.size(); ++i) {
        const auto key = row[i].sort_key;
        html += fmt::format("<td{}{}>{}</td>", side(i),
                            key ? fmt::format(R"( data-key="{}")", *key) : "", inline_html(row[i]));
      }
      html += "</tr>\n";
    }
    return html + (table.totals > 0 ? "</tfoot>" : "</tbody>") + "</table></div>\n";
  }

  std::string operator()(const Waterfall& chart) const {
    Axis axis;
    double total = 0;
    for (const auto& step : chart.steps) axis.include(total += step.ns);
    const auto bar = [&](const Text& label, double from, double ns, const char* kind) {
      const double left = axis.percent(std::min(from, from + ns));
      return chart_row(label,
                       fmt::format(R"(<i class="bar {}" style="left:{:.2f}%;width:{:.2f}%"></i>)",
                                   kind, left, axis.percent(std::max(from, from + ns)) - left),
                       format_signed_ns(ns));
    };
    std::string html;
    double reached = 0;
    for (const auto& step : chart.steps)
      html += bar(step.label, std::exchange(reached, reached + step.ns), step.ns,
                  step.ns > 0 ? "slower" : "faster");
    return R"(<figure><figcaption>Where the time went</figcaption><div class="chart">)" + html +
           bar("Total", 0, total, "total") + "</div></figure>\n";
  }

  std::string operator()(const DotPlot& chart) const {
    Axis axis{HUGE_VAL, -HUGE_VAL};
    for (const DotPlot::Group& group : chart.groups) {
      for (const double value : group.values) axis.include(value);
    }
    if (axis.low > axis.high) return "";
    if (chart.limit) axis.include(*chart.limit);
    axis = rounded(axis);
    const auto shown = [&](double value) { return format_quantity(value, chart.unit); };
    std::string rows;
    for (const auto& [label, values, is_reference] : chart.groups) {
      if (values.empty()) continue;
      std::string marks = chart.limit ? fmt::format(R"(<i class="limit" style="left:{:.2f}%"></i>)",
                                                    axis.percent(*chart.limit))
                                      : "";
      for (const double value : values)
        marks +=
            fmt::format(R"(<i class="dot {}" style="left:{:.2f}%" title="{}"></i>)",
                        is_reference ? "old" : "new", axis.percent(value), escaped(shown(value)));
      const auto [low, high] = std::ranges::minmax(values);
      rows += chart_row(name_text(fmt::format("{} ({})", label, values.size())), marks,
                        shown(low) == shown(high) ? shown(low) : shown(low) + " to " + shown(high));
    }
    return fmt::format(
        R"(<figure><figcaption>{}{}</figcaption><div class="chart">{})"
        R"(<span class="scale"><span>{}</span><span>{}</span></span></div></figure>)"
        "\n",
        escaped(chart.title),
        chart.limit ? escaped(". The dashed line is the tolerance, " + shown(*chart.limit)) : "",
        rows, escaped(shown(axis.low)), escaped(shown(axis.high)));
  }

  std::string operator()(const Fold& fold) const {
    return fmt::format("<details{}><summary>{}</summary>\n{}</details>\n",
                       fold.essential ? " open" : "", escaped(fold.summary), (*this)(fold.content));
  }

  std::string operator()(const Document& document) const {
    std::string html;
    for (const Block& block : document) html += std::visit(*this, block);
    return html;
  }
};

}  // namespace

std::string render_html(const Document& document) {
  const auto* heading = document.empty() ? nullptr : std::get_if<Heading>(&document.front());
  return fmt::format(R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{}</title>
<style>{}{}</style>
<div class="tools"><input id="search" type="search" placeholder="Search kernels, regions and workloads" aria-label="Search">
<label><input id="full-names" type="checkbox"> Full names</label><output id="matches"></output></div>
<main>
{}</main>
<script>{}</script>
</html>
)",
                     escaped(heading == nullptr ? "kernelgate" : heading->text.plain()),
                     page_file("base.css"), page_file("page.css"), HtmlRenderer()(document),
                     page_file("page.js"));
}

}  // namespace kernelgate
