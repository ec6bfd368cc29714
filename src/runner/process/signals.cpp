#include "runner/process/signals.h"

#include <algorithm>

#include <cmath>

namespace kernelgate {
namespace {

sigset_t held_set() {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : {SIGINT, SIGQUIT, SIGTERM, SIGCHLD, SIGPIPE}) sigaddset(&set, number);
  struct sigaction hangup {};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaddset(&set, SIGHUP);  // Under nohup, SIGHUP stays ignored.
  return set;
}

double& interrupted_at() {
  static double seconds = INFINITY;
  return seconds;
}

/// Returns whether a signal came.
bool take_signal(double seconds) {
  const sigset_t set = held_set();
  const timespec limit{static_cast<time_t>(seconds),
                       std::lround(std::fmod(seconds, 1) * 999'999'999)};
  const int number = sigtimedwait(&set, nullptr, &limit);
  if (number > 0 && number != SIGCHLD && number != SIGPIPE)
    interrupted_at() = std::min(interrupted_at(), steady_seconds());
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
  return std::isfinite(interrupted_at());
}

double seconds_to_finish() {
  constexpr double kAllowed = 5;
  return interrupted() ? std::max(interrupted_at() + kAllowed - steady_seconds(), 0.0) : INFINITY;
}

void wait_for_event(double seconds) {
  constexpr double kLongest = 3600;
  take_signal(std::clamp(seconds, 0.0, kLongest));
}

int64_t clock_ns(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return int64_t{now.tv_sec} * 1'000'000'000 + now.tv_nsec;
}

double steady_seconds() {
  return static_cast<double>(clock_ns(CLOCK_MONOTONIC)) / 1e9;
}

}  // namespace kernelgate
