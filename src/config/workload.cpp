#include <fmt/format.h>

#include "config/load.h"
#include "config/sections.h"
#include "util/parsing/numbers.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

std::vector<std::string> control_keys() {
  return {"command", "prepare",  "launcher",      "env",           "timeout", "rate",
          "metrics", "profiler", "profiler_path", "profiler_args", "results"};
}

KernelWork read_kernel_work(const Yaml& node, const Scope& scope) {
  node.allow_keys({"name", "flops", "bytes"});
  const auto amount = [&](const char* key) -> std::optional<double> {
    const Yaml* value = node.find(key);
    if (value == nullptr) return std::nullopt;
    // A product lets the amount follow the matrix, as in "2 * {m} * {n} * {k}".
    const std::string text = scope.expanded(*value);
    double product = 1;
    for (const auto factor : split(text, '*')) product *= parse_number(factor).value_or(0);
    if (product <= 0)
      value->fail(
          fmt::format("'{}' is not a positive number or a product of positive numbers", text));
    return product;
  };
  KernelWork work{node.at("name").text(), amount("flops"), amount("bytes")};
  if (!work.flops && !work.bytes) node.fail("give flops, bytes or both");
  return work;
}

class WorkloadReader : WorkloadKeys {
 public:
  WorkloadReader(const WorkloadKeys& keys, Scope scope)
      : WorkloadKeys(keys), scope_(std::move(scope)) {
    if (find("server") != nullptr) scope_ = scope_.with_name("port");
  }

  void read(Workload& workload) const {
    read_commands(workload);
    read_profiler(workload);
    read_metric_keys(workload, *this, scope_);
    // Continuous batching has no steady iteration.
    if (workload.server || !workload.per.empty()) workload.summary.window = {};
    if (find("per") != nullptr && find("window") != nullptr)
      find("per")->fail("takes the place of a window; give either 'per' or 'window'");
    read_summary_options(workload.summary);
    if (const Yaml* value = find("gpus")) {
      const auto count = parse_unsigned(scope_.expanded(*value));
      if (count.value_or(0) == 0 || *count > INT16_MAX)
        value->fail(fmt::format("'{}' is not a number of GPUs", value->text()));
      workload.gpus = count;
    }
    if (const Yaml* value = find("tags")) workload.tags = value->texts();
    workload.paths = path_globs("paths");
    workload.paths_ignore = path_globs("paths_ignore");
    for (const Yaml& item : one_or_more("code")) {
      if (trim(item.text()).empty()) item.fail("give a built file or a folder");
      workload.code.push_back(scope_.text(item));
    }
    if (const Yaml* value = find("gate")) workload.gate = value->boolean();
    if (workload.params.contains("batch")) workload.batch = workload.params.at("batch");
    if (const Yaml* value = find("batch")) workload.batch = scope_.expanded(*value);
    workload.definition = definition_of(workload);
    if (workload.server && workload.per.empty() && find("window") == nullptr &&
        workload.profiler != Profiler::None)
      workload.definition["window"] = "none";
    if (workload.metrics.empty() && (workload.results.empty() || workload.reads_json()) &&
        workload.profiler == Profiler::None) {
      entry.fail(fmt::format(
          "'{}' has nothing to measure; give it a rate (such as 'rate: wall') or a profiler",
          workload.name));
    }
  }

 private:
  [[nodiscard]] std::span<const Yaml> one_or_more(const char* key) const {
    const Yaml* value = find(key);
    return value == nullptr || value->is_list() ? items_of(value) : std::span(value, 1);
  }

  [[nodiscard]] std::vector<std::string> path_globs(const char* key) const {
    std::vector<std::string> globs;
    for (const Yaml& item : one_or_more(key)) {
      const std::string& glob = globs.emplace_back(scope_.expanded(item));
      if (glob.empty() || glob.starts_with('/') || glob.starts_with('!') || contains(glob, "\\"))
        item.fail(
            "give a path from the suite's folder, with forward slashes. Files to leave out go "
            "under paths_ignore, without '!'");
    }
    return globs;
  }

