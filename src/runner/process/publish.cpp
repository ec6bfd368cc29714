#include "runner/process/publish.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "util/error.h"
#include "util/io/sqlite.h"
#include "util/secrets.h"

namespace kernelgate {
namespace {

void clear_environments(const fs::path& rocpd) {
  Database database(rocpd, Database::Access::Write);
  for (const auto& suffix : table_suffixes(database, "rocpd_info_process")) {
    database.execute(
        fmt::format("UPDATE {} SET environment = '{{}}', extdata = '{{}}', command = ''",
                    sql_identifier("rocpd_info_process" + suffix)));
  }
  database.execute("VACUUM");  // Without VACUUM, free pages keep the old values.
}

/// Passes a file of any size to `sink`, masked. Returns whether the file held a secret.
bool stream_masked(const fs::path& file, const TextSink& sink) {
  constexpr size_t kLongestSecret = size_t{1} << 16U;
  std::ifstream input(file);
  std::string block(4 * kLongestSecret, '\0');
  std::string pending;
  bool found = false;
  const auto pass_on = [&](size_t length) {
    const std::string safe = masked_fully(pending.substr(0, length));
    found = found || std::string_view(pending).substr(0, length) != safe;
    sink(safe);
    pending.erase(0, length);
  };
  while (input) {
    input.read(block.data(), std::ssize(block));
    pending.append(block, 0, static_cast<size_t>(input.gcount()));
    // No secret spans lines. An endless line is cut after masking, and keeps its end for later.
    pass_on(pending.rfind('\n') + 1);
    if (pending.size() < block.size()) continue;
    const std::string safe = masked_fully(pending);
    found = found || safe != pending;
    pending = safe;
    pass_on(pending.size() - std::min(pending.size(), kLongestSecret));
  }
  if (!input.eof()) throw Error("{}: cannot read: {}", file.string(), system_error_text());
  pass_on(pending.size());
  return found;
}

void copy_masked(const fs::path& from, const fs::path& to) {
  std::ofstream output(to);
  stream_masked(from, [&](std::string_view piece) { output << piece; });
  if (!output.flush()) throw Error("{}: cannot write: {}", to.string(), system_error_text());
}

/// Returns whether the file could be made safe, and was copied.
bool publish_file(const fs::path& from, const fs::path& to) {
  if (fs::is_symlink(from) || from.string().ends_with("_config.json")) return false;
  if (!is_database(from)) {
    // Masking works only on text that is neither compressed nor in UTF-16.
    std::string start(4096, ' ');
    std::ifstream(from).read(start.data(), std::ssize(start));
    const bool is_text =
        std::ranges::none_of(start, [](unsigned char c) { return c < '\t' || c == 0x1F; });
    if (is_text) copy_masked(from, to);
    return is_text;
  }
  try {
    clear_environments(from);
  } catch (const Error&) {
    return false;
  }
  // Masking breaks a database, so a database that still holds a secret is withheld.
  return !stream_masked(from, [](std::string_view /*piece*/) {}) &&
         fs::copy_file(from, to, fs::copy_options::overwrite_existing);
}

}  // namespace

RawLog::RawLog(fs::path published) : published_(std::move(published)) {
  fs::create_directories(published_.parent_path());
  std::string name = published_.parent_path() / ".raw-XXXXXX";
  file_ = Descriptor(mkostemp(name.data(), O_CLOEXEC));
  if (!file_) throw Error("{}: cannot write: {}", published_.string(), system_error_text());
  unlink(name.c_str());
}

fs::path RawLog::path() const {
  return fmt::format("/proc/self/fd/{}", file_.get());
}

void RawLog::publish() const {
  copy_masked(path(), published_);
}

std::vector<std::string> publish_capture(const fs::path& from, const fs::path& to) {
  std::vector<std::string> withheld;
  for (const fs::path& file : files_under(from)) {
    const fs::path copy = to / masked(file.lexically_relative(from));
    fs::create_directories(copy.parent_path());
    if (!publish_file(file, copy)) withheld.push_back(file.filename());
  }
  return withheld;
}

}  // namespace kernelgate
