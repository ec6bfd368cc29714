#pragma once

#include <functional>

namespace kernelgate {

/// Calls `task` with each index below `count` at once, each in a fork of this process, and waits
/// for all forks. An interruption is passed on to the forks. A task can return results only through
/// files.
void in_forks(size_t count, const std::function<void(size_t)>& task);

}  // namespace kernelgate
