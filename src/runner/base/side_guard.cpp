#include "runner/base/side_guard.h"

#include "runner/base/borrowing.h"
#include "runner/base/cmake_folders.h"
#include "runner/base/script_words.h"
#include "runner/process/lock.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

/// Executions of the change share their checkout, in this job and in others. Whoever has the
/// checkout exclusively knows that none of them is what opens a file.
FileLock take_checkout(const Checkout& checkout, FileLock::Mode mode) {
  const std::string name = "checkout-" + fingerprint(checkout.top.string());
  // Whoever waits holds the turnstile, so that sharers cannot keep the checkout for ever.
  FileLock turnstile(host_lock_path(name + ".next"));
  FileLock lock(host_lock_path(name + ".lock"));
  if (!turnstile.lock() || !lock.lock(mode)) throw Error("interrupted");
  return lock;
}

std::string borrowing_text(const std::set<fs::path>& files, const Checkout& change) {
  const fs::path& file = *files.begin();
  const bool is_copy = !change.owns(file) || contains(file.string(), "-packages/");
  std::string remedy =
      "Reach the file by a relative path or through {root}, also in scripts, links and RPATH, and "
      "have base.build make the base's own";
  if (file.extension() == ".py")
    remedy =
        "Reach the file by a relative path or through {root}; for a package, give the base an "
        "environment of its own in base.build";
  if (is_copy)
    remedy =
        "Both sides use this one installed copy. Install the change again if the copy is old, or "
        "install each side below its own {root}";
  if (outside_build(change, file))
    remedy =
        "Both sides use this one CMake build. Have base.build build the base inside its checkout, "
        "as with `cmake -B build`, and name the program by its absolute path";
  return fmt::format("the base ran the new code: it opened the change's `{}`{}. {}",
                     printable((is_copy ? file : file.lexically_relative(change.top)).string()),
                     files.size() > 1 ? " and " + count_of(files.size() - 1, "other file") : "",
                     remedy);
}

}  // namespace

std::vector<Invocation> SideGuard::commands_of(const Workload& workload, Side side) const {
  std::vector<Invocation> commands;
  for (const Stage stage : {Stage::Command, Stage::Server, Stage::Prepare, Stage::Accuracy}) {
    if (const Command command = workload.command_of(stage); !command.empty())
      commands.push_back(invocations_.local(command, side, &workload));
  }
  return commands;
}

void SideGuard::introduce(const Request& request, Redirect& redirect) {
  const Workload& workload = *request.workload;
  const CheckoutPair& checkouts = redirect.checkouts();
  Redirect::Scope& scope = redirect.scope(workload.id);
  if (std::exchange(scope.introduced, true)) return;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(checkouts.change.root, unreadable)) {
    const std::string name = entry.path().filename();
    // A `prepare` that names the environment may be about to install into it.
    if (is_python_environment(entry) && !is_present(checkouts.other.root / name) &&
        !contains(workload.prepare.text(), name))
      scope.lent.push_back(name);
  }
  const auto names = python_names(checkouts.change);
  std::vector<PythonImport> imports;
  std::set<fs::path> asked;
  for (const Invocation& command : commands_of(workload, request.side)) {
    for (const fs::path& python : names.empty() ? std::set<fs::path>{} : interpreters_of(command)) {
      if (asked.insert(python).second)
        std::ranges::copy(python_imports(python, command, names), std::back_inserter(imports));
    }
  }
  PythonSources sources = python_sources(checkouts, imports);
  scope.python_folders = std::move(sources.folders);
  if (request.side != Side::Base) return;
  for (const Invocation& command : commands_of(workload, Side::New)) {
    for (const fs::path& folder : outside_builds(checkouts.change, command))
      sources.copies.try_emplace(folder, folder.filename());
  }
  records_[workload.id] = {std::move(sources.copies)};
}

std::vector<fs::path> SideGuard::environments_in_scripts(
    std::span<const Workload> workloads) const {
  const auto installs = [](const std::string& word) {
    return word == "install" || word == "develop" || word == "sync";
  };
  std::set<std::string> parts;
  for (const Workload& workload : workloads) {
    for (const Invocation& command : commands_of(workload, Side::New)) {
      if (std::ranges::any_of(reachable_words(command), installs)) return {};
      for (const fs::path word : script_words(command)) parts.insert(word.begin(), word.end());
    }
  }
  std::vector<fs::path> environments;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(invocations_.checkout().root, unreadable)) {
    if (parts.contains(entry.path().filename()) && is_python_environment(entry))
      environments.push_back(entry);
  }
  std::ranges::sort(environments);
  return environments;
}

Invocation SideGuard::command_like(const Workload& workload, const Command& command, Side side) {
  if (Redirect* redirect = invocations_.redirect(side)) introduce({&workload, side}, *redirect);
  return invocations_.local(command, side, &workload);
}

