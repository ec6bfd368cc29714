#include "jobs/out_folder.h"

#include <unistd.h>

#include "util/error.h"

namespace kernelgate {
namespace {

fs::path created_out(const fs::path& out) {
  std::error_code error;
  if (fs::create_directories(out, error)) write_file(out / ".gitignore", "*\n");
  if (error || access(out.c_str(), W_OK) != 0)
    throw Error("--out {}: cannot write there: {}", out.string(),
                error ? error.message() : system_error_text());
  return fs::absolute(out);
}

bool is_held_by_another(FileLock& lock) {
  try {
    return !lock.try_lock();
  } catch (const Error&) {
    return false;  // Some cluster file systems have no locks.
  }
}

}  // namespace

OutFolder::OutFolder(const fs::path& out) : path_(created_out(out)), lock_(path_ / ".lock") {
  if (is_held_by_another(lock_))
    throw Error(
        "--out {}: another kernelgate job is using this folder; wait for that job, or give "
        "each job its own --out",
        out.string());
}

}  // namespace kernelgate
