#include "runner/process/lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "runner/process/environment.h"
#include "runner/process/signals.h"
#include "util/error.h"

namespace kernelgate {

FileLock::FileLock(const fs::path& path) {
  constexpr mode_t kReadableByAll = 0644;
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  // In /tmp, O_CREAT is refused for a file that another user made.
  file_ = Descriptor(open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, kReadableByAll));
  if (file_) fchmod(file_.get(), kReadableByAll);
  const bool exists = !file_ && errno == EEXIST;
  // NFS gives an exclusive lock only to a writer.
  for (const int mode : {O_RDWR, O_RDONLY}) {
    if (exists && !file_)
      file_ = Descriptor(open(path.c_str(), mode | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  }
  if (!file_) throw Error("{}: cannot open this lock: {}", path.string(), system_error_text());
}

bool FileLock::try_lock(Mode mode) {
  if (flock(file_.get(), (mode == Mode::Exclusive ? LOCK_EX : LOCK_SH) | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK) throw Error("cannot lock a file: {}", system_error_text());
  return false;
}

bool FileLock::lock(Mode mode) {
  constexpr double kPollSeconds = 0.02;
  const HeldSignals held;
  while (!try_lock(mode)) {
    if (interrupted()) return false;
    wait_for_event(kPollSeconds);
  }
  return true;
}

fs::path host_lock_path(const std::string& name) {
  const std::string folder = environment_value("KERNELGATE_LOCK_DIR");
  return fs::path(folder.empty() ? "/tmp" : folder) / ("kernelgate-" + name);
}

}  // namespace kernelgate
