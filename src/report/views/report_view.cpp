#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "report/views/phrases.h"
#include "report/views/views.h"
#include "util/parsing/numbers.h"
#include "util/text.h"

namespace kernelgate {
namespace {

using Workloads = std::vector<const WorkloadResult*>;

constexpr size_t kKernelsUnderRow = 5;

const char* accuracy_mark(Accuracy accuracy) {
  if (accuracy == Accuracy::Fail) return "🔴 failed";
  if (accuracy == Accuracy::Error) return "❌ error";
  return accuracy == Accuracy::KnownFailure ? "➖ known failure" : "✅";
}

bool is_skipped(const WorkloadResult& workload) {
  return workload.status == Status::Skipped;
}

bool is_plain_pass(const WorkloadResult& workload) {
  const bool only_unconfirmed = workload.flags.size() == workload.flags.count(Flag::Unconfirmed);
  return workload.status == Status::Pass && only_unconfirmed;
}

/// A workload's sort key. A lower rank comes first, and among failures the largest slowdown does.
std::pair<int, double> urgency(const WorkloadResult* workload) {
  int rank = workload->status == Status::Improved ? 3 : 4;
  if (workload->status == Status::Regressed || workload->status == Status::Error) rank = 2;
  if (workload->undecided()) rank = 1;
  if (workload->fails() && workload->status != Status::Pass) rank = 0;
  return {rank, rank == 0 ? workload->change.value_or(-1) : 0};
}

std::vector<std::string> status_counts(const Report& report) {
  std::vector<std::string> counts;
  const auto add = [&](const std::string& label, auto is_counted) {
    const auto count = std::ranges::count_if(report.workloads, is_counted);
    if (count > 0) counts.push_back(fmt::format("{} {}", count, label));
  };
  const auto add_status = [&](const std::string& label, Status status) {
    add(label,
        [&](const WorkloadResult& workload) { return workload.gate && workload.status == status; });
  };
  add_status("regressed", Status::Regressed);
  add("failed to run",
      [](const WorkloadResult& workload) { return workload.gate && workload.has_new_failure(); });
  add("failed the accuracy check",
      [](const WorkloadResult& workload) { return workload.gate && workload.is_inaccurate(); });
  for (const Status status : {Status::Inconclusive, Status::Missing, Status::Improved})
    add_status(name_of(status), status);
  add_status("within tolerance", Status::Pass);
  add_status("new", Status::New);
  add_status("skipped", Status::Skipped);
  add("with a known failure",
      [](const WorkloadResult& workload) { return workload.flags.contains(Flag::KnownFailure); });
  add("slower but accepted",
      [](const WorkloadResult& workload) { return workload.flags.contains(Flag::Accepted); });
  add("not gated", [](const WorkloadResult& workload) { return !workload.gate; });
  const bool compared = std::ranges::any_of(report.workloads, [](const WorkloadResult& workload) {
    return workload.gate && (workload.change || workload.undecided());
  });
  if (report.verdict == Verdict::Inconclusive && !compared)
    counts.emplace_back("nothing could be compared");
  return counts;
}

/// A workload's name with its parameters, except the batch, which has a column of its own.
Text test_name(const WorkloadResult& workload) {
  if (workload.name.empty()) return name_text(workload.id);
  std::string name = workload.name;
  for (const auto& [key, value] : workload.params) {
    if (key != "batch") name += fmt::format("/{}={}", key, value);
  }
  return name_text(name);
}

std::vector<Text> metric_row(const Text& name, const Text& batch, const MetricResult& metric,
                             const std::string& status) {
  const auto cell = [&](std::optional<double> value) {
    return value ? format_quantity(*value, metric.better == Better::Higher ? "" : metric.unit) : "";
  };
  const std::string change = metric.change ? format_change(*metric.change) : "";
  return {name, batch, cell(metric.now), cell(metric.base), change, status};
}

void add_metric_rows(Table& table, std::span<const MetricResult> metrics, size_t most) {
  const auto shown = notable_metrics(metrics, most);
  for (const MetricResult* metric : shown) {
    if (metric->name == kKernelTime &&
        (metric->status == Status::Pass || metric->status == Status::New))
      continue;
    table.rows.push_back(metric_row("↳ " + name_text(metric_label(metric->name)), "", *metric,
                                    status_mark(metric->status)));
  }
  if (shown.size() < metrics.size())
    table.rows.push_back(
        {"↳ and " + count_of(metrics.size() - shown.size(), "more row"), "", "", "", "", ""});
}

/// Lists the regressed kernels or, if the slowdown is spread thin, the kernels that added most
/// time.
void add_kernel_rows(Table& table, const WorkloadResult& workload) {
  const KernelLabels labels = kernel_labels(workload);
  const auto regressed = static_cast<size_t>(
      std::ranges::count(workload.kernels, Status::Regressed, &KernelResult::status));
  const auto is_red_total = [](const MetricResult& metric) {
    return metric.status == Status::Regressed &&
           (metric.name == kKernelTime || metric.name == kTotalKernelTime);
  };
  if (regressed == 0 && std::ranges::none_of(workload.metrics, is_red_total)) return;
  const auto added_by = [](const KernelResult& kernel) {
    return kernel.weight * std::max(kernel.delta_ns - kernel.offset_ns, 0.0);
  };
  double added = 0;
  for (const KernelResult& kernel : workload.kernels)
    added += kernel.status == Status::Ignored ? 0 : added_by(kernel);
  size_t shown = 0;
  for (const KernelResult& kernel : workload.kernels) {
    const bool listed = regressed > 0 ? kernel.status == Status::Regressed
                                      : kernel.delta_ns > 0 && kernel.status != Status::Ignored;
    if (!listed || ++shown > kKernelsUnderRow) continue;
    Text why = kernel_cause(kernel);
    if (kernel.delta_ns > kernel.offset_ns)
      why = fmt::format("{:.0f}% of the added time: ", 100 * added_by(kernel) / added) + why;
    if (kernel.rank) why = why + fmt::format(" on rank {}", *kernel.rank);
    if (kernel.renamed_from) why = why + ", " + name_of(kernel.lineage);
    KernelResult properties = {.changes = kernel.changes};
    if (const Text changes = kernel_differences(properties, labels); !changes.spans.empty())
      why = why + "; " + changes;
    table.rows.push_back({"↳ " + code_text(labels.at(kernel.name)) + phase_suffix(kernel.phase), "",
                          format_ns(kernel.new_ns), format_ns(kernel.base_ns),
                          format_signed_ns(kernel.delta_ns), why});
  }
  if (regressed > kKernelsUnderRow)
    table.rows.push_back(
        {"↳ and " + count_of(regressed - kKernelsUnderRow, "more kernel"), "", "", "", "", ""});
}

/// Lays out one target's workloads.
class Section {
 public:
  Section(const Report& report, Workloads workloads, const ReportScope& scope)
      : report_(report), workloads_(std::move(workloads)), scope_(scope) {
    std::ranges::stable_sort(workloads_, {}, urgency);
  }

