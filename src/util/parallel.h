#pragma once

#include <cstddef>
#include <functional>

namespace kernelgate {

/// The cores that this process may use, up to as many as memory keeps busy.
size_t usable_cores();

/// Calls `work` on up to `threads` threads at once, this one among them, and waits for all. Then it
/// throws what the first of them threw.
void on_threads(size_t threads, const std::function<void()>& work);

/// Calls `task` with each index below `count`, in no order.
void for_each_index(size_t count, const std::function<void(size_t)>& task,
                    size_t threads = usable_cores());

}  // namespace kernelgate
