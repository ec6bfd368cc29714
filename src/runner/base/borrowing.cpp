#include "runner/base/borrowing.h"

#include <algorithm>

#include "util/text.h"

namespace kernelgate {
namespace {

/// Python opens a module's cached bytecode in place of the module.
fs::path source_of_bytecode(const fs::path& file) {
  if (file.parent_path().filename() != "__pycache__") return file;
  const std::string name = file.filename();
  return file.parent_path().parent_path() / (name.substr(0, name.find('.')) + ".py");
}

bool is_folder(const fs::path& path) {
  std::error_code absent;
  return fs::is_directory(path, absent);
}

}  // namespace

BorrowingWatch::BorrowingWatch(const CheckoutPair& checkouts, std::map<fs::path, fs::path> copies)
    : checkouts_(checkouts), copies_(std::move(copies)) {
  watch_.add(checkouts.change.top);
  checkouts.change.walk([&](const fs::directory_entry& entry) { return watch_entry(entry); });
  for (const auto& [copy, source] : copies_) watch_tree(copy);
  watch_.add(checkouts.other.top);
  checkouts.other.walk([&](const fs::directory_entry& entry) {
    std::error_code absent;
    if (entry.is_directory(absent) && !entry.is_symlink(absent)) watch_.add(entry);
    if (entry.is_regular_file(absent) && !entry.is_symlink(absent))
      base_files_.try_emplace(entry.path().filename(), entry);
    return true;
  });
}

void BorrowingWatch::watch_tree(const fs::path& path) {
  watch_.add(is_folder(path) ? path : path.parent_path());
  walk_folder(path, [&](const fs::directory_entry& entry) {
    if (is_folder(entry)) watch_.add(entry);
    return true;
  });
}

bool BorrowingWatch::watch_entry(const fs::directory_entry& entry) {
  std::error_code absent;
  if (entry.path().filename() == "install_manifest.txt" && entry.is_regular_file(absent)) {
    const std::string installed = read_file(entry);  // By `cmake --install`.
    for (const fs::path file : split(installed, '\n')) {
      if (file.is_absolute() && !checkouts_.change.locate(file) && !is_folder(file))
        copies_.try_emplace(file, file.filename());
    }
  }
  if (!entry.is_directory(absent)) return false;
  if (!entry.is_symlink(absent)) {
    watch_.add(entry);
    return true;
  }
  // A build folder may be a link to another disk. A link that the base lacks or shares is to data.
  const auto own = checkouts_.counterpart(entry.path().lexically_relative(checkouts_.change.top));
  const fs::path target = fs::canonical(entry, absent);
  if (own && !fs::equivalent(*own, target, absent) && !checkouts_.change.owns(target))
    watch_tree(entry);
  return false;
}

const std::optional<Repository>& BorrowingWatch::repository() {
  if (!repository_ && repository_.emplace(Repository::at(checkouts_.change.top)))
    ignored_ = (*repository_)->ignored();
  return *repository_;
}

bool BorrowingWatch::is_ignored(const fs::path& relative) {
  const auto holds_it = [&](const fs::path& ignored) { return is_within(relative, ignored); };
  return repository() && std::ranges::any_of(ignored_, holds_it);
}

bool BorrowingWatch::is_built(const fs::path& file, const fs::path& relative) {
  return is_machine_code(file) || (is_code(file) && is_ignored(relative));
}

const std::vector<fs::path>& BorrowingWatch::edited_sources() {
  if (edited_sources_) return *edited_sources_;
  edited_sources_.emplace();
  checkouts_.change.walk([&](const fs::directory_entry& entry) {
    const fs::path relative = entry.path().lexically_relative(checkouts_.change.top);
    if (is_ignored(relative)) return false;
    // A submodule that the base has not checked out is no edit.
    if (is_folder(entry))
      return !is_present(entry.path() / ".git") || checkouts_.counterpart(relative / ".git");
    if (!is_build_input(entry)) return false;
    const auto own = checkouts_.counterpart(relative);
    if (!own || !same_content(entry, *own)) edited_sources_->push_back(relative);
    return false;
  });
  return *edited_sources_;
}

bool BorrowingWatch::may_hold_edits(const fs::path& built) {
  if (repository() && repository()->tracks(built)) return true;
  return is_vendored(built) ? std::ranges::any_of(edited_sources(), is_vendored)
                            : !edited_sources().empty();
}

BorrowingWatch::Use BorrowingWatch::use_of_copy(const fs::path& file,
                                                const fs::path& relative) const {
  const fs::path source = checkouts_.change.top / relative;
  if (!is_present(source)) return is_code(file) ? Use::Different : Use::Harmless;
  const auto own = checkouts_.counterpart(relative);
  return own && same_content(source, *own) ? Use::Harmless : Use::Different;
}

BorrowingWatch::Use BorrowingWatch::use_of(const fs::path& file) {
  for (const auto& [copy, source] : copies_) {
    if (is_within(file, copy))
      return use_of_copy(file, file == copy ? source : source / file.lexically_relative(copy));
  }
  if (!checkouts_.change.owns(file)) return Use::Harmless;
  const fs::path relative = file.lexically_relative(checkouts_.change.top);
  auto own = checkouts_.counterpart(relative);
  std::error_code absent;
  const bool is_linked = !own && fs::equivalent(file, checkouts_.other.top / relative, absent);
  if (is_linked && is_code(file) && !is_ignored(relative)) return Use::Different;
  const bool built = !own && is_built(file, relative);
  // The two sides may have been built in folders of different names.
  if (built && base_files_.contains(file.filename())) own = base_files_.at(file.filename());
  if (own) return same_content(file, *own) ? Use::Harmless : Use::Different;
  if (built) return may_hold_edits(relative) ? Use::Different : Use::Built;
  if (is_code(file)) return Use::AddedSource;
  return repository() && !is_ignored(relative) && repository()->tracks(relative) ? Use::AddedData
                                                                                 : Use::Harmless;
}

std::set<fs::path> BorrowingWatch::finish(const std::string& commands) {
  std::map<Use, std::set<fs::path>> uses;
  std::vector<fs::path> own_files;
  for (const fs::path& opened : watch_.finish()) {
    const fs::path file = source_of_bytecode(opened);
    if (!is_present(file)) continue;
    if (checkouts_.other.owns(file)) {
      own_files.push_back(file);
    } else {
      uses[use_of(file)].insert(file);
    }
  }

  // A file that the base lacks is a driver or a dependency, provided that the base's own files are
  // what it works on.
  const auto is_own_build = [&](const fs::path& file) {
    return is_built(file, file.lexically_relative(checkouts_.other.top));
  };
  const auto is_named = [&](const fs::path& file) {
    return contains(commands, file.filename().string()) ||
           std::ranges::count(words(commands), file.stem().string()) > 0;
  };
  std::set<fs::path> borrowed = uses[Use::Different];
  if (!borrowed.empty()) return borrowed;
  if (!uses[Use::Built].empty() && std::ranges::none_of(own_files, is_own_build))
    borrowed.merge(uses[Use::Built]);
  if (own_files.empty() || std::ranges::none_of(uses[Use::AddedSource], is_named))
    borrowed.merge(uses[Use::AddedSource]);
  // In a folder that both sides have, an unnamed file is one that the program picks up by itself.
  for (const fs::path& file : uses[Use::AddedData]) {
    const fs::path folder = file.parent_path().lexically_relative(checkouts_.change.top);
    if (own_files.empty() || (!is_named(file) && checkouts_.counterpart(folder)))
      borrowed.insert(file);
  }
  return borrowed;
}

}  // namespace kernelgate
