#include "runner/base/open_watch.h"

#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <condition_variable>
#include <cstring>

namespace kernelgate {

OpenWatch::OpenWatch()
    : inotify_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)),
      reader_([this](const std::stop_token& stop) {
        // Waking for each event would take time from the workload.
        constexpr std::chrono::milliseconds kInterval{20};
        std::mutex mutex;
        std::condition_variable_any stopped;
        for (std::unique_lock lock(mutex); !stop.stop_requested(); read_events())
          stopped.wait_for(lock, stop, kInterval, [] { return false; });
      }) {}

void OpenWatch::add(const fs::path& folder) {
  const int watch =
      inotify_add_watch(inotify_.get(), folder.c_str(), IN_OPEN | IN_CLOSE_WRITE | IN_ONLYDIR);
  if (watch >= 0) folders_.try_emplace(watch, folder);
  if (watch < 0 && (!inotify_ || errno == ENOSPC || errno == ENOMEM)) has_all_folders_ = false;
}

void OpenWatch::read_events() {
  std::array<char, size_t{1} << 16U> buffer{};
  for (ssize_t size = 0; (size = read(inotify_.get(), buffer.data(), buffer.size())) > 0;) {
    for (const char* next = buffer.data(); next < buffer.data() + size;) {
      inotify_event event{};
      std::memcpy(&event, next, sizeof(event));
      next += sizeof(event);
      if ((event.mask & IN_Q_OVERFLOW) != 0) has_all_events_ = false;
      if (event.len > 0) events_[{event.wd, next}] |= event.mask;
      next += event.len;
    }
  }
}

std::set<fs::path> OpenWatch::finish() {
  reader_ = {};
  read_events();
  std::set<fs::path> files;
  for (const auto& [file, mask] : events_) {
    if (mask == IN_OPEN) files.insert(folders_.at(file.first) / file.second);
  }
  return files;
}

}  // namespace kernelgate
