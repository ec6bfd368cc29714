#include "capture/probes/probe_builder.h"

namespace kernelgate {

void ProbeBuilder::add_counter(const std::string& kernel, uint64_t dispatch,
                               const std::string& counter, double value, int64_t dispatch_ns) {
  KernelDetail& totals = kernels_[kernel];
  totals.counters[counter].sum += value;
  if (seen_.emplace(dispatch, counter).second) ++totals.counters[counter].dispatches;
  if (seen_.emplace(dispatch, "").second) totals.counted_ns += std::max<int64_t>(dispatch_ns, 0);
}

namespace {

Instruction& find_or_add(auto& listings, const std::string& kernel, const Instruction& at) {
  return listings
      .try_emplace({kernel, at.code_object, at.offset, at.source, at.text},
                   Instruction{at.code_object, at.offset, at.text, at.source})
      .first->second;
}

}  // namespace

void ProbeBuilder::add_sample(const std::string& kernel, Instruction at,
                              std::string_view stall_reason, int64_t count) {
  constexpr std::string_view kPrefix = "ROCPROFILER_PC_SAMPLING_INSTRUCTION_NOT_ISSUED_REASON_";
  if (at.text.empty()) at = {.text = "(not decoded)"};
  Instruction& instruction = find_or_add(sampled_, kernel, at);
  instruction.samples += count;
  if (stall_reason.empty()) return;
  if (stall_reason.starts_with(kPrefix)) stall_reason.remove_prefix(kPrefix.size());
  instruction.stalled += count;
  instruction.stall_reasons[std::string(stall_reason)] += count;
}

void ProbeBuilder::add_traced(const std::string& kernel, const Instruction& instruction) {
  Instruction& sum = find_or_add(traced_, kernel, instruction);
  sum.samples += instruction.samples;
  sum.stalled += instruction.stalled;
  sum.latency += instruction.latency;
  sum.idle += instruction.idle;
}

KernelDetails ProbeBuilder::finish() {
  for (const auto& [key, instruction] : sampled_)
    kernels_[std::get<0>(key)].sampled.push_back(instruction);
  for (const auto& [key, instruction] : traced_)
    kernels_[std::get<0>(key)].traced.push_back(instruction);
  return std::move(kernels_);
}

}  // namespace kernelgate
