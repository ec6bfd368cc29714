#include "capture/probes/read_probes.h"

#include <set>

#include "capture/file_groups.h"
#include "capture/parsing/foreign_database.h"
#include "capture/probes/probe_builder.h"
#include "model/kernel_name.h"
#include "util/parsing/numbers.h"
#include "util/parsing/regex.h"

namespace kernelgate {
namespace {

void read_counter_csv(const fs::path& path, ProbeBuilder& probes) {
  CsvReader csv(path, "Kernel_Name");
  const auto start = csv.header().find("Start_Timestamp");
  const auto end = csv.header().find("End_Timestamp");
  while (csv.next()) {
    const auto ns = static_cast<int64_t>(csv.optional_integer(end).value_or(0) -
                                         csv.optional_integer(start).value_or(0));
    probes.add_counter(normalize_kernel_name(csv.text(csv.column("Kernel_Name"))),
                       csv.integer(csv.column("Dispatch_Id")),
                       std::string(csv.text(csv.column("Counter_Name"))),
                       csv.number(csv.column("Counter_Value")), ns);
  }
}

/// The profilers before rocprofv3 write a row for each dispatch, with a column for each counter.
void read_counter_columns(const fs::path& path, ProbeBuilder& probes) {
  static const Regex kNoCounter(
      R"((?i)\A((.*[-_ ])?(id|index|timestamp|vgpr)|(grid|workgroup|wave).size|kernel.?name|[pt]id|grd|)"
      R"(wgr|lds|scr|sgpr|fbar|sig|obj|(dispatch|begin|end|complete|duration)ns|(lds|scratch)_per_\w+)\z)");
  CsvReader csv(path, "Kernel_Name");
  const auto& names = csv.header().names();
  std::vector<size_t> counters;
  for (size_t i = 0; i < names.size(); ++i) {
    if (!kNoCounter.found_in(names[i])) counters.push_back(i);
  }
  while (!counters.empty() && csv.next()) {
    const std::string kernel = normalize_kernel_name(csv.text(csv.column("Kernel_Name")));
    for (const size_t i : counters) {
      if (const auto value = parse_number(csv.text(i)))
        probes.add_counter(kernel, csv.line(), names[i], *value, 0);
    }
  }
}

/// The CSV has no addresses, so equal instructions on one source line are added up.
void read_pc_sample_csv(const fs::path& path, const CaptureFile& source, ProbeBuilder& probes) {
  TraceBuilder builder;
  builder.begin_process();
  if (source.format->role == Role::KernelTrace) source.format->read(source.path, builder);
  const Trace& trace = builder.trace();
  std::map<uint64_t, std::string> kernels;
  for (const Dispatch& dispatch : builder.process().dispatches)
    kernels[dispatch.id] = trace.names[trace.variants[dispatch.variant].name];

  CsvReader csv(path, "Instruction");
  const auto issued = csv.header().find("Wave_Issued_Instruction");
  while (csv.next()) {
    const std::string& kernel = kernels[csv.integer(csv.column("Dispatch_Id"))];
    const bool stalled = csv.optional_integer(issued) == 0U;
    probes.add_sample(kernel,
                      {.text = std::string(csv.text(csv.column("Instruction"))),
                       .source = std::string(csv.text(csv.column("Instruction_Comment")))},
                      stalled ? csv.text(csv.column("Stall_Reason")) : "");
  }
}

void read_thread_trace_csv(const fs::path& path, ProbeBuilder& probes) {
  CsvReader csv(path, "Source");
  const auto cycles = [&](const char* column) {
    return static_cast<int64_t>(csv.optional_integer(csv.header().find(column)).value_or(0));
  };
  std::string kernel;
  while (csv.next()) {
    const std::string text(csv.text(csv.column("Instruction")));
    const std::string source(csv.text(csv.column("Source")));
    if (text.starts_with("; ")) {
      kernel = normalize_kernel_name(source.empty() ? text.substr(2) : source);
      continue;
    }
    probes.add_traced(kernel, {.code_object = csv.integer(csv.column("CodeObj")),
                               .offset = csv.integer(csv.column("Vaddr")),
                               .text = text,
                               .source = source,
                               .samples = cycles("Hitcount"),
                               .stalled = cycles("Stall"),
                               .latency = cycles("Latency"),
                               .idle = cycles("Idle")});
  }
}

void read_rocpd_counters(const Database& database, ProbeBuilder& probes) {
  for (const auto& suffix : table_suffixes(database, "rocpd_pmc_event")) {
    const auto table = [&](const char* base) {
      return sql_identifier(fmt::format("rocpd_{}{}", base, suffix));
    };
    probes.begin_process();
    Query row = database.query(fmt::format(
        R"(SELECT coalesce(nullif(s.display_name, ''), s.kernel_name), d.dispatch_id, c.name, e.value, d."end" - d.start )"
        "FROM {} e JOIN {} c ON c.id = e.pmc_id JOIN {} d ON d.event_id = e.event_id JOIN {} s ON "
        "s.id = d.kernel_id",
        table("pmc_event"), table("info_pmc"), table("kernel_dispatch"),
        table("info_kernel_symbol")));
    while (row.next()) {
      probes.add_counter(normalize_kernel_name(row.text(0)), static_cast<uint64_t>(row.integer(1)),
                         std::string(row.text(2)), row.number(3), row.integer(4));
    }
  }
}

/// Reads each probe once for a process, from the richest file that has the probe.
void read_group_probes(const FileGroup& group, ProbeBuilder& probes) {
  std::set<Role> roles;
  for (const CaptureFile& file : group) roles.insert(file.format->role);
  for (const auto& [path, format] : group) {
    probes.begin_process();
    if (format->role == Role::Json) read_json_probes(path, probes);
    if (roles.contains(Role::Json)) continue;
    const FileHead head(path);
    if (format->role == Role::Database)
      with_foreign_database(path, [&](const Database& file) { read_rocpd_counters(file, probes); });
    if (head.has_columns({"Kernel_Name", "Counter_Name"}) && !roles.contains(Role::Database))
      read_counter_csv(path, probes);
    if (head.has_columns({"Kernel_Name", "GPU_ID"}) && !head.has_columns({"Counter_Name"}))
      read_counter_columns(path, probes);
    if (head.has_columns({"Sample_Timestamp", "Instruction"}))
      read_pc_sample_csv(path, group.front(), probes);
  }
  for (const auto& [path, format] : group) {
    if (format->role == Role::NoKernels && FileHead(path).has_columns({"Vaddr", "Latency"}))
      read_thread_trace_csv(path, probes);
  }
}

void add_api_stats(const fs::path& path, std::map<std::string, ApiSummary>& totals) {
  CsvReader csv(path, "Name");
  while (csv.next()) {
    const std::string name(csv.text(csv.column("Name")));
    if (!name.starts_with("hip") && !name.starts_with("__hip")) continue;
    totals[name].calls += static_cast<int64_t>(csv.integer(csv.column("Calls")));
    totals[name].total_ns += static_cast<int64_t>(csv.integer(csv.column("TotalDurationNs")));
  }
}

}  // namespace

KernelDetails read_details(const fs::path& capture) {
  ProbeBuilder probes;
  for (const FileGroup& group : find_capture_files(capture).groups)
    read_group_probes(group, probes);
  return probes.finish();
}

std::vector<ApiSummary> read_api_totals(const fs::path& capture) {
  std::map<std::string, ApiSummary> totals;
  for (const FileGroup& group : find_capture_files(capture).groups) {
    TraceBuilder builder;
    builder.begin_process();
    for (const auto& [path, format] : group) {
      const bool has_calls =
          is_one_of(format->role, {Role::Database, Role::Json, Role::Timeline, Role::Companion});
      if (has_calls && builder.process().api_calls.empty()) format->read(path, builder);
    }
    for (const ProcessTrace& process : builder.trace().processes) {
      process.api_calls.for_each([&](const HostSpan& call) {
        ApiSummary& total = totals[builder.trace().names[call.name]];
        ++total.calls;
        total.total_ns += call.time.length();
      });
    }
    for (const auto& [path, format] : group) {
      const bool is_stats = format->role == Role::NoKernels &&
                            FileHead(path).has_columns({"Name", "TotalDurationNs"});
      if (is_stats && builder.process().api_calls.empty()) add_api_stats(path, totals);
    }
  }
  std::vector<ApiSummary> calls;
  for (const auto& [name, total] : totals) calls.push_back({name, total.calls, total.total_ns});
  return calls;
}

}  // namespace kernelgate
