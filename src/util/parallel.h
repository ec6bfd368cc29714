#pragma once

#include <cstddef>
#include <functional>

namespace kernelgate {

/// The number of cores that this process may use, but no more than memory can keep busy.
size_t usable_cores();

/// Calls `work` on up to `threads` threads at once, the calling thread among them, and waits for
/// all. Then rethrows an exception, if any of the calls threw one.
void on_threads(size_t threads, const std::function<void()>& work);

/// Calls `task` with each index below `count`, in no order.
void for_each_index(size_t count, const std::function<void(size_t)>& task,
                    size_t threads = usable_cores());

}  // namespace kernelgate
