#pragma once

// AMD GPUs as the kernel driver shows them. Any file there may be missing or unreadable.

#include <cstdint>
#include <string>
#include <vector>

#include "model/sample.h"
#include "util/files.h"

namespace kernelgate {

struct Gpu {
  Device device;
  uint64_t id = 0;         ///< The driver's number for it.
  uint64_t unique_id = 0;  ///< Zero on some models.
  fs::path folder;         ///< Its sensors.
  fs::path processes;      ///< The driver's list of the processes that use any GPU.
};

/// `/sys`, or `$KERNELGATE_SYSFS` where that is mounted elsewhere.
fs::path sysfs_root();

/// amdgpu's own version, else the kernel's that it is part of. Empty if it is not loaded.
std::string driver_version(const fs::path& sysfs);

/// In the order in which the runtime numbers them.
std::vector<Gpu> find_gpus(const fs::path& sysfs);

/// Those that a program with this environment sees, in its order.
std::vector<Gpu> visible_gpus(std::vector<Gpu> gpus, const StringMap& environment);

/// Take it while nothing of ours runs: in a container, our processes cannot be told from others.
MachineState read_state(const Gpu& gpu);

}  // namespace kernelgate
