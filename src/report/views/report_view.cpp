#include <fmt/format.h>

#include <algorithm>

#include "report/views/causes.h"
#include "report/views/code_view.h"
#include "report/views/phrases.h"
#include "report/views/result_tables.h"
#include "report/views/views.h"
#include "util/parsing/numbers.h"
#include "util/text.h"

namespace kernelgate {
namespace {

constexpr size_t kMostCauses = 5;
constexpr size_t kMostMetricsInEvidence = 10;
constexpr size_t kDetailsInTerminal = 3;

/// A workload's place in the headline and in the tables, with the words that count it.
std::pair<int, const char*> standing(const WorkloadResult& workload) {
  if (!workload.gate) return {10, "not gated"};
  if (workload.status == Status::Regressed) return {0, "regressed"};
  if (workload.has_new_failure()) return {1, "failed to run"};
  if (workload.is_inaccurate()) return {2, "failed the accuracy check"};
  if (workload.status == Status::Inconclusive) return {3, "inconclusive"};
  if (workload.status == Status::Missing) return {3, "missing"};
  if (workload.flags.contains(Flag::Accepted)) return {4, "slower but accepted"};
  if (workload.flags.contains(Flag::KnownFailure)) return {9, "with a known failure"};
  if (workload.status == Status::Improved) return {5, "improved"};
  if (workload.status == Status::New) return {7, "new"};
  if (workload.status == Status::Skipped) return {8, "skipped"};
  return {6, "within tolerance"};
}

bool is_skipped(const WorkloadResult& workload) {
  return workload.status == Status::Skipped;
}

bool is_plain_pass(const WorkloadResult& workload) {
  return workload.status == Status::Pass && !workload.is_inaccurate() &&
         std::ranges::all_of(workload.flags, [](Flag flag) {
           return flag == Flag::Unconfirmed || flag == Flag::StaleBaseline;
         });
}

bool needs_explaining(const WorkloadResult& workload) {
  const bool measured = workload.change || !workload.log_tail.empty();
  return workload.status == Status::Regressed || workload.flags.contains(Flag::Accepted) ||
         (workload.status == Status::Improved && !workload.kernels.empty()) ||
         ((workload.status == Status::Error || workload.status == Status::Inconclusive) &&
          measured);
}

void add_cut_note(Document& document, size_t count, size_t most, const std::string& noun) {
  if (count > most)
    document.emplace_back(Paragraph{fmt::format("{} left out here; the HTML report has them.",
                                                count_of(count - most, "more " + noun))});
}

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

/// Empty if the report does not say where it was measured.
std::string origin_text(const Origin& origin) {
  std::string text;
  const auto add = [&](const char* format, const std::string& value) {
    if (!value.empty()) text += fmt::format(fmt::runtime(format), value);
  };
  add(" at {}", short_commit(origin.commit));
  if (origin.target == kCodeTarget) return text.empty() ? "" : "Built" + text + ".";
  add(" with {}", std::string(trim(origin.gpu.arch + " " + origin.gpu.name)));
  add(" for the target {}", origin.target == origin.gpu.arch ? "" : origin.target);
  add(" under ROCm {}", origin.rocm);
  add(" on {}", origin.date.substr(0, origin.date.find('T')));
  return text.empty() ? "" : "Measured" + text + ".";
}

class ReportLayout {
 public:
  ReportLayout(const Report& report, const ReportScope& scope)
      : report_(report), scope_(scope), tables_(report) {
    for (const WorkloadResult& workload : report.workloads) {
      if (workload.kernel_counts.empty()) workloads_.push_back(&workload);
    }
    std::ranges::stable_sort(workloads_, {}, [](const WorkloadResult* workload) {
      const bool is_loss = workload->status == Status::Regressed || workload->undecided();
      return std::pair(standing(*workload).first,
                       is_loss ? std::round(1e4 * deciding_change(*workload)) : 0);
    });
    if (scope.medium == Medium::Terminal)
      scope_.details = std::min(scope.details, kDetailsInTerminal);
  }

  /// What a reader needs in order to act.
  [[nodiscard]] Document summary() const {
    Document document = causes();
    append(document, {notes(true)});
    append(document, results(matching([](const WorkloadResult& workload) {
             return !is_plain_pass(workload) && !is_skipped(workload);
           })));
    append(document, {code_summary(report_)});
    append(document, gate_changes());
    append(document, next_steps());
    return document;
  }

