#pragma once

#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>

#include "model/trace.h"
#include "util/hash.h"
#include "util/parallel.h"

namespace kernelgate {

/// How the work of reading is divided. It never changes the result.
struct ReadSettings {
  size_t threads = usable_cores();
  size_t block_bytes = size_t{1} << 18U;  ///< Stays in a core's own cache.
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
  /// GPUs of different hosts are different GPUs. It holds until the next call.
  void set_host(std::string host) { host_ = std::move(host); }
  ProcessTrace& process() { return trace_.processes[first_process_]; }
  /// For files that hold several processes: the index of the one with this key.
  uint32_t process_index(std::string_view key);
  ProcessTrace& process(std::string_view key) { return trace_.processes[process_index(key)]; }
  /// Forgets those read since `begin_process`.
  void drop_dispatches();
  Trace& trace() { return trace_; }

  /// Both throw Error for a name that is too long.
  uint32_t name(std::string_view text);
  uint32_t kernel_name(std::string_view text);

  /// `node` is the same in every process that uses the GPU, and orders the GPUs. Call before the
  /// agent's first use.
  void describe_agent(const std::string& agent, const std::string& node, Device device);
  uint32_t device(std::string_view agent);
  /// For a process whose files don't say which agent ran its kernels.
  void use_only_model_of_agents();

  uint32_t variant(const Variant& variant);
  /// Valid until the next call.
  ResultRow& row(const Metric& metric);

  /// Puts each process's dispatches in launch order. Throws Error if times add up too far.
  Trace finish();

 private:
  struct Agent {
    std::string node;
    Device device;
  };
  using Names = std::unordered_map<std::string_view, uint32_t, QuickHash>;

  void order_devices();

  ReadSettings settings_;
  Trace trace_;
  std::string host_;
  size_t first_process_ = 0;
  std::map<std::string, uint32_t, std::less<>> processes_;
  std::deque<std::string> spellings_;  ///< Owns the keys of the two maps below.
  Names names_;
  Names kernel_names_;
  std::map<std::string, Agent, std::less<>> agents_;
  std::map<std::string, uint32_t, std::less<>> agent_devices_;
  std::map<std::tuple<std::string, size_t, std::string, Device>, uint32_t>
      devices_;  ///< Shorter numbers first.
  std::unordered_map<Variant, uint32_t, VariantHash> variants_;
  std::map<std::string, size_t> rows_;
};

/// The legacy profiler lists these among the kernels.
inline constexpr std::string_view kBarrierName = "<barrier packet>";

void put_in_launch_order(ProcessTrace& process);

inline bool is_sound_interval(uint64_t start, uint64_t end) {
  constexpr uint64_t kMonthNs = 31ULL * 24 * 3600 * 1'000'000'000;
  return start <= end && end <= INT64_MAX / 2 && end - start <= kMonthNs;
}

/// Throws Error, with the reason, unless it is sound.
Interval checked_interval(uint64_t start, uint64_t end);

/// From a count of workgroups to one of work-items, as far as that fits.
Extent work_items_of(const Extent& workgroups, const Extent& workgroup);

/// Whether a record of this API domain is a roctx range, or a call of the HIP runtime.
bool is_range_domain(std::string_view domain);
bool is_hip_domain(std::string_view domain);

}  // namespace kernelgate
