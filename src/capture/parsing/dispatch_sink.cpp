#include "capture/parsing/dispatch_sink.h"

namespace kernelgate {

void DispatchSink::add(size_t number, Batch& batch) {
  const std::lock_guard lock(mutex_);
  early_[number].swap(batch);
  while (auto due = early_.extract(next_)) {
    for (const auto& [dispatch, process] : due.mapped())
      builder_.trace().processes[process].dispatches.push_back(dispatch);
    batch.swap(due.mapped());  // Hands storage back for the next batch.
    ++next_;
  }
  batch.clear();
}

}  // namespace kernelgate
