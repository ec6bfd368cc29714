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

/// Gives the owners of each process's events. Owners take memory, so they are computed on demand.
using FindOwners = std::function<std::span<const Ownership>()>;

/// The events in a window. Nothing if the trace has no such window, or all its iterations are
/// skipped.
std::optional<Selection> select_window(const Trace& trace, const FindOwners& owners,
                                       const Window& window);

}  // namespace kernelgate
