#include "model/kernel_name.h"

#define HAVE_DECL_BASENAME 1  // Keeps libiberty from declaring another basename().
#include <libiberty/demangle.h>

#include <algorithm>
#include <csetjmp>
#include <memory>
#include <set>

#include "util/parsing/regex.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

/// Removes a return type that is spelled as a template, such as "std::enable_if<A, void>::type ".
std::string_view without_return_type(std::string_view name) {
  static const Regex kComputedType(R"(\A(typename )?([\w:]+<|decltype ?\())");
  static const Regex kFunction(R"(\A(\(anonymous namespace\)::|\w)[\w:]*[<(])");
  if (!kComputedType.found_in(name)) return name;
  int angles = 0;
  int parentheses = 0;
  for (size_t i = name.find_first_of("<("); i < name.size(); ++i) {
    const char c = name[i];
    parentheses += c == '(' ? 1 : c == ')' ? -1 : 0;
    if (parentheses > 0) continue;
    // The demangler writes a comparison as "(a)<(b)".
    angles += c == '<' && name[i - 1] != ')' ? 1 : c == '>' ? -1 : 0;
    if (c == ' ' && angles == 0)
      return kFunction.found_in(name.substr(i + 1)) ? name.substr(i + 1) : name;
  }
  return name;
}

/// A name can have hundreds of scopes, and a regex takes a microsecond for each.
std::string without_scopes(std::string_view name) {
  constexpr std::string_view kUnnamed = "(anonymous namespace)";
  std::string plain;
  for (size_t end = 0; (end = name.find("::")) != std::string_view::npos;) {
    size_t start = end;
    while (start > 0 && (is_word_character(name[start - 1]) || name[start - 1] == '_')) --start;
    if (name.substr(0, end).ends_with(kUnnamed)) start = end - kUnnamed.size();
    plain += name.substr(0, start == end ? end + 2 : start);
    name.remove_prefix(end + 2);
  }
  return plain += name;
}

std::string without_qualifiers(std::string_view name) {
  name = without_return_type(name);
  return without_scopes(name.substr(name.starts_with("void ") ? 5 : 0));
}

/// The name without its qualifiers and parameters.
std::string as_shown(const std::string& whole) {
  std::string name = without_qualifiers(whole);
  if (!name.ends_with(')')) return name;
  int depth = 0;
  for (size_t i = name.size() - 1; i > 0; --i) {
    if (name[i] == ')') ++depth;
    if (name[i] == '(' && --depth == 0) return name.substr(0, i);
  }
  return name;
}

struct Labelled {
  std::string name;
  std::string whole;  ///< The name as it is shown where there is room.
  std::string start;
  std::string differences;  ///< The words by which it differs from names with the same start.
  size_t words = 0;

  [[nodiscard]] std::string label() const {
    return differences.empty() || start.ends_with("…") ? start + differences
                                                       : start + "…" + differences;
  }
};

using Labels = std::vector<Labelled*>;

/// Where the names' words first differ: the word's index, and the bytes that it has in common.
std::pair<size_t, size_t> first_difference(
    const std::vector<std::vector<std::string_view>>& names) {
  std::pair first(std::string::npos, std::string::npos);
  const auto& one = names.front();
  for (const auto& other : names) {
    const auto [a, b] = std::ranges::mismatch(one, other);
    if (a == one.end() && b == other.end()) continue;
    const bool in_both = a != one.end() && b != other.end();
    first = std::min(
        first, std::pair<size_t, size_t>(
                   a - one.begin(), in_both ? std::ranges::mismatch(*a, *b).in1 - a->begin() : 0));
  }
  return first;
}

/// Extends equal labels by the first word in which their names differ, or by its part that does.
void distinguish(const Labels& group, size_t longest_word) {
  constexpr size_t kMostWords = 3;
  if (group.size() < 2 || group[0]->words == kMostWords) return;
  std::vector<std::vector<std::string_view>> spelled;
  for (const Labelled* each : group) spelled.push_back(words(each->name));
  const auto [index, common] = first_difference(spelled);
  std::map<std::string_view, Labels> by_word;
  for (size_t i = 0; i < group.size(); ++i) {
    const std::string_view word = index < spelled[i].size() ? spelled[i][index] : "";
    const size_t skipped =
        word.size() > longest_word ? std::min(common, word.size() - longest_word) : 0;
    by_word[word.substr(skipped, longest_word)].push_back(group[i]);
  }
  if (by_word.size() == 1) return;
  for (const auto& [word, alike] : by_word) {
    for (Labelled* each : alike) {
      if (!word.empty()) each->differences += std::string(word) + "…";
      ++each->words;
    }
    distinguish(alike, longest_word);
  }
}

