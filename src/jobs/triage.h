#pragma once

// What people decide about incidents, on the command line or in GitHub's issues.

#include "github/issues.h"
#include "jobs/change_finder.h"

namespace kernelgate {

struct TriageOptions {
  ChangeFinderOptions finder;
  std::optional<std::string> runs;  ///< The folder of the run records, which gets the notes too.
};

/// Accepts the incident, or opens it again. Throws Error if there is no such incident.
void triage(const TriageOptions& options, const std::string& id, IncidentState state,
            const std::string& reason, const std::string& link);

struct IssueText {
  std::string title;
  std::string body;
};

/// Brings the issues in line with the incidents, and the other way round. Opens at most `most_new`.
/// Calls `report` with a line for each thing that it has done.
void sync_issues(const TriageOptions& options, OwnIssues& issues, size_t most_new,
                 const std::function<IssueText(const Incident&)>& text_of,
                 const std::function<void(const std::string&)>& report);

}  // namespace kernelgate