  [[nodiscard]] Document document() const {
    const Workloads passed = matching(is_plain_pass);
    const Workloads accurate = matching([](const WorkloadResult& workload) {
      return workload.accuracy == Accuracy::Pass && !is_notable_accuracy(workload);
    });
    const Workloads cleared = matching(
        [](const WorkloadResult& workload) { return workload.change && !has_section(workload); });
    const Workloads skipped = matching(is_skipped);
    Document document = rate_table(matching([](const WorkloadResult& workload) {
      return !is_plain_pass(workload) && !is_skipped(workload);
    }));
    append(document, accuracy_table(matching(is_notable_accuracy)));
    append(document,
           {Fold{count_of(passed.size(), "workload") + " within tolerance", rate_table(passed)},
            Fold{count_of(skipped.size(), "workload") + " skipped", rate_table(skipped)},
            Fold{count_of(accurate.size(), "accuracy check") + " passed", accuracy_table(accurate)},
            Fold{"Evidence", evidence_table(cleared)}, remarks()});

    const Workloads explained = matching([&](const WorkloadResult& workload) {
      return has_section(workload) || (scope_.every_workload && workload.change);
    });
    for (const WorkloadResult* workload : at_most(scope_.details, explained))
      append(document, workload_document(*workload, scope_.kernels));
    add_cut_note(document, explained.size(), scope_.details, "explanation");
    return document;
  }

 private:
  static bool is_notable_accuracy(const WorkloadResult& workload) {
    return workload.accuracy != Accuracy::None &&
           (workload.accuracy != Accuracy::Pass || workload.flags.contains(Flag::Fixed));
  }

