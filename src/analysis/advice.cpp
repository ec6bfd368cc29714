#include "analysis/advice.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/collectives.h"
#include "model/advice.h"
#include "model/kernel_name.h"
#include "util/parsing/numbers.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

constexpr double kNotableIdleShare = 0.25;
constexpr double kBusyEnough = 0.9;
constexpr double kHotspotShare = 0.1;

Advice idle_advice(double idle, const std::optional<MainRegion>& main_region) {
  const auto lead = fmt::format("The GPU is idle for {} of the time", format_percent(idle));
  if (main_region && main_region->busy_share > kBusyEnough) {
    return {
        "gpu-idle", Severity::Note,
        fmt::format("{}, but {} busy in the region '{}', so the idle time is likely set-up.", lead,
                    format_percent(main_region->busy_share), shorten(main_region->name, 60))};
  }
  return {"gpu-idle", Severity::Warning,
          lead +
              ", so the host, synchronization or the launches limit the work. Record with "
              "--hip-trace and run:\n"
              "kernelgate inspect --host CAPTURE"};
}

/// Whether the GPU spends most of its time on work whose launching ranges have long ended.
bool runs_behind_its_ranges(const Summary& summary) {
  int64_t host_ns = 0;
  for (const RegionSummary& region : summary.regions) host_ns += region.exclusive_wall_ns;
  return summary.kernel_ns - summary.unranged.kernel_ns >
         std::max(host_ns, summary.wall_ns.value_or(0) / 2);
}

}  // namespace

std::vector<Advice> advise(const Summary& summary, const std::optional<MainRegion>& main_region) {
  std::vector<Advice> advice;
  if (summary.region_coverage && *summary.region_coverage < 0.5 && !runs_behind_its_ranges(summary))
    advice.push_back(
        {"profiling-scope", Severity::Warning,
         format_percent(1 - *summary.region_coverage) +
             " of the traced time lies outside all regions. To record only the work that matters:\n"
             "roctxProfilerPause(0);   // first thing in main\n"
             "roctxProfilerResume(0);  // before the first range of the timed loop"});
  if (summary.busy_ns && summary.wall_ns && *summary.wall_ns > 0) {
    const double idle =
        1 - static_cast<double>(*summary.busy_ns) / static_cast<double>(*summary.wall_ns);
    if (idle > kNotableIdleShare) advice.push_back(idle_advice(idle, main_region));
  }
  const bool not_amd =
      !summary.rows.empty() || (!summary.devices.empty() && !may_be_amd(summary.devices[0].device));
  // Counters say nothing about a collective, which mostly waits.
  const auto top = std::ranges::find_if_not(summary.kernels, is_collective, &KernelSummary::name);
  if (top != summary.kernels.end() && top->timing.share >= kHotspotShare && !not_amd) {
    const auto lead = fmt::format("{} takes {} of the kernel time.",
                                  backticked(shorten(kernel_stem(top->name), 60)),
                                  format_percent(top->timing.share));
    advice.push_back(hotspot_advice(lead, top->name, "./your-workload"));
  }
  return advice;
}

}  // namespace kernelgate
