#pragma once

// What several commands need of GitHub.

#include "cli/options.h"
#include "github/api.h"
#include "github/event.h"
#include "model/report.h"

namespace kernelgate {

struct GitHubOptions {
  std::optional<std::string> repository;
  std::optional<std::string> api_url;
};

void declare(Options& options, GitHubOptions& github);

/// The token in the environment, or an empty text.
std::string github_token();

/// Throws Error unless the name has the form OWNER/NAME.
std::string checked_repository(std::string name);

GitHubApi connect_to_github(const std::optional<std::string>& url, double longest_wait_s);

/// In a `workflow_run` event a report is a stranger's data. Its figures cannot be checked, but its
/// commit and its verdict can. Throws Error if either is false.
void refuse_if_forged(const Report& report, const ActionsEvent& event);

}  // namespace kernelgate