  void read_commands(Workload& workload) const {
    const Yaml* command = find("command");
    workload.command = scope_.command(command == nullptr ? entry.at("command") : *command);
    if (const Yaml* value = find("prepare")) workload.prepare = scope_.command(*value);
    if (const Yaml* value = find("server")) workload.server = read_server(*value, scope_);
    if (const Yaml* value = find("launcher"))
      workload.launcher = read_launcher(*value, scope_, workload.server.has_value());
    if (const Yaml* value = find("timeout")) workload.timeout_s = positive_seconds(*value);
    if (const Yaml* node = find("accuracy")) {
      node->allow_keys({"command", "pass", "fail"});
      AccuracyCheck& check =
          workload.accuracy.emplace(AccuracyCheck{scope_.command(node->at("command"))});
      if (const Yaml* value = node->find("pass")) check.pass = pattern_of(*value, 0);
      if (const Yaml* value = node->find("fail")) check.fail = pattern_of(*value, 0);
    }
    if (defaults != nullptr) scope_.add_env(workload.env, defaults->find("env"));
    scope_.add_env(workload.env, entry.find("env"));
  }

  void read_profiler(Workload& workload) const {
    if (const Yaml* value = find("profiler")) workload.profiler = value->choice<Profiler>();
    // A workload that writes its own capture cannot be assumed to run without doing so.
    if (workload.profiler == Profiler::Files) workload.profiling = Profiling::Combined;
    if (const Yaml* value = find("profiling")) workload.profiling = value->choice<Profiling>();
    if (const Yaml* value = find("profiler_path")) workload.profiler_path = scope_.text(*value);
    if (const Yaml* value = find("profiler_args")) {
      workload.profiler_args = scope_.texts(*value);
      for (const std::string& argument : workload.profiler_args) {
        const std::string flag = argument.substr(0, argument.find('='));
        if (flag == "--" || flag == "-d" || flag == "-o" || flag == "--output-directory" ||
            flag == "--output-file") {
          value->fail(fmt::format("kernelgate passes {} itself; remove the flag", flag));
        }
      }
    }
  }

  void read_summary_options(SummaryOptions& options) const {
    if (const Yaml* value = find("window")) {
      const auto window = Window::parse(scope_.expanded(*value));
      if (!window || window->kind == Window::Kind::PerUnit)
        value->fail_unknown("window", value->text(), {"all", "steady", "region:GLOB"});
      options.window = *window;
      options.only_window = true;
    }
    if (const Yaml* value = find("skip_iterations")) {
      if (options.window.kind == Window::Kind::All)
        value->fail("'window: all' has no iterations to skip");
      options.window.skip = value->integer(0);
    }
    if (const Yaml* value = find("attribution")) options.attribution = value->choice<Attribution>();
    if (const Yaml* value = find("group_regions")) options.group_regions = value->boolean();
    for (const Yaml& item : items_of(find("kernels")))
      options.work.push_back(read_kernel_work(item, scope_));
  }

  Scope scope_;
};

/// What each cell of an entry copies, apart from its own values.
size_t bytes_per_cell(const Yaml& entry, const Yaml* defaults, const Scope& scope) {
  size_t bytes = scope.bytes() + (defaults == nullptr ? 0 : defaults->bytes());
  for (const Yaml& value : entry.entries()) {
    if (value.key() != "matrix" && value.key() != "include" && value.key() != "exclude")
      bytes += value.bytes();
  }
  return bytes;
}

Workload read_cell(const Yaml& entry, const MatrixCell& cell, const Yaml* defaults,
                   const Scope& scope) {
  Workload workload;
  workload.name = entry.at("name").text();
  workload.id = cell_id(workload.name, cell);
  if (trim(workload.name).empty() || workload.id == kControlId ||
      workload.id != valid_utf8(workload.id)) {
    entry.at("name").fail(fmt::format(
        "'{}' cannot name a workload: the name is empty, reserved or not UTF-8", workload.id));
  }
  workload.params = {cell.begin(), cell.end()};
  if (const Yaml* earlier = entry.find("renamed_from")) {
    for (const auto& name : earlier->texts()) workload.renamed_from.push_back(cell_id(name, cell));
  }
  WorkloadReader({entry, defaults}, scope.with(workload.params)).read(workload);
  return workload;
}

}  // namespace

const Yaml* WorkloadKeys::find(std::string_view key) const {
  const Yaml* value = entry.find(key);
  const Yaml* fallback = defaults == nullptr ? nullptr : defaults->find(key);
  if (value == nullptr) return fallback;
  return value->is_null() && fallback != nullptr ? nullptr : value;
}

