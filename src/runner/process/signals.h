#pragma once

#include <csignal>
#include <cstdint>
#include <ctime>

namespace kernelgate {

/// While a HeldSignals exists, SIGINT, SIGQUIT, SIGTERM and SIGHUP only set `interrupted()`, so
/// that the program can stop its workload and write its results. SIGPIPE is ignored.
class HeldSignals {
 public:
  HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals();

 private:
  sigset_t before_{};
};

/// Whether SIGINT, SIGQUIT, SIGTERM or SIGHUP has arrived.
bool interrupted();

/// The seconds that processes have left to end after an interruption; infinite without an
/// interruption. GitHub gives a cancelled step 7.5 seconds.
double seconds_to_finish();

/// Waits until the time is up, a child ends or the program is interrupted. A HeldSignals must
/// exist.
void wait_for_event(double seconds);

/// Seconds on a clock that never jumps.
double steady_seconds();

int64_t clock_ns(clockid_t clock);

}  // namespace kernelgate
