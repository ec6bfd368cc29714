#pragma once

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

/// GitHub allows 65,536 characters in a comment, and may count them as bytes.
inline constexpr size_t kLargestComment = 60'000;

struct CommentPlace {
  std::string repository;  ///< "owner/name"
  uint64_t pull_request = 0;
  std::string key;  ///< Tells this gate's comment from other gates' comments on the pull request.
  std::string author;  ///< The token's login. If empty, GitHub is asked.
  std::string commit;  ///< The commit that the report describes; empty if unknown.
  std::string head;    ///< The pull request's latest commit; empty if unknown.
};

struct PostedComment {
  bool created = false;
  bool outdated = false;  ///< The existing comment describes a later commit and was left alone.
  std::string url;
  std::string warning;
};

/// Edits the gate's comment, or creates it. The gate's comment starts with the gate's marker and
/// was written by `place.author`. Throws Error if GitHub refuses.
PostedComment post_comment(GitHubApi& api, CommentPlace place, const std::string& markdown);

}  // namespace kernelgate
