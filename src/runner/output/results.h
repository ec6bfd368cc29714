#pragma once

// What an execution's output says.

#include <string>
#include <string_view>

#include "model/sample.h"
#include "runner/process/process.h"
#include "util/parsing/json_document.h"

namespace kernelgate {

/// A sample that is not Ok, with the end of the log, and a remedy if the log shows a recognized
/// cause.
Sample failed_sample(Outcome outcome, std::string message, std::string_view log,
                     Suspect suspect = Suspect::Workload);

/// A failed sample for a command that did not exit with 0. `what` names the command, as in
/// "prepare".
Sample failed_sample(std::string_view what, const Exit& exit, std::string_view log);

/// Puts a failure down to the runner, until the base shows otherwise.
void suspect_runner(Sample& failure, std::string_view remedy);

/// Suspects the runner if the failure is for want of a file outside the checkout, such as a model.
void note_missing_input(Sample& failure, const fs::path& checkout);

struct MetricReading {
  double value = 0;
  std::string printed_unit;  ///< The unit after the number, if that is not the metric's own.
  size_t matches = 1;
};

/// A metric's value: the last match in the log, the value in the results, or the command's
/// duration. A printed unit is converted to the metric's. Throws Error if the value is not a
/// number.
MetricReading read_metric(const Metric& metric, std::string_view log, const Exit& exit,
                          const std::optional<JsonDocument>& results);

/// The path of the workload's results file. `values` fills the placeholders.
fs::path results_file(const Workload& workload, const StringMap& values);

/// The outcome of an accuracy check. A match of `fail` wins over everything. A pass needs both exit
/// status 0 and a match of `pass`.
Sample accuracy_sample(const AccuracyCheck& check, const Exit& exit, std::string_view log);

}  // namespace kernelgate
