#pragma once

#include <compare>
#include <cstdint>

#include "model/metric.h"
#include "util/enum_names.h"
#include "util/flat_vector.h"
#include "util/io/spill_list.h"

namespace kernelgate {

/// A GPU model. A field that the source does not give is empty.
struct Device {
  std::string arch;               ///< "gfx942"
  std::string name;               ///< "AMD Instinct MI300X"
  std::optional<int> simd_count;  ///< Tells a partition from the whole GPU. Only sysfs gives it.

  auto operator<=>(const Device&) const = default;
};

/// False only if the device is known to be a CPU or another maker's GPU.
inline bool may_be_amd(const Device& device) {
  return device.arch.empty() || device.arch.starts_with("gfx");
}

/// What a kernel holds while it runs.
struct Resources {
  std::optional<uint32_t> vgprs;
  std::optional<uint32_t> accum_vgprs;
  std::optional<uint32_t> sgprs;
  std::optional<uint32_t> lds_bytes;      ///< Per workgroup.
  std::optional<uint32_t> scratch_bytes;  ///< Per work-item, for spills, a stack or local arrays.

  /// VGPRs and AGPRs together. On gfx90a and gfx942, rocprofv3 counts the VGPRs above 128 as AGPRs,
  /// so only this sum rises and falls with the kernel's need.
  [[nodiscard]] std::optional<uint32_t> vector_registers() const;

  auto operator<=>(const Resources&) const = default;
};

/// The maximum of each field, except that VGPRs and AGPRs are the pair with the larger sum.
Resources peak(const Resources& a, const Resources& b);

using Extent = std::array<uint32_t, 3>;

/// How a kernel was launched. The extents count work-items, and are zero if unknown.
struct Launch {
  Extent grid{};
  Extent workgroup{};
  Resources resources;

  auto operator<=>(const Launch&) const = default;
};

/// An extent as in "1024x4", without trailing dimensions of 1.
std::string format_extent(const Extent& extent);

/// What many dispatches share: one kernel with one launch shape on one stream of one device.
struct Variant {
  uint32_t name = 0;    ///< Index into Trace::names.
  uint32_t device = 0;  ///< Index into Trace::devices.
  Launch launch;
  /// Equal for the dispatches of one process and device that run in order. The number means nothing
  /// else, and is zero if the capture names neither a stream nor a queue.
  uint32_t stream = 0;

  auto operator<=>(const Variant&) const = default;
};

/// Nanoseconds on the host's boot clock.
struct Interval {
  int64_t start = 0;
  int64_t end = 0;

  [[nodiscard]] int64_t length() const { return end - start; }
  auto operator<=>(const Interval&) const = default;
};

/// Something that a host thread did or launched. Ids are per process, and zero if unknown.
struct Event {
  Interval time;
  uint32_t thread = 0;
  uint32_t correlation = 0;  ///< Shared by GPU work and the range or API call that launched it.

  bool operator==(const Event&) const = default;
};

/// Stands for the thread of a range that owns the launches of every thread.
inline constexpr uint32_t kEveryThread = UINT32_MAX - 1;

struct Dispatch : Event {
  uint32_t variant = 0;  ///< Index into Trace::variants.
  uint32_t id = 0;       ///< Counts up in launch order.

  bool operator==(const Dispatch&) const = default;
};

/// A roctx range or a HIP API call.
struct HostSpan : Event {
  uint32_t name = 0;  ///< Index into Trace::names.
};

struct ProcessTrace {
  FlatVector<Dispatch> dispatches;  ///< In launch order.
  FlatVector<Event> copies;
  std::vector<HostSpan> ranges;
  SpillList<HostSpan> api_calls;
  bool ids_are_consecutive = false;  ///< The profiler skips no dispatch id, so a gap is a loss.
};

/// One row of a stats file, for a process whose dispatches were not kept.
struct KernelTotals {
  uint32_t name = 0;
  int64_t calls = 0;
  int64_t total_ns = 0;
  std::optional<int64_t> min_ns;
  std::optional<int64_t> max_ns;
  std::optional<double> stddev_ns;
};

/// A sign that a capture does not show all that the GPU did, or shows it wrongly.
struct Flaw {
  enum class Kind {
    LostLaunches,
    PartialGraphs,
    ZeroTimestamps,
    MissingIds,
    EmptySteps,
    Overrun,
    PartialStats
  };

  Kind kind = Kind::LostLaunches;
  std::string text;       ///< What was found, and the likely cause.
  bool left_out = false;  ///< The rest of the capture can be compared without the flawed part.
};
constexpr auto names(Flaw::Kind) {
  return std::array{"lost-launches", "partial-graphs", "zero-timestamps", "missing-ids",
                    "empty-steps",   "overrun",        "partial-stats"};
}

/// A capture in memory, whatever its format was.
struct Trace {
  std::vector<std::string> names;
  std::vector<Device> devices;  ///< Each GPU that ran kernels. A GPU's index is its rank.
  std::vector<Variant> variants;
  std::vector<ProcessTrace> processes;
  std::vector<KernelTotals> totals;
  std::optional<int64_t> totals_copy_ns;  ///< Copy time of the processes in `totals`.
  std::vector<ResultRow> rows;
  /// A glob of the ranges with which the profiler marks iterations, if it does.
  std::string iteration_ranges;
  std::vector<std::string> notes;
  /// The capture seems to hold several executions; `notes` says why.
  bool several_executions = false;
  std::vector<Flaw> flaws;  ///< Those that only a reader can see. `check_soundness` finds the rest.
  bool static_lds_only = false;  ///< The format leaves out the LDS that a launch asks for.
  /// Files without a final newline. A profiler's file was then cut short, but editors save files
  /// that way too.
  std::vector<std::string> unterminated;

  [[nodiscard]] bool has_kernels() const;
};

}  // namespace kernelgate
