#pragma once

#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>

#include "model/trace.h"

namespace kernelgate {

/// Collects what the readers find into one Trace, storing each name and variant once.
class TraceBuilder {
 public:
  /// Starts a process; the following records belong to it. Agent numbers are per process.
  void begin_process();
  ProcessTrace& process() { return trace_.processes.back(); }
  Trace& trace() { return trace_; }

  uint32_t name(std::string_view text);
  uint32_t kernel_name(std::string_view text);

  /// `node` is the same in every process that uses the GPU. Call before the agent's first use.
  void describe_agent(const std::string& agent, const std::string& node, Device device);
  uint32_t device(std::string_view agent);
  /// For a process whose files don't say which agent ran its kernels.
  void use_only_model_of_agents();

  uint32_t variant(const Variant& variant);

  /// Puts each process's dispatches in launch order.
  Trace finish();

 private:
  struct Agent {
    std::string node;
    Device device;
  };

  Trace trace_;
  std::deque<std::string> spellings_;  ///< Owns the keys of the two maps below.
  std::unordered_map<std::string_view, uint32_t> names_;
  std::unordered_map<std::string_view, uint32_t> kernel_names_;
  std::map<std::string, Agent, std::less<>> agents_;
  std::map<std::string, uint32_t, std::less<>> agent_devices_;
  std::map<std::pair<std::string, Device>, uint32_t> devices_;
  std::map<Variant, uint32_t> variants_;
};

/// Why two timestamps make no interval, or nothing if they do.
std::string interval_fault(uint64_t start, uint64_t end);

/// Whether a record of this API domain is a roctx range, or a call of the HIP runtime.
bool is_range_domain(std::string_view domain);
bool is_hip_domain(std::string_view domain);

}  // namespace kernelgate