  [[nodiscard]] Document details() const {
    const Workloads explained = matching(needs_explaining);
    const auto shown = at_most(scope_.details, explained);
    const Workloads passed = matching(is_plain_pass);
    const Workloads skipped = matching(is_skipped);
    const Workloads cleared = matching([](const WorkloadResult& workload) {
      return workload.change && !needs_explaining(workload);
    });
    Document evidence;
    append(evidence, {tables_.evidence(at_most(scope_.rows, cleared), kMostMetricsInEvidence)});

    Document memory;
    append(memory, {tables_.memory(at_most(scope_.rows, cleared))});

    Document others;
    append(others,
           {remarks({shown.begin(), shown.end()}),
            Fold{count_of(passed.size(), "workload") + " within tolerance", results(passed)},
            Fold{count_of(skipped.size(), "workload") + " skipped", results(skipped)}, accuracy(),
            Fold{"Peak memory", std::move(memory)}, Fold{"Evidence", std::move(evidence)}});

    Document document;
    append(document, code_details(report_, scope_));
    append(document, {notes(false)});
    append(document, sections(shown));
    add_cut_note(document, explained.size(), scope_.details, "explanation");
    if (!shown.empty() && !others.empty()) document.emplace_back(Heading{3, "Other results"});
    append(document, std::move(others));
    if (scope_.medium == Medium::Page) append(document, sections(cleared));
    if (report_.cost) document.emplace_back(Paragraph{cost_text(*report_.cost)});
    return document;
  }

 private:
  template <typename Predicate>
  Workloads matching(Predicate predicate) const {
    Workloads chosen;
    std::ranges::copy_if(workloads_, std::back_inserter(chosen),
                         [&](const WorkloadResult* workload) { return predicate(*workload); });
    return chosen;
  }

  [[nodiscard]] Document sections(std::span<const WorkloadResult* const> workloads) const {
    Document document;
    for (const WorkloadResult* workload : workloads) {
      Document section = workload_document(*workload, scope_.medium);
      Text& title = std::get<Heading>(section.front()).text;
      if (const Text target = tables_.target(*workload); !target.spans.empty())
        title = title + " on " + target;
      append(document, std::move(section));
    }
    return document;
  }

  [[nodiscard]] Document causes() const {
    constexpr size_t kMostOnPage = 200;
    std::vector<Text> all = cause_sentences(report_);
    const auto of_code = code_sentences(report_, kMostOnPage);
    const bool code_is_red = std::ranges::any_of(report_.workloads, [](const WorkloadResult& row) {
      return row.fails() && !row.kernel_counts.empty();
    });
    all.insert(code_is_red ? all.begin() : all.end(), of_code.begin(), of_code.end());
    size_t most = all.size() == kMostCauses + 1 ? all.size() : kMostCauses;
    if (scope_.medium == Medium::Page) most = kMostOnPage;
    Document document;
    for (const Text& cause : at_most(std::min(most, scope_.rows), all))
      document.emplace_back(Paragraph{cause});
    if (all.size() > document.size())
      document.emplace_back(Paragraph{fmt::format(
          "The details have {}.", count_of(all.size() - document.size(), "more cause"))});
    return document;
  }

  /// A note is urgent if it has a mark, or if it may tell why the job has no verdict.
  [[nodiscard]] List notes(bool urgent) const {
    List list;
    for (const std::string& note : at_most(scope_.rows, report_.notes)) {
      if (urgent == (note.starts_with("⚠️") || note.starts_with("ℹ️") ||
                     report_.verdict == Verdict::Inconclusive))
        list.items.emplace_back(note);
    }
    const std::string origin = origin_text(report_.origin);
    if (!urgent && !origin.empty() && scope_.medium != Medium::Terminal)
      list.items.emplace_back(origin);
    return list;
  }

  [[nodiscard]] Document gate_changes() const {
    constexpr size_t kMostUnfolded = 5;
    const auto& changes = report_.gate_changes;
    if (changes.empty()) return {};
    Table table{{"Test", "What", "Old", "New"}, "llll"};
    for (const auto& [workload, what, base, now] : at_most(scope_.rows, changes))
      table.rows.push_back({name_text(workload), what, base, now});
    const std::string lead =
        "⚠️ This change edits its own gate, in " + count_of(changes.size(), "place");
    if (changes.size() > kMostUnfolded) return {Fold{lead, {table}}};
    return {Paragraph{lead + ":"}, table};
  }

  [[nodiscard]] Document results(const Workloads& workloads) const {
    Document document = tables_.results(at_most(scope_.rows, workloads));
    add_cut_note(document, workloads.size(), scope_.rows, "row");
    return document;
  }

