#include "runner/gpu/gpu_turn.h"

#include <fmt/format.h>

#include "runner/process/signals.h"
#include "util/parsing/numbers.h"

namespace kernelgate {
namespace {

fs::path lock_path(const Gpu& gpu, const char* ending) {
  return host_lock_path(fmt::format("gpu-{}.{}", gpu.id, ending));
}

}  // namespace

GpuTurn::GpuTurn(const Gpu& gpu, double& wait_budget_s, const Announce& announce)
    : lock_(lock_path(gpu, "lock")) {
  const HeldSignals held;
  {
    // Whoever waits holds the turnstile, so that the holder cannot take the GPU again at once.
    FileLock turnstile(lock_path(gpu, "next"));
    if (!turnstile.try_lock() || !lock_.try_lock()) {
      announce("waiting for another kernelgate to finish its turn on the GPU");
      if (!turnstile.lock() || !lock_.lock()) return;
    }
  }
  // The load is an average, which the gate's own last execution can keep high for a moment.
  constexpr double kPollSeconds = 0.1;
  constexpr double kWorthTelling = 1;
  const double start = steady_seconds();
  double waited = 0;
  for (state_ = read_state(gpu); state_.busy && waited < wait_budget_s && !interrupted();
       state_ = read_state(gpu)) {
    wait_for_event(kPollSeconds);
    const bool told = waited >= kWorthTelling;
    waited = steady_seconds() - start;
    if (!told && waited >= kWorthTelling)
      announce(
          fmt::format("the GPU is busy; waiting for up to {}", format_duration(wait_budget_s)));
  }
  state_.waited_s = waited;
  wait_budget_s -= waited;
}

}  // namespace kernelgate
