#pragma once

// What an execution's output says.

#include <string>
#include <string_view>

#include "model/sample.h"
#include "runner/process/process.h"
#include "util/parsing/json_document.h"

namespace kernelgate {

/// A sample that is not Ok, with the end of the log and, for a known failure, the remedy.
Sample failed_sample(Outcome outcome, std::string message, std::string_view log);

/// The same for a command that did not exit with 0. `what` names it, as in "prepare".
Sample failed_sample(std::string_view what, const Exit& exit, std::string_view log);

/// The last match in the log, the value in the results, or the command's duration. Throws Error
/// unless it is a number.
double read_metric(const Metric& metric, std::string_view log, const Exit& exit,
                   const std::optional<JsonDocument>& results);

/// Where the workload's results are, given its placeholders' values.
fs::path results_file(const Workload& workload, const StringMap& values);

/// The failure pattern wins over everything, and a pass needs both exit status 0 and its pattern.
Sample accuracy_sample(const AccuracyCheck& check, const Exit& exit, std::string_view log);

}  // namespace kernelgate
