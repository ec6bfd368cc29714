#include "runner/gpu/memory_watch.h"

#include <condition_variable>
#include <mutex>

#include "runner/process/signals.h"

namespace kernelgate {

GpuMemoryWatch::GpuMemoryWatch(const std::vector<Gpu>& gpus) {
  if (gpus.empty()) return;
  const HeldSignals held;  // The thread inherits the mask, and so leaves the signals to this one.
  sampler_ = std::jthread(
      [this, gpus, earlier = gpu_memory_by_process(gpus)](const std::stop_token& stop) {
        constexpr std::chrono::milliseconds kInterval(50);
        std::mutex mutex;
        std::unique_lock lock(mutex);
        while (!std::condition_variable_any().wait_for(lock, stop, kInterval,
                                                       [&] { return stop.stop_requested(); })) {
          uint64_t bytes = 0;
          for (const auto& [process, used] : gpu_memory_by_process(gpus))
            bytes += earlier.contains(process) ? 0 : used;
          peak_ = std::max(peak_.load(), bytes);
        }
      });
}

std::optional<double> GpuMemoryWatch::peak_bytes() const {
  return peak_ > 0 ? std::optional(static_cast<double>(peak_)) : std::nullopt;
}

}  // namespace kernelgate
