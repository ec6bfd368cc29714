#include "model/suite.h"

namespace kernelgate {

Command Workload::command_of(Stage stage) const {
  if (stage == Stage::Server) return server.value_or(Server{}).command;
  if (stage == Stage::Accuracy) return accuracy.value_or(AccuracyCheck{}).command;
  return stage == Stage::Prepare ? prepare : command;
}

bool Workload::reads_json() const {
  const auto has_pointer = [](const Metric& metric) { return !metric.pointer.empty(); };
  return std::ranges::any_of(metrics, has_pointer) || std::ranges::any_of(counts, has_pointer);
}

}  // namespace kernelgate
