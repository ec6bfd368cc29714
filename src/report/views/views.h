#pragma once

// The document for each kind of result, and a report in the forms that need more than a renderer.

#include "model/bisection.h"
#include "model/doctor_report.h"
#include "model/incident.h"
#include "report/render/document.h"

namespace kernelgate {

/// Where a report is read.
enum class Medium {
  Comment,   ///< All but the causes, their workloads and the next steps is folded.
  Terminal,  ///< Only the few worst workloads are explained.
  Page,      ///< Every workload is explained, with all its rows.
};

/// How much of a report is shown. The document says how many rows and sections were cut.
struct ReportScope {
  Medium medium = Medium::Comment;
  size_t rows = kEverything;     ///< The most workloads in each table.
  size_t details = kEverything;  ///< The most workloads that get a section of their own.
};

/// The verdict, such as "fail (1 regressed, 41 within tolerance)". Each workload is counted once.
std::string verdict_line(const Report& report);

Document report_document(const Report& report, const ReportScope& scope = {});

/// The report as Markdown of at most `bytes`, leaving out what matters least. The verdict stays.
std::string report_markdown(const Report& report, size_t bytes);

/// Why one workload got its status: the evidence, where the time went, and what to do next.
Document workload_document(const WorkloadResult& workload, Medium medium);

/// `most` bounds the rows of each table.
Document inspection_document(const Inspection& inspection, size_t most);

/// `most` bounds the rows of each table.
Document summary_document(const Summary& summary, size_t most);

Document advice_document(const std::vector<Advice>& advice);

/// `changes` come newest first, and `most` bounds the rows.
Document changes_document(const std::vector<Change>& changes,
                          const std::vector<Incident>& incidents, size_t most);

/// What happened, to which workloads, in one line of plain text.
std::string incident_title(const Incident& incident);
/// All else that is known of it. `most` bounds the members that are listed.
Document incident_document(const Incident& incident, size_t most);

Document bisection_document(const Bisection& bisection);

/// What `baseline update` recorded.
Document baselines_document(const std::vector<Baseline>& baselines);

/// The commands that a check would run, and the check's duration as estimated from the baselines.
/// `screened_once` names the workloads for which one profiled execution also gives the metrics.
Document dry_run_document(const Suite& suite, const std::vector<Workload>& workloads,
                          const Target& target, const Baselines& baselines,
                          const std::set<std::string>& screened_once);

Document list_document(const std::vector<Workload>& workloads);

Document doctor_document(const DoctorReport& report);

/// JUnit XML with a test suite for each target, and a case for each workload and each accuracy
/// check. A regression is a failure, and a workload that could not be measured is an error. A
/// workload that was not compared or does not gate is skipped.
std::string junit_xml(const Report& report);

}  // namespace kernelgate
