#pragma once

// Finds the columns of a CSV trace, under the names that any of the profilers gives them.

#include <array>

#include "capture/builder.h"
#include "util/parsing/csv.h"

namespace kernelgate {

using OptionalColumn = std::optional<size_t>;

struct EventColumns {
  size_t start;
  size_t end;
  OptionalColumn thread;
  OptionalColumn correlation;
  OptionalColumn process;

  explicit EventColumns(const CsvRow& row);
  [[nodiscard]] Event read(const CsvRow& row) const;
  [[nodiscard]] uint32_t process_of(const CsvRow& row, TraceBuilder& builder) const;
};

struct DispatchColumns : EventColumns {
  using Axes = std::array<OptionalColumn, 3>;

  size_t name;
  OptionalColumn id;
  OptionalColumn agent;
  OptionalColumn stream;
  OptionalColumn queue;
  Axes grid;
  Axes workgroup;
  OptionalColumn vgprs;
  OptionalColumn accum_vgprs;
  OptionalColumn sgprs;
  OptionalColumn lds;
  OptionalColumn scratch;

  explicit DispatchColumns(const CsvRow& row);
  /// Returns nothing for a row that is no kernel.
  [[nodiscard]] std::optional<Dispatch> read_dispatch(const CsvRow& row,
                                                      TraceBuilder& builder) const;
  /// The columns on which the variant and the process depend.
  [[nodiscard]] std::vector<OptionalColumn> identifying() const;
};

/// Reads the rows after the header on all cores. Returns false, having added no dispatch, if a
/// row is damaged or spans lines.
bool read_dispatches_quickly(const fs::path& path, const CsvRow& header_row,
                             const DispatchColumns& columns, TraceBuilder& builder);

}  // namespace kernelgate
