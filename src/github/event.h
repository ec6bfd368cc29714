#pragma once

#include <cstdint>
#include <optional>

#include "model/command.h"

namespace kernelgate {

/// What GitHub Actions says about the job. Outside Actions, every field is empty.
struct ActionsEvent {
  std::string name;  ///< The event's name, such as "pull_request".
  std::string repository;
  std::string repository_url;
  std::string run_url;
  std::optional<uint64_t> pull_request;
  std::string head_commit;  ///< The head of the pull request or the push; never the merge commit.
  std::string base_branch;
  std::string default_branch;  ///< The repository's main branch.
  bool on_default_branch = false;
  std::string base_commit;  ///< Empty unless the event names a reliable base commit.
  bool forced = false;      ///< A forced push, whose base commit may be gone.
  /// For `workflow_run`, the repository and the branch that the measured code came from.
  std::string head_repository;
  std::string head_branch;
  std::string added_label;  ///< The label whose adding started the job, or empty.
};

/// Throws Error if the event's file is named but cannot be read.
ActionsEvent read_event(const StringMap& environment);

}  // namespace kernelgate
