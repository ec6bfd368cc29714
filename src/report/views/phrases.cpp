#include "report/views/phrases.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/kernel_name.h"
#include "util/parsing/numbers.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {

namespace {

constexpr size_t kMostRelated = 3;

std::string executed_code_phrase(const std::vector<CodeResult>& variants) {
  if (std::ranges::all_of(variants, &CodeResult::is_identical))
    return "the code is identical, so the cause lies in its arguments, its launch or the machine";
  if (variants.size() == 1) return code_phrase(variants.front());
  return fmt::format("one of {} variants: {}", variants.size(), code_phrase(variants.front()));
}

/// The profiler rounds what the code has exactly, but only the profiler knows which variant ran and
/// what LDS a launch added.
bool is_told_by_code(const std::string& property, const std::vector<CodeResult>& variants) {
  if (variants.size() != 1 || !variants[0].base || !variants[0].now) return false;
  const CodeResources& base = *variants[0].base;
  const CodeResources& now = *variants[0].now;
  return property == "vgprs" || property == "sgprs" ||
         (property == "lds_bytes" && base.lds != now.lds) ||
         (property == "scratch_bytes" && base.scratch != now.scratch);
}

}  // namespace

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
  if (workload.is_inaccurate() && workload.status != Status::Error) return "🔴";
  if (workload.passed() && workload.flags.contains(Flag::Accepted)) return "☑️";
  return known_failure ? "➖" : status_mark(workload.status);
}

std::string status_phrase(const WorkloadResult& workload) {
  std::vector<std::string> remarks;
  for (const Flag flag : workload.flags) remarks.push_back(replace_all(name_of(flag), "-", " "));
  if (!workload.gate) remarks.emplace_back("not gated");
  std::string phrase = workload_mark(workload);
  if (workload.is_unconfirmed_loss() && remarks.size() == 1 && !workload.is_inaccurate())
    return phrase + " unconfirmed";
  if (workload.is_inaccurate()) {
    phrase += " failed accuracy";
    if (!workload.passed()) remarks.insert(remarks.begin(), name_of(workload.status));
  } else if (workload.status != Status::Pass) {
    phrase += " " + name_of(workload.status);
  } else if (remarks.size() == 1 && workload.flags.contains(Flag::Accepted)) {
    return phrase + " accepted";
  }
  return remarks.empty() ? phrase : fmt::format("{} ({})", phrase, join(remarks, ", "));
}

std::vector<const MetricResult*> notable_metrics(std::span<const MetricResult> metrics,
                                                 size_t most) {
  constexpr size_t kMoreWhenNeeded = 5;
  std::vector<const MetricResult*> chosen;
  for (const MetricResult& metric : metrics) chosen.push_back(&metric);
  if (chosen.size() <= most) return chosen;
  const auto is_quiet = [](const MetricResult* metric) {
    return (metric->status == Status::Pass && !metric->accepted) || metric->status == Status::New ||
           metric->status == Status::Ignored;
  };
  std::ranges::stable_sort(chosen, {}, [&](const MetricResult* metric) {
    return std::pair(is_quiet(metric), metric->change.value_or(-1));
  });
  const auto loud = static_cast<size_t>(std::ranges::find_if(chosen, is_quiet) - chosen.begin());
  chosen.resize(std::clamp(loud, most, kMoreWhenNeeded * most));
  return chosen;
}

std::string commit_label(const std::string& commit) {
  const std::string abbreviated = short_commit(commit);
  return abbreviated.size() == 7 ? abbreviated : shorten(commit, 20);
}

std::string range_label(const std::array<std::string, 2>& range) {
  return commit_label(range[0]) + ".." + commit_label(range[1]);
}

std::string history_change_phrase(const Change& change) {
  if (change.before > 0 && change.after > 0) return change_phrase(change.change, change.metric);
  return change.change < 0 ? "worse" : "better";
}

Text time_cell(std::optional<double> ns) {
  return number_cell(ns, format_ns);
}

Text quantity_cell(std::optional<double> value, const std::string& unit) {
  Text cell = value ? name_text(format_quantity(*value, unit)) : Text();
  if (value) cell.sort_key = *value * in_seconds(unit).first;
  return cell;
}

Text change_cell(std::optional<double> change, const Metric& metric) {
  Text cell = change ? change_phrase(*change, metric) : Text();
  if (change) cell.sort_key = -*change;
  return cell;
}

std::optional<double> speed_change_of(double base_ns, double new_ns) {
  return base_ns > 0 && new_ns > 0 ? std::optional(base_ns / new_ns - 1) : std::nullopt;
}

