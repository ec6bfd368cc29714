#include "gate/check/control.h"

#include "gate/decide/quantity.h"

namespace kernelgate {

Control::Control(const CheckJob& job) : job_(job) {
  if (!job.control) return;
  run_ = {*job.control};
  const Baseline* baseline = find_baseline(job.precedents.baselines, job.control->id);
  if (baseline == nullptr || !baseline->typical.ok()) {
    state_ = State::NoBaseline;
    return;
  }
  differences_ = differences_between({*baseline, baseline->origin}, {*job.control, job.origin});
  state_ = differences_.empty() ? State::Ready : State::BaselineDiffers;
}

std::optional<double> Control::execute(Attempts& attempts) {
  if (state_ != State::Ready) return std::nullopt;
  const Workload& control = *job_.control;
  const Sample sample =
      attempts.make({&control, Side::New, screening_purposes(control).front()}).sample;
  if (attempts.interrupted()) return std::nullopt;
  run_.samples.push_back(sample);
  const auto quantities =
      quantities_of(run_, Rules(), job_.precedents.baselines.at(run_.id), {&sample, 1});
  if (sample.ok() && !quantities.empty())
    return shifts_.emplace_back(quantities[0].now[0] - quantities[0].base[0]);
  state_ = State::Failed;
  return std::nullopt;
}

}  // namespace kernelgate
