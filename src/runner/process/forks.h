#pragma once

#include <functional>

namespace kernelgate {

/// Calls `task` with each index below `count` at once, each in a copy of this process, and waits
/// for all. An interruption is passed on to them. They can only answer through files.
void in_forks(size_t count, const std::function<void(size_t)>& task);

}  // namespace kernelgate
