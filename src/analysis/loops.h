#pragma once

// The loops of a trace, across its processes and GPUs.

#include <set>

#include "analysis/selection.h"

namespace kernelgate {

/// One process's part in a loop, on one GPU or on all.
struct LoopMember {
  size_t process = 0;
  std::vector<uint32_t> dispatches;  ///< Indices into the process's dispatches, by iteration.
  std::vector<uint32_t> borders;     ///< Where each iteration starts in `dispatches`, then the end.
  std::vector<bool> resumes;         ///< Whether other work came just before the iteration.

  [[nodiscard]] size_t count() const { return resumes.size(); }
  [[nodiscard]] std::span<const uint32_t> iteration(size_t i) const {
    return std::span(dispatches).subspan(borders[i], borders[i + 1] - borders[i]);
  }
};

/// All members have the same number of iterations.
struct Loop {
  std::vector<LoopMember> members;

  [[nodiscard]] size_t count() const { return members.front().count(); }
};

struct Loops {
  std::vector<Loop> all;  ///< In the order of the trace.
  /// The loop that the profiler marked, or else the loop with over half of the kernel time. An
  /// autotuner's runs are no loop, and their time does not count.
  std::optional<size_t> steady;
  /// The dispatches of each process that ran where no loop was found, such as on a helper's GPU.
  std::vector<std::vector<uint32_t>> bystanders;
  std::set<std::string> tuned;  ///< The kernels of an autotuner's runs.
};

/// The profiler's marked steps if they hold kernels, and otherwise what repeats.
Loops find_loops(const Trace& trace, const FindOwners& owners);

/// Selects some iterations, given in order, and the copies and bystanders that start during them.
Selection select_iterations(const Trace& trace, const Loops& loops, const Loop& loop,
                            std::span<const size_t> iterations);

/// The steady loop without its first `skip` iterations. Nothing if no iteration is left.
std::optional<Selection> select_steady(const Trace& trace, const FindOwners& owners,
                                       const Loops& loops, int skip);

}  // namespace kernelgate