std::map<std::string, Labels> by_label(std::vector<Labelled>& all) {
  std::map<std::string, Labels> groups;
  for (Labelled& each : all) groups[each.label()].push_back(&each);
  return groups;
}

std::map<std::string, std::string> short_labels(const std::vector<std::string>& names,
                                                std::string (*shown)(const std::string&),
                                                size_t longest) {
  const size_t longest_word = longest / 4;
  std::vector<Labelled> all;
  for (const auto& name : std::set(names.begin(), names.end())) {
    const std::string whole = shown(name);
    all.push_back({name, whole, shorten(whole, longest * 2 / 3)});
  }
  // Every name is cut at first, so that a long name's label also shows how it differs from the
  // names that fit.
  for (const auto& [label, group] : by_label(all)) distinguish(group, longest_word);
  for (Labelled& each : all) {
    if (each.whole.size() <= longest) each = {each.name, each.whole, each.whole};
  }
  for (const auto& [label, group] : by_label(all)) distinguish(group, longest_word);
  for (Labelled& each : all) {
    const size_t taken = std::min(display_width(each.differences), longest * 3 / 4);
    if (each.whole.size() > longest) each.start = shorten(each.whole, longest - taken);
  }
  // A longer start may already show the difference.
  std::map<std::string, int> starts;
  for (const Labelled& each : all) ++starts[each.start];
  for (Labelled& each : all) {
    const auto shows = [&](std::string_view word) { return contains(each.start, word); };
    if (starts[each.start] == 1 && std::ranges::all_of(words(each.differences), shows))
      each.differences.clear();
  }

  std::map<std::string, std::string> labels;
  for (const auto& [label, group] : by_label(all)) {
    for (const Labelled* each : group)
      labels[each->name] =
          group.size() == 1 ? label : label + " ~" + fingerprint(each->name).substr(10);
  }
  return labels;
}

/// Returns the name unchanged if it is not mangled, or if the result would be absurdly long: a few
/// hundred bytes can stand for gigabytes. The demangler keeps all its state on the stack, so a
/// longjmp out of the demangler is safe.
std::string demangled(const std::string& name) {
  constexpr size_t kLongest = size_t{1} << 18U;
  struct Output {
    std::string text;
    std::jmp_buf escape;
  };
  const auto output = std::make_unique<Output>();
  const auto take = [](const char* piece, size_t size, void* context) {
    auto& into = *static_cast<Output*>(context);
    if (into.text.append(piece, size).size() > kLongest)
      std::longjmp(into.escape, 1);  // NOLINT(cert-err52-cpp)
  };
  if (setjmp(output->escape) != 0) return name;  // NOLINT(cert-err52-cpp)
  // The demangler's own limit of 1,024 characters is too low for Composable Kernel's names.
  constexpr size_t kLongestMangled = 8192;
  const int options =
      DMGL_PARAMS | DMGL_TYPES | (name.size() <= kLongestMangled ? DMGL_NO_RECURSE_LIMIT : 0);
  return cplus_demangle_v3_callback(name.c_str(), options, take, output.get()) != 0 ? output->text
                                                                                    : name;
}

}  // namespace

std::string normalize_kernel_name(std::string_view name) {
  name = trim(name);
  for (const std::string_view ending : {" [clone .kd]", " (.kd)", ".kd"}) {
    if (name.ends_with(ending)) name.remove_suffix(ending.size());
  }
  return name.starts_with("_Z") ? demangled(valid_utf8(name)) : valid_utf8(name);
}

std::string name_in_any_build(std::string_view name) {
  for (const std::string_view start :
       {" [clone .intern", " [clone .static", ".intern.", ".static."})
    name = name.substr(0, name.find(start));
  return normalize_kernel_name(name);
}

std::string kernel_stem(std::string_view name) {
  const std::string plain = without_qualifiers(name);
  return plain.substr(0, plain.find_first_of("<(", 1));
}

std::string kernel_regex(const std::string& name) {
  // A computed return type is long, and demanglers spell it in different ways.
  const std::string function(without_return_type(name));
  return (function == name ? "^" : " ") + regex_quote(function) + R"((\.kd)?$)";
}

bool kernel_matches(const std::string& glob, const std::string& name) {
  if (glob_matches(glob, name)) return true;
  const std::string shown = as_shown(name);
  return glob_matches(glob, shown) || glob_matches(glob, kernel_stem(shown));
}

std::map<std::string, std::string> short_kernel_names(const std::vector<std::string>& names) {
  return short_labels(names, as_shown, kLongestLabel);
}

std::map<std::string, std::string> short_names(const std::vector<std::string>& names,
                                               size_t longest) {
  return short_labels(
      names, [](const std::string& name) { return name; }, longest);
}

}  // namespace kernelgate
