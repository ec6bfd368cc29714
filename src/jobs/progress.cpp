#include "jobs/progress.h"

#include <fmt/format.h>

#include "jobs/console.h"
#include "util/parsing/numbers.h"
#include "util/text.h"

namespace kernelgate {
namespace {

std::string subject(const Request& request) {
  return fmt::format("{}{}{}", request.workload->id,
                     request.side == Side::Base ? " on the base" : "",
                     request.purpose == Purpose::Metrics   ? ""
                     : request.purpose == Purpose::Kernels ? ", profiled"
                                                           : ", accuracy");
}

std::string outcome(const Sample& sample) {
  if (!sample.ok()) return sample.message.empty() ? name_of(sample.outcome) : sample.message;
  std::vector<std::string> figures;
  constexpr size_t kMostShown = 3;
  if (sample.metrics.size() > kMostShown) {
    figures.push_back(count_of(sample.metrics.size(), "row"));
  } else {
    for (const auto& [name, value] : sample.metrics)
      figures.push_back(name + " " + format_value(value));
  }
  if (const auto& profile = sample.measured())
    figures.push_back("kernel time " + format_ns(profile->kernel_ns()));
  return figures.empty() ? "ok" : join(figures, ", ");
}

}  // namespace

Progress::Progress(const std::vector<Workload>& workloads, const Baselines& baselines,
                   const std::function<size_t(const Workload&)>& planned) {
  for (const Workload& workload : workloads) {
    Expected& expected = expected_[workload.id];
    expected.left = static_cast<int>(planned(workload)) + (workload.accuracy ? 1 : 0);
    if (baselines.contains(workload.id))
      expected.seconds = baselines.at(workload.id).typical.seconds;
    planned_ += expected.left;
  }
}

std::string Progress::position() const {
  return done_ < planned_ ? fmt::format("[{}/{}]", done_ + 1, planned_)
                          : fmt::format("[extra {}]", done_ - planned_ + 1);
}

void Progress::starting(const Request& request) {
  const double usual = spent_s_ / std::max(done_, 1);
  double left = 0;
  for (const auto& [id, expected] : expected_)
    left += expected.left * (expected.seconds > 0 ? expected.seconds : usual);
  const std::string time = left >= 1 ? "about " + format_duration(left) + " left"
                                     : format_duration(spent_s_) + " so far";
  on_terminal_ = show_status(fmt::format("{} {}: {}", position(), time, subject(request)));
}

void Progress::finished(const Request& request, const Sample& sample) {
  if (!on_terminal_ || !sample.ok())
    tell(fmt::format("{} {}: {} ({})", position(), subject(request), outcome(sample),
                     format_duration(sample.seconds)));
  Expected& expected = expected_[request.workload->id];
  expected = {std::max(expected.left - 1, 0), sample.seconds};
  spent_s_ += sample.seconds;
  ++done_;
}

}  // namespace kernelgate
