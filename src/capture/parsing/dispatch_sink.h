#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "capture/builder.h"

namespace kernelgate {

/// Lets several threads add dispatches to a builder, in the order of their file.
class DispatchSink {
 public:
  /// Dispatches, each with the index of its process.
  using Batch = std::vector<std::pair<Dispatch, uint32_t>>;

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
  TraceBuilder& builder_;
  std::mutex mutex_;
  size_t next_ = 0;
  std::map<size_t, Batch> early_;
};

}  // namespace kernelgate
