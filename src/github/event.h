#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/command.h"

namespace kernelgate {

/// What GitHub Actions says about the job. Outside it, everything is empty.
struct ActionsEvent {
  std::string name;  ///< "pull_request"
  std::string repository;
  std::string repository_url;
  std::string run_url;
  std::optional<uint64_t> pull_request;
  std::string head_commit;  ///< Of the pull request or the push; not the merge commit.
  std::string base_branch;
  std::string base_commit;  ///< Where the event names one that can be relied on.
  /// For `workflow_run`, where the measured code came from.
  std::string head_repository;
  std::string head_branch;
};

/// Throws Error if the event's file is named but cannot be read.
ActionsEvent read_event(const StringMap& environment);

}  // namespace kernelgate
