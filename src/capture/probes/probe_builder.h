#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>

#include "model/inspection.h"
#include "util/io/files.h"

namespace kernelgate {

/// Adds up counter values and samples by kernel and instruction.
class ProbeBuilder {
 public:
  /// Starts the next process, whose dispatch ids start over.
  void begin_process() { seen_.clear(); }

  /// Values of one dispatch, from several hardware instances, add up.
  void add_counter(const std::string& kernel, uint64_t dispatch, const std::string& counter,
                   double value, int64_t dispatch_ns);

  /// `stall_reason` is empty if the wave issued an instruction, or if that is not known.
  void add_sample(const std::string& kernel, Instruction at, std::string_view stall_reason,
                  int64_t count = 1);
  void add_traced(const std::string& kernel, const Instruction& instruction);

  KernelDetails finish();

 private:
  using Key = std::tuple<std::string, std::optional<uint64_t>, std::optional<uint64_t>, std::string,
                         std::string>;
  using Listings = std::map<Key, Instruction>;

  KernelDetails kernels_;
  std::set<std::pair<uint64_t, std::string>> seen_;
  Listings sampled_;
  Listings traced_;
};

void read_json_probes(const fs::path& path, ProbeBuilder& probes);

}  // namespace kernelgate
