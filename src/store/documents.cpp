#include "store/documents.h"

#include "store/archive.h"
#include "store/report_fields.h"
#include "util/input.h"
#include "util/regex.h"

namespace kernelgate {

template <typename Archive>
void fields(Archive& a, Timing& timing) {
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

template <typename Archive>
void fields(Archive& a, ShapeSummary& shape) {
  const auto known = [](const Extent& extent) {
    return extent[0] == 0 ? std::nullopt : std::optional(extent);
  };
  a("grid", known(shape.launch.grid));
  a("workgroup", known(shape.launch.workgroup));
  fields(a, shape.timing);
  fields(a, shape.launch.resources);
}

template <typename Archive>
void fields(Archive& a, KernelSummary& kernel) {
  a("name", kernel.name);
  fields(a, kernel.timing);
  fields(a, kernel.resources);
  a("tflops", kernel.tflops);
  a("gb_per_s", kernel.gb_per_s);
  a("shapes", kernel.shapes);
}

template <typename Archive>
void fields(Archive& a, GpuTime& time) {
  a("kernel_ns", time.kernel_ns);
  a("copy_ns", time.copy_ns);
}

template <typename Archive>
void fields(Archive& a, RegionSummary& region) {
  a("name", region.name);
  a("count", region.count);
  fields(a, region.gpu);
  a("wall_ns", region.wall_ns);
  a("exclusive_wall_ns", region.exclusive_wall_ns);
}

template <typename Archive>
void fields(Archive& a, DeviceSummary& device) {
  fields(a, device.device);
  a("kernel_ns", device.kernel_ns);
}

template <typename Archive>
void fields(Archive& a, ApiSummary& call) {
  a("name", call.name);
  a("calls", call.calls);
  a("total_ns", call.total_ns);
}

template <typename Archive>
void fields(Archive& a, Summary& summary) {
  a("devices", summary.devices);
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
  a("unranged", summary.unranged);
  a("region_coverage", summary.region_coverage);
  a("api_calls", summary.api_calls);
  a("advice", summary.advice);
  a("notes", summary.notes);
}

template <typename Archive>
void fields(Archive& a, Workload& workload) {
  identity_fields(a, workload);
  a("tags", workload.tags);
  a("metrics", workload.metrics);
}

template <typename Archive>
void fields(Archive& a, Observation& observation) {
  a("id", observation.id);
  a("status", observation.health);
  a("text", observation.text);
  a.or_null("remedy", observation.remedy);
}

namespace {

constexpr int kSchema = 1;
constexpr size_t kLargestRun = size_t{1} << 30U;
constexpr size_t kLargestReport = size_t{64} << 20U;
constexpr size_t kMostReportedWorkloads = 10'000;
constexpr size_t kMostReportedKernels = 20'000;

/// Reads through the text without keeping it. A tree takes far more memory than its text, and
/// finding a key in it takes linear time.
class ShapeCheck : public Json::json_sax_t {
 public:
  bool null() override { return count(); }
  bool boolean(bool /*value*/) override { return count(); }
  bool number_integer(number_integer_t /*value*/) override { return count(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return count(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return count(); }
  bool string(string_t& /*value*/) override { return count(); }
  bool binary(binary_t& /*value*/) override { return count(); }
  bool start_object(size_t /*size*/) override { return descend(); }
  bool start_array(size_t /*size*/) override { return descend(); }
  bool end_object() override { return ascend(); }
  bool end_array() override { return ascend(); }
  bool key(string_t& /*name*/) override {
    return within(++keys_.back(), kMostKeys, "keys in one map");
  }
  bool parse_error(size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    return false;
  }

  explicit ShapeCheck(size_t bytes) : most_values_(bytes / kLeastBytesPerValue) {}

 private:
  static constexpr size_t kDeepest = 32;
  static constexpr size_t kMostKeys = 2000;
  static constexpr size_t kLeastBytesPerValue = 16;

  static bool within(size_t count, size_t most, const char* what) {
    if (count > most)
      throw FieldError("", fmt::format("refused: it has more than {} {}", most, what));
    return true;
  }
  bool count() { return within(++values_, most_values_, "values"); }
  bool descend() {
    keys_.push_back(0);
    return count() && within(keys_.size(), kDeepest, "levels of nesting");
  }
  bool ascend() {
    keys_.pop_back();
    return true;
  }

  size_t most_values_;
  size_t values_ = 0;
  std::vector<size_t> keys_;
};

Json document(const char* kind, const Json& content) {
  Json whole{{"schema", kSchema}, {"kind", kind}};
  whole.update(content);
  return whole;
}

template <typename T>
T read_document(const fs::path& path, const std::string& kind, size_t largest) {
  const std::string text = read_whole_text(path, largest);
  try {
    ShapeCheck shape(largest);
    Json::sax_parse(text, &shape);
    const Json root = Json::parse(text);
    const JsonReader reader(root);
    int schema = 0;
    std::string found = root.contains("verdict") ? "report" : kind;
    reader("schema", schema);
    reader("kind", found);
    reader.check(schema > 0, fmt::format("not a kernelgate {}: it has no \"schema\"", kind));
    reader.check(schema <= kSchema,
                 fmt::format("schema {} is from a later kernelgate; upgrade this one", schema));
    reader.check(found == kind, fmt::format("this is a {}, and a {} is needed", found, kind));
    T value;
    reader.read(value);
    return value;
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw Error("{}: not valid JSON: {}", path.string(), message.substr(message.find("] ") + 2));
  } catch (const FieldError& error) {
    throw Error("{}: {}", path.string(), error.what());
  }
}

}  // namespace

std::string run_json(const Run& run) {
  Json content = JsonWriter::write(run);
  for (Json& workload : content["workloads"]) prune(workload);
  return json_text(document("run", content), -1);
}

Run read_run(const fs::path& path) {
  return read_document<Run>(path, "run", kLargestRun);
}

std::string report_json(const Report& report) {
  return json_text(document("report", JsonWriter::write(report)));
}

Report read_report(const fs::path& path) {
  auto report = read_document<Report>(path, "report", kLargestReport);
  const auto has_too_many = [](const WorkloadResult& workload) {
    return workload.kernels.size() > kMostReportedKernels;
  };
  if (report.workloads.size() > kMostReportedWorkloads ||
      std::ranges::any_of(report.workloads, has_too_many)) {
    throw Error("{}: refused: it has more than {} workloads, or one with more than {} kernels",
                path.string(), kMostReportedWorkloads, kMostReportedKernels);
  }
  return report;
}

std::string summary_json(const Summary& summary) {
  Json content = JsonWriter::write(summary);
  if (!summary.copy_ns) content["unranged"]["copy_ns"] = nullptr;
  return json_text(document("summary", content));
}

std::string inspection_json(const Inspection& inspection) {
  return json_text(document("inspection", JsonWriter::write(inspection)));
}

std::string checkup_json(const Checkup& checkup) {
  return json_text(document("doctor", {{"findings", JsonWriter::write(checkup)}}));
}

std::string workloads_json(const std::vector<Workload>& workloads) {
  return json_text(document("list", {{"workloads", JsonWriter::write(workloads)}}));
}

bool is_document(const fs::path& path) {
  static const Regex kStart(R"re(\A\s*\{(?s:.*)"schema"\s*:)re");
  return fs::is_regular_file(path) && kStart.found_in(read_text(path, 1024));
}

}  // namespace kernelgate
