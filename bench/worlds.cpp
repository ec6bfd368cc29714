#include "worlds.h"

namespace kernelgate {

const std::vector<World>& worlds() {
  using enum World::Neighbour;
  static const std::vector<World> kWorlds{
      {.name = "calm"},
      {.name = "heavy-tails", .heavy_tails = true},
      {.name = "burst", .neighbour = Burst},
      {.name = "disturbed-baseline", .neighbour_at_baseline = Burst},
      {.name = "stale-baseline", .stale_share = 0.12},
      {.name = "clock-capped", .clock_cap = 0.2},
      {.name = "unevenly-capped", .clock_cap = 0.25, .cap_variety = 0.8},
      {.name = "kernels", .kernels = 8},
      {.name = "kernels-burst", .neighbour = Burst, .kernels = 8},
      {.name = "autotuning", .unlucky_tuning = 0.05},
      // ROCm/ATOM's reruns of one commit differ by 1.1% at the median, and by over 5% in 16%.
      {.name = "noisy-fleet", .typical_noise = 0.013, .noise_variety = 1.1},
      {.name = "noisy-fleet-auto", .typical_noise = 0.013, .noise_variety = 1.1, .automatic = true},
      {.name = "shared-cpu", .typical_noise = 0.03, .slow_spells = 0.3},
      {.name = "always-shared", .neighbour = Always},
  };
  return kWorlds;
}

}  // namespace kernelgate
