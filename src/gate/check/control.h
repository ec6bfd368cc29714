#pragma once

#include <optional>
#include <vector>

#include "gate/check/attempt.h"
#include "gate/job.h"
#include "gate/verdict/comparable.h"

namespace kernelgate {

/// The suite's fixed program, whose speed shows how the machine differs from the baselines' day.
class Control {
 public:
  enum class State { Absent, NoBaseline, BaselineDiffers, Failed, Ready };

  explicit Control(const CheckJob& job);

  /// Executes the control once, and returns how much slower it was than its baseline, in log cost.
  /// Gives nothing if the control cannot serve, or has just failed.
  std::optional<double> execute(Attempts& attempts);

  [[nodiscard]] const std::vector<double>& shifts() const { return shifts_; }
  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] const std::vector<Difference>& differences() const { return differences_; }
  [[nodiscard]] const WorkloadRun& run() const { return run_; }

 private:
  const CheckJob& job_;
  State state_ = State::Absent;
  std::vector<Difference> differences_;
  WorkloadRun run_;
  std::vector<double> shifts_;
};

}  // namespace kernelgate
