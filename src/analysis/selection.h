#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "analysis/attribution.h"
#include "analysis/intervals.h"
#include "model/summary.h"

namespace kernelgate {

/// The events of a trace that fall in a window.
struct Selection {
  struct Process {
    std::vector<bool> dispatches;
    std::vector<bool> copies;
    /// The host time that the window covers. Nothing means all of the time.
    std::optional<IntervalSet> host_time;
  };

  std::vector<Process> processes;
  std::optional<int64_t> iterations;
  std::optional<double> iteration_ns;  ///< How long an iteration takes, with its idle time.
};

template <typename Visit>
void for_each_selected(const Trace& trace, const Selection& selection, Visit visit) {
  for (size_t p = 0; p < trace.processes.size(); ++p) {
    auto chosen = selection.processes[p].dispatches.begin();
    for (const Dispatch& dispatch : trace.processes[p].dispatches) {
      if (*chosen++) visit(dispatch);
    }
  }
}

/// Selects every event of the trace, or no event.
Selection uniform_selection(const Trace& trace, bool selected);

/// Narrows a selection to the dispatches that are `inside` another, or to those that are not.
Selection narrowed(Selection selection, const Selection& other, bool inside);

/// Gives the owners of each process's events. Owners take memory, so they are computed on demand.
using FindOwners = std::function<std::span<const Ownership>()>;
FindOwners owners_on_demand(const Trace& trace, std::optional<Attribution> attribution);

/// One process's ranges whose name matches, in order, without those nested in another match.
std::vector<Interval> iterations_named(const Trace& trace, size_t process, const Ownership& owners,
                                       const std::string& glob);

/// The events in the matching ranges, without the first `skip`. Nothing if no kernel is left.
std::optional<Selection> select_region(const Trace& trace, std::span<const Ownership> owners,
                                       const std::string& glob, int skip = 0);

/// The mean of the iterations' lengths without the longest, which may be a hiccup of the host or a
/// pause of the profiler. Nothing for a single length.
std::optional<double> usual_length(std::vector<double> lengths);

}  // namespace kernelgate