  static bool has_section(const WorkloadResult& workload) {
    const bool measured = workload.change || !workload.log_tail.empty();
    return workload.status == Status::Regressed ||
           (workload.status == Status::Improved && !workload.kernels.empty()) ||
           ((workload.status == Status::Error || workload.status == Status::Inconclusive) &&
            measured);
  }

  template <typename Predicate>
  Workloads matching(Predicate predicate) const {
    Workloads chosen;
    std::ranges::copy_if(workloads_, std::back_inserter(chosen),
                         [&](const WorkloadResult* workload) { return predicate(*workload); });
    return chosen;
  }

  static void add_cut_note(Document& document, size_t count, size_t most, const std::string& noun) {
    if (count > most)
      document.emplace_back(Paragraph{fmt::format("{} left out here; the full report has them.",
                                                  count_of(count - most, "more " + noun))});
  }

  [[nodiscard]] Document finished(Table table, const Workloads& workloads) const {
    Document document;
    append(document, {std::move(table)});
    add_cut_note(document, workloads.size(), scope_.rows, "row");
    return document;
  }

  [[nodiscard]] Document rate_table(const Workloads& workloads) const {
    std::set<std::string> commits;
    for (const WorkloadResult* workload : workloads)
      commits.insert(short_commit(workload->compared_with));
    commits.erase("");
    const auto titled = [](const char* title, const std::string& commit) {
      return commit.empty() ? title : fmt::format("{} ({})", title, commit);
    };
    const std::string head = short_commit(report_.origin.commit);
    Table table{
        {"Test", "Batch",
         titled("New Rate", head + (report_.origin.dirty && !head.empty() ? "+" : "")),
         titled("Old Rate",
                commits.size() > 2 ? "several" : join({commits.begin(), commits.end()}, ", ")),
         "Diff", "Status"},
        "lrrrrl"};
    for (const WorkloadResult* workload : at_most(scope_.rows, workloads)) {
      const auto& metrics = workload->metrics;
      const auto batch = value_in(workload->params, "batch");
      // The rows of a benchmark are equals, so no row stands for the whole workload.
      const bool has_headline =
          !metrics.empty() && (metrics.size() == 1 || metrics[0].name == "rate" ||
                               metrics[0].name == kKernelTime || metrics[1].name == kKernelTime);
      table.rows.push_back(
          metric_row(test_name(*workload), name_text(workload->batch.value_or(batch)),
                     has_headline ? metrics[0] : MetricResult{}, status_phrase(*workload)));
      add_metric_rows(table, std::span(metrics).subspan(has_headline ? 1 : 0), scope_.kernels);
      if (workload->status == Status::Regressed) add_kernel_rows(table, *workload);
    }
    return finished(std::move(table), workloads);
  }

  [[nodiscard]] Document accuracy_table(const Workloads& workloads) const {
    Table table{{"Test", "Status", "Result"}, "lll"};
    Document tails;
    for (const WorkloadResult* workload : at_most(scope_.rows, workloads)) {
      const std::string& message = workload->accuracy_message;
      table.rows.push_back({name_text(workload->id), accuracy_mark(workload->accuracy),
                            message.empty() ? name_of(workload->accuracy) : message});
      if (!workload->is_inaccurate() || workload->accuracy_log_tail.empty() ||
          tails.size() / 2 >= scope_.details)
        continue;
      append(tails, {Paragraph{name_text(workload->id)}, CodeBlock{workload->accuracy_log_tail}});
    }
    Document document = finished(std::move(table), workloads);
    append(document, {Fold{"End of the accuracy logs", std::move(tails)}});
    return document;
  }

  [[nodiscard]] Document evidence_table(const Workloads& workloads) const {
    Table table{{"Test", "Metric", "95% interval", "Executions (new / old)", "Witness", "Tolerance",
                 "Would catch"},
                "llrrllr"};
    for (const WorkloadResult* workload : at_most(scope_.rows, workloads)) {
      for (const MetricResult* notable : notable_metrics(workload->metrics, scope_.kernels)) {
        const MetricResult& metric = *notable;
        if (!metric.change) continue;
        const size_t old = metric.base_values.size() > 1
                               ? metric.base_values.size()
                               : static_cast<size_t>(workload->base_executions);
        table.rows.push_back(
            {name_text(workload->id), name_text(metric_label(metric.name)), interval_phrase(metric),
             fmt::format("{} / {}", metric.new_values.size(), old), name_of(metric.witness),
             rule_phrase(metric), metric.detectable ? format_percent(*metric.detectable) : ""});
      }
    }
    return finished(without_empty_columns(std::move(table)), workloads);
  }

