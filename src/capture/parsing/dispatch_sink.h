#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "capture/builder.h"

namespace kernelgate {

/// Lets several threads add dispatches to a builder, in the order of their file.
class DispatchSink {
 public:
  struct Batch {
    std::vector<Dispatch> dispatches;
    /// Each process's index, after the number of dispatches that come before its own.
    std::vector<std::pair<size_t, uint32_t>> processes;

    void add(const Dispatch& dispatch, uint32_t process) {
      if (processes.empty() || processes.back().second != process)
        processes.emplace_back(dispatches.size(), process);
      dispatches.push_back(dispatch);
    }
  };

  explicit DispatchSink(TraceBuilder& builder) : builder_(builder) {}

  template <typename Use>
  auto with_builder(Use use) {
    const std::lock_guard lock(mutex_);
    return use(builder_);
  }

  /// Batches are numbered from zero, and may come in any order. Leaves this one empty.
  void add(size_t number, Batch& batch);

 private:
  void append(const Batch& batch);

  TraceBuilder& builder_;
  std::mutex mutex_;
  size_t next_ = 0;
  std::map<size_t, Batch> early_;
};

}  // namespace kernelgate
