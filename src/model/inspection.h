#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace kernelgate {

/// A way of looking inside a kernel, or beside it.
enum class Probe { Counters, PcSampling, ThreadTrace, Host };
constexpr auto names(Probe) {
  return std::array{"pmc", "pc-sampling", "att", "host"};
}

struct Instruction {
  /// Together they identify it within a process; an address can be reused for other code.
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
  int64_t counted_ns = 0;  ///< Its time while counters were read, where that is given.
  std::map<std::string, CounterTotal> counters;
  std::vector<Instruction> sampled;
  std::vector<Instruction> traced;
};

/// By kernel name, which is empty where the capture does not tell it.
using KernelDetails = std::map<std::string, KernelDetail>;

/// A counter per dispatch, or an API call's time.
struct ComparedValue {
  std::string name;
  std::optional<double> base;
  std::optional<double> now;
  std::optional<double> base_calls;
  std::optional<double> new_calls;
};

/// One kernel's instructions on one side, in program order where that is known.
struct Listing {
  Probe probe = Probe::PcSampling;
  std::vector<Instruction> base;
  std::vector<Instruction> now;
};

/// The inside of one kernel, or the host's time, with the base beside the new side if there is one.
struct Inspection {
  std::string kernel;
  std::optional<std::string> base_kernel;  ///< If its name differs.
  std::vector<ComparedValue> counters;
  std::vector<Listing> listings;
  std::vector<ComparedValue> api_calls;  ///< The one that added most time first.
  std::vector<std::string> notes;
};

}  // namespace kernelgate
