#pragma once

#include "runner/base/checkout.h"
#include "runner/base/open_watch.h"
#include "runner/git/repository.h"

namespace kernelgate {

/// Watches one execution of the base for the use of the change's files.
class BorrowingWatch {
 public:
  /// `copies` maps installed copies and outside builds of the change's code to their sources' paths
  /// from the top.
  BorrowingWatch(const CheckoutPair& checkouts, std::map<fs::path, fs::path> copies);

  /// Ends the watch, and returns the files that the base should not have used. `commands` is the
  /// text of what the base ran.
  std::set<fs::path> finish(const std::string& commands);

  [[nodiscard]] bool is_complete() const { return watch_.is_complete(); }

 private:
  /// What it means that the base opened a file of the change.
  enum class Use {
    Harmless,   ///< The base's own file is the same, or the file is shared data.
    Different,  ///< The base's own file differs, or would if the base had built it.
    // The base has no such file:
    AddedData,
    AddedSource,
    Built,  ///< And nothing that the change edits can have gone into the file.
  };

  bool watch_entry(const fs::directory_entry& entry);
  void watch_tree(const fs::path& path);
  [[nodiscard]] Use use_of(const fs::path& file);
  [[nodiscard]] Use use_of_copy(const fs::path& file, const fs::path& relative) const;
  [[nodiscard]] bool is_ignored(const fs::path& relative);
  [[nodiscard]] bool is_built(const fs::path& file, const fs::path& relative);
  [[nodiscard]] bool may_hold_edits(const fs::path& built);
  const std::vector<fs::path>& edited_sources();
  const std::optional<Repository>& repository();

  const CheckoutPair& checkouts_;
  std::map<fs::path, fs::path> copies_;
  std::map<fs::path, fs::path> base_files_;  ///< By file name.
  OpenWatch watch_;
  // Most executions open nothing of the change's, and then git is not asked.
  std::optional<std::optional<Repository>> repository_;
  std::vector<fs::path> ignored_;
  std::optional<std::vector<fs::path>> edited_sources_;
};

}  // namespace kernelgate
