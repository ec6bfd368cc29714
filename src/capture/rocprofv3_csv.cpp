// rocprofv3's CSV traces, in every header version from ROCm 6.2 on. Columns are found by name.

#include <fmt/core.h>

#include <array>
#include <limits>

#include "capture/format.h"
#include "util/text.h"

namespace kernelgate {
namespace {

using OptionalColumn = std::optional<size_t>;

std::optional<uint32_t> optional_count(const CsvReader& csv, OptionalColumn column) {
  const auto value = csv.optional_integer(column);
  if (value > std::numeric_limits<uint32_t>::max()) {
    csv.fail(fmt::format("{} is too large", csv.header().names()[column.value_or(0)]));
  }
  return value;
}

/// Ids only tell records apart, which their low bits do as well.
uint32_t id_in(const CsvReader& csv, OptionalColumn column) {
  return static_cast<uint32_t>(csv.optional_integer(column).value_or(0));
}

struct EventColumns {
  size_t start;
  size_t end;
  OptionalColumn thread;
  OptionalColumn correlation;

  explicit EventColumns(const CsvReader& csv)
      : start(csv.column("Start_Timestamp")),
        end(csv.column("End_Timestamp")),
        thread(csv.header().find("Thread_Id")),
        correlation(csv.header().find("Correlation_Id")) {}

  [[nodiscard]] Event read(const CsvReader& csv) const {
    const uint64_t from = csv.integer(start);
    const uint64_t to = csv.integer(end);
    if (const auto fault = interval_fault(from, to); !fault.empty()) csv.fail(fault);
    return {{static_cast<int64_t>(from), static_cast<int64_t>(to)},
            id_in(csv, thread),
            id_in(csv, correlation)};
  }
};

class LaunchColumns {
 public:
  explicit LaunchColumns(const CsvHeader& header)
      : grid_(extent_columns(header, "Grid_Size")),
        workgroup_(extent_columns(header, "Workgroup_Size")),
        vgprs_(header.find("VGPR_Count")),
        accum_vgprs_(header.find("Accum_VGPR_Count")),
        sgprs_(header.find("SGPR_Count")),
        lds_(either(header, "Group_Segment_Size", "LDS_Block_Size")),
        scratch_(either(header, "Private_Segment_Size", "Scratch_Size")) {}

  [[nodiscard]] Launch read(const CsvReader& csv) const {
    return {
        extent(csv, grid_),
        extent(csv, workgroup_),
        {optional_count(csv, vgprs_), optional_count(csv, accum_vgprs_),
         optional_count(csv, sgprs_), optional_count(csv, lds_), optional_count(csv, scratch_)}};
  }

 private:
  using Axes = std::array<OptionalColumn, 3>;

  static OptionalColumn either(const CsvHeader& header, const std::string& a,
                               const std::string& b) {
    return header.find(a) ? header.find(a) : header.find(b);
  }

  /// Counter files have one column, the product of the three.
  static Axes extent_columns(const CsvHeader& header, const std::string& name) {
    return {either(header, name + "_X", name), header.find(name + "_Y"), header.find(name + "_Z")};
  }

  static Extent extent(const CsvReader& csv, const Axes& axes) {
    const auto x = optional_count(csv, axes[0]);
    if (!x) return {};
    return {*x, optional_count(csv, axes[1]).value_or(1), optional_count(csv, axes[2]).value_or(1)};
  }

