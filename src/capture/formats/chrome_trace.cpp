// Chrome traces, as PyTorch, JAX, ONNX Runtime and the legacy rocprof write them.

#include <array>
#include <set>

#include "capture/format.h"
#include "capture/formats/chrome_event.h"
#include "util/error.h"
#include "util/parsing/numbers.h"
#include "util/parsing/regex.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

enum class EventKind { Other, Kernel, CpuNode, GpuNode, Copy, Call, Range, Iteration };

constexpr std::string_view kNodeEnding = "_kernel_time";

/// True for "Memcpy HtoD (Host -> Device)" and "hipMemsetAsync", but not for a kernel's signature.
bool is_copy_name(std::string_view name) {
  if (name.starts_with("hip")) name.remove_prefix(3);
  return name == "memcpy" ||
         ((name.starts_with("Memcpy") || name.starts_with("Memset")) &&
          name.substr(0, name.find(' ')).find_first_of("_(<") == std::string_view::npos);
}

/// What the legacy rocprof's --hip-trace lists on a GPU.
EventKind kind_on_traced_gpu(std::string_view name) {
  static const Regex kCopy(R"(\A(Copy[A-Za-z]+To[A-Z][A-Za-z0-9]+|FillBuffer)\z)");
  if (name == kBarrierName || name == "Marker") return EventKind::Other;
  return kCopy.found_in(name) ? EventKind::Copy : EventKind::Kernel;
}

class ChromeTrace {
 public:
  explicit ChromeTrace(TraceBuilder& builder) : builder_(builder) {
    for (ChromeEvent& event : events_) event.records.each([this, &event] { add(event); });
    JsonRecords& devices = layout_.records("deviceProperties[]");
    devices.each([this, id = devices.field("id"), name = devices.field("name"),
                  major = devices.field("computeMajor"), minor = devices.field("computeMinor"),
                  warp = devices.field("warpSize")] {
      const auto number = [](const JsonField* field) {
        return parse_number(field->text()).value_or(0);
      };
      const bool nvidia =
          number(warp) == 32 && !contains(name->text(), "AMD") && !contains(name->text(), "Radeon");
      models_[id->string()] = {
          nvidia ? fmt::format("sm_{:g}{:g}", number(major), number(minor)) : "",
          valid_utf8(name->text())};
    });
    layout_.each(
        [this, rank = layout_.field("distributedInfo.rank"), host = layout_.field("host_name")] {
          rank_ = rank->text();
          // Ranks are numbered across hosts, and order the GPUs by themselves.
          if (rank->present() || host->present())
            builder_.set_host(rank->present() ? "" : host->string());
        });
  }

  void read(const fs::path& path) {
    constexpr size_t kMostThatXlaWrites = 1'000'000;
    builder_.process_index("");
    layout_.read(path, builder_.settings().block_bytes);
    if (!gpu_processes_.empty() && complete_events_ == kMostThatXlaWrites)
      throw Error("{}: XLA stopped at its limit of a million events; profile fewer steps",
                  path.string());
    // Without the GPU's own events, ONNX Runtime's GPU nodes show only how long launching took.
    if (uses_.empty() && !saw_gpu_node_ && !cpu_nodes_.empty()) {
      models_["cpu"] = {"cpu", ""};
      places_[{"", "cpu"}] = 0;
      for (Dispatch& node : cpu_nodes_)
        node.variant = uses_.try_emplace({node.variant}, uses_.size()).first->second;
      builder_.process().dispatches = std::move(cpu_nodes_);
    }
    resolve_variants();
  }

 private:
  using Place = std::pair<std::string, std::string>;  ///< A rank and a device.

  [[nodiscard]] EventKind kind_in_xla(const ChromeEvent& event) const {
    // TensorFlow gives a launch on the host the details of what it launched.
    const bool on_host = host_processes_.contains(event.pid->text());
    if (on_host && event.correlation_id->present()) return EventKind::Call;
    if (event.copy_details->present() || event.fill_details->present()) return EventKind::Copy;
    if (event.kernel_details->present() && !on_host) return EventKind::Kernel;
    if (gpu_processes_.contains(event.pid->text())) {
      if (!streams_.contains({event.pid->string(), event.tid->string()})) return EventKind::Other;
      return is_copy_name(event.name->text()) ? EventKind::Copy : EventKind::Kernel;
    }
    if (event.step->present()) return EventKind::Iteration;
    return event.correlation_id->present() ? EventKind::Call : EventKind::Other;
  }

