#include "jobs/next_steps.h"

#include <fmt/format.h>

#include <cmath>

#include "util/text.h"

namespace kernelgate {
namespace {

/// Globs that select just these workloads: a matrix's name if all of its cells are among them.
std::vector<std::string> globs_of(const std::vector<const WorkloadResult*>& chosen,
                                  const Suite& suite) {
  std::map<std::string, size_t> left_out;
  for (const Workload& workload : suite.workloads) ++left_out[workload.name];
  for (const WorkloadResult* workload : chosen) --left_out[workload->name];
  std::set<std::string> globs;
  for (const WorkloadResult* workload : chosen)
    globs.insert(literal_glob(left_out[workload->name] == 0 ? workload->name : workload->id));
  return {globs.begin(), globs.end()};
}

std::string command_for(std::vector<std::string> line, const std::vector<std::string>& globs,
                        const SuiteOptions& options) {
  for (const std::string& glob : globs) line.insert(line.end(), {"--only", glob});
  if (options.config) line.insert(line.end(), {"--config", *options.config});
  if (options.profiler && line[1] == "check")
    line.insert(line.end(), {"--profiler", name_of(*options.profiler)});
  if (options.target) line.insert(line.end(), {"--target", *options.target});
  if (options.baselines != SuiteOptions().baselines)
    line.insert(line.end(), {"--baselines", options.baselines});
  for (const auto& setting : options.settings)
    line.insert(line.end(), {"--set", setting.substr(0, setting.find('=')) + "=..."});
  return shell_line(line);
}

/// The share of its speed that a workload lost in its worst figure.
double worst_loss(const WorkloadResult& workload) {
  double loss = 0;
  for (const MetricResult& metric : workload.metrics) {
    if (metric.status != Status::Ignored && measure_of(metric.metric()) != Measure::Other)
      loss = std::max(loss, -metric.change.value_or(0));
  }
  for (const RegionResult& region : workload.regions) {
    if (region.status == Status::Regressed) loss = std::max(loss, region.delta_ns / region.new_ns);
  }
  const double total_ns = workload.kernel_time().value_or(TimeChange{}).base_ns;
  for (const KernelResult& kernel : workload.kernels) {
    const double added_ns = (kernel.delta_ns - kernel.offset_ns) * kernel.weight;
    if (kernel.status == Status::Regressed && added_ns > 0)
      loss = std::max(loss, added_ns / (total_ns + added_ns));
  }
  return loss;
}

bool lost_only_speed(const WorkloadResult* workload) {
  return !workload->count_rose &&
         std::ranges::none_of(workload->metrics, [](const MetricResult& metric) {
           return metric.status == Status::Regressed &&
                  measure_of(metric.metric()) == Measure::Other;
         });
}

std::string trailer_for(const std::vector<const WorkloadResult*>& slower,
                        std::vector<std::string> globs) {
  double loss = 0;
  for (const WorkloadResult* workload : slower) loss = std::max(loss, worst_loss(*workload));
  // The next job's noise must fit as well.
  constexpr double kMargin = 1.1;
  const double percent = std::ceil(100 * (1 - std::pow(1 - loss, kMargin))) + 1;
  for (std::string& glob : globs) {
    if (contains(glob, " ")) glob = fmt::format("'{}'", replace_all(glob, "'", "?"));
  }
  return fmt::format("{}: {} {}% {}", kAcceptTrailer, join(globs, " "), std::min(percent, 99.0),
                     kReasonPlaceholder);
}

}  // namespace

void add_next_steps(Report& report, const JobOptions& options, const Suite& suite,
                    const std::vector<std::string>& base) {
  std::vector<const WorkloadResult*> slower;
  const WorkloadResult* worst = nullptr;
  for (const WorkloadResult& workload : report.workloads) {
    if ((workload.gate && workload.status == Status::Regressed) || workload.is_unconfirmed_loss())
      slower.push_back(&workload);
    if (workload.fails() && (worst == nullptr || workload.change < worst->change))
      worst = &workload;
  }
  if (worst == nullptr) return;
  std::vector<std::string> check{"kernelgate", "check"};
  check.insert(check.end(), base.begin(), base.end());
  report.reproduce_command = command_for(check, {literal_glob(worst->id)}, options);
  if (slower.empty()) return;
  const auto globs = globs_of(slower, suite);
  report.accept_command =
      command_for({"kernelgate", "baseline", "update", fs::proximate(options.out) / "run.json"},
                  globs, options);
  if (suite.policy.accept.trailer && !base.empty() && std::ranges::all_of(slower, lost_only_speed))
    report.accept_trailer = trailer_for(slower, globs);
}

}  // namespace kernelgate
