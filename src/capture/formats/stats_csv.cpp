// The `*_stats.csv` files. All have the same header, whether they count kernels, copies or API
// calls.

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "capture/format.h"
#include "util/parsing/numbers.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

enum class Counted { Nothing, Kernels, Copies, Other };

/// Tells what a stats file counts: by the name that the profiler gave it, or else by its first row.
Counted counted_in(const FileHead& head) {
  static const Regex kKernelsFile("kernel[-_]stats");
  static const Regex kOtherFile("(api|domain|allocation|scratch_memory|hip|hsa)[-_]stats");
  static const Regex kOtherRow(
      R"(^(__)?(hip[A-Z]|hsa_|roctx|nccl[A-Z][a-zA-Z]*$|MEMORY_|SCRATCH_|KERNEL_DISPATCH$|[A-Z_]+_API$))");
  if (!head.has_columns({"Name", "Calls", "TotalDurationNs"})) return Counted::Nothing;
  const std::string file = lowercase(head.path.filename().string());
  if (kKernelsFile.found_in(file)) return Counted::Kernels;
  if (kOtherFile.found_in(file)) return Counted::Other;
  if (contains(file, "copy_stats")) return Counted::Copies;
  CsvReader csv(head.path, "Name");
  const std::string_view first = csv.next() ? csv.text(csv.column("Name")) : "";
  if (first.starts_with("MEMORY_COPY_")) return Counted::Copies;
  return kOtherRow.found_in(first) ? Counted::Other : Counted::Kernels;
}

std::optional<int64_t> figure_in(const CsvReader& csv, std::optional<size_t> column) {
  constexpr uint64_t kLargest =
      std::numeric_limits<int64_t>::max() >> 10U;  // Leaves room for sums.
  const auto value = csv.optional_integer(column);
  if (value > kLargest) csv.fail("a figure is too large to be a count or a time");
  return value;
}

/// The line of a row of sums, as people add in a spreadsheet, which would count every kernel twice.
std::optional<size_t> line_of_sums(const fs::path& path) {
  static const Regex kSumLabel(
      R"((?i)\A\W*((grand|all|overall|kernels?) ?)?(total|sum|all|overall)?s?( ?kernels)?\W*\z)");
  constexpr double kRounding = 1e-3;
  struct Row {
    size_t line = 0;
    double ns = 0;
    double calls = 0;
    bool labelled = false;
  };
  CsvReader csv(path, "Name");
  const auto figure = [&](std::string_view column) {
    return static_cast<double>(csv.optional_integer(csv.column(column)).value_or(0));
  };
  std::vector<Row> rows;
  Row all;
  while (csv.next()) {
    rows.push_back({csv.line(), figure("TotalDurationNs"), figure("Calls"),
                    kSumLabel.found_in(csv.text(csv.column("Name")))});
    all.ns += rows.back().ns;
    all.calls += rows.back().calls;
  }
  for (const Row& row : rows) {
    const double excess = std::abs(2 * row.ns - all.ns);
    if (row.labelled
            ? excess <= kRounding * row.ns
            : excess == 0 && 2 * row.calls == all.calls && rows.size() > 2 && &row == &rows.back())
      return row.line;
  }
  return std::nullopt;
}

void read_kernel_stats(const fs::path& path, TraceBuilder& builder) {
  const auto sums = line_of_sums(path);
  CsvReader csv(path, "Name");
  const auto stddev = csv.header().find("StdDev");
  const auto percentage = csv.header().find("Percentage");
  double listed = 0;
  while (csv.next()) {
    const std::string_view name = csv.text(csv.column("Name"));
    if (csv.line() == sums) continue;
    if (percentage)
      listed += parse_number(replace_all(std::string(csv.text(*percentage)), ",", ".")).value_or(0);
    if (name == kBarrierName) continue;
    const auto calls = figure_in(csv, csv.column("Calls"));
    const auto total = figure_in(csv, csv.column("TotalDurationNs"));
    if (!calls || *calls == 0 || !total)
      csv.fail("Calls and TotalDurationNs need values, and Calls above zero");
    KernelTotals totals{.name = builder.kernel_name(name),
                        .calls = *calls,
                        .total_ns = *total,
                        .min_ns = figure_in(csv, csv.header().find("MinNs")),
                        .max_ns = figure_in(csv, csv.header().find("MaxNs"))};
    // The profiler squares the total in 64 bits, so past 2^32 ns its deviation is garbage.
    if (stddev && *total <= std::numeric_limits<uint32_t>::max())
      totals.stddev_ns = csv.number(*stddev);
    builder.trace().totals.push_back(totals);
  }
  if (listed > 1 && listed < 99) {
    builder.trace().flaws.push_back(
        {Flaw::Kind::PartialStats,
         fmt::format("{} lists only {:.0f}% of the kernel time; the file was cut off or trimmed",
                     path.filename().string(), listed)});
  }
  builder.use_only_model_of_agents();
}

void read_copy_stats(const fs::path& path, TraceBuilder& builder) {
  CsvReader csv(path, "Name");
  auto& total = builder.trace().totals_copy_ns;
  while (csv.next()) {
    total = total.value_or(0) + figure_in(csv, csv.column("TotalDurationNs")).value_or(0);
    if (total > INT64_MAX / 4) csv.fail("the times add up to centuries");
  }
}

template <Counted kWhat>
bool counts(const FileHead& head) {
  return counted_in(head) == kWhat;
}

}  // namespace

std::vector<Format> stats_csv_formats() {
  return {
      {"kernel statistics", Role::KernelStats, counts<Counted::Kernels>, read_kernel_stats},
      {"copy statistics", Role::CopyStats, counts<Counted::Copies>, read_copy_stats},
      {"statistics of API calls or markers", Role::NoKernels, counts<Counted::Other>, nullptr},
  };
}

}  // namespace kernelgate
