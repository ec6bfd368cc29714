#include "model/acceptance.h"

#include <algorithm>

#include "util/parsing/numbers.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {

bool Acceptance::covers(const std::string& id, const std::string& name) const {
  const auto selects = [&](std::string_view glob) {
    return glob == id || glob_matches(std::string(glob), id) ||
           glob_matches(std::string(glob), name);
  };
  // A comma may be part of an id, or stand between two.
  return std::ranges::any_of(workloads, [&](const std::string& glob) {
    return selects(glob) || std::ranges::any_of(split(glob, ','), selects);
  });
}

std::vector<std::string> accept_trailers(std::string_view message) {
  static const Regex kTrailer(R"((?i)\A(?:[-*] +)?)" + std::string(kAcceptTrailer) +
                              R"(\s*:\s*(.*))");
  std::vector<std::string> values;
  bool is_open = false;
  for (const std::string_view line : split(message, '\n')) {
    const std::string_view text = trim(line);
    if (const auto value = kTrailer.last_capture(text)) {
      values.push_back(*value);
      is_open = true;
    } else if (is_open && !text.empty() && text.data() != line.data()) {
      values.back() += " " + std::string(text);  // Git continues a trailer on an indented line.
    } else {
      is_open = false;
    }
  }
  return values;
}

std::optional<Acceptance> parse_acceptance(std::string_view value, const std::string& commit) {
  static const Regex kParts(R"(\A(.+?)[\s,:]+(?:up to\s+)?-?([\d.]+ ?%)[\s,:;-]*(\S.*)\z)");
  static const Regex kGlob(R"('[^']+'|"[^"]+"|[^\s,]\S*[^\s,]|[^\s,])");
  const auto parts = kParts.captures(value);
  const auto most = parts.empty() ? std::nullopt : parse_percent(parts[1]);
  if (!most || *most <= 0 || *most >= 1) return std::nullopt;
  Acceptance acceptance{{}, *most, parts[2], commit};
  for (std::string_view rest = parts[0]; const auto word = kGlob.find(rest);) {
    const size_t quotes = word->size() > 2 && contains("'\"", word->substr(0, 1)) ? 1 : 0;
    acceptance.workloads.emplace_back(word->substr(quotes, word->size() - 2 * quotes));
    rest.remove_prefix(static_cast<size_t>(word->end() - rest.begin()));
  }
  return acceptance;
}

}  // namespace kernelgate
