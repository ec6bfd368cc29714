#include "store/baselines.h"

#include "store/json/sample_fields.h"
#include "store/json/serializer.h"
#include "store/yaml_layout.h"
#include "util/io/input.h"
#include "util/parsing/regex.h"
#include "util/parsing/yaml.h"

namespace kernelgate {
namespace {

constexpr int kBaselineVersion = 1;

struct StoredMetric {
  Metric metric;
  std::optional<double> value;
  double noise = 0;
  std::optional<double> profiled;
  std::optional<double> profiled_noise;
};

void fields(auto& a, StoredMetric& stored) {
  fields(a, stored.metric);
  a("value", stored.value);
  a("noise", stored.noise);
  a("profiled", stored.profiled);
  a("profiled_noise", stored.profiled_noise);
  a.check(stored.value.value_or(1) > 0 && stored.profiled.value_or(1) > 0 && stored.noise >= 0,
          "the value must be above zero, and the noise not below");
}

/// A baseline laid out for reading: each metric on one line, and the long lists last.
struct StoredBaseline {
  int version = kBaselineVersion;
  Baseline baseline;
  std::vector<StoredMetric> metrics;
  std::string performance_level;
};

void fields(auto& a, StoredBaseline& stored) {
  Baseline& baseline = stored.baseline;
  Sample& typical = baseline.typical;
  a.required("version", stored.version);
  a.check(stored.version <= kBaselineVersion,
          fmt::format("version {} is from a later kernelgate; upgrade kernelgate", stored.version));
  identity_fields(a, baseline);
  fields(a, baseline.origin);
  a("devices", typical.devices);
  a.or_null("performance_level", stored.performance_level);
  a.required("outcome", typical.outcome);
  a.or_null("message", typical.message);
  a("timing_failures", baseline.timing_failures);
  a("accuracy", baseline.accuracy);
  a("accuracy_failures", baseline.accuracy_failures);
  a("executions", baseline.executions);
  a("disturbed", baseline.disturbed);
  a("seconds", typical.seconds);
  a("metrics", stored.metrics);
  a.unless_empty("memory", typical.memory);
  a.check(std::ranges::all_of(typical.memory, [](const auto& peak) { return peak.second > 0; }),
          "memory must be above zero");
  a("flaws", typical.flaws);
  a("windowed", typical.windowed);
  a("phases", typical.phases);
  a("whole", typical.whole);
  a.unless_empty("code", typical.code);
}

/// Turns YAML into a JSON tree, and notes each path's line in `lines` for error messages.
Json tree_of(const Yaml& node, const std::string& path, std::map<std::string, int>& lines,
             JsonPool& pool) {
  const auto copy = [&](const std::string& text) {
    return Json(text.data(), static_cast<rapidjson::SizeType>(text.size()), pool);
  };
  lines[path] = node.line();
  if (node.is_null()) return {};
  if (!node.is_list() && !node.is_map()) return copy(node.text());
  Json tree(node.is_list() ? rapidjson::kArrayType : rapidjson::kObjectType);
  if (node.is_list()) {
    for (const Yaml& item : node.items())
      tree.PushBack(tree_of(item, fmt::format("{}[{}]", path, tree.Size()), lines, pool), pool);
  } else {
    for (const Yaml& entry : node.entries()) {
      const std::string inner = path.empty() ? entry.key() : path + "." + entry.key();
      tree.AddMember(copy(entry.key()), tree_of(entry, inner, lines, pool), pool);
    }
  }
  return tree;
}

StoredBaseline read_any_yaml(const std::string& text, const std::string& file) {
  constexpr size_t kMemoryPerByte = 64;
  std::map<std::string, int> lines;
  JsonPool pool;
  const Json tree =
      tree_of(Yaml::parse(text, file, std::max(Yaml::kMostBytes, kMemoryPerByte * text.size())), "",
              lines, pool);
  StoredBaseline stored;
  try {
    JsonReader(tree).read(stored);
  } catch (const FieldError& error) {
    throw Error(
        "{}:{}: {}. Restore this baseline, or delete it and run `kernelgate baseline update`", file,
        lines[error.path()], error.what());
  }
  return stored;
}

/// Only a file that was reformatted or is damaged needs the full parser, which also knows the
/// lines.
StoredBaseline read_stored(const std::string& text, const std::string& file) {
  try {
    return from_json<StoredBaseline>(json_of_yaml_text(text));
  } catch (const FieldError&) {
    return read_any_yaml(text, file);
  }
}

}  // namespace

std::string baseline_yaml(const Baseline& baseline) {
  constexpr size_t kDayLength = std::string_view("2026-01-31").size();
  StoredBaseline stored{
      .baseline = baseline,
      .performance_level = baseline.typical.machine.value_or(MachineState{}).performance_level};
  stored.baseline.origin.date = baseline.origin.date.substr(0, kDayLength);
  stored.baseline.typical.seconds = std::ceil(baseline.typical.seconds);
  for (const Metric& metric : baseline.metrics) {
    StoredMetric& row = stored.metrics.emplace_back(StoredMetric{metric});
    if (baseline.typical.metrics.contains(metric.name))
      row.value = baseline.typical.metrics.at(metric.name);
    if (baseline.metric_noise.contains(metric.name))
      row.noise = baseline.metric_noise.at(metric.name);
    if (!baseline.typical.profiled_metrics.contains(metric.name)) continue;
    row.profiled = baseline.typical.profiled_metrics.at(metric.name);
    row.profiled_noise = baseline.profiled_noise.at(metric.name);
  }
  std::string json = to_json(stored, JsonStyle::Stored);
  return "# A kernelgate baseline, written by `kernelgate baseline update`.\n" +
         yaml_text(parse_json(json));
}

Baseline parse_baseline(const std::string& text, const std::string& file) {
  StoredBaseline stored = read_stored(text, file);
  Baseline& baseline = stored.baseline;
  if (!stored.performance_level.empty())
    baseline.typical.machine = {.performance_level = stored.performance_level};
  for (const auto& [metric, value, noise, profiled, profiled_noise] : stored.metrics) {
    baseline.metrics.push_back(metric);
    if (!value) continue;
    baseline.typical.metrics[metric.name] = *value;
    baseline.metric_noise[metric.name] = noise;
    if (!profiled) continue;
    baseline.typical.profiled_metrics[metric.name] = *profiled;
    baseline.profiled_noise[metric.name] = profiled_noise.value_or(0);
  }
  if (baseline.typical.ok() && baseline.typical.metrics.empty() && !baseline.typical.whole) {
    throw Error(
        "{}: holds no figures, so the file may be cut off. Restore it, or run `kernelgate baseline "
        "update`",
        file);
  }
  return std::move(baseline);
}

bool is_baseline(const fs::path& path) {
  static const Regex kStart(R"(\A(\s|#.*\n|---)*version: *["']?\d+["']?(\s|#.*\n)+id:)");
  return fs::is_regular_file(path) && kStart.found_in(read_head(path, 4096));
}

fs::path baseline_path(const std::string& target, const std::string& id) {
  return safe_relative_path(target) / safe_relative_path(id).concat(".yaml");
}

std::vector<fs::path> orphaned_baselines(const fs::path& folder, const std::string& target,
                                         const Suite& suite) {
  std::set<fs::path> owned;
  if (suite.control) owned.insert(folder / baseline_path(target, suite.control->id));
  for (const Workload& workload : suite.workloads) {
    owned.insert(folder / baseline_path(target, workload.id));
    for (const auto& id : workload.renamed_from) owned.insert(folder / baseline_path(target, id));
  }
  std::vector<fs::path> orphans;
  std::error_code absent;
  for (const fs::path& file :
       fs::recursive_directory_iterator(folder / safe_relative_path(target), absent)) {
    if (file.extension() == ".yaml" && !owned.contains(file) && is_baseline(file))
      orphans.push_back(file);
  }
  std::ranges::sort(orphans);
  return orphans;
}

Baselines load_baselines(const fs::path& folder, const std::string& target,
                         const std::vector<Workload>& workloads, const FileSource& source) {
  Baselines baselines;
  for (const Workload& workload : workloads) {
    auto ids = workload.renamed_from;
    ids.insert(ids.begin(), workload.id);
    for (const auto& id : ids) {
      const fs::path path = folder / baseline_path(target, id);
      const auto text = source(path);
      if (!text) continue;
      baselines[workload.id] = parse_baseline(*text, path);
      break;
    }
  }
  return baselines;
}

}  // namespace kernelgate