std::optional<std::string> SideGuard::foreign_import(std::span<const Workload> workloads,
                                                     const fs::path& folder,
                                                     bool in_any_command) const {
  Checkout change = invocations_.checkout();
  change.foreign.push_back(folder);
  const auto names = python_names(change);
  if (names.empty()) return std::nullopt;
  const auto is_foreign = [&](const fs::path& path) {
    return is_within(path, folder) && !change.owns(path);
  };
  std::map<std::pair<fs::path, std::string>, std::vector<PythonImport>> answers;
  const auto look = [&](const fs::path& python,
                        const Invocation& command) -> std::optional<std::string> {
    const auto [answer, is_new] =
        answers.try_emplace({python, value_in(command.environment, "PYTHONPATH")});
    if (is_new) answer->second = python_imports(python, command, names);
    for (const PythonImport& import : answer->second) {
      const fs::path& from = import.is_copy() ? import.installed_from : import.location;
      if (!is_foreign(from) || (!in_any_command && is_beside_script(command, import.name)))
        continue;
      return fmt::format(
          "{0} now takes `{1}` from a base's checkout, because the base was installed into the "
          "environment that both sides use. To undo that, run `{0} -m pip install -e .` in this "
          "checkout. Then take the install out of base.build and prepare, since kernelgate points "
          "the base at its own source",
          shell_quote(python.string()), import.name);
    }
    return std::nullopt;
  };
  for (const Workload& workload : workloads) {
    for (Invocation& command : commands_of(workload, Side::New)) {
      if (in_any_command) command.environment.erase("PYTHONPATH");
      for (const fs::path& python : interpreters_of(command)) {
        if (auto found = look(python, command)) return found;
      }
    }
  }
  return std::nullopt;
}

Sample SideGuard::watched(const Request& request, const std::function<Sample()>& execute,
                          const std::function<void()>& start_over) {
  const Workload& workload = *request.workload;
  const CheckoutPair& checkouts = invocations_.redirect(Side::Base)->checkouts();
  std::string commands;
  for (const Invocation& command : commands_of(workload, Side::Base))
    commands += join(command.arguments, " ") + "\n";
  for (const auto& [name, value] : workload.env) commands += value + "\n";
  Sample sample;
  const auto borrowed_files = [&] {
    BorrowingWatch watch(checkouts, records_.at(workload.id).copies);
    sample = execute();
    auto files = watch.finish(commands);
    // Both sides get the change's profiler on purpose.
    if (!files.empty() && sample.ok() && request.purpose == Purpose::Kernels &&
        workload.profiler == Profiler::Rocprofv3)
      files.erase(fs::weakly_canonical(invocations_.profiler(workload).program()));
    saw_everything_ = saw_everything_ && watch.is_complete();
    return files;
  };
  auto files = borrowed_files();
  if (!files.empty() && !interrupted()) {
    // The watch does not say who opened a file, and an editor or another job may have.
    const FileLock alone = take_checkout(invocations_.checkout(), FileLock::Mode::Exclusive);
    start_over();
    const auto again = borrowed_files();
    std::erase_if(files, [&](const fs::path& file) { return !again.contains(file); });
  }
  if (!files.empty()) sample.borrowed = borrowing_text(files, checkouts.change);
  // The base's `prepare` may have installed the base for both sides.
  if (files.empty() && !workload.prepare.empty() && !invocations_.redirect(Side::New))
    sample.borrowed = foreign_import({&workload, 1}, checkouts.other.top).value_or("");
  return sample;
}

Sample SideGuard::supervise_base(const Request& request, const std::function<Sample()>& execute,
                                 const std::function<void()>& start_over) {
  const Workload& workload = *request.workload;
  BaseRecord& record = records_.at(workload.id);
  if (!record.borrowed.empty() || record.cleared.contains(request.purpose)) {
    Sample sample = execute();
    sample.borrowed = record.borrowed;
    return sample;
  }
  Sample sample = watched(request, execute, start_over);

  // A redirected folder may also have led to data that the base lacks. The paths as written will
  // do if the watch, which cannot see other hosts, finds them harmless.
  Redirect::Scope& scope = invocations_.redirect(Side::Base)->scope(workload.id);
  const bool was_redirected =
      !scope.suspended && !(scope.moved.empty() && scope.python_folders.empty());
  if (!sample.ok() && !interrupted() && was_redirected && workload.launcher.command.empty() &&
      record.tried_as_written.insert(request.purpose).second) {
    scope.suspended = true;
    start_over();
    Sample as_written = watched(request, execute, start_over);
    scope.suspended = as_written.ok() && as_written.borrowed.empty() && saw_everything_;
    if (scope.suspended) {
      sample = std::move(as_written);
      record.cleared.clear();
    } else {
      start_over();
    }
  }
  record.borrowed = sample.borrowed;
  if (sample.ok()) record.cleared.insert(request.purpose);
  return sample;
}

Sample SideGuard::supervise(const Request& request, const std::function<Sample()>& execute,
                            const std::function<void()>& start_over) {
  Redirect* redirect = invocations_.redirect(request.side);
  if (redirect != nullptr) introduce(request, *redirect);
  if (redirect != nullptr && request.side == Side::Base)
    return supervise_base(request, execute, start_over);
  const FileLock sharing = take_checkout(invocations_.checkout(), FileLock::Mode::Shared);
  return execute();
}

std::vector<std::string> SideGuard::notes() const {
  const Redirect* redirect = invocations_.redirect(Side::Base);
  auto notes = redirect == nullptr ? std::vector<std::string>{} : redirect->notes();
  if (!saw_everything_)
    notes.emplace_back(
        "⚠️ The base was watched for the use of only some of this checkout's files. Raise the "
        "limits in /proc/sys/fs/inotify, or set base.identity.");
  return notes;
}

}  // namespace kernelgate
