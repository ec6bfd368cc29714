#pragma once

#include <functional>
#include <string>

#include "runner/gpu/gpu.h"
#include "runner/process/lock.h"

namespace kernelgate {

/// Tells the user what is going on.
using Announce = std::function<void(const std::string&)>;

/// While this object exists, no other kernelgate process of the host uses the GPU.
class GpuTurn {
 public:
  /// Waits for other kernelgate processes, then for the GPU's other users. The second wait is
  /// subtracted from `wait_budget_s`, and ends when the budget is used up. An interruption ends
  /// both waits.
  GpuTurn(const Gpu& gpu, double& wait_budget_s, const Announce& announce);

  [[nodiscard]] const MachineState& state() const { return state_; }

 private:
  FileLock lock_;
  MachineState state_;
};

}  // namespace kernelgate
