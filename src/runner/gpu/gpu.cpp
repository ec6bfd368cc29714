#include "runner/gpu/gpu.h"

#include <algorithm>

#include "runner/process/environment.h"
#include "util/error.h"
#include "util/parsing/numbers.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

constexpr int kBusyLoadPercent = 10;

std::string sensor_text(const fs::path& path) {
  try {
    return std::string(trim(read_file(path)));
  } catch (const Error&) {
    return "";
  }
}

std::optional<int> sensor_integer(std::string_view text) {
  const auto value = parse_unsigned(text);
  return value && *value <= INT32_MAX ? std::optional(static_cast<int>(*value)) : std::nullopt;
}

/// A folder's entries. Numbered entries come in numeric order.
std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error))
    entries.push_back(*entry);
  std::ranges::sort(entries, {},
                    [](const fs::path& path) { return std::pair(path.native().size(), path); });
  return entries;
}

/// The GPUs that a *_VISIBLE_DEVICES list names. Like the runtime, stops at the first entry that
/// names no GPU.
std::vector<Gpu> chosen_gpus(const std::vector<Gpu>& gpus, const std::string& list) {
  std::vector<Gpu> chosen;
  for (const auto entry : split(list, ',')) {
    const auto by_id = std::ranges::find(gpus, lowercase(trim(entry)), [](const Gpu& gpu) {
      return fmt::format("gpu-{:016x}", gpu.unique_id);
    });
    const uint64_t index = parse_unsigned(trim(entry)).value_or(by_id - gpus.begin());
    if (index >= gpus.size()) break;
    chosen.push_back(gpus[index]);
  }
  return chosen;
}

std::optional<int> count_users(const Gpu& gpu) {
  std::error_code ignored;
  if (!fs::is_directory(gpu.processes, ignored)) return std::nullopt;
  const auto is_here = [&](const fs::path& queue) {
    return parse_unsigned(sensor_text(queue / "gpuid")) == gpu.id;
  };
  return std::ranges::count_if(entries_of(gpu.processes), [&](const fs::path& process) {
    return std::ranges::any_of(entries_of(process / "queues"), is_here);
  });
}

std::optional<int> current_mhz(const fs::path& levels) {
  static const Regex kCurrent(R"((?i)(\d+) *mhz *\*)");
  return sensor_integer(kCurrent.last_capture(sensor_text(levels)).value_or(""));
}

}  // namespace

fs::path sysfs_root() {
  return environment_value("KERNELGATE_SYSFS", "/sys");
}

std::string driver_version(const fs::path& sysfs) {
  const std::string own = sensor_text(sysfs / "module/amdgpu/version");
  return own.empty() && fs::exists(sysfs / "module/amdgpu")
             ? sensor_text("/proc/sys/kernel/osrelease")
             : own;
}

std::vector<Gpu> find_gpus(const fs::path& sysfs) {
  std::vector<Gpu> gpus;
  for (const fs::path& node : entries_of(sysfs / "class/kfd/kfd/topology/nodes")) {
    std::map<std::string, uint64_t> properties;
    const std::string text = sensor_text(node / "properties");
    for (const auto line : split(text, '\n')) {
      const auto parts = split(line, ' ');
      if (parts.size() == 2)
        properties[std::string(parts[0])] = parse_unsigned(parts[1]).value_or(0);
    }
    Gpu gpu{
        .id = parse_unsigned(sensor_text(node / "gpu_id")).value_or(0),
        .unique_id = properties["unique_id"],
        .folder = sysfs / fmt::format("class/drm/renderD{}/device", properties["drm_render_minor"]),
        .processes = sysfs / "class/kfd/kfd/proc"};
    if (gpu.id == 0 || properties["simd_count"] == 0) continue;
    const uint64_t version = properties["gfx_target_version"];
    gpu.device = {fmt::format("gfx{}{}{:x}", version / 10000, version / 100 % 100, version % 100),
                  sensor_text(gpu.folder / "product_name")};
    if (gpu.device.name.empty())
      gpu.device.name = fmt::format("device {:#06x}", properties["device_id"]);
    gpu.index = gpus.size();
    gpus.push_back(std::move(gpu));
  }
  return gpus;
}

std::vector<Gpu> visible_gpus(std::vector<Gpu> gpus, const StringMap& environment) {
  if (environment.contains("ROCR_VISIBLE_DEVICES"))
    gpus = chosen_gpus(gpus, environment.at("ROCR_VISIBLE_DEVICES"));
  for (const char* name : kHipVisibility) {
    if (!value_in(environment, name).empty()) return chosen_gpus(gpus, environment.at(name));
  }
  return gpus;
}

void show_only(StringMap& environment, const std::vector<Gpu>& gpus) {
  if (gpus.empty()) return;
  std::vector<std::string> indices;
  for (const Gpu& gpu : gpus) indices.push_back(std::to_string(gpu.index));
  for (const char* name : kHipVisibility) environment.erase(name);
  environment["ROCR_VISIBLE_DEVICES"] = join(indices, ",");
}

MachineState read_state(const Gpu& gpu) {
  std::optional<int> millidegrees;
  for (const fs::path& monitor : entries_of(gpu.folder / "hwmon")) {
    for (const char* sensor : {"temp1_input", "temp2_input", "temp3_input"})
      millidegrees = std::max(millidegrees, sensor_integer(sensor_text(monitor / sensor)));
  }
  MachineState state{
      .other_processes = count_users(gpu),
      .load_percent = sensor_integer(sensor_text(gpu.folder / "gpu_busy_percent")),
      .shader_mhz = current_mhz(gpu.folder / "pp_dpm_sclk"),
      .memory_mhz = current_mhz(gpu.folder / "pp_dpm_mclk"),
      .temperature_c = millidegrees ? std::optional(*millidegrees / 1000.0) : std::nullopt,
      .performance_level = sensor_text(gpu.folder / "power_dpm_force_performance_level")};
  // A process that merely holds the GPU open, such as a monitor, would be waited for in vain.
  state.busy =
      state.load_percent ? *state.load_percent >= kBusyLoadPercent : state.other_processes > 0;
  return state;
}

}  // namespace kernelgate
