#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace kernelgate {

/// A way of profiling the inside of a kernel, or the host.
enum class Probe { Counters, PcSampling, ThreadTrace, Host };
constexpr auto names(Probe) {
  return std::array{"pmc", "pc-sampling", "att", "host"};
}

enum class SamplingMethod { HostTrap, Stochastic };
constexpr auto names(SamplingMethod) {
  return std::array{"host_trap", "stochastic"};
}

struct Instruction {
  /// The code object and the offset identify an instruction within a process. An address does not,
  /// because addresses are reused.
  std::optional<uint64_t> code_object;
  std::optional<uint64_t> offset;
  std::string text;
  std::string source;
  int64_t samples = 0;  ///< PC samples, or hits in a thread trace.
  int64_t stalled = 0;  ///< Samples that found the wave stalled, or cycles of stall.
  int64_t latency = 0;  ///< Cycles, stalls included.
  int64_t idle = 0;
  std::map<std::string, int64_t> stall_reasons;
};

struct CounterTotal {
  double sum = 0;
  int64_t dispatches = 0;
};

/// What a capture holds about the inside of one kernel.
struct KernelDetail {
  int64_t counted_ns = 0;  ///< The kernel's time while counters were read, if the capture has it.
  std::map<std::string, CounterTotal> counters;
  std::vector<Instruction> sampled;
  std::vector<Instruction> traced;
};

/// Details by kernel name. The name is empty where the capture does not give it.
using KernelDetails = std::map<std::string, KernelDetail>;

/// A counter per dispatch, or an API call's time.
struct ComparedValue {
  std::string name;
  std::optional<double> base;
  std::optional<double> now;
  std::optional<double> base_calls;
  std::optional<double> new_calls;
};

/// One kernel's instructions on each side, in program order where the order is known.
struct Listing {
  Probe probe = Probe::PcSampling;
  std::vector<Instruction> base;
  std::vector<Instruction> now;
};

/// The inside of one kernel, or the host's time, for the new side and optionally the base.
struct Inspection {
  std::string kernel;
  std::optional<std::string> base_kernel;  ///< The kernel's name in the base, if that name differs.
  std::vector<ComparedValue> counters;
  std::vector<Listing> listings;
  std::vector<ComparedValue> api_calls;  ///< The call that added most time comes first.
  std::vector<std::string> notes;
};

}  // namespace kernelgate
