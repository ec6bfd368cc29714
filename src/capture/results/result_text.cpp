#include "capture/results/result_text.h"

#include <algorithm>

#include "util/error.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

void add_flat_fields(std::vector<std::pair<std::string, std::string>>& fields,
                     const JsonDocument& object, const std::string& prefix) {
  constexpr size_t kLongestShape = 8;
  constexpr ptrdiff_t kDeepest = 3;
  for (const auto& [key, value] : object.members()) {
    const auto items = value.items();
    std::vector<std::string> parts;
    for (size_t i = 0; i < items.size() && items.size() <= kLongestShape; ++i)
      parts.push_back(items[i].spelling(""));
    if (value.members().empty()) {
      fields.emplace_back(prefix + key, value.is_list() ? join(parts, "x") : value.spelling(""));
    } else if (std::ranges::count(prefix, '.') < kDeepest) {
      add_flat_fields(fields, value, prefix + key + ".");
    }
  }
}

}  // namespace

ResultText::ResultText(std::string_view text, std::string name)
    : name_(std::move(name)), text_(replace_all(without_colours(valid_utf8(text)), "\r\n", "\n")) {
  static const Regex kLogPrefix(
      R"(^(?:\([\w ]+ pid=\d+\) )?(?:(?:\[?\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(?:[.,]\d+)?Z?\]?(?:(?: - [\w.]+)* -)? )"
      R"((?:\[?(?:INFO|DEBUG)\]?:? )?)|(?:INFO|DEBUG)(?: \d\d-\d\d \d\d:\d\d:\d\d \[[^\]\n]*\] |:[\w.]+:))|^\([\w ]+ pid=\d+\) )");
  // Google Benchmark leaves control characters in its JSON strings.
  for (char& c : text_) {
    if (c == '\r') c = '\n';
    if (static_cast<unsigned char>(c) < ' ' && c != '\n' && c != '\t') c = ' ';
  }
  text_ = kLogPrefix.replace_all(text_, "");
  lines_ = split(text_, '\n');
}

std::vector<JsonDocument> ResultText::objects() const {
  std::vector<JsonDocument> found;
  for (size_t line = 0; line < lines_.size(); ++line) {
    const std::string_view first = trim(lines_[line]);
    if (!first.starts_with('{') && !first.starts_with('[')) continue;
    std::string_view rest =
        std::string_view(text_).substr(static_cast<size_t>(first.data() - text_.data()));
    const JsonDocument value = JsonDocument::take_from(rest);
    const std::string_view taken(first.data(), rest.data());
    line += static_cast<size_t>(std::ranges::count(trim(taken), '\n'));
    // Log lines start with brackets too, but do not go on with a field.
    if (!value.fault().empty() && contains(taken, "\":")) fail(line, value.fault());
    if (!value.fault().empty()) continue;
    for (const JsonDocument& item : value.is_list() ? value.items() : std::vector{value}) {
      if (!item.members().empty()) found.push_back(item);
    }
  }
  return found;
}

void ResultText::fail(size_t line, std::string_view cause) const {
  throw Error("{}:{}: {}", name_, line + 1, cause);
}

std::vector<std::pair<std::string, std::string>> flat_fields(const JsonDocument& object) {
  std::vector<std::pair<std::string, std::string>> fields;
  add_flat_fields(fields, object, "");
  return fields;
}

ResultRow row_with(Metric metric, std::optional<double> value) {
  if (value > 0) return {std::move(metric), {*value}};
  return {std::move(metric), {}, Loss{true, "failed: its value is not a number above zero"}};
}

void name_by_settings(Rows& rows, const std::vector<std::string>& order) {
  std::map<std::string, std::vector<Metric*>> namesakes;
  for (ResultRow& row : rows) namesakes[row.metric.name].push_back(&row.metric);
  for (const auto& [name, metrics] : namesakes) {
    for (const std::string& key : order) {
      const auto differs = [&, first = value_in(metrics[0]->settings, key)](const Metric* other) {
        return value_in(other->settings, key) != first;
      };
      if (std::ranges::none_of(metrics, differs)) continue;
      for (Metric* metric : metrics)
        metric->name += fmt::format(" {}={}", key, value_in(metric->settings, key));
    }
  }
}

void keep_apart(Rows& rows) {
  std::map<std::string, int> counts;
  for (ResultRow& row : rows) {
    for (int count = ++counts[row.metric.name]; count > 1; count = ++counts[row.metric.name])
      row.metric.name += fmt::format(" #{}", count);
  }
}

}  // namespace kernelgate
