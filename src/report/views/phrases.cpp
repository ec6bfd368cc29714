#include "report/views/phrases.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/kernel_name.h"
#include "util/parsing/numbers.h"
#include "util/text.h"

namespace kernelgate {

constexpr size_t kMostRelated = 3;

std::string status_mark(Status status) {
  if (status == Status::Pass) return "✅";
  if (status == Status::Improved) return "🔆";
  if (status == Status::Regressed) return "🔴";
  if (status == Status::Inconclusive || status == Status::Missing) return "⚠️";
  if (status == Status::New) return "🆕";
  return status == Status::Error ? "❌" : "➖";
}

std::string workload_mark(const WorkloadResult& workload) {
  const bool known_failure = workload.status == Status::Error && !workload.has_new_failure();
  return known_failure ? "➖" : status_mark(workload.status);
}

std::string status_phrase(const WorkloadResult& workload) {
  std::vector<std::string> remarks;
  for (const Flag flag : workload.flags) remarks.push_back(replace_all(name_of(flag), "-", " "));
  if (!workload.gate) remarks.emplace_back("not gated");
  std::string phrase = workload_mark(workload);
  if (workload.status != Status::Pass) phrase += " " + name_of(workload.status);
  return remarks.empty() ? phrase : fmt::format("{} ({})", phrase, join(remarks, ", "));
}

std::vector<const MetricResult*> notable_metrics(std::span<const MetricResult> metrics,
                                                 size_t most) {
  constexpr size_t kMoreWhenNeeded = 5;
  std::vector<const MetricResult*> chosen;
  for (const MetricResult& metric : metrics) chosen.push_back(&metric);
  if (chosen.size() <= most) return chosen;
  const auto is_quiet = [](const MetricResult* metric) {
    return metric->status == Status::Pass || metric->status == Status::New ||
           metric->status == Status::Ignored;
  };
  std::ranges::stable_sort(chosen, {}, [&](const MetricResult* metric) {
    return std::pair(is_quiet(metric), metric->change.value_or(-1));
  });
  const auto loud = static_cast<size_t>(std::ranges::find_if(chosen, is_quiet) - chosen.begin());
  chosen.resize(std::clamp(loud, most, kMoreWhenNeeded * most));
  return chosen;
}

std::string short_commit(const std::string& commit) {
  return commit.substr(0, std::min<size_t>(commit.find_first_not_of("0123456789abcdef"), 7));
}

Text time_cell(std::optional<double> ns) {
  return number_cell(ns, format_ns);
}

std::string KernelLabels::at(const std::string& name) const {
  return known.contains(name) ? known.at(name) : short_kernel_names({name}).at(name);
}

KernelLabels kernel_labels(const WorkloadResult& workload) {
  std::vector<std::string> all;
  for (const KernelResult* kernel : largest_changes(workload.kernels, kMostLabelled)) {
    all.push_back(kernel->name);
    if (kernel->renamed_from) all.push_back(*kernel->renamed_from);
    std::copy_n(kernel->related.begin(), std::min(kernel->related.size(), kMostRelated),
                std::back_inserter(all));
  }
  return {short_kernel_names(all)};
}

std::string kernel_cause(const KernelResult& kernel) {
  constexpr double kMainCause = 0.8;
  if (kernel.lineage == Lineage::New || kernel.lineage == Lineage::Removed)
    return name_of(kernel.lineage);
  std::string calls = fmt::format("{} calls ({} → {})", kernel.more_calls_ns > 0 ? "more" : "fewer",
                                  format_count(kernel.base_calls), format_count(kernel.new_calls));
  if (kernel.base_calls == kernel.new_calls) calls = "other launch shapes";
  std::string speed = kernel.slower_calls_ns > 0 ? "slower calls" : "faster calls";
  const double both = std::abs(kernel.more_calls_ns) + std::abs(kernel.slower_calls_ns);
  if (both == 0) return "";
  if (std::abs(kernel.slower_calls_ns) >= kMainCause * both) return speed;
  return std::abs(kernel.more_calls_ns) >= kMainCause * both
             ? calls
             : fmt::format("{} and {}", calls, speed);
}

Text kernel_differences(const KernelResult& kernel, const KernelLabels& labels) {
  Text text;
  const auto add = [&](const Text& part) { text = text + (text.spans.empty() ? "" : "; ") + part; };
  if (kernel.lineage == Lineage::Fused || kernel.lineage == Lineage::Split) {
    add(name_of(kernel.lineage) + " from ");
    for (size_t i = 0; i < std::min(kernel.related.size(), kMostRelated); ++i)
      text = text + (i == 0 ? "" : " + ") + code_text(labels.at(kernel.related[i]));
    if (kernel.related.size() > kMostRelated)
      text = text + fmt::format(" and {} more", kernel.related.size() - kMostRelated);
  } else if (kernel.renamed_from) {
    add("was " + code_text(labels.at(*kernel.renamed_from)));
  }
  const StringMap titles{{"scratch_bytes", "scratch"},
                         {"vgprs", "VGPRs"},
                         {"accum_vgprs", "AGPRs"},
                         {"sgprs", "SGPRs"},
                         {"lds_bytes", "LDS"}};
  for (const auto& [property, base, now] : kernel.changes) {
    const bool is_new = property == "scratch_bytes" && base == "0";
    add(fmt::format("{} {} → {}{}{}", value_in(titles, property, property), base, now,
                    property.ends_with("_bytes") ? " B" : "",
                    is_new ? " (a spill, a stack or a local array)" : ""));
  }
  if (kernel.offset_ns > 0 && kernel.offset_ns >= kernel.delta_ns / 10)
    add(format_ns(kernel.offset_ns) + " is made up for by calls that went away");
  return text;
}

std::string interval_phrase(const MetricResult& metric) {
  return metric.interval ? fmt::format("{} to {}", format_change((*metric.interval)[0]),
                                       format_change((*metric.interval)[1]))
                         : "";
}

std::string rule_phrase(const MetricResult& metric) {
  return metric.tolerance ? fmt::format("{} ({})", format_percent(*metric.tolerance), metric.rule)
                          : "";
}

}  // namespace kernelgate