  [[nodiscard]] EventKind kind_of(const ChromeEvent& event) const {
    const std::string_view category = event.category->text();
    const std::string_view name = event.name->text();
    if (category.empty() && event.kernel_name->present()) return EventKind::Kernel;
    if (category.empty())
      return event.traced_gpu->present() ? kind_on_traced_gpu(name) : kind_in_xla(event);
    if (category == "kernel" || category == "Kernel")
      return is_copy_name(name) ? EventKind::Copy : EventKind::Kernel;
    if (category == "cuda_runtime" || category == "cuda_driver" || category == "Runtime")
      return EventKind::Call;
    if (category.starts_with("gpu_mem") || is_copy_name(category)) return EventKind::Copy;
    if (category == "gpu_user_annotation") return EventKind::Other;
    if (name.starts_with("ProfilerStep#") || (category == "Session" && name == "model_run"))
      return EventKind::Iteration;
    if (category == "Node" && name.ends_with(kNodeEnding))
      return event.provider->text() == "CPUExecutionProvider" ? EventKind::CpuNode
                                                              : EventKind::GpuNode;
    return category == "user_annotation" ? EventKind::Range : EventKind::Other;
  }

  void add_label(const ChromeEvent& event) {
    if (event.name->text() == "process_name" && contains(event.label->text(), "/device:GPU:"))
      gpu_processes_.insert(event.pid->string());
    if (event.name->text() == "process_name" && contains(event.label->text(), "/host:"))
      host_processes_.insert(event.pid->string());
    if (event.name->text() == "thread_name" && event.label->text().starts_with("Stream"))
      streams_.emplace(event.pid->text(), event.tid->text());
  }

  void add(const ChromeEvent& event) {
    if (event.phase->text() == "M") add_label(event);
    if (event.phase->text() != "X") return;
    ++complete_events_;
    const EventKind kind = kind_of(event);
    if (kind == EventKind::Other) return;
    saw_gpu_node_ = saw_gpu_node_ || kind == EventKind::GpuNode;
    // Only traces that were merged have the rank in each event.
    ProcessTrace& process = builder_.process(event.rank->text());
    const std::string_view name = event.name->text();
    const Event timed = event.event();
    if (kind == EventKind::Kernel) {
      process.dispatches.push_back({timed, use_of(event), timed.correlation});
      if (timed.time.end > 0)
        recorded_ = {std::min(recorded_.start, timed.time.start),
                     std::max(recorded_.end, timed.time.end)};
    }
    if (kind == EventKind::Call && host_pid_.empty()) host_pid_ = event.pid->text();
    if (kind == EventKind::Copy) process.copies.push_back(timed);
    if (kind == EventKind::Call) process.api_calls.push_back({timed, builder_.name(name)});
    if (kind == EventKind::CpuNode)
      cpu_nodes_.push_back(
          {{timed.time}, builder_.name(name.substr(0, name.size() - kNodeEnding.size()))});
    if (kind == EventKind::Range && timed.time.length() > 0)
      process.ranges.push_back({{timed.time, timed.thread}, builder_.name(name)});
    if (kind != EventKind::Iteration) return;
    const std::string stem(name.substr(0, name.find('#')));
    process.ranges.push_back(
        {{timed.time, kEveryThread},
         builder_.name(event.step->present() ? stem + "#" + event.step->string() : name)});
    builder_.trace().iteration_ranges = literal_glob(stem) + (name == "model_run" ? "" : "#*");
  }

  uint32_t use_of(const ChromeEvent& event) {
    if (event.name->text().empty()) throw Error("a kernel has no name");
    by_xla_ = event.kernel_details->present();
    const JsonField* device = event.gpu->present()          ? event.gpu
                              : event.traced_gpu->present() ? event.traced_gpu
                                                            : event.device;
    Place place{event.rank->string(), (device->present() ? device : event.pid)->string()};
    const Variant use{builder_.kernel_name(event.name->text()),
                      places_.try_emplace(std::move(place), places_.size()).first->second,
                      event.launch(),
                      stream_of((event.stream->present() ? event.stream : event.tid)->text())};
    return uses_.try_emplace(use, uses_.size()).first->second;
  }

