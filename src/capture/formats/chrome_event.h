#pragma once

#include "capture/parsing/json_records.h"
#include "model/trace.h"

namespace kernelgate {

/// The fields of a Chrome trace's event to which any of the profilers gives a meaning.
struct ChromeEvent {
  explicit ChromeEvent(JsonRecords& events) : records(events) {}

  JsonRecords& records;
  const JsonField* phase = records.field("ph");
  const JsonField* category = records.field("cat");
  const JsonField* name = records.field("name");
  const JsonField* pid = records.field("pid");
  const JsonField* tid = records.field("tid");
  const JsonField* start = records.field("ts");
  const JsonField* duration = records.field("dur");
  const JsonField* label = records.field("args.name");  ///< The name of a process or a thread.

  // PyTorch
  const JsonField* device = records.field("args.device");
  const JsonField* stream = records.field("args.stream");
  const JsonField* rank = records.field("args.rank");
  const JsonField* correlation = records.field("args.correlation");
  const JsonField* grid = records.field("args.grid[]");
  const JsonField* block = records.field("args.block[]");
  const JsonField* registers = records.field("args.registers per thread");
  const JsonField* shared_memory = records.field("args.shared memory");

  // XLA
  const JsonField* correlation_id = records.field("args.correlation_id");
  const JsonField* kernel_details = records.field("args.kernel_details");
  const JsonField* copy_details = records.field("args.memcpy_details");
  const JsonField* fill_details = records.field("args.memset_details");
  const JsonField* step = records.field("args.step_num");

  // ONNX Runtime
  const JsonField* provider = records.field("args.provider");
  std::array<const JsonField*, 3> grid_axes{
      records.field("args.grid_x"), records.field("args.grid_y"), records.field("args.grid_z")};
  std::array<const JsonField*, 3> block_axes{
      records.field("args.block_x"), records.field("args.block_y"), records.field("args.block_z")};

  // The legacy rocprof
  const JsonField* begin_ns = records.field("args.BeginNs");
  const JsonField* end_ns = records.field("args.EndNs");
  const JsonField* kernel_name = records.field("args.KernelName");
  const JsonField* gpu = records.field("args.gpu-id");
  const JsonField* traced_gpu = records.field("args.dev-id");  ///< With --hip-trace.

  /// Throws Error if the event's times are missing or unsound.
  [[nodiscard]] Event event() const;
  /// The launch, with the grid in the profiler's own unit, which is mostly workgroups.
  [[nodiscard]] Launch launch() const;
};

}  // namespace kernelgate
