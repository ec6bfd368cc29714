#include "gate/check/attempt.h"

namespace kernelgate {

Attempt Attempts::make(const Request& request) {
  Attempt attempt{.sample = {Outcome::Interrupted}};
  while (!interrupted_) {
    attempt.sample = execute_(request);
    attempt.sample.profiled = request.purpose == Purpose::Kernels;
    seconds_ += attempt.sample.seconds;
    const Outcome outcome = attempt.sample.outcome;
    interrupted_ = outcome == Outcome::Interrupted;
    if ((outcome != Outcome::Error && outcome != Outcome::Inaccurate) ||
        std::ssize(attempt.retried) >= retries_)
      break;
    attempt.retried.push_back(attempt.sample);
  }
  return attempt;
}

}  // namespace kernelgate