  /// The reasons and notes of workloads without a section, each said once.
  [[nodiscard]] List remarks() const {
    constexpr size_t kMostNamed = 3;
    std::map<std::string, std::vector<std::string>> ids;
    for (const WorkloadResult* workload : workloads_) {
      if (has_section(*workload)) continue;
      if (!workload->reason.empty()) ids[workload->reason + "."].push_back(workload->id);
      for (const auto& note : workload->notes) ids[note].push_back(workload->id);
    }
    List list;
    for (const auto& [remark, affected] : ids) {
      if (list.items.size() >= scope_.rows) break;
      list.items.push_back((affected.size() > kMostNamed
                                ? Text(count_of(affected.size(), "workload"))
                                : name_text(join(affected, ", "))) +
                           ": " + remark);
    }
    return list;
  }

  const Report& report_;
  Workloads workloads_;
  ReportScope scope_;
};

std::string cost_text(const JobCost& cost) {
  std::vector<std::string> parts;
  for (const auto& [stage, spending] :
       {std::pair("screening", cost.screening), {"confirming", cost.confirming}}) {
    if (spending.processes > 0)
      parts.push_back(fmt::format("{} took {} and {}", stage,
                                  count_of(static_cast<size_t>(spending.processes), "execution"),
                                  format_duration(spending.seconds)));
  }
  if (cost.building.processes > 0)
    parts.push_back("building the base took " + format_duration(cost.building.seconds));
  return fmt::format("Cost: {}.", parts.empty() ? "nothing was executed" : join(parts, "; "));
}

Document gate_changes(const Report& report, size_t most) {
  if (report.gate_changes.empty()) return {};
  Table table{{"Test", "What", "Old", "New"}, "llrr"};
  for (const auto& [workload, what, base, now] : at_most(most, report.gate_changes))
    table.rows.push_back({name_text(workload), what, base, now});
  return {Paragraph{fmt::format("⚠️ This change edits its own gate, in {}:",
                                count_of(report.gate_changes.size(), "place"))},
          table};
}

}  // namespace

std::string verdict_line(const Report& report) {
  return fmt::format("{} ({})", name_of(report.verdict), join(status_counts(report), ", "));
}

Document report_document(const Report& report, const ReportScope& scope) {
  const char* mark = report.verdict == Verdict::Pass   ? "✅"
                     : report.verdict == Verdict::Fail ? "🔴"
                                                       : "⚠️";
  Document document{Heading{2, fmt::format("{} kernelgate: {}", mark, verdict_line(report))}};
  const auto notes = at_most(scope.rows, report.notes);
  append(document, {List{{notes.begin(), notes.end()}}});
  append(document, gate_changes(report, scope.rows));

  std::map<std::string, Workloads> by_target;
  for (const WorkloadResult& workload : report.workloads)
    by_target[workload.target].push_back(&workload);
  for (const auto& [target, workloads] : by_target) {
    if (scope.rows == 0) break;
    if (by_target.size() > 1) document.emplace_back(Heading{2, "Target " + name_text(target)});
    append(document, Section(report, workloads, scope).document());
  }
  if (report.cost && scope.rows > 0) document.emplace_back(Paragraph{cost_text(*report.cost)});
  if (!report.accept_command.empty() && scope.rows > 0) {
    append(document, {Paragraph{"If the slowdown is intended, accept it by running this on the "
                                "same kind of runner and committing the baselines:"},
                      CodeBlock{report.accept_command}});
  }
  return document;
}

std::string report_markdown(const Report& report, size_t bytes) {
  const size_t all = report.workloads.size() + report.gate_changes.size() + report.notes.size();
  ReportScope scope{.rows = all, .details = report.workloads.size()};
  // Explanations are cut first. The last few explanations are cut only along with the rows.
  constexpr size_t kFewDetails = 4;
  while (true) {
    std::string text = render_markdown(report_document(report, scope));
    if (text.size() <= bytes || scope.rows == 0) return text;
    if (scope.details <= kFewDetails) scope.rows = scope.rows * 3 / 4;
    scope.details = std::min(scope.details > kFewDetails ? scope.details * 3 / 4 : scope.details,
                             scope.rows / 2);
  }
}

}  // namespace kernelgate
