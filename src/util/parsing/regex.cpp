#include "util/parsing/regex.h"

#include <re2/re2.h>

#include "util/error.h"
#include "util/text.h"

namespace kernelgate {

Regex::Regex(const std::string& pattern)
    : compiled_(std::make_shared<RE2>("(?m)" + pattern, RE2::Quiet)) {
  if (!compiled_->ok()) {
    throw Error("'{}' is not a valid RE2 pattern: {}", pattern,
                kernelgate::replace_all(compiled_->error(), "(?m)", ""));
  }
}

int Regex::groups() const {
  return compiled_->NumberOfCapturingGroups();
}

bool Regex::found_in(std::string_view text) const {
  return RE2::PartialMatch({text.data(), text.size()}, *compiled_);
}

std::optional<std::string_view> Regex::find(std::string_view text) const {
  re2::StringPiece match;
  if (!compiled_->Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, &match, 1))
    return std::nullopt;
  return std::string_view(match.data(), match.size());
}

void Regex::each_match(std::string_view text,
                       const std::function<void(std::span<const std::string_view>)>& use) const {
  const re2::StringPiece whole(text.data(), text.size());
  std::vector<re2::StringPiece> match(static_cast<size_t>(groups()) + 1);
  std::vector<std::string_view> parts(match.size());
  for (size_t at = 0; at < text.size() && compiled_->Match(whole, at, text.size(), RE2::UNANCHORED,
                                                           match.data(), groups() + 1);) {
    for (size_t i = 0; i < match.size(); ++i) parts[i] = {match[i].data(), match[i].size()};
    use(parts);
    at = std::max(at + 1, static_cast<size_t>(match[0].data() - text.data()) + match[0].size());
  }
}

std::map<int, std::string> Regex::group_names() const {
  return compiled_->CapturingGroupNames();
}

std::optional<std::string> Regex::last_capture(std::string_view text) const {
  std::optional<std::string> last;
  each_match(text, [&](auto parts) { last = parts.size() > 1 ? parts[1] : ""; });
  return last;
}

std::vector<std::string> Regex::captures(std::string_view text) const {
  std::vector<re2::StringPiece> pieces(static_cast<size_t>(groups()) + 1);
  std::vector<std::string> found;
  if (!compiled_->Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, pieces.data(),
                        groups() + 1))
    return found;
  for (size_t i = 1; i < pieces.size(); ++i) found.emplace_back(pieces[i].begin(), pieces[i].end());
  return found;
}

std::string Regex::replace_all(std::string_view text, const char* replacement) const {
  std::string result(text);
  RE2::GlobalReplace(&result, *compiled_, replacement);
  return result;
}

std::string regex_quote(std::string_view text) {
  return with_escapes(text, R"(\^$.|?*+()[]{})", "\\{}");
}

}  // namespace kernelgate
