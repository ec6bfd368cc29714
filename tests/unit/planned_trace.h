#pragma once

// Traces that a test lays out kernel by kernel, and the verdict on two of them.

#include <map>

#include "analysis/profiles.h"
#include "gate/baselines/measure_run.h"
#include "gate/compare/compare.h"

namespace kernelgate {

/// A kernel's call. One with an empty name is idle time.
struct PlannedCall {
  std::string name;
  double ns = 0;
  uint32_t grid = 0;
  uint32_t stream = 0;  ///< A call on another stream than 0 starts beside the call before it.
};

struct PlannedPhase {
  std::vector<PlannedCall> body;
  int iterations = 1;
};

using Plan = std::vector<PlannedPhase>;

/// Every rank is a process on a GPU of its own, and follows its plan from the same moment.
inline Trace trace_of_ranks(const std::vector<Plan>& ranks) {
  constexpr int64_t kGap = 100;
  Trace trace;
  const auto index_of = [](auto& list, const auto& item) {
    const auto at = static_cast<size_t>(std::ranges::find(list, item) - list.begin());
    if (at == list.size()) list.push_back(item);
    return static_cast<uint32_t>(at);
  };
  for (const Plan& plan : ranks) {
    const auto device = static_cast<uint32_t>(trace.devices.size());
    trace.devices.emplace_back();
    auto& dispatches = trace.processes.emplace_back().dispatches;
    Interval last{0, 1'000'000};
    for (const auto& [body, iterations] : plan) {
      std::vector<uint32_t> variants;
      for (const PlannedCall& call : body) {
        const Variant variant{
            index_of(trace.names, call.name), device, {{call.grid, 1, 1}}, call.stream};
        variants.push_back(call.name.empty() ? 0 : index_of(trace.variants, variant));
      }
      for (size_t i = 0; i < body.size() * static_cast<size_t>(iterations); ++i) {
        const PlannedCall& call = body[i % body.size()];
        const int64_t start = call.stream == 0 ? last.end + kGap : last.start;
        const Interval time{start, start + static_cast<int64_t>(call.ns)};
        last = {start, std::max(last.end, time.end)};
        if (!call.name.empty()) dispatches.push_back({{time}, variants[i % body.size()]});
      }
    }
  }
  return trace;
}

inline Trace trace_of(const Plan& plan) {
  return trace_of_ranks({plan});
}

inline Sample sample_of_trace(const Trace& trace, const SummaryOptions& how = Workload().summary) {
  Sample sample;
  add_profiles(sample, trace, how);
  return sample;
}

inline WorkloadResult verdict_on(const Sample& base, const Sample& now, const Policy& policy = {}) {
  const auto results = [](const Sample& sample) {
    return Results{.workloads = {{{"w"}, {sample}}}};
  };
  return compare(results(base), results(now), policy).workloads.at(0);
}

inline WorkloadResult verdict_on(const Plan& base, const Plan& now,
                                 const SummaryOptions& how = Workload().summary) {
  return verdict_on(sample_of_trace(trace_of(base), how), sample_of_trace(trace_of(now), how));
}

/// The first kernel of a red workload, or else its status.
inline std::string blamed_in(const WorkloadResult& result) {
  const bool names_kernel = result.status == Status::Regressed && !result.kernels.empty() &&
                            result.kernels[0].status == Status::Regressed;
  return names_kernel ? result.kernels[0].name : name_of(result.status);
}

}  // namespace kernelgate
