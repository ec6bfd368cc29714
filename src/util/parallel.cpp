#include "util/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace kernelgate {

size_t usable_cores() {
  constexpr int kMostUseful = 8;
  cpu_set_t cores;
  const int count =
      sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : kMostUseful;
  return static_cast<size_t>(std::clamp(count, 1, kMostUseful));
}

void on_threads(size_t threads, const std::function<void()>& work) {
  std::mutex mutex;
  std::exception_ptr failure;
  const auto guarded = [&] {
    try {
      work();
    } catch (...) {
      const std::lock_guard lock(mutex);
      if (!failure) failure = std::current_exception();
    }
  };
  std::vector<std::jthread> others;
  others.reserve(threads);
  try {
    while (others.size() + 1 < threads) others.emplace_back(guarded);
  } catch (const std::system_error&) {
    others.shrink_to_fit();  // Under a limit on memory or processes, fewer threads must do.
  }
  guarded();
  others.clear();
  if (failure) std::rethrow_exception(failure);
}

void for_each_index(size_t count, const std::function<void(size_t)>& task, size_t threads) {
  std::atomic<size_t> next = 0;
  on_threads(std::min(threads, count), [&] {
    for (size_t index = next++; index < count; index = next++) task(index);
  });
}

}  // namespace kernelgate
