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
    /// For each run of one process's dispatches: where the run starts, and the process's index.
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

  /// Takes a batch's dispatches and empties the batch. Batches count from zero and come in any
  /// order.
  void add(size_t number, Batch& batch);

 private:
  void append(const Batch& batch);

  TraceBuilder& builder_;
  std::mutex mutex_;
  size_t next_ = 0;
  std::map<size_t, Batch> early_;
};

}  // namespace kernelgate
