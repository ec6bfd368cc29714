#pragma once

// AMD GPUs as the kernel driver shows them. Any file there may be missing or unreadable.

#include <cstdint>
#include <string>
#include <vector>

#include "model/sample.h"
#include "util/io/files.h"

namespace kernelgate {

/// The first that is set chooses among the GPUs that ROCR_VISIBLE_DEVICES leaves.
inline constexpr std::array kHipVisibility{"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES",
                                           "GPU_DEVICE_ORDINAL"};

struct Gpu {
  Device device;
  size_t index = 0;        ///< Among all of the host.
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

/// Hides all other GPUs. Does nothing if there are none to show.
void show_only(StringMap& environment, const std::vector<Gpu>& gpus);

/// Take it while nothing of ours runs: in a container, our processes cannot be told from others.
MachineState read_state(const Gpu& gpu);

}  // namespace kernelgate
