#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "github/api.h"
#include "github/event.h"
#include "model/report.h"

namespace kernelgate {

/// The pull request's present head commit; empty if GitHub does not tell.
std::string head_commit_of(GitHubApi& api, const std::string& repository, uint64_t pull_request);

/// The pull request whose head was measured by the run that a `workflow_run` event reports.
/// `claimed` comes from that untrusted run, and counts only if the pull request's head commit and
/// repository match the event. Throws Error if no pull request matches.
uint64_t verified_pull_request(GitHubApi& api, const ActionsEvent& event,
                               std::optional<uint64_t> claimed);

/// GitHub's word for a verdict: "success", "failure" or "error".
std::string commit_state(Verdict verdict, bool inconclusive_fails);

struct CommitStatus {
  std::string state;  ///< From `commit_state`.
  std::string context;
  std::string description;
  std::string url;
};

/// Throws Error if GitHub refuses.
void set_status(GitHubApi& api, const std::string& repository, const std::string& commit,
                const CommitStatus& status);

}  // namespace kernelgate
