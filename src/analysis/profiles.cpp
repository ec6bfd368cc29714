#include "analysis/profiles.h"

#include <algorithm>
#include <set>

#include "analysis/costs.h"
#include "analysis/phases.h"
#include "analysis/summarize.h"
#include "model/region_name.h"
#include "stats/descriptive.h"

namespace kernelgate {
namespace {

constexpr size_t kShapesKept = 8;
/// Work outside loops is compared shape by shape, so it keeps more shapes.
constexpr size_t kShapesKeptOnce = 32;

/// Makes the profiles of one trace.
class ProfileMaker {
 public:
  ProfileMaker(const Trace& trace, const SummaryOptions& options)
      : trace_(trace), options_(options), owners_(owners_on_demand(trace, options.attribution)) {
    for (const auto& glob : options.ignored_regions) {
      if (auto ignored = select({Window::Kind::Region, glob}))
        ignored_.push_back(std::move(*ignored));
    }
    for (const auto& glob : options.gated_regions) {
      if (auto gated = select({Window::Kind::Region, glob})) gated_[glob] = std::move(*gated);
    }
  }

  [[nodiscard]] std::optional<Selection> select(const Window& window) const {
    return select_window(trace_, owners_, window);
  }

  /// Ignored regions stay in the list of regions, and are out of every other figure.
  [[nodiscard]] Profile profile(const Selection& selection, const Window& window,
                                size_t most_shapes = kShapesKept) const {
    const Selection counted = without_ignored(selection);
    Profile profile = kernel_costs(trace_, counted, most_shapes);
    const Summary summary = summarize_timeline(trace_, owners_, counted, options_.group_regions);
    profile.window = {window.kind, window.name};
    profile.copy_ns = summary.copy_ns;
    profile.busy_ns = summary.busy_ns;
    profile.wall_ns = summary.wall_ns;
    const auto regions =
        ignored_.empty()
            ? summary.regions
            : summarize_timeline(trace_, owners_, selection, options_.group_regions).regions;
    for (const RegionSummary& region : regions) {
      profile.regions[options_.group_regions ? region_key(region.name) : region.name] = {
          region.name, static_cast<double>(region.gpu.kernel_ns),
          static_cast<double>(region.wall_ns)};
    }
    for (const auto& [glob, gated] : gated_) {
      const Profile within = kernel_costs(trace_, narrowed(selection, gated, /*inside=*/true), 0);
      profile.regions[std::string(kWithin) + glob] = {glob, within.kernel_ns()};
    }
    if (window.is_whole()) return profile;
    profile.divide(static_cast<double>(selection.iterations.value_or(1)));
    // What an ignored region does to the length of an iteration cannot be taken out again.
    if (ignored_.empty()) profile.iteration_ns = selection.iteration_ns;
    return profile;
  }

  void add_phases(Sample& sample) const {
    const Window& window = options_.window;
    const Loops loops = find_loops(trace_, owners_);
    const auto steady = select_steady(trace_, owners_, loops, window.skip);
    if (!trace_.totals.empty() || (loops.steady && !steady)) return;
    if (steady) sample.windowed = profile(*steady, window);
    Phases& phases =
        sample.phases.emplace(Phases{.only_window = options_.only_window, .tuned = loops.tuned});
    const Selection once =
        for_each_loop_phase(trace_, loops, window.skip, [&](const LoopPhase& phase) {
          if (phase.is_steady_window) {
            phases.window_at = phases.loops.size();
          } else {
            phases.loops.emplace_back(profile(phase.selection, window)).cold_ns = phase.cold_ns;
          }
          if (phase.first_half)
            add_growth(phase.is_steady_window ? *sample.windowed : phases.loops.back(),
                       *phase.first_half);
        });
    if (loops.all.empty()) return;
    Profile& rest = phases.once.emplace(profile(once, {}, kShapesKeptOnce));
    for (const auto time : kProfileTimes) (rest.*time).reset();
    std::erase_if(rest.regions, [](const auto& region) { return region.second.kernel_ns == 0; });
  }

 private:
  /// The mean of the first half lies a quarter of the iterations before the mean of all.
  void add_growth(Profile& loop, const Selection& first_half) const {
    const auto half = static_cast<double>(first_half.iterations.value_or(1));
    const Profile early = kernel_costs(trace_, without_ignored(first_half), 0).divided(half);
    for (const auto& [name, before] : early.kernels) {
      KernelCost& kernel = loop.kernels.at(name);
      kernel.growth_ns = 2 * (kernel.ns - before.ns / before.calls * kernel.calls) /
                         (loop.iterations.value_or(1) - half);
    }
  }

  [[nodiscard]] Selection without_ignored(Selection selection) const {
    for (const Selection& ignored : ignored_)
      selection = narrowed(std::move(selection), ignored, /*inside=*/false);
    return selection;
  }

  const Trace& trace_;
  const SummaryOptions& options_;
  FindOwners owners_;
  std::vector<Selection> ignored_;
  std::map<std::string, Selection> gated_;
};

}  // namespace

void add_profiles(Sample& sample, const Trace& trace, const SummaryOptions& options) {
  if (!trace.has_kernels()) return;
  const std::set<Device> models(trace.devices.begin(), trace.devices.end());
  sample.devices.assign(models.begin(), models.end());
  std::erase(sample.devices, Device{});

  const ProfileMaker maker(trace, options);
  sample.whole = maker.profile(uniform_selection(trace, /*selected=*/true), {});
  if (options.window.is_whole()) return;
  if (options.window.kind == Window::Kind::Steady) return maker.add_phases(sample);
  if (const auto selection = maker.select(options.window))
    sample.windowed = maker.profile(*selection, options.window);
}

void add_rows(Sample& sample, const std::vector<ResultRow>& rows) {
  for (const auto& [metric, values, loss] : rows) {
    sample.rows.push_back(metric);
    if (loss) {
      sample.losses[metric.name] = *loss;
    } else {
      sample.metrics[metric.name] = median(values);
    }
  }
}

void divide_by(Sample& sample, const std::string& name, double amount) {
  if (!sample.whole) return;
  sample.windowed = sample.whole->divided(amount);
  sample.windowed->window = {Window::Kind::PerUnit, name};
}

Trace part_of(const Trace& trace, const Interval& time) {
  const auto inside = [&](const Event& event) {
    return time.start <= event.time.start && event.time.start < time.end;
  };
  Trace part{.names = trace.names,
             .devices = trace.devices,
             .variants = trace.variants,
             .iteration_ranges = trace.iteration_ranges};
  for (const ProcessTrace& process : trace.processes) {
    ProcessTrace& kept = part.processes.emplace_back();
    std::ranges::copy_if(process.dispatches, std::back_inserter(kept.dispatches), inside);
    std::ranges::copy_if(process.copies, std::back_inserter(kept.copies), inside);
    std::ranges::copy_if(process.ranges, std::back_inserter(kept.ranges), inside);
    process.api_calls.for_each([&](const HostSpan& call) {
      if (inside(call)) kept.api_calls.push_back(call);
    });
  }
  return part;
}

}  // namespace kernelgate
