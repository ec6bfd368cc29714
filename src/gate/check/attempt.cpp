#include "gate/check/attempt.h"

namespace kernelgate {

Attempt Attempts::make(const Request& request, Retry retry) {
  Attempt attempt{.sample = {Outcome::Interrupted}};
  while (!interrupted_) {
    attempt.sample = execute_(request);
    if (!attempt.sample.rows.empty()) row_names_[request.workload->id].align(attempt.sample);
    attempt.sample.profiled = request.purpose == Purpose::Kernels;
    spending_.add({1, attempt.sample.seconds});
    interrupted_ = attempt.sample.outcome == Outcome::Interrupted;
    if ((attempt.sample.ok() && !attempt.sample.unsound()) || interrupted_ ||
        attempt.sample.is_certainly_the_runners() || retry == Retry::No ||
        std::ssize(attempt.retried) >= retries_)
      break;
    attempt.retried.push_back(attempt.sample);
  }
  return attempt;
}

}  // namespace kernelgate
