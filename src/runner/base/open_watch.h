#pragma once

#include <map>
#include <set>
#include <thread>

#include "runner/process/signals.h"
#include "util/io/files.h"

namespace kernelgate {

/// Records which files in some folders are opened, by any process of this machine. That includes
/// processes in a container that has the folders mounted.
class OpenWatch {
 public:
  OpenWatch();

  /// Watches the files directly in a folder.
  void add(const fs::path& folder);

  /// Ends the watch, and returns the files that were opened and not written.
  std::set<fs::path> finish();

  /// False if the system's limits on inotify left some folder or event out.
  [[nodiscard]] bool is_complete() const { return has_all_folders_ && has_all_events_; }

 private:
  void read_events();

  HeldSignals held_;  ///< The reader inherits the mask, and so takes none of the program's signals.
  Descriptor inotify_;
  std::map<int, fs::path> folders_;
  bool has_all_folders_ = true;
  // Only the reader touches the next two members while it runs.
  std::map<std::pair<int, std::string>, uint32_t> events_;
  bool has_all_events_ = true;
  std::jthread reader_;  ///< Keeps the kernel's short queue from overflowing.
};

}  // namespace kernelgate