  /// In a comment, a command stands in its sentence unless it is very long.
  [[nodiscard]] Document next_steps() const {
    constexpr size_t kLongestInline = 600;
    const std::string trailer_lead = fmt::format(
        "If the slowdown is intended, add this line to a commit message{}",
        report_.accept_label.empty()
            ? ""
            : ", and have a maintainer add the label " + backticked(report_.accept_label));
    const bool has_trailer = !report_.accept_trailer.empty();
    List list;
    Document blocks;
    for (const auto& [lead, line] :
         {std::pair("Reproduce it", report_.reproduce_command),
          {trailer_lead.c_str(), report_.accept_trailer},
          {has_trailer ? "Or accept it with this job's results, and commit the baselines"
                       : "If the slowdown is intended, accept it with this job's results, and "
                         "commit the baselines",
           report_.accept_command},
          {"If that code is intended, add this at the end of `tolerances`", report_.accept_rule}}) {
      if (line.empty()) continue;
      const std::string intro = std::string(lead) + ":";
      if (scope_.medium == Medium::Comment && line.size() <= kLongestInline &&
          !contains(line, "\n") && blocks.empty()) {
        list.items.emplace_back(intro + " ").spans.push_back({line, Span::Style::Code});
      } else {
        append(blocks, {Paragraph{intro}, CodeBlock{line}});
      }
    }
    Document document;
    append(document, {list});
    append(document, std::move(blocks));
    return document;
  }

  [[nodiscard]] Fold accuracy() const {
    const Workloads checked = matching(
        [](const WorkloadResult& workload) { return workload.accuracy != Accuracy::None; });
    const auto shown = at_most(scope_.rows, checked);
    Fold fold{count_of(checked.size(), "accuracy check")};
    append(fold.content, {tables_.accuracy(shown)});
    size_t tails = 0;
    for (const WorkloadResult* workload : shown) {
      if (workload->is_inaccurate() && !workload->accuracy_log_tail.empty() &&
          ++tails <= scope_.details)
        append(fold.content, {Paragraph{"The end of the log of " + name_text(workload->id) + ":"},
                              CodeBlock{workload->accuracy_log_tail}});
    }
    return fold;
  }

  /// The reasons and notes of workloads without a section, each said once.
  [[nodiscard]] List remarks(const std::set<const WorkloadResult*>& explained) const {
    constexpr size_t kMostNamed = 3;
    std::map<std::string, std::vector<std::string>> ids;
    for (const WorkloadResult* workload : workloads_) {
      if (explained.contains(workload)) continue;
      // The causes and the table have all that the reason of a regression says.
      if (!workload->reason.empty() && workload->status != Status::Regressed &&
          !workload->is_unconfirmed_loss())
        ids[with_full_stop(workload->reason)].push_back(workload->id);
      for (const auto& note : workload->notes) {
        if (!note.starts_with("⚠️") || !workload->gate) ids[note].push_back(workload->id);
      }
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
  ReportScope scope_;
  ResultTables tables_;
  Workloads workloads_;  ///< The most urgent first.
};

}  // namespace

std::string verdict_line(const Report& report) {
  std::map<std::pair<int, std::string>, size_t> counts;
  for (const WorkloadResult& workload : report.workloads) {
    if (workload.kernel_counts.empty()) ++counts[standing(workload)];
  }
  std::vector<std::string> parts;
  for (const auto& [kind, count] : counts)
    parts.push_back(fmt::format("{} {}", count, kind.second));
  if (const std::string code = code_counts_text(report); !code.empty()) parts.push_back(code);
  const bool compared = std::ranges::any_of(report.workloads, [](const WorkloadResult& workload) {
    return workload.gate && (workload.change || workload.undecided());
  });
  if (report.verdict == Verdict::Inconclusive && !compared)
    parts.emplace_back("nothing could be compared");
  return fmt::format("{} ({})", name_of(report.verdict), join(parts, ", "));
}

Document report_document(const Report& report, const ReportScope& scope) {
  const char* mark = report.verdict == Verdict::Pass   ? "✅"
                     : report.verdict == Verdict::Fail ? "🔴"
                                                       : "⚠️";
  Document document{Heading{2, fmt::format("{} kernelgate: {}", mark, verdict_line(report))}};
  if (scope.rows == 0) return document;
  const ReportLayout layout(report, scope);
  append(document, layout.summary());
  Document details = layout.details();
  append(document, scope.medium == Medium::Comment ? Document{Fold{"Details", std::move(details)}}
                                                   : std::move(details));
  return document;
}

std::string report_markdown(const Report& report, size_t bytes) {
  const size_t all = report.workloads.size() + report.gate_changes.size() + report.notes.size() +
                     std::min(report.kernels.size(), kMostLabelled);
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
