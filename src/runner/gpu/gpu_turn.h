#pragma once

#include <functional>
#include <string>

#include "runner/gpu/gpu.h"
#include "runner/process/lock.h"

namespace kernelgate {

/// Tells the user what is going on.
using Announce = std::function<void(const std::string&)>;

/// The sole use of a GPU among all kernelgate processes of a host, for as long as it exists.
class GpuTurn {
 public:
  /// Waits for its turn, then for other users of the GPU to finish. The second wait is taken out
  /// of `wait_budget_s`, and ends when that is used up. Both end on an interruption.
  GpuTurn(const Gpu& gpu, double& wait_budget_s, const Announce& announce);

  [[nodiscard]] const MachineState& state() const { return state_; }

 private:
  FileLock lock_;
  MachineState state_;
};

}  // namespace kernelgate