  /// The variants that roctracer saw launched by a call which counts work-items.
  std::set<uint32_t> launched_by_work_items() {
    std::set<uint32_t> uses;
    const uint32_t counting_call = builder_.name("hipExtModuleLaunchKernel");
    ProcessTrace& process = builder_.process();
    put_in_launch_order(process);
    process.api_calls.for_each([&](const HostSpan& call) {
      if (call.name != counting_call) return;
      const auto launched =
          std::ranges::lower_bound(process.dispatches, call.correlation, {}, &Dispatch::id);
      if (launched != process.dispatches.end() && launched->id == call.correlation)
        uses.insert(launched->variant);
    });
    return uses;
  }

  /// On ROCm, events number their GPU in another way than the list of devices does.
  [[nodiscard]] Device model_of(const std::string& device) const {
    if (const auto listed = models_.find(device); listed != models_.end()) return listed->second;
    std::set<Device> all;
    for (const auto& [id, model] : models_) all.insert(model);
    return all.size() == 1 ? *all.begin() : Device{};
  }

  void resolve_variants() {
    constexpr uint64_t kLargestWorkgroup = 1024;
    std::vector<uint32_t> devices(places_.size());
    std::set<uint32_t> processes;
    for (const auto& [place, index] : places_) {
      const auto& [rank, device] = place;
      // Each rank may see its own GPU as the first.
      std::string node = fmt::format("{:0>6}:{:0>3}", rank.empty() ? rank_ : rank, device);
      node += fmt::format(":{:0>6}", builder_.namesake(node, host_pid_, recorded_));
      builder_.describe_agent(node, node, model_of(device));
      devices[index] = builder_.device(node);
      processes.insert(builder_.process_index(rank));
    }
    const auto volume = [](const Extent& extent) {
      return uint64_t{extent[0]} * extent[1] * extent[2];
    };
    // Kineto's first rocprofiler-sdk back end swaps the grid and the workgroup.
    const bool swapped = std::ranges::any_of(uses_, [&](const auto& use) {
      return volume(use.first.launch.workgroup) > kLargestWorkgroup;
    });
    const auto exact = by_xla_ ? std::set<uint32_t>{} : launched_by_work_items();
    std::vector<uint32_t> variants(uses_.size());
    for (const auto& [use, index] : uses_) {
      Launch launch = use.launch;
      if (swapped) std::swap(launch.grid, launch.workgroup);
      if (!swapped && !exact.contains(index))
        launch.grid = work_items_of(launch.grid, launch.workgroup);
      variants[index] = builder_.variant({use.name, devices[use.device], launch, use.stream});
    }
    for (const uint32_t process : processes) {
      for (Dispatch& dispatch : builder_.trace().processes[process].dispatches)
        dispatch.variant = variants[dispatch.variant];
    }
  }

  TraceBuilder& builder_;
  JsonRecords layout_;
  std::array<ChromeEvent, 2> events_{ChromeEvent(layout_.records("traceEvents[]")),
                                     ChromeEvent(layout_.records("[]"))};
  std::string rank_;
  std::map<std::string, Device> models_;
  std::string host_pid_;
  Interval recorded_{INT64_MAX, 0};  ///< From the first kernel to the last.
  std::set<std::string, std::less<>> gpu_processes_;
  std::set<std::string, std::less<>> host_processes_;
  std::set<std::pair<std::string, std::string>> streams_;
  std::map<Place, uint32_t> places_;
  /// Variants with an index into `places_` for a device, and the writer's kind of grid.
  std::unordered_map<Variant, uint32_t, VariantHash> uses_;
  FlatVector<Dispatch> cpu_nodes_;  ///< `variant` holds an index into Trace::names.
  bool saw_gpu_node_ = false;
  bool by_xla_ = false;
  size_t complete_events_ = 0;
};

}  // namespace

std::vector<Format> chrome_formats() {
  return {{"a Chrome trace", Role::Timeline,
           [](const FileHead& head) {
             return head.has_json_key("traceEvents") || head.has_json_key("deviceProperties") ||
                    (head.has_json_key("ph") && head.has_json_key("pid"));
           },
           [](const fs::path& path, TraceBuilder& builder) { ChromeTrace(builder).read(path); },
           Naming::ByStem,
           "Have the framework's profiler record GPU activity, and not only host events"}};
}

}  // namespace kernelgate
