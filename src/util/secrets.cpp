#include "util/secrets.h"

#include <algorithm>
#include <map>
#include <set>

#include "util/parsing/json_document.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

constexpr std::string_view kMask = "***";

struct LongestFirst {
  bool operator()(const std::string& a, const std::string& b) const {
    return a.size() != b.size() ? a.size() > b.size() : a < b;
  }
};

struct KnownSecrets {
  std::map<std::string, bool, LongestFirst> is_public;  ///< For each spelling of each secret.
  std::string public_texts;
};

KnownSecrets& known_secrets() {
  static KnownSecrets known;
  return known;
}

/// What is a secret wherever it stands. Group 1 comes before the secret, group 2 is the secret and
/// group 3 follows it.
const std::vector<Regex>& secret_shapes() {
  static const std::vector<Regex> kShapes{
      Regex(R"((://[^\s:/@"'\\]*:)([^\s/"\\{$][^\s/"\\]*)(@))"),
      Regex(R"((://)([\w.~%+=-]{16,})(@))"),
      Regex(R"((?i)([?&](?:\w*token|api_?key|password|secret|sig|[\w-]*signature)=))"
            R"(([\w.~%+/=-]{6,})())"),
      Regex(R"((?i)(authorization["']?[:=] *["']?(?:bearer|basic|token) +)([\w.~+/=-]{6,})())"),
      Regex(R"(((?:[A-Z]_TOKEN|SECRET|PASSWORD|API_KEY|ACCESS_KEY)=)([A-Za-z][\w.~+/=-]{5,})())"),
      Regex(R"re((?i)((?:token|(?:api|access|secret)[_-]?key)\\?["']? *[:=] *\\?["']))re"
            R"(([a-z][\w.~+/=-]{5,}|\d+[a-z][\w.~+/=-]{8,})())"),
      Regex(R"re((?i)((?:secret|password|passwd)["']? *[:=] *"))re"
            R"re(([^\s"\\${}\]),:*](?:[^"\\\n]|\\.){5,})("))re"),
      Regex(R"((?i)((?:secret|password|passwd)["']? *[:=] *')([^\s'\\${}\]),:*][^'\n]{5,})('))"),
      Regex(R"((?i)(--(?:[\w-]*[_-])?(?:token|secret|password|(?:api|access|secret)[_-]?key))"
            R"re((?:=| +|["'], *)["']?)([a-z][\w.~+/=-]{5,}|\d+[a-z][\w.~+/=-]{8,})())re"),
      Regex(R"(()\b(hf_[A-Za-z0-9]{34,}|gh[oprsu]_[A-Za-z0-9]{36,}|github_pat_\w{40,})"
            R"(|glpat-[\w-]{20,}|AKIA[A-Z0-9]{16})())"),
  };
  return kShapes;
}

/// One quick search that every text with one of `secret_shapes` passes.
bool may_have_secret_shape(std::string_view text) {
  static const Regex kSign(
      R"(://|[?&][\w-]+=|(?i:authorization)|[NTDY]=|hf_|gh[oprsu]_|github_pat_|glpat-|AKIA)"
      R"(|(?i:token|secret|password|passwd|key)[\\"' :=])");
  return kSign.found_in(text);
}

std::string percent_decoded(std::string_view text) {
  static const Regex kEscape(R"(\A%[[:xdigit:]]{2})");
  std::string result;
  while (!text.empty()) {
    const bool escaped = text[0] == '%' && kEscape.found_in(text);
    result += escaped ? static_cast<char>(std::stoi(std::string(text.substr(1, 2)), nullptr, 16))
                      : text[0];
    text.remove_prefix(escaped ? 3 : 1);
  }
  return result;
}

/// Remembers each line of a secret, also as a shell, JSON and a URL spell it.
void hide_value(std::string_view value) {
  // A shorter value is a setting, and masking it garbles the text.
  constexpr size_t kShortest = 6;
  KnownSecrets& known = known_secrets();
  const auto for_shell = [](const std::string& text) { return replace_all(text, "'", R"('\'')"); };
  for (const auto part : split(value, '\n')) {
    const std::string line(trim(part));
    if (line.size() < kShortest || known.is_public.contains(line)) continue;
    const std::string json = json_quote(line);
    for (const std::string& spelling :
         {line, for_shell(line), for_shell(for_shell(line)), json.substr(1, json.size() - 2),
          percent_encoded(line, "_.~-")})
      known.is_public.emplace(spelling, contains(known.public_texts, line));
  }
}

/// Remembers the first secret of each shape, which the workload may print on its own.
void hide_shapes(std::string_view text) {
  if (!may_have_secret_shape(text)) return;
  for (const Regex& shape : secret_shapes()) {
    if (const auto parts = shape.captures(text); !parts.empty()) {
      hide_value(parts[1]);
      hide_value(percent_decoded(parts[1]));
    }
  }
}

std::string with_masks(std::string text, bool spare_public) {
  for (const auto& [secret, is_public] : known_secrets().is_public) {
    if (!(is_public && spare_public) && contains(text, secret))
      text = replace_all(std::move(text), secret, kMask);
  }
  if (!may_have_secret_shape(text)) return text;
  for (const Regex& shape : secret_shapes()) text = shape.replace_all(text, R"(\1***\3)");
  return text;
}

bool is_masked_form_of(const std::string& form, const std::string& text) {
  return contains(form, kMask) &&
         glob_matches(replace_all(with_escapes(form, R"(\*?[)", "\\{}"), R"(\*\*\*)", "*"), text);
}

}  // namespace

