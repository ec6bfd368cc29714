#pragma once

#include <atomic>
#include <optional>
#include <thread>

#include "runner/gpu/gpu.h"

namespace kernelgate {

/// Samples the GPU memory of the processes that begin to use these GPUs while it exists. In a
/// container the driver lists them under the host's ids, so they are known only by being new.
class GpuMemoryWatch {
 public:
  explicit GpuMemoryWatch(const std::vector<Gpu>& gpus);

  /// The largest sum over processes and GPUs so far. Nothing if the driver showed none.
  [[nodiscard]] std::optional<double> peak_bytes() const;

 private:
  std::atomic<uint64_t> peak_ = 0;
  std::jthread sampler_;
};

}  // namespace kernelgate
