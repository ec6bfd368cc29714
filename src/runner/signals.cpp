#include "runner/signals.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>

namespace kernelgate {
namespace {

sigset_t held_set() {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : {SIGINT, SIGTERM, SIGCHLD}) sigaddset(&set, number);
  struct sigaction hangup {};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaddset(&set, SIGHUP);  // Not under nohup.
  return set;
}

bool& interruption_seen() {
  static bool seen = false;
  return seen;
}

/// Returns whether a signal came.
bool take_signal(double seconds) {
  const sigset_t set = held_set();
  const timespec limit{static_cast<time_t>(seconds),
                       std::lround(std::fmod(seconds, 1) * 999'999'999)};
  const int number = sigtimedwait(&set, nullptr, &limit);
  if (number > 0 && number != SIGCHLD) interruption_seen() = true;
  return number > 0;
}

}  // namespace

HeldSignals::HeldSignals() {
  const sigset_t set = held_set();
  pthread_sigmask(SIG_BLOCK, &set, &before_);
  // An inherited "ignore" would have children reaped before their status is read.
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
}

HeldSignals::~HeldSignals() {
  interrupted();
  pthread_sigmask(SIG_SETMASK, &before_, nullptr);
}

bool interrupted() {
  while (take_signal(0)) {
  }
  return interruption_seen();
}

void wait_for_event(double seconds) {
  constexpr double kLongest = 3600;
  take_signal(std::clamp(seconds, 0.0, kLongest));
}

double steady_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace kernelgate
