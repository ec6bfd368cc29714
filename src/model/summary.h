#pragma once

#include <map>

#include "model/trace.h"
#include "util/enum_names.h"

namespace kernelgate {

/// The part of a trace that is measured.
struct Window {
  /// PerUnit is the whole trace, divided by a metric's value.
  enum class Kind { All, Steady, Region, PerUnit };

  Kind kind = Kind::All;
  std::string name;  ///< A glob over range names for Region, and the metric for PerUnit.
  int skip = 0;      ///< Leading iterations to leave out.

  /// From "all", "steady", "region:GLOB" or "per:METRIC".
  static std::optional<Window> parse(std::string_view text);
  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool is_whole() const { return kind == Kind::All; }
  bool operator==(const Window&) const = default;
};

/// How kernels and copies are given to roctx ranges.
enum class Attribution { Launch, Overlap };
constexpr auto names(Attribution) {
  return std::array{"launch", "overlap"};
}

/// The work that one call of the kernels matching `kernel` does.
struct KernelWork {
  std::string kernel;
  std::optional<double> flops;
  std::optional<double> bytes;
};

struct SummaryOptions {
  Window window;
  std::optional<Attribution> attribution;  ///< By default Launch, if the capture allows that.
  bool group_regions = false;              ///< Join ranges that differ only by a number or an id.
  std::vector<KernelWork> work;
  /// Globs of the regions whose kernels are left out of profiles.
  std::vector<std::string> ignored_regions;
  std::vector<std::string> gated_regions;  ///< Globs of the regions that a rule gates.
  bool only_window = false;  ///< The user chose the window, so no phase outside it gates.
};

struct Timing {
  int64_t calls = 0;
  int64_t total_ns = 0;
  double share = 0;  ///< The share of all kernel time.
  double mean_ns = 0;
  std::optional<double> median_ns;
  std::optional<int64_t> min_ns;
  std::optional<int64_t> max_ns;
  std::optional<double> stddev_ns;
  std::optional<double> calls_per_s;  ///< All rates are per second of the kernel's own time.
  std::optional<double> work_items_per_s;
};

struct ShapeSummary {
  Launch launch;
  Timing timing;
};

struct KernelSummary {
  std::string name;
  Timing timing;
  Resources resources;  ///< The peak over the kernel's shapes.
  std::optional<double> tflops;
  std::optional<double> gb_per_s;
  std::vector<ShapeSummary> shapes;  ///< Largest total first.
  std::optional<int64_t> wait_ns;    ///< For a collective, the time spent waiting for other ranks.
  std::vector<int64_t> rank_ns;      ///< Each rank's time, without `wait_ns`. Empty for one device.
};

struct GpuTime {
  int64_t kernel_ns = 0;
  int64_t copy_ns = 0;
};

/// All ranges of one name. GPU time belongs to one region only, never also to that region's
/// parents.
struct RegionSummary {
  std::string name;
  int64_t count = 0;
  GpuTime gpu;
  int64_t wall_ns = 0;
  int64_t exclusive_wall_ns = 0;  ///< The wall time minus that of the nested ranges.
};

struct DeviceSummary {
  Device device;
  size_t rank = 0;
  std::optional<int64_t> kernel_ns;
  int64_t wait_ns = 0;  ///< The part of `kernel_ns` spent in collectives, waiting for other ranks.
  int64_t awaited_ns = 0;  ///< The time that the other ranks spent waiting for this rank.
};

/// How several devices share the work. Times are summed over the devices.
struct Balance {
  int64_t work_ns = 0;
  int64_t wait_ns = 0;
  double imbalance = 0;                ///< The busiest device's work divided by the mean, minus 1.
  std::optional<size_t> awaited_rank;  ///< The rank that the other ranks wait for most.
};

struct ApiSummary {
  std::string name;
  int64_t calls = 0;
  int64_t total_ns = 0;
};

enum class Severity { Note, Warning };
constexpr auto names(Severity) {
  return std::array{"note", "warning"};
}

struct Advice {
  std::string id;
  Severity severity = Severity::Note;
  std::string text;  ///< A sentence; any further lines are code to paste.
};

/// Totals over one window of a trace.
struct Summary {
  Window window;  ///< Kind::All if the window that was asked for is not in the trace.
  std::optional<int64_t> iterations;
  std::vector<DeviceSummary> devices;
  std::optional<Balance> balance;
  int64_t dispatches = 0;
  int64_t kernel_ns = 0;
  std::optional<int64_t> copy_ns;
  std::optional<int64_t> busy_ns;      ///< The union of all kernels and copies.
  std::optional<int64_t> wall_ns;      ///< From the first kernel or copy to the last.
  std::vector<KernelSummary> kernels;  ///< Largest total first.
  std::optional<Attribution> attribution;
  std::vector<RegionSummary> regions;  ///< Most GPU time first.
  GpuTime unranged;
  std::optional<double> region_coverage;  ///< The share of the traced time inside any range.
  std::vector<ApiSummary> api_calls;      ///< Largest total first.
  std::vector<Advice> advice;
  std::vector<std::string> notes;
  std::vector<ResultRow> rows;
  std::vector<Flaw> flaws;  ///< Their texts are among the notes too.
};

}  // namespace kernelgate
