#include "runner/base/redirect.h"

#include <fmt/format.h>

#include "runner/base/cmake_folders.h"
#include "runner/git/repository.h"
#include "runner/process/environment.h"
#include "util/parsing/regex.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

constexpr std::string_view kPathDelimiters = " \t\n:;,=@\"'`()<>|&$*[]{}";

/// Whether a path can start after this text, as in `--lib=`, `-I` and `file://`.
bool may_precede_path(std::string_view before) {
  return before.empty() || contains(kPathDelimiters, before.substr(before.size() - 1)) ||
         before.ends_with("-I") || before.ends_with("-L") || before.ends_with("file://");
}

/// The longest start of the text that names a file. A name may itself hold a few delimiters.
std::string_view leading_path(std::string_view text) {
  constexpr int kMostDelimiters = 8;
  std::string_view longest;
  size_t end = 0;
  for (int i = 0; i < kMostDelimiters && end != std::string_view::npos; ++i) {
    end = text.find_first_of(kPathDelimiters, end + 1);
    if (is_present(text.substr(0, end))) longest = text.substr(0, end);
  }
  return longest;
}

std::string listed_paths(const std::set<fs::path>& paths) {
  constexpr size_t kMostListed = 5;
  std::vector<std::string> names;
  for (const fs::path& path : paths) {
    if (names.size() < kMostListed) names.push_back(fmt::format("`{}`", printable(path.string())));
  }
  return join(names, ", ") + (paths.size() > kMostListed ? " and more" : "");
}

}  // namespace

bool Redirect::holds_shared_data(const fs::path& relative) {
  constexpr size_t kMostLookedAt = 2000;
  const auto [known, is_new] = data_folders_.try_emplace(relative, false);
  if (!is_new) return known->second;
  const fs::path& top = checkouts_.change.top;
  bool has_code = false;
  std::set<fs::path> lacking;
  size_t seen = 0;
  walk_folder(top / relative, [&](const fs::directory_entry& entry) {
    if (has_code || ++seen > kMostLookedAt) return false;
    has_code = is_code(entry);
    const fs::path file = entry.path().lexically_relative(top);
    std::error_code absent;
    if (!fs::is_directory(entry.symlink_status(absent)) && !checkouts_.counterpart(file))
      lacking.insert(file);
    return true;
  });
  if (has_code || lacking.empty() || relative == ".") return false;
  // A file that the change adds to git is part of the change.
  const auto repository = Repository::at(top);
  for (const fs::path& file :
       repository ? repository->tracked(relative) : std::vector<fs::path>{}) {
    if (!is_present(checkouts_.other.top / file)) lacking.erase(file);
  }
  return known->second = !lacking.empty();
}

std::optional<fs::path> Redirect::in_own_build(const fs::path& path) const {
  const auto build = outside_build(checkouts_.change, path);
  const auto own = build ? cmake_folder(checkouts_.other.root) : std::nullopt;
  if (!own) return std::nullopt;
  const fs::path inside = fs::relative(path, *build);
  return (inside == "." ? *own : *own / inside).lexically_relative(checkouts_.other.top);
}

std::optional<fs::path> Redirect::place_in_change(std::string_view path) {
  if (elsewhere_.contains(path)) return std::nullopt;
  auto relative = checkouts_.change.locate(path);
  if (!relative) relative = in_own_build(path);
  if (!relative && is_present(path)) elsewhere_.emplace(path);
  return relative;
}

std::optional<Redirect::Replacement> Redirect::moved_path(Scope& scope, std::string_view text,
                                                          const fs::path& top) {
  const std::string_view path = text.starts_with('/') ? leading_path(text) : "";
  if (path.size() < 2) return std::nullopt;
  const auto relative = place_in_change(path);
  if (!relative || !checkouts_.counterpart(*relative) || holds_shared_data(*relative))
    return Replacement{path.size(), std::string(path)};
  scope.moved.insert(*relative);
  const fs::path moved = *relative == "." ? top : top / *relative;
  return Replacement{path.size(), path.ends_with('/') ? moved / "" : moved};
}

std::optional<Redirect::Replacement> Redirect::lent_environment(const Scope& scope,
                                                                std::string_view text) const {
  for (const std::string& name : scope.lent) {
    for (const fs::path& folder : {fs::path(), fs::path("."), checkouts_.other.root}) {
      if (const std::string spelled = folder / name / "bin"; text.starts_with(spelled))
        return Replacement{spelled.size(), checkouts_.change.root / name / "bin"};
    }
  }
  return std::nullopt;
}

std::string Redirect::text(const std::string& id, std::string_view text, const std::string& top) {
  Scope& own = scope(id);
  // A text with spaces may be a script, which would take the special characters of a path for its
  // own.
  const bool may_be_script = text.find_first_of(" \t\n") != std::string::npos && !is_present(text);
  const fs::path other_top = top.empty() ? checkouts_.other.top : fs::path(top);
  std::string result;
  for (size_t i = 0; i < text.size();) {
    std::optional<Replacement> found;
    if (may_precede_path(text.substr(0, i))) {
      found = lent_environment(own, text.substr(i));
      if (!found && !own.suspended) found = moved_path(own, text.substr(i), other_top);
    }
    const size_t length = found ? found->length : 1;
    const bool fits = found && (!may_be_script || shell_quote(found->text) == found->text);
    result += fits ? found->text : text.substr(i, length);
    i += length;
  }
  return result;
}

void Redirect::environment(const std::string& id, StringMap& environment) {
  static const Regex kAboutTheJob(R"(\A(_|HOME|PWD|OLDPWD|(GITHUB|RUNNER|KERNELGATE)_.*)\z)");
  for (auto& [name, value] : environment) {
    // An inherited name for the whole checkout is as likely to lead to data as to code.
    const bool stays = value == environment_value(name) &&
                       (kAboutTheJob.found_in(name) ||
                        (value == checkouts_.change.top && !name.ends_with("PATH")));
    if (!stays) value = text(id, value);
  }
  const Scope& own = scope(id);
  if (own.suspended || own.python_folders.empty()) return;
  std::vector<std::string> folders(own.python_folders.begin(), own.python_folders.end());
  std::string& search = environment["PYTHONPATH"];
  if (!search.empty()) folders.push_back(search);
  search = join(folders, ":");
}

std::vector<std::string> Redirect::notes() const {
  std::set<fs::path> moved;
  std::set<fs::path> python_folders;
  for (const auto& [id, own] : scopes_) {
    if (id.empty() || own.suspended) continue;
    moved.insert(own.moved.begin(), own.moved.end());
    for (const fs::path& folder : own.python_folders)
      python_folders.insert(folder.lexically_relative(checkouts_.other.top));
  }
  std::vector<std::string> notes;
  if (!moved.empty())
    notes.push_back(fmt::format(
        "For the base, absolute paths into this checkout were pointed at the base's own: {}.",
        listed_paths(moved)));
  if (!python_folders.empty())
    notes.push_back(
        fmt::format("Python has this checkout installed, so the base got its own source first on "
                    "PYTHONPATH: {}.",
                    listed_paths(python_folders)));
  return notes;
}

}  // namespace kernelgate
