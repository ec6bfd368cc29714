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

  /// Executes the control once. Gives nothing if the control cannot serve, or has just failed.
  std::optional<Sample> execute(Attempts& attempts);

  /// How much slower the sample is than the control's baseline, as a difference in log cost.
  [[nodiscard]] std::optional<double> shift(const Sample& sample) const;

  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] const std::vector<Difference>& differences() const { return differences_; }
  [[nodiscard]] const WorkloadRun& run() const { return run_; }

 private:
  const CheckJob& job_;
  State state_ = State::Absent;
  std::vector<Difference> differences_;
  WorkloadRun run_;
};

}  // namespace kernelgate
