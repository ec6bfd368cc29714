#include "model/suite.h"

#include "util/parsing/numbers.h"

namespace kernelgate {

std::optional<Window> Identity::recorded_window() const {
  if (!definition.contains("window")) return std::nullopt;
  auto window = Window::parse(definition.at("window"));
  if (window && window->kind == Window::Kind::PerUnit) return std::nullopt;
  if (window && definition.contains("skip_iterations"))
    window->skip = static_cast<int>(parse_unsigned(definition.at("skip_iterations")).value_or(0));
  return window;
}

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
