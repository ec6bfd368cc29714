#include "capture/parsing/dispatch_sink.h"

namespace kernelgate {

void DispatchSink::add(size_t number, Batch& batch) {
  const std::lock_guard lock(mutex_);
  if (number == next_) {
    append(batch);
    for (++next_; early_.contains(next_); ++next_) append(early_.extract(next_).mapped());
  } else {
    early_.emplace(number, batch);
  }
  batch.dispatches.clear();
  batch.processes.clear();
}

void DispatchSink::append(const Batch& batch) {
  for (size_t i = 0; i < batch.processes.size(); ++i) {
    const auto [from, process] = batch.processes[i];
    const size_t to =
        i + 1 < batch.processes.size() ? batch.processes[i + 1].first : batch.dispatches.size();
    builder_.trace().processes[process].dispatches.append(
        std::span(batch.dispatches).subspan(from, to - from));
  }
}

}  // namespace kernelgate
