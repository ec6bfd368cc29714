#pragma once

// AMD GPUs as the kernel driver shows them in sysfs, where any file may be missing or unreadable.

#include <cstdint>
#include <string>
#include <vector>

#include "model/sample.h"
#include "util/io/files.h"

namespace kernelgate {

/// The first of these variables that is set chooses among the GPUs that ROCR_VISIBLE_DEVICES
/// leaves.
inline constexpr std::array kHipVisibility{"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"};

struct Gpu {
  Device device;
  size_t index = 0;        ///< The GPU's position among all GPUs of the host.
  uint64_t id = 0;         ///< The driver's number for the GPU.
  uint64_t unique_id = 0;  ///< Zero on some models.
  fs::path folder;         ///< The folder with the GPU's sensors.
  fs::path render_node;
  bool is_partition = false;  ///< If set, the sensors are those of the whole GPU.
  fs::path processes;         ///< The driver's list of the processes that use any GPU.
};

/// `/sys`, or `$KERNELGATE_SYSFS` where sysfs is mounted elsewhere.
fs::path sysfs_root();

/// amdgpu's own version, or the Linux version for the in-tree driver. Empty if amdgpu is not
/// loaded.
std::string driver_version(const fs::path& sysfs);

/// The GPUs that were passed in, in the order in which the runtime numbers them.
std::vector<Gpu> find_gpus(const fs::path& sysfs);

/// The GPUs that a program with this environment sees, in the program's order.
std::vector<Gpu> visible_gpus(std::vector<Gpu> gpus, const StringMap& environment);

/// Hides every one of `all` but `gpus`. Does nothing if `gpus` is empty, or is all that is visible.
void show_only(StringMap& environment, const std::vector<Gpu>& gpus, const std::vector<Gpu>& all);

/// The bytes that each process holds on these GPUs, by the driver's name for the process.
std::map<std::string, uint64_t> gpu_memory_by_process(const std::vector<Gpu>& gpus);

/// Reads the GPU's sensors. Call this while no workload runs: in a container, the gate's processes
/// cannot be told from other processes.
MachineState read_state(const Gpu& gpu);

}  // namespace kernelgate
