#pragma once

// What several commands need of GitHub.

#include <optional>
#include <string>

#include "github/api.h"
#include "github/event.h"
#include "model/report.h"

namespace kernelgate {

/// From the environment; empty if there is none.
std::string github_token();

GitHubApi connect_to_github(const std::optional<std::string>& url, double longest_wait_s);

/// In a `workflow_run` event a report is a stranger's data. Its figures cannot be checked, but its
/// claims can: throws Error if they are false.
void refuse_if_forged(const Report& report, const ActionsEvent& event);

}  // namespace kernelgate