bool is_secret(std::string_view name) {
  static const Regex kSecret(R"((?i)TOKEN($|[_-])|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL)"
                             R"(|(^|[_-])(API)?KEY($|[_-])|_PAT$|_JWT|(^|[_-])AUTH$)");
  return kSecret.found_in(name);
}

void hide_variable(std::string_view name, std::string_view value) {
  // These names are too common for a variable to be withheld, as a compiler's passes have them too.
  static const Regex kMayBeSecret(R"((?i)(^|[_-]|DB|PG)PASS$|[_-]PWD?$|COOKIE$|WEBHOOK|BEARER)");
  static const Regex kNamesAPlace(R"((?i)[_-](FILE|PATH|DIR)$)");
  const bool is_place = value.starts_with('/') && kNamesAPlace.found_in(name);
  if (!is_place && (is_secret(name) || kMayBeSecret.found_in(name))) hide_value(value);
  for (const auto word : split(value, ' ')) hide_shapes(word);
  hide_shapes(value);
}

std::vector<std::string> rough_words(std::string_view script) {
  static const Regex kWord(R"((?:[^\s"';]|'[^']*'|"[^"]*")+)");
  static const Regex kQuoted(R"re('([^']*)'|"([^"]*)")re");
  std::vector<std::string> found;
  while (const auto word = kWord.find(script)) {
    found.push_back(kQuoted.replace_all(*word, R"(\1\2)"));
    script.remove_prefix(static_cast<size_t>(word->data() - script.data()) + word->size());
  }
  return found;
}

void hide_arguments(const std::vector<std::string>& arguments) {
  static const Regex kFlag(
      R"((?i)\A--?([\w-]*[_-])?(token|secret|password|passwd|passphrase|auth|credentials?)"
      R"(|(api|access|secret|private|license)[_-]?key)\z)");
  static const Regex kAssignment(R"((?s)\A(?:--(?:set|env)=)?([\w-]+)=(.*))");
  static const Regex kNoSecret(R"(\A(-|\d+\z|\{[\w-]+\}\z|\$[\w{(]))");
  std::string_view previous;
  for (const std::string& word : arguments) {
    if (kFlag.found_in(previous) && !kNoSecret.found_in(word)) hide_value(word);
    const auto parts = kAssignment.captures(word);
    if (!parts.empty() && kFlag.found_in(parts[0]) && !kNoSecret.found_in(parts[1]))
      hide_value(parts[1]);
    if (!parts.empty() && !parts[0].starts_with('-') && !parts[1].starts_with('$'))
      hide_variable(parts[0], parts[1]);
    hide_shapes(word);
    if (const auto inner = rough_words(word); inner.size() > 1) hide_arguments(inner);
    previous = word;
  }
}

void declare_public(std::string_view text) {
  KnownSecrets& known = known_secrets();
  known.public_texts.append(text).append("\n");
  for (auto& [secret, is_public] : known.is_public) is_public = is_public || contains(text, secret);
}

std::string masked(std::string text) {
  return with_masks(std::move(text), true);
}

std::string masked_fully(std::string text) {
  return with_masks(std::move(text), false);
}

std::map<std::string, std::string> masked_apart(const std::vector<std::string>& names) {
  // Enough to tell a few names apart, and too little to identify a secret.
  constexpr size_t kTagLength = 4;
  std::map<std::string, std::string> forms;
  for (const std::string& name : names) {
    if (std::string form = masked(name); form != name) forms.emplace(name, std::move(form));
  }
  if (forms.empty()) return forms;
  std::multiset<std::string> taken(names.begin(), names.end());
  for (const auto& [name, form] : forms) taken.insert(form);
  for (auto& [name, form] : forms) {
    if (taken.count(form) == 1) continue;
    const size_t place = form.find(kMask) + kMask.size();
    form.insert(place, fingerprint(name).substr(0, kTagLength));
    while (taken.contains(form)) form.insert(place, "0");
    taken.insert(form);
  }
  return forms;
}

bool equal_but_for_masks(const std::string& a, const std::string& b) {
  return a == b ||
         (!a.empty() && !b.empty() && (is_masked_form_of(a, b) || is_masked_form_of(b, a)));
}

}  // namespace kernelgate
