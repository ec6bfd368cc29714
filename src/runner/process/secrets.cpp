#include "runner/process/secrets.h"

#include <algorithm>
#include <fstream>

#include "runner/process/environment.h"
#include "util/error.h"
#include "util/io/sqlite.h"
#include "util/parsing/regex.h"
#include "util/text.h"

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

}  // namespace

bool is_secret(const std::string& name) {
  static const Regex kSecret(
      R"((?i)TOKEN($|_)|SECRET|PASSWORD|PASSWD|CREDENTIAL|(^|_)(API)?KEY($|_)|_PAT$|_JWT|(^|_)AUTH$)");
  return kSecret.found_in(name);
}

Secrets::Secrets(const StringMap& environment) {
  // A shorter value is a setting, and masking it garbles the log.
  constexpr size_t kShortest = 6;
  for (const StringMap* variables : {&environment, &own_environment()}) {
    for (const auto& [name, value] : *variables) {
      if (!is_secret(name)) continue;
      for (const auto line : split(value, '\n')) {
        if (trim(line).size() >= kShortest) values_.emplace_back(trim(line));
      }
    }
  }
  std::ranges::sort(values_, std::greater(), &std::string::size);
}

std::string Secrets::masked(std::string text) const {
  for (const auto& value : values_) {
    if (contains(text, value)) text = replace_all(std::move(text), value, "***");
  }
  return text;
}

bool Secrets::copy_masked(const fs::path& from, const fs::path& to) const {
  const size_t overlap = values_.empty() ? 0 : values_.front().size();
  std::ifstream input(from);
  std::ofstream output(to);
  std::string block(size_t{1} << 16U, '\0');
  std::string pending;
  bool found = false;
  while (input) {
    input.read(block.data(), std::ssize(block));
    pending.append(block, 0, static_cast<size_t>(input.gcount()));
    const size_t before = pending.size();
    pending = masked(std::move(pending));
    found = found || pending.size() != before;
    // The end may be the start of a secret.
    const size_t ready = pending.size() - (input ? std::min(overlap, pending.size()) : 0);
    output.write(pending.data(), static_cast<std::streamsize>(ready));
    pending.erase(0, ready);
  }
  if (!input.eof() || !output.flush())
    throw Error("cannot copy {} to {}: {}", from.string(), to.string(), system_error_text());
  return found;
}

void Secrets::publish_log(const fs::path& from, const fs::path& to) const {
  if (values_.empty()) return fs::rename(from, to);
  copy_masked(from, to);
  fs::remove(from);
}

bool Secrets::publish_file(const fs::path& from, const fs::path& to) const {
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
  return !copy_masked(from, to) || !fs::remove(to);
}

std::vector<std::string> Secrets::publish_capture(const fs::path& from, const fs::path& to) const {
  std::vector<std::string> withheld;
  for (const fs::path& file : files_under(from)) {
    const fs::path copy = to / file.lexically_relative(from);
    fs::create_directories(copy.parent_path());
    if (!publish_file(file, copy)) withheld.push_back(file.filename());
  }
  return withheld;
}

}  // namespace kernelgate
