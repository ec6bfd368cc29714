// The CSV traces of rocprofv3 in every header version, of `rocpd convert`, and of the profilers
// before rocprofv3.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "capture/format.h"
#include "capture/parsing/csv_columns.h"
#include "util/parsing/regex.h"

namespace kernelgate {
namespace {

void read_dispatch_rows(const fs::path& path, TraceBuilder& builder) {
  CsvReader csv(path, "Kernel_Name");
  const DispatchColumns columns(csv);
  const bool row_per_counter = csv.header().has({"Counter_Name"});
  // Only rocprofv3's kernel trace has both columns. A counter run may leave out kernels on request.
  builder.process().ids_are_consecutive =
      !row_per_counter && csv.header().has({"Dispatch_Id", "Agent_Id"});
  if (csv.header().has({"LDS_Block_Size"}) && !csv.header().has({"Group_Segment_Size"}))
    builder.trace().static_lds_only = true;
  if (!row_per_counter && read_dispatches_quickly(path, csv, columns, builder)) return;
  std::set<std::tuple<uint32_t, uint32_t, int64_t>> counted;
  while (csv.next()) {
    const auto dispatch = columns.read_dispatch(csv, builder);
    const uint32_t process = columns.process_of(csv, builder);
    auto& dispatches = builder.trace().processes[process].dispatches;
    if (dispatch &&
        (!row_per_counter || counted.emplace(process, dispatch->id, dispatch->time.start).second))
      dispatches.push_back(*dispatch);
  }
  if (csv.ends_without_newline()) builder.trace().unterminated.push_back(path);
}

void read_agent_rows(const fs::path& path, TraceBuilder& builder) {
  CsvReader csv(path, "Agent_Type", false);
  const auto product = csv.header().find("Product_Name");
  // The logical number counts only the nodes that the process can see.
  const size_t physical = csv.header().find("Node_Id").value_or(csv.column("Logical_Node_Id"));
  std::set<std::string> logical_ids;
  for (int gpu_index = 0; csv.next();) {
    if (csv.text(csv.column("Agent_Type")) != "GPU") continue;
    const std::string node(csv.text(physical));
    const Device device{std::string(csv.text(csv.column("Name"))),
                        std::string(product ? csv.text(*product) : "")};
    // The trace names the GPU in one of these ways, as --agent-index says.
    builder.describe_agent(*logical_ids.emplace(csv.text(csv.column("Logical_Node_Id"))).first,
                           node, device);
    if (!logical_ids.contains(node)) builder.describe_agent(node, node, device);
    builder.describe_agent(fmt::format("GPU {}", gpu_index++), node, device);
  }
}

void read_api_rows(const fs::path& path, TraceBuilder& builder) {
  CsvReader csv(path, "Function");
  const EventColumns event(csv);
  const size_t domain = csv.column("Domain");
  const size_t function = csv.column("Function");
  while (csv.next()) {
    const HostSpan span{event.read(csv), builder.name(csv.text(function))};
    const uint32_t index = event.process_of(csv, builder);
    ProcessTrace& process = builder.trace().processes[index];
    if (is_hip_domain(csv.text(domain))) process.api_calls.push_back(span);
    if (is_range_domain(csv.text(domain)) && span.time.length() > 0) process.ranges.push_back(span);
  }
}

void read_copy_rows(const fs::path& path, TraceBuilder& builder) {
  CsvReader csv(path, "Direction");
  const EventColumns event(csv);
  while (csv.next()) {
    const uint32_t process = event.process_of(csv, builder);
    builder.trace().processes[process].copies.push_back(event.read(csv));
  }
}

auto with_columns(std::vector<std::string_view> names) {
  return [names = std::move(names)](const FileHead& head) { return head.has_columns(names); };
}

bool is_legacy_trace(const FileHead& head) {
  return head.has_columns({"Kernel_Name", "GPU_ID"});
}

bool is_timed_legacy_trace(const FileHead& head) {
  return is_legacy_trace(head) && (head.has_columns({"Kernel_Name", "BeginNs"}) ||
                                   head.has_columns({"Kernel_Name", "Start_Timestamp"}));
}

/// rocprof-compute runs the workload once for each set of counters, and once for timestamps.csv.
bool is_counter_pass(const FileHead& head) {
  static const Regex kCounter(R"((?i)\A\W*(SQC?|GRBM|TC[CP]|T[AD]|SPI|CP[CF])_\w)");
  const auto has_counter = [](const CsvHeader& line) {
    return line.has({"Kernel_Name"}) &&
           std::ranges::any_of(line.names(),
                               [](const std::string& name) { return kCounter.found_in(name); });
  };
  return is_timed_legacy_trace(head) && std::ranges::any_of(head.lines, has_counter);
}

}  // namespace

std::vector<Format> csv_trace_formats() {
  return {
      {"an older profiler's counters with kernel times", Role::Counters, is_counter_pass,
       read_dispatch_rows, Naming::ByStem},
      {"an older profiler's kernel trace", Role::KernelTrace, is_timed_legacy_trace,
       read_dispatch_rows, Naming::ByStem},
      {"counters without times", Role::NoKernels, is_legacy_trace, nullptr, Naming::ByStem,
       "Record with rocprof --timestamp on"},
      {"counters with kernel times", Role::Counters,
       with_columns({"Kernel_Name", "Counter_Name", "Start_Timestamp"}), read_dispatch_rows},
      {"counters without times", Role::NoKernels, with_columns({"Kernel_Name", "Counter_Name"}),
       nullptr},
      {"a kernel trace", Role::KernelTrace, with_columns({"Kernel_Name", "Start_Timestamp"}),
       read_dispatch_rows},
      {"a list of agents", Role::Agents, with_columns({"Logical_Node_Id", "Agent_Type"}),
       read_agent_rows},
      {"markers or API calls", Role::Companion,
       with_columns({"Domain", "Function", "Start_Timestamp"}), read_api_rows},
      {"memory copies", Role::Companion, with_columns({"Direction", "Start_Timestamp"}),
       read_copy_rows},
      {"memory allocations", Role::NoKernels,
       with_columns({"Kind", "Operation", "Start_Timestamp"}), nullptr},
      {"PC samples, which `kernelgate inspect` reads", Role::NoKernels,
       with_columns({"Sample_Timestamp", "Instruction"}), nullptr},
      {"a thread trace, which `kernelgate inspect` reads", Role::NoKernels,
       with_columns({"Vaddr", "Instruction", "Latency"}), nullptr},
  };
}

}  // namespace kernelgate