  Axes grid_;
  Axes workgroup_;
  OptionalColumn vgprs_;
  OptionalColumn accum_vgprs_;
  OptionalColumn sgprs_;
  OptionalColumn lds_;
  OptionalColumn scratch_;
};

/// "Agent 4" from ROCm 7.0 on, and "4" before.
std::string_view agent_label(std::string_view cell) {
  constexpr std::string_view kPrefix = "Agent ";
  return cell.starts_with(kPrefix) ? cell.substr(kPrefix.size()) : cell;
}

void read_dispatch_rows(const fs::path& path, TraceBuilder& builder) {
  CsvReader csv(path, "Kernel_Name");
  const EventColumns event(csv);
  const LaunchColumns launch(csv.header());
  const size_t name = csv.column("Kernel_Name");
  const auto agent = csv.header().find("Agent_Id");
  const auto id = csv.header().find("Dispatch_Id");
  const bool row_per_counter = csv.header().has({"Counter_Name"});
  auto& dispatches = builder.process().dispatches;
  while (csv.next()) {
    if (csv.text(name).empty()) csv.fail("Kernel_Name is empty");
    const Variant variant{builder.kernel_name(csv.text(name)),
                          builder.device(agent ? agent_label(csv.text(*agent)) : ""),
                          launch.read(csv)};
    const Dispatch dispatch{event.read(csv), builder.variant(variant), id_in(csv, id)};
    if (row_per_counter && !dispatches.empty() && dispatches.back().id == dispatch.id) continue;
    dispatches.push_back(dispatch);
  }
  if (csv.ends_without_newline()) builder.trace().unterminated.push_back(path);
}

void read_agent_rows(const fs::path& path, TraceBuilder& builder) {
  CsvReader csv(path, "Agent_Type", false);
  const auto product = csv.header().find("Product_Name");
  for (int gpu_index = 0; csv.next();) {
    if (csv.text(csv.column("Agent_Type")) != "GPU") continue;
    const std::string node(csv.text(csv.column("Logical_Node_Id")));
    const Device device{std::string(csv.text(csv.column("Name"))),
                        std::string(product ? csv.text(*product) : "")};
    builder.describe_agent(node, node, device);
    builder.describe_agent(fmt::format("GPU {}", gpu_index++), node,
                           device);  // --agent-index type-relative
  }
}

void read_api_rows(const fs::path& path, TraceBuilder& builder) {
  CsvReader csv(path, "Function");
  const EventColumns event(csv);
  const size_t domain = csv.column("Domain");
  const size_t function = csv.column("Function");
  while (csv.next()) {
    const HostSpan span{event.read(csv), builder.name(csv.text(function))};
    if (is_hip_domain(csv.text(domain))) builder.process().api_calls.push_back(span);
    if (is_range_domain(csv.text(domain)) && span.time.length() > 0)
      builder.process().ranges.push_back(span);
  }
}

void read_copy_rows(const fs::path& path, TraceBuilder& builder) {
  CsvReader csv(path, "Direction");
  const EventColumns event(csv);
  while (csv.next()) builder.process().copies.push_back(event.read(csv));
}

constexpr std::array kCsvFormats{
    Format{"counters with kernel times", Role::Counters,
           [](const FileHead& head) {
             return head.has_columns({"Kernel_Name", "Counter_Name", "Start_Timestamp"});
           },
           read_dispatch_rows},
    Format{"counters without times", Role::NoKernels,
           [](const FileHead& head) {
             return head.has_columns({"Kernel_Name", "Counter_Name"});
           },
           nullptr},
    Format{"a kernel trace", Role::KernelTrace,
           [](const FileHead& head) {
             // The older profilers share these names, and have a GPU_ID in place of the agent.
             return head.has_columns({"Kernel_Name", "Start_Timestamp"}) &&
                    !head.has_columns({"GPU_ID"});
           },
           read_dispatch_rows},
    Format{"a list of agents", Role::Agents,
           [](const FileHead& head) {
             return head.has_columns({"Logical_Node_Id", "Agent_Type"});
           },
           read_agent_rows},
    Format{"markers or API calls", Role::Companion,
           [](const FileHead& head) {
             return head.has_columns({"Domain", "Function", "Start_Timestamp"});
           },
           read_api_rows},
    Format{"memory copies", Role::Companion,
           [](const FileHead& head) {
             return head.has_columns({"Direction", "Start_Timestamp"});
           },
           read_copy_rows},
    Format{"memory allocations", Role::NoKernels,
           [](const FileHead& head) {
             return head.has_columns({"Kind", "Operation", "Start_Timestamp"});
           },
           nullptr},
    Format{"PC samples, which `kernelgate inspect` reads", Role::NoKernels,
           [](const FileHead& head) {
             return head.has_columns({"Sample_Timestamp", "Instruction"});
           },
           nullptr},
    Format{"a thread trace, which `kernelgate inspect` reads", Role::NoKernels,
           [](const FileHead& head) {
             return head.has_columns({"Vaddr", "Instruction", "Latency"});
           },
           nullptr},
};

}  // namespace

std::span<const Format> rocprofv3_csv_formats() {
  return kCsvFormats;
}

}  // namespace kernelgate
