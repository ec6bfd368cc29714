#include "util/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>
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
  // Under a limit on memory or processes, std::async defers the call instead of failing.
  std::vector<std::future<void>> others;
  while (others.size() + 1 < threads) others.push_back(std::async(std::cref(work)));
  work();
  for (auto& other : others) other.get();
}

void for_each_index(size_t count, const std::function<void(size_t)>& task, size_t threads) {
  std::atomic<size_t> next = 0;
  on_threads(std::min(threads, count), [&] {
    for (size_t index = next++; index < count; index = next++) task(index);
  });
}

}  // namespace kernelgate