std::string with_full_stop(std::string sentence) {
  if (!sentence.ends_with('.') && !sentence.ends_with('?')) sentence += '.';
  return sentence;
}

const MetricResult* deciding_metric(const WorkloadResult& workload) {
  const bool is_accepted = workload.passed() && workload.flags.contains(Flag::Accepted);
  const MetricResult* chosen = nullptr;
  for (const MetricResult& metric : workload.metrics) {
    if (is_accepted ? !metric.accepted : metric.status != workload.status) continue;
    // A workload's own rate speaks for it. The rows of a benchmark are equals.
    if (metric.name == "rate" ||
        (&metric == workload.metrics.data() && workload.status == Status::Pass && !is_accepted))
      return &metric;
    const auto weight = [](const MetricResult& each) {
      return std::pair(metric_label(each.name) == each.name,
                       std::abs(std::log1p(each.change.value_or(0))));
    };
    if (chosen == nullptr || weight(metric) > weight(*chosen)) chosen = &metric;
  }
  const bool is_red = workload.status == Status::Regressed;
  return chosen != nullptr || is_red || workload.metrics.empty() ? chosen : workload.metrics.data();
}

double deciding_change(const WorkloadResult& workload) {
  const MetricResult* metric = deciding_metric(workload);
  return (metric == nullptr ? workload.change : metric->change).value_or(0);
}

Text KernelLabels::at(const std::string& name) const {
  return standing_for(
      name, code_text(known.contains(name) ? known.at(name) : short_kernel_names({name}).at(name)));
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

void add_remark(Text& remarks, const Text& remark) {
  remarks = remarks + (remarks.spans.empty() ? "" : "; ") + remark;
}

Text kernel_differences(const KernelResult& kernel, const KernelLabels& labels) {
  Text text;
  constexpr double kNotableShare = 0.2;
  if (kernel.lineage == Lineage::New || kernel.lineage == Lineage::Removed) {
    add_remark(text, name_of(kernel.lineage));
  } else if (std::abs(kernel.more_calls_ns) >
             kNotableShare * std::abs(kernel.slower_calls_ns) + 0.5) {
    const auto [base, now] =
        std::pair(format_count(kernel.base_calls), format_count(kernel.new_calls));
    add_remark(text, base == now ? "other launch shapes" : fmt::format("{} → {} calls", base, now));
  }
  if (kernel.rank && kernel.is_blamed()) add_remark(text, fmt::format("on rank {}", *kernel.rank));
  if (kernel.lineage == Lineage::Fused || kernel.lineage == Lineage::Split) {
    add_remark(text, name_of(kernel.lineage) + " from ");
    for (size_t i = 0; i < std::min(kernel.related.size(), kMostRelated); ++i)
      text = text + (i == 0 ? "" : " + ") + labels.at(kernel.related[i]);
    if (kernel.related.size() > kMostRelated)
      text = text + fmt::format(" and {} more", kernel.related.size() - kMostRelated);
  } else if (kernel.renamed_from) {
    add_remark(text, "was " + labels.at(*kernel.renamed_from));
  }
  const StringMap titles{{"scratch_bytes", "scratch"},
                         {"vgprs", "VGPRs"},
                         {"accum_vgprs", "AGPRs"},
                         {"sgprs", "SGPRs"},
                         {"lds_bytes", "LDS"}};
  if (!kernel.code.empty()) add_remark(text, executed_code_phrase(kernel.code));
  for (const auto& [property, base, now] : kernel.changes) {
    if (is_told_by_code(property, kernel.code)) continue;
    const bool is_new = property == "scratch_bytes" && base == "0";
    add_remark(text, fmt::format("{} {} → {}{}{}", value_in(titles, property, property), base, now,
                                 property.ends_with("_bytes") ? " B" : "",
                                 is_new ? " (a spill, a stack or a local array)" : ""));
  }
  if (kernel.offset_ns > 0 && kernel.offset_ns >= kernel.delta_ns / 10)
    add_remark(text, format_ns(kernel.offset_ns) + " is made up for by calls that went away");
  return text;
}

std::string interval_phrase(const MetricResult& metric) {
  return metric.interval
             ? range_phrase((*metric.interval)[0], (*metric.interval)[1], metric.metric())
             : "";
}

std::string rule_phrase(const MetricResult& metric) {
  return metric.tolerance ? fmt::format("{} ({})", format_percent(*metric.tolerance), metric.rule)
                          : "";
}

}  // namespace kernelgate
