// Profilers' files that kernelgate recognizes and cannot read.

#include "capture/format.h"
#include "capture/parsing/foreign_database.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {

std::vector<Format> unread_formats() {
  const auto named = [](const std::string& endings) {
    return [pattern = Regex("(" + endings + R"()(\.gz|\.zst)?\z)")](const FileHead& head) {
      return pattern.found_in(head.path.filename().string());
    };
  };
  const auto with_table = [](const char* table) {
    return [table](const FileHead& head) { return has_table(head, table); };
  };
  const auto unread = [](std::string_view description, auto recognizes, std::string_view remedy) {
    return Format{description, Role::NoKernels, recognizes, nullptr, Naming::ByStem, remedy};
  };
  constexpr std::string_view kFromNsight =
      "Write a table with `nsys stats --report cuda_gpu_kern_sum --format csv`, and compare two "
      "with --key Name --value 'Total Time'";
  return {
      unread("XLA's xplane.pb, which kernelgate does not read", named(R"(xplane\.pb)"),
             "Give the *.trace.json.gz that JAX writes beside it, or trace with "
             "create_perfetto_trace=True"),
      unread("a Perfetto trace, which kernelgate does not read",
             named(R"(\.pftrace|\.perfetto-trace)"),
             "Record with rocprofv3 --kernel-trace --output-format csv, json or rocpd"),
      unread(
          "rocprofv3's summary as text, which kernelgate does not read",
          [](const FileHead& head) { return trim(head.text).starts_with("ROCPROFV3 "); },
          "Give the kernel_stats.csv or the trace beside it"),
      unread("a report of Nsight Systems, which kernelgate does not read",
             named(R"(\.nsys-rep|\.qdrep)"), kFromNsight),
      unread("a database of Nsight Systems, which kernelgate does not read",
             with_table("StringIds"), kFromNsight),
      unread("rocprof-compute's analysis database, which kernelgate does not read",
             with_table("compute_workload"),
             "Give the workload's pmc_perf.csv, or record with rocprofv3 --kernel-trace"),
  };
}

}  // namespace kernelgate
