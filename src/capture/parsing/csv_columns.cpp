#include "capture/parsing/csv_columns.h"

#include "util/error.h"

namespace kernelgate {
namespace {

using Spellings = std::initializer_list<std::string>;

OptionalColumn any_column(const CsvRow& row, Spellings names) {
  for (const auto& name : names) {
    if (const auto column = row.header().find(name)) return column;
  }
  return std::nullopt;
}

size_t needed_column(const CsvRow& row, Spellings names) {
  const auto column = any_column(row, names);
  return column ? *column : row.column(*names.begin());
}

/// Counter files and the older profilers have one column, the product of the three axes.
DispatchColumns::Axes axes_in(const CsvRow& row, const std::string& name,
                              const std::string& old_name) {
  return {any_column(row, {name + "_X", name, old_name}), any_column(row, {name + "_Y"}),
          any_column(row, {name + "_Z"})};
}

std::optional<uint32_t> optional_count(const CsvRow& row, OptionalColumn column) {
  const auto value = row.optional_integer(column);
  if (value > UINT32_MAX)
    row.fail(fmt::format("{} is too large", row.header().names()[column.value_or(0)]));
  return value;
}

Extent extent_in(const CsvRow& row, const DispatchColumns::Axes& axes) {
  // The product of the three axes can exceed 32 bits, and is then taken as unknown.
  auto x = row.optional_integer(axes[0]);
  if (axes[1]) x = optional_count(row, axes[0]);
  if (!x || *x > UINT32_MAX) return {};
  return {static_cast<uint32_t>(*x), optional_count(row, axes[1]).value_or(1),
          optional_count(row, axes[2]).value_or(1)};
}

std::string_view text_in(const CsvRow& row, OptionalColumn column) {
  return column ? row.text(*column) : "";
}

/// Ids only tell records apart, and their low 32 bits are enough for that.
uint32_t id_in(const CsvRow& row, OptionalColumn column) {
  return static_cast<uint32_t>(row.optional_integer(column).value_or(0));
}

}  // namespace

EventColumns::EventColumns(const CsvRow& row)
    : start(needed_column(row, {"Start_Timestamp", "BeginNs"})),
      end(needed_column(row, {"End_Timestamp", "EndNs"})),
      thread(any_column(row, {"Thread_Id", "tid"})),
      correlation(any_column(row, {"Correlation_Id"})),
      process(any_column(row, {"Guid", "pid"})) {}

Event EventColumns::read(const CsvRow& row) const {
  const uint64_t from = row.integer(start);
  const uint64_t to = row.integer(end);
  Event event{{}, id_in(row, thread), id_in(row, correlation)};
  try {
    event.time = checked_interval(from, to);
  } catch (const Error& error) {
    row.fail(error.what());
  }
  return event;
}

uint32_t EventColumns::process_of(const CsvRow& row, TraceBuilder& builder) const {
  return builder.process_index(text_in(row, process));
}

DispatchColumns::DispatchColumns(const CsvRow& row)
    : EventColumns(row),
      name(needed_column(row, {"Kernel_Name", "KernelName"})),
      id(any_column(row, {"Dispatch_Id", "Index"})),
      agent(any_column(row, {"Agent_Id", "GPU_ID", "gpu-id"})),
      stream(any_column(row, {"Stream_Id"})),
      queue(any_column(row, {"Queue_Id", "queue-id"})),
      grid(axes_in(row, "Grid_Size", "grd")),
      workgroup(axes_in(row, "Workgroup_Size", "wgr")),
      vgprs(any_column(row, {"VGPR_Count", "Arch_VGPR", "vgpr"})),
      accum_vgprs(any_column(row, {"Accum_VGPR_Count", "Accum_VGPR"})),
      sgprs(any_column(row, {"SGPR_Count", "SGPR"})),
      lds(any_column(row, {"Group_Segment_Size", "LDS_Block_Size", "LDS_Per_Workgroup", "lds"})),
      scratch(any_column(
          row, {"Private_Segment_Size", "Scratch_Size", "Scratch_Per_Workitem", "scr"})) {}

std::optional<Dispatch> DispatchColumns::read_dispatch(const CsvRow& row,
                                                       TraceBuilder& builder) const {
  if (row.text(name) == kBarrierName) return std::nullopt;
  if (row.text(name).empty())
    row.fail(
        fmt::format("column {} is empty, but the header puts the kernel's name there; check that "
                    "the rows have their columns where the header has them",
                    name + 1));
  const Resources resources{.vgprs = optional_count(row, vgprs),
                            .accum_vgprs = optional_count(row, accum_vgprs),
                            .sgprs = optional_count(row, sgprs),
                            .lds_bytes = optional_count(row, lds),
                            .scratch_bytes = optional_count(row, scratch)};
  Variant variant{.launch = {extent_in(row, grid), extent_in(row, workgroup), resources},
                  .stream = stream_of(text_in(row, stream), text_in(row, queue))};
  try {
    variant.name = builder.kernel_name(row.text(name));
  } catch (const Error& error) {
    row.fail(error.what());
  }
  // "Agent 4" from ROCm 7.0 on, and "4" before.
  const std::string_view label = text_in(row, agent);
  variant.device = builder.device(label.substr(label.starts_with("Agent ") ? 6 : 0));
  return Dispatch{read(row), builder.variant(variant), id_in(row, id)};
}

std::vector<OptionalColumn> DispatchColumns::identifying() const {
  std::vector<OptionalColumn> columns{name,  agent,       stream, queue, process,
                                      vgprs, accum_vgprs, sgprs,  lds,   scratch};
  columns.insert(columns.end(), grid.begin(), grid.end());
  columns.insert(columns.end(), workgroup.begin(), workgroup.end());
  return columns;
}

}  // namespace kernelgate