std::vector<Workload> read_workloads(const Yaml* entries, const Yaml* defaults,
                                     const Scope& scope) {
  auto keys = control_keys();
  keys.insert(keys.end(), {"tags", "batch", "gate", "accuracy", "profiling", "window",
                           "skip_iterations", "attribution", "group_regions", "kernels", "server",
                           "gpus", "require", "per", "paths", "paths_ignore", "code"});
  if (defaults != nullptr) defaults->allow_keys(keys);
  keys.insert(keys.end(), {"name", "renamed_from", "matrix", "include", "exclude"});
  std::vector<Workload> workloads;
  std::map<std::string, int> lines;
  size_t bytes = 0;
  for (const Yaml& entry : items_of(entries)) {
    entry.allow_keys(keys);
    const auto cells = read_matrix(entry);
    if (workloads.size() + cells.size() > kMostWorkloads)
      entry.fail(fmt::format("the suite exceeds the limit of {} workloads", kMostWorkloads));
    const size_t copied = bytes_per_cell(entry, defaults, scope);
    const Yaml* earlier = entry.find("renamed_from");
    const size_t ids = 1 + (earlier == nullptr ? 0 : earlier->texts().size());
    for (const MatrixCell& cell : cells) {
      bytes += copied + ids * cell_id("", cell).size();
      if (bytes > kMostExpandedBytes)
        entry.fail(
            fmt::format("the suite expands beyond the limit of {} MB", kMostExpandedBytes >> 20U));
      const Workload& added = workloads.emplace_back(read_cell(entry, cell, defaults, scope));
      bytes += added.batch.value_or("").size() + added.summary.window.text().size();
      const auto [first, is_new] = lines.emplace(added.id, entry.line());
      if (!is_new)
        entry.at("name").fail(
            fmt::format("the id '{}' is already used on line {}", added.id, first->second));
    }
  }
  return workloads;
}

Workload read_control(const Yaml& node, const Scope& scope) {
  node.allow_keys(control_keys());
  Workload control;
  control.id = control.name = kControlId;
  if (node.find("rate") != nullptr || node.find("metrics") != nullptr ||
      node.find("results") != nullptr)
    control.profiler = Profiler::None;
  WorkloadReader({node, nullptr}, scope).read(control);
  return control;
}

void override_profiler(Suite& suite, Profiler profiler) {
  const auto change = [&](Workload& workload) {
    if (workload.profiler == profiler) return;
    workload.profiler = profiler;
    if (profiler == Profiler::Files) workload.profiling = Profiling::Combined;
    if (profiler == Profiler::None && workload.metrics.empty() && workload.results.empty())
      workload.metrics = {{"time", "s", Better::Lower}};
    workload.definition = definition_of(workload);
  };
  std::ranges::for_each(suite.workloads, change);
  if (suite.control) change(*suite.control);
}

StringMap definition_of(const Workload& workload) {
  StringMap definition{{"command", workload.command.text()},
                       {"profiler", name_of(workload.profiler)}};
  if (!workload.prepare.empty()) definition["prepare"] = workload.prepare.text();
  if (workload.server) definition["server"] = workload.server->command.text();
  if (!workload.launcher.command.empty()) definition["launcher"] = workload.launcher.command.text();
  if (workload.gpus) definition["gpus"] = std::to_string(*workload.gpus);
  if (!workload.results.empty()) definition["results"] = workload.results;
  const RowFormat& format = workload.row_format;
  if (!format.keys.empty()) definition["results.keys"] = shell_line(format.keys);
  if (!format.regex.empty()) definition["results.regex"] = format.regex;
  for (const ValueColumn& value : format.values) {
    std::string& values = definition["results.values"];
    values += (values.empty() ? "" : " ") + shell_quote(value.name);
  }
  for (const auto& [name, value] : workload.env) definition["env." + name] = value;
  for (const Metric& metric : workload.metrics) {
    const std::string source =
        metric.regex == kMigraphxRate ? "migraphx" : metric.regex + metric.pointer;
    definition["metric." + metric.name] = source.empty() ? "wall" : source;
  }
  if (workload.profiler == Profiler::None) return definition;

  if (!workload.profiler_args.empty())
    definition["profiler_args"] = shell_line(workload.profiler_args);
  // The profiler slows a workload, so its metrics under the profiler are a different quantity.
  if (workload.profiling == Profiling::Combined)
    definition["profiling"] = name_of(workload.profiling);
  const Window& window = workload.summary.window;
  definition["window"] =
      (workload.per.empty() ? window : Window{Window::Kind::PerUnit, workload.per}).text();
  if (window.skip > 0) definition["skip_iterations"] = std::to_string(window.skip);
  return definition;
}

}  // namespace kernelgate
