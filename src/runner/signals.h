#pragma once

#include <csignal>

namespace kernelgate {

/// While one exists, SIGINT, SIGTERM and SIGHUP don't end the program. They are noted by the
/// functions below, so that it can stop its workload and write what it has.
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

/// Waits until the time is up, a child ends or such a signal comes. Needs a HeldSignals.
void wait_for_event(double seconds);

/// Seconds on a clock that never jumps.
double steady_seconds();

}  // namespace kernelgate
