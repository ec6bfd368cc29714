#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>

#include "model/trace.h"
#include "util/hash.h"
#include "util/parallel.h"

namespace kernelgate {

/// How the work of reading is divided. No setting changes the result.
struct ReadSettings {
  size_t threads = usable_cores();
  size_t block_bytes = size_t{1} << 18U;  ///< Small enough for a core's own cache.
};

struct VariantHash {
  size_t operator()(const Variant& variant) const;
};

/// Collects what the readers find into one Trace, storing each name and variant once.
class TraceBuilder {
 public:
  explicit TraceBuilder(const ReadSettings& settings = {}) : settings_(settings) {}

  [[nodiscard]] const ReadSettings& settings() const { return settings_; }

  /// Starts the next process's files. Agent numbers and process keys start over.
  void begin_process();
  /// Names the host of the files that follow, so that GPUs of different hosts are told apart.
  /// A file's own word on its host overrides what its path suggests.
  void set_host(std::string host) { host_ = std::move(host); }
  ProcessTrace& process() { return trace_.processes[first_process_]; }
  /// The index of the process with this key, for files that hold several processes.
  uint32_t process_index(std::string_view key);
  ProcessTrace& process(std::string_view key) { return trace_.processes[process_index(key)]; }
  /// Forgets the dispatches read since `begin_process`.
  void drop_dispatches();
  Trace& trace() { return trace_; }

  /// `name` and `kernel_name` return an index into Trace::names, and throw Error for a huge name.
  uint32_t name(std::string_view text);
  uint32_t kernel_name(std::string_view text);

  /// `node` is the same in every process that uses the GPU, and orders the GPUs. Call before the
  /// agent's first use.
  void describe_agent(const std::string& agent, const std::string& node, Device device);
  uint32_t device(std::string_view agent);
  /// For files that cannot tell their GPU from another process's: numbers the GPUs that go by one
  /// `node`. Two files are of one GPU only if one process recorded them, one after the other.
  size_t namesake(const std::string& node, const std::string& process, const Interval& time);
  /// Takes the agents' model as the device if all agree, for files that don't say which agent ran.
  void use_only_model_of_agents();

  uint32_t variant(const Variant& variant);
  /// Finds or adds a metric's row. The reference is valid until the next call.
  ResultRow& row(const Metric& metric);

  /// Puts each process's dispatches in launch order. Throws Error if times add up too far.
  Trace finish();

 private:
  struct Agent {
    std::string node;
    Device device;
  };
  using Names = std::unordered_map<std::string, uint32_t, QuickHash, std::equal_to<>>;

  ReadSettings settings_;
  Trace trace_;
  std::string host_;
  size_t first_process_ = 0;
  std::map<std::string, uint32_t, std::less<>> processes_;
  Names names_;
  Names kernel_names_;
  std::map<std::string, Agent, std::less<>> agents_;
  std::map<std::string, uint32_t, std::less<>> agent_devices_;
  /// By host, length of the node's number, node and model. The length puts node 9 before node 10.
  std::map<std::tuple<std::string, size_t, std::string, Device>, uint32_t> devices_;
  struct Recordings {
    std::string process;
    std::vector<Interval> times;
  };
  std::map<std::pair<std::string, std::string>, std::vector<Recordings>>
      namesakes_;  ///< By host and node.
  std::unordered_map<Variant, uint32_t, VariantHash> variants_;
  std::map<std::string, size_t> rows_;
};

/// The legacy profiler lists barrier packets among the kernels, under this name.
inline constexpr std::string_view kBarrierName = "<barrier packet>";

void put_in_launch_order(ProcessTrace& process);

inline bool is_sound_interval(uint64_t start, uint64_t end) {
  constexpr uint64_t kMonthNs = 31ULL * 24 * 3600 * 1'000'000'000;
  return start <= end && end <= INT64_MAX / 2 && end - start <= kMonthNs;
}

/// Makes an interval. Throws Error, with the reason, unless the interval is sound.
Interval checked_interval(uint64_t start, uint64_t end);

/// Converts a grid from workgroups to work-items. Each axis stops at the largest 32-bit number.
Extent work_items_of(const Extent& workgroups, const Extent& workgroup);

/// A Variant's stream, from the ids that the capture has. Both count: streams share the few
/// hardware queues, and a graph's branches run on several queues under one stream's id.
uint32_t stream_of(std::string_view stream, std::string_view queue = "");

/// Whether a record of this API domain is a roctx range, or a call of the HIP runtime.
bool is_range_domain(std::string_view domain);
bool is_hip_domain(std::string_view domain);

}  // namespace kernelgate
