#include "runner/base/rebuild.h"

#include <sys/stat.h>

#include "util/text.h"

namespace kernelgate {
namespace {

bool is_log(const fs::path& file) {
  const fs::path ending = file.extension();
  std::error_code absent;
  return fs::equivalent(file, "/dev/stdout", absent) ||
         fs::equivalent(file, "/dev/stderr", absent) || fs::is_empty(file, absent) ||
         ((ending == ".log" || ending == ".out" || ending == ".err") && !is_code(file));
}

}  // namespace

FileChange last_change_of(const fs::path& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) return {};
  // Unlike the time of modification, this time is not kept by `cp -p` or an unpacked archive.
  return {int64_t{status.st_ctim.tv_sec} * 1'000'000'000 + status.st_ctim.tv_nsec, file};
}

FileChange last_change_in(const Checkout& checkout) {
  FileChange latest;
  checkout.walk([&](const fs::directory_entry& entry) {
    std::error_code absent;
    if (entry.is_directory(absent) && !entry.is_symlink(absent))
      return entry.path().filename() != "__pycache__";
    FileChange change = last_change_of(entry);
    if (change.time_ns > latest.time_ns && !is_log(entry)) latest = std::move(change);
    return false;
  });
  return latest;
}

std::vector<FileChange> program_stamps(const InvocationBuilder& invocations,
                                       const std::vector<Workload>& workloads) {
  std::set<fs::path> files;
  const auto add_named = [&](const Invocation& command, const std::string& word) {
    if (is_present(command.directory / word)) {
      files.insert(command.directory / word);
    } else if (!contains(word, "/")) {
      files.insert(find_program(word, command.directory, command.environment).value_or(""));
    }
  };
  for (const Workload& workload : workloads) {
    for (const Stage stage : {Stage::Prepare, Stage::Server, Stage::Command, Stage::Accuracy}) {
      const Invocation command =
          invocations.local(workload.command_of(stage), Side::New, &workload);
      for (const std::string& word : command_words(command)) add_named(command, word);
      for (const char* name : {"LD_LIBRARY_PATH", "PYTHONPATH"}) {
        const std::string folders = value_in(command.environment, name);
        for (const auto folder : split(folders, ':')) {
          if (folder.empty()) continue;
          walk_folder(command.directory / folder, [&](const fs::directory_entry& entry) {
            files.insert(entry);
            return false;
          });
        }
      }
    }
  }
  std::vector<FileChange> stamps;
  for (const fs::path& file : files) {
    if (is_code(file)) stamps.push_back(last_change_of(file));
  }
  return stamps;
}

}  // namespace kernelgate
