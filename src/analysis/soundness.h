#pragma once

// Checks a capture before it is believed.

#include "model/sample.h"

namespace kernelgate {

struct Soundness {
  std::vector<Flaw> flaws;
  /// The trace without its flaws, if it had some and all of them could be left out.
  std::optional<Trace> mended;
};

/// Finds lost records and impossible durations. Where ranges mark the window's iterations, the
/// steps that lost records are left out whole, if other steps do the same work.
Soundness check_soundness(const Trace& trace, const Window& window);

/// Tells the sample what the trace lacks. Returns the trace that can be measured, which lives in
/// `soundness` or is `trace` itself, or null if the kernels cannot be believed.
const Trace* believable_part(Sample& sample, const Trace& trace, const Soundness& soundness);

}  // namespace kernelgate
