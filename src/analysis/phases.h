#pragma once

// Divides a trace into the phases that are compared: its loops, and the work that is done once.

#include "analysis/loops.h"

namespace kernelgate {

struct LoopPhase {
  Selection selection;
  std::optional<double> cold_ns;  ///< The kernel time of a cold first iteration that is left out.
  bool is_steady_window = false;  ///< The phase is the whole steady loop, with nothing left out.
  std::optional<Selection> first_half;  ///< Only if the iterations grow or shrink.
};

/// Calls `visit` with each loop in turn, and returns the dispatches that are in none. A loop whose
/// iterations fall into kinds by their launch shapes, as prefill and decoding do, is a phase for
/// each kind. Cold iterations and the steady loop's first `skip` iterations are in no phase.
Selection for_each_loop_phase(const Trace& trace, const Loops& loops, int skip,
                              const std::function<void(const LoopPhase&)>& visit);

}  // namespace kernelgate
