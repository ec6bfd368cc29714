#pragma once

#include <span>
#include <vector>

#include "gate/rules.h"
#include "model/sample.h"

namespace kernelgate {

/// A row or metric that the reference measured and the change did not.
struct LostRow {
  Metric metric;
  std::optional<Loss> loss;  ///< What the change's results say of the row, if they name it.

  [[nodiscard]] bool failed() const { return loss && loss->failed; }
};

/// The metrics in `due` that are lost. Empty if the change has no rows or metrics at all.
std::vector<LostRow> lost_rows(const std::vector<Metric>& due, std::span<const Sample> base,
                               std::span<const Sample> now, const Rules& rules);

}  // namespace kernelgate
