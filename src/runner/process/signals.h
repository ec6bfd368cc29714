#pragma once

#include <csignal>
#include <cstdint>
#include <ctime>

namespace kernelgate {

/// While one exists, SIGINT, SIGQUIT, SIGTERM and SIGHUP don't end the program. They are noted by
/// the functions below, so that it can stop its workload and write what it has. Nor does a closed
/// pipe.
class HeldSignals {
 public:
  HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals();

 private:
  sigset_t before_{};
};

/// Whether one of those signals has come.
bool interrupted();

/// How much longer processes may take to end after that. GitHub gives a cancelled step 7.5 seconds.
/// Infinite if there was no such signal.
double seconds_to_finish();

/// Waits until the time is up, a child ends or such a signal comes. Needs a HeldSignals.
void wait_for_event(double seconds);

/// Seconds on a clock that never jumps.
double steady_seconds();

int64_t clock_ns(clockid_t clock);

}  // namespace kernelgate
