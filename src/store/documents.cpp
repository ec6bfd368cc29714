#include "store/documents.h"

#include "store/json/report_fields.h"
#include "store/json/versioned_file.h"
#include "util/io/input.h"
#include "util/parsing/regex.h"

namespace kernelgate {

void fields(auto& a, Timing& timing) {
  a("calls", timing.calls);
  a("total_ns", timing.total_ns);
  a("share", timing.share);
  a("mean_ns", timing.mean_ns);
  a("median_ns", timing.median_ns);
  a("min_ns", timing.min_ns);
  a("max_ns", timing.max_ns);
  a("stddev_ns", timing.stddev_ns);
  a("calls_per_s", timing.calls_per_s);
  a("work_items_per_s", timing.work_items_per_s);
}

void fields(auto& a, ShapeSummary& shape) {
  const auto known = [](const Extent& extent) {
    return extent[0] == 0 ? std::nullopt : std::optional(extent);
  };
  a("grid", known(shape.launch.grid));
  a("workgroup", known(shape.launch.workgroup));
  fields(a, shape.timing);
  fields(a, shape.launch.resources);
}

void fields(auto& a, KernelSummary& kernel) {
  a("name", kernel.name);
  fields(a, kernel.timing);
  fields(a, kernel.resources);
  a("tflops", kernel.tflops);
  a("gb_per_s", kernel.gb_per_s);
  a("wait_ns", kernel.wait_ns);
  a("rank_ns", kernel.rank_ns);
  a("shapes", kernel.shapes);
}

void fields(auto& a, RegionSummary& region) {
  a("name", region.name);
  a("count", region.count);
  a("kernel_ns", region.gpu.kernel_ns);
  a("copy_ns", region.gpu.copy_ns);
  a("wall_ns", region.wall_ns);
  a("exclusive_wall_ns", region.exclusive_wall_ns);
}

void fields(auto& a, DeviceSummary& device) {
  fields(a, device.device);
  a("rank", device.rank);
  a("kernel_ns", device.kernel_ns);
  a("wait_ns", device.wait_ns);
  a("awaited_ns", device.awaited_ns);
}

void fields(auto& a, Balance& balance) {
  a("work_ns", balance.work_ns);
  a("wait_ns", balance.wait_ns);
  a("imbalance", balance.imbalance);
  a("awaited_rank", balance.awaited_rank);
}

void fields(auto& a, ResultRow& row) {
  fields(a, row.metric);
  a("values", row.values);
  a("loss", row.loss);
}

void fields(auto& a, ApiSummary& call) {
  a("name", call.name);
  a("calls", call.calls);
  a("total_ns", call.total_ns);
}

void fields(auto& a, Summary& summary) {
  a("devices", summary.devices);
  a("balance", summary.balance);
  a("window", summary.window.text());
  a("iterations", summary.iterations);
  a("dispatches", summary.dispatches);
  a("kernel_ns", summary.kernel_ns);
  a("copy_ns", summary.copy_ns);
  a("busy_ns", summary.busy_ns);
  a("wall_ns", summary.wall_ns);
  a("kernels", summary.kernels);
  a("attribution", summary.attribution);
  a("regions", summary.regions);
  a("unranged", [&](auto& unranged) {
    unranged("kernel_ns", summary.unranged.kernel_ns);
    unranged("copy_ns", summary.copy_ns ? std::optional(summary.unranged.copy_ns) : std::nullopt);
  });
  a("region_coverage", summary.region_coverage);
  a("api_calls", summary.api_calls);
  a("metrics", summary.rows);
  a("advice", summary.advice);
  a("notes", summary.notes);
  a("flaws", summary.flaws);
}

void fields(auto& a, Workload& workload) {
  identity_fields(a, workload);
  a("tags", workload.tags);
  a("metrics", workload.metrics);
}

void fields(auto& a, DoctorFinding& finding) {
  a("id", finding.id);
  a("status", finding.health);
  a("text", finding.text);
  a.or_null("remedy", finding.remedy);
}

std::string run_json(const Run& run) {
  return document_json("run", run, JsonStyle::Stored);
}

void write_run(const fs::path& path, const Run& run) {
  write_file_in_pieces(path, [&](const TextSink& sink) {
    write_json(document("run", run), JsonStyle::Stored, sink);
  });
}

Run read_run(const fs::path& path) {
  return StoredDocument(path).as<Run>("run");
}

std::string summary_json(const Summary& summary) {
  return document_json("summary", summary);
}

std::string inspection_json(const Inspection& inspection) {
  return document_json("inspection", inspection);
}

std::string doctor_json(const DoctorReport& report) {
  return document_json("checkup", [&](JsonWriter& a) { a("findings", report); });
}

std::string workloads_json(const std::vector<Workload>& workloads) {
  return document_json("workloads", [&](JsonWriter& a) { a("workloads", workloads); });
}

bool is_document(const fs::path& path) {
  static const Regex kStart(R"re(\A\s*\{(?s:.*)"schema"\s*:)re");
  return fs::is_regular_file(path) && kStart.found_in(read_head(path, 1024));
}

}  // namespace kernelgate
