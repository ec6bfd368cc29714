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

/// The place of the only GPU whose UUID starts with `prefix`, or else the number of GPUs.
size_t place_of_uuid(const std::vector<Gpu>& gpus, const std::string& prefix) {
  const auto matches = [&](const Gpu& gpu) {
    return gpu.unique_id != 0 && prefix.size() > std::string_view("gpu-").size() &&
           fmt::format("gpu-{:016x}", gpu.unique_id).starts_with(prefix);
  };
  if (std::ranges::count_if(gpus, matches) != 1) return gpus.size();
  return static_cast<size_t>(std::ranges::find_if(gpus, matches) - gpus.begin());
}

/// The GPUs that a *_VISIBLE_DEVICES list names. Like the runtime, stops at the first entry that
/// names no GPU.
std::vector<Gpu> chosen_gpus(const std::vector<Gpu>& gpus, const std::string& list) {
  std::vector<Gpu> chosen;
  for (const auto entry : split(list, ',')) {
    const uint64_t index =
        parse_unsigned(trim(entry)).value_or(place_of_uuid(gpus, lowercase(trim(entry))));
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

/// A node of the driver's topology. A property that the node lacks is zero.
class TopologyNode {
 public:
  explicit TopologyNode(const fs::path& folder)
      : id_(parse_unsigned(sensor_text(folder / "gpu_id")).value_or(0)) {
    const std::string text = sensor_text(folder / "properties");
    for (const auto line : split(text, '\n')) {
      const auto parts = split(line, ' ');
      if (parts.size() == 2)
        properties_[std::string(parts[0])] = parse_unsigned(parts[1]).value_or(0);
    }
  }

  [[nodiscard]] uint64_t id() const { return id_; }
  uint64_t operator[](const std::string& name) const {
    return properties_.contains(name) ? properties_.at(name) : 0;
  }
  [[nodiscard]] std::string render_name() const {
    return fmt::format("renderD{}", (*this)["drm_render_minor"]);
  }
  /// The PCI address. The driver puts a partition's number in place of the function, which is 0.
  [[nodiscard]] std::string card_address() const {
    const uint64_t location = (*this)["location_id"];
    return location == 0 ? ""
                         : fmt::format("{:04x}:{:02x}:{:02x}.0", (*this)["domain"],
                                       (location >> 8U) & 0xFFU, (location >> 3U) & 0x1FU);
  }

 private:
  uint64_t id_;
  std::map<std::string, uint64_t> properties_;
};

/// Only the first partition of a GPU has the card's name and sensors behind its render node.
fs::path sensor_folder(const fs::path& sysfs, const TopologyNode& node,
                       const std::vector<TopologyNode>& same_card) {
  const auto own = [&](const TopologyNode& each) {
    return sysfs / "class/drm" / each.render_name() / "device";
  };
  std::vector folders{own(node)};
  if (!node.card_address().empty())
    folders.push_back(sysfs / "bus/pci/devices" / node.card_address());
  std::ranges::transform(same_card, std::back_inserter(folders), own);
  const auto found = std::ranges::find_if(folders, [](const fs::path& folder) {
    std::error_code absent;
    return fs::exists(folder / "product_name", absent) ||
           fs::exists(folder / "gpu_busy_percent", absent);
  });
  return found == folders.end() ? folders.front() : *found;
}

Gpu gpu_of(const fs::path& sysfs, const TopologyNode& node, const std::vector<TopologyNode>& all) {
  std::vector<TopologyNode> same_card;
  std::ranges::copy_if(all, std::back_inserter(same_card), [&](const TopologyNode& other) {
    return !node.card_address().empty() && other.card_address() == node.card_address();
  });
  Gpu gpu{.id = node.id(),
          .unique_id = node["unique_id"],
          .folder = sensor_folder(sysfs, node, same_card),
          .render_node = sysfs.parent_path() / "dev/dri" / node.render_name(),
          .processes = sysfs / "class/kfd/kfd/proc"};
  const std::string mode = sensor_text(gpu.folder / "current_compute_partition");
  gpu.is_partition = mode.ends_with("PX") ? mode != "SPX" : same_card.size() > 1;
  const uint64_t version = node["gfx_target_version"];
  gpu.device = {fmt::format("gfx{}{}{:x}", version / 10000, version / 100 % 100, version % 100),
                sensor_text(gpu.folder / "product_name"), static_cast<int>(node["simd_count"])};
  if (gpu.device.name.empty()) gpu.device.name = fmt::format("device {:#06x}", node["device_id"]);
  // The name is all that the history and older baselines know a GPU by.
  constexpr uint64_t kSimdsPerCu = 4;
  if (gpu.is_partition)
    gpu.device.name += fmt::format(" (partition of {} CUs)", node["simd_count"] / kSimdsPerCu);
  return gpu;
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
  std::vector<TopologyNode> nodes;
  for (const fs::path& folder : entries_of(sysfs / "class/kfd/kfd/topology/nodes")) {
    if (TopologyNode node(folder); node.id() != 0 && node["simd_count"] != 0)
      nodes.push_back(std::move(node));
  }
  std::vector<Gpu> gpus;
  for (const TopologyNode& node : nodes) gpus.push_back(gpu_of(sysfs, node, nodes));
  // The runtime skips a GPU without a render node. If none has one, `doctor` is to say that.
  const auto is_absent = [](const Gpu& gpu) {
    std::error_code unreadable;
    return !fs::exists(gpu.render_node, unreadable);
  };
  if (!std::ranges::all_of(gpus, is_absent)) std::erase_if(gpus, is_absent);
  for (size_t i = 0; i < gpus.size(); ++i) gpus[i].index = i;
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

void show_only(StringMap& environment, const std::vector<Gpu>& gpus, const std::vector<Gpu>& all) {
  if (gpus.empty() || gpus.size() == visible_gpus(all, environment).size()) return;
  std::vector<std::string> indices;
  std::vector<std::string> places;
  for (const Gpu& gpu : gpus) {
    places.push_back(std::to_string(indices.size()));
    indices.push_back(std::to_string(gpu.index));
  }
  environment["ROCR_VISIBLE_DEVICES"] = join(indices, ",");
  // Ray refuses ROCr's variable without HIP's, and a CUDA variable that differs from HIP's.
  environment["HIP_VISIBLE_DEVICES"] = join(places, ",");
  if (environment.contains("CUDA_VISIBLE_DEVICES"))
    environment["CUDA_VISIBLE_DEVICES"] = join(places, ",");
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
  // The load may be that of another partition.
  if (gpu.is_partition && state.other_processes == 0) state.busy = false;
  return state;
}

std::map<std::string, uint64_t> gpu_memory_by_process(const std::vector<Gpu>& gpus) {
  std::map<std::string, uint64_t> bytes;
  for (const Gpu& gpu : gpus) {
    for (const fs::path& process : entries_of(gpu.processes))
      bytes[process.filename()] +=
          parse_unsigned(sensor_text(process / ("vram_" + std::to_string(gpu.id)))).value_or(0);
  }
  return bytes;
}

}  // namespace kernelgate
