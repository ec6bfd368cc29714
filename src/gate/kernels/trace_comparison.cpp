#include "gate/kernels/trace_comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "gate/code/executed_code.h"
#include "gate/kernels/call_factor.h"
#include "gate/kernels/kernel_time.h"
#include "gate/kernels/name_similarity.h"

namespace kernelgate {
namespace {

/// Work that is missing matters from this share of the kernel time.
constexpr double kMuchMissing = 0.05;

double trace_time(const Profile& profile) {
  return profile.kernel_ns() * profile.iterations.value_or(1);
}

/// What the cold first iteration takes beyond a warm one.
double cost_of_cold(const Profile& loop) {
  return loop.cold_ns ? *loop.cold_ns - loop.kernel_ns() : 0;
}

std::string costliest_kernel(const Profile& profile) {
  const auto most = std::ranges::max_element(profile.kernels, {},
                                             [](const auto& kernel) { return kernel.second.ns; });
  return most == profile.kernels.end() ? "" : most->first;
}

/// Iterations that grow, as decoding does with its cache, are compared over as many of the first as
/// every execution has.
Profiles at_common_length(Profiles loops, ProfileStore& store) {
  const auto length = [](const Profile* loop) { return loop->iterations.value_or(1); };
  const double shortest = length(std::ranges::min(loops, {}, length));
  for (const Profile*& loop : loops) {
    const double surplus = (length(loop) - shortest) / 2;
    const auto grows = [](const auto& kernel) { return kernel.second.growth_ns != 0; };
    if (surplus < 1 || std::ranges::none_of(loop->kernels, grows)) continue;
    Profile& first = store.emplace_back(*loop);
    for (auto& [name, kernel] : first.kernels) {
      const double before = kernel.slowest_rank_ns();
      if (kernel.ns > 0) kernel.scale(std::max(1 - surplus * kernel.growth_ns / kernel.ns, 0.0));
      if (first.iteration_ns) *first.iteration_ns -= before - kernel.slowest_rank_ns();
    }
    loop = &first;
  }
  return loops;
}

/// The kernels that the base runs in more than one of the phases, with their names in the change.
std::set<std::string> in_several(const std::vector<PhaseComparison>& phases) {
  std::map<std::string_view, std::vector<const ComparedGroup*>> by_name;
  for (const PhaseComparison& phase : phases) {
    for (const ComparedGroup& group : phase.groups) {
      if (group.base.size() == 1 && group.now.size() == 1 && group.offset_ns == 0)
        by_name[group.base[0]].push_back(&group);
    }
  }
  std::set<std::string> names;
  for (const auto& [name, groups] : by_name) {
    for (const ComparedGroup* group : groups) {
      if (groups.size() > 1) names.insert({group->base[0], group->now[0]});
    }
  }
  return names;
}

class Comparer {
 public:
  Comparer(const Rules& rules, std::span<const Sample> base, std::span<const Sample> now)
      : rules_(rules) {
    add_samples(base);
    base_count_ = samples_.size();
    add_samples(now);
  }

  std::optional<TraceComparison> compare() && {
    if (base_count_ == 0 || base_count_ == samples_.size()) return std::nullopt;
    const auto windows = all(&Sample::windowed);
    const auto is_like_first = [&](const Profile* each) {
      return each->window == windows[0]->window;
    };
    const bool has_window = !windows.empty() && std::ranges::all_of(windows, is_like_first);
    if (has_window && windows[0]->window.kind != Window::Kind::Steady) {
      main() = sides_of(windows);
      result_.is_like_for_like = true;
      return std::move(result_);
    }
    const CommonPhases common = find_common_phases();
    if (common.loops.empty()) {
      compare_wholes(common);
    } else {
      compare_phases(common);
    }
    result_.is_like_for_like |= has_window;
    find_lost_loop(common);
    return std::move(result_);
  }

 private:
  void add_samples(std::span<const Sample> side) {
    for (const Sample& sample : side) {
      if (sample.whole) samples_.push_back(&sample);
    }
  }

  KernelComparison& main() { return result_; }
  [[nodiscard]] const Profile& whole_base() const { return *samples_.front()->whole; }
  [[nodiscard]] const Profile& whole_new() const { return *samples_.back()->whole; }
  [[nodiscard]] Surroundings around(const CommonPhases& common) const {
    Surroundings surroundings{whole_base(), whole_new(), common.unmatched};
    for (const Sample* sample : samples_) {
      if (sample->phases)
        surroundings.tuned.insert(sample->phases->tuned.begin(), sample->phases->tuned.end());
    }
    return surroundings;
  }

  /// Empty unless every sample has that kind of profile.
  [[nodiscard]] Profiles all(std::optional<Profile> Sample::*kind) const {
    Profiles profiles;
    for (const Sample* sample : samples_) {
      if (!(sample->*kind)) return {};
      profiles.push_back(&*(sample->*kind));
    }
    return profiles;
  }

  KernelComparison sides_of(const Profiles& profiles, double other_ns = 0) {
    const auto middle = profiles.begin() + static_cast<int64_t>(base_count_);
    return compare_profiles(rules_, {profiles.begin(), middle}, {middle, profiles.end()},
                            *result_.store, other_ns);
  }

  [[nodiscard]] bool all_have_phases() const {
    return std::ranges::all_of(samples_,
                               [](const Sample* each) { return each->phases.has_value(); });
  }

  /// A sample without phases is best compared with what the others have in the same form.
  CommonPhases find_common_phases() {
    const auto common_by = [&](auto divide) {
      std::vector<ExecutionPhases> executions;
      for (const Sample* sample : samples_) executions.push_back(divide(*sample, *result_.store));
      return common_phases(executions, *result_.store);
    };
    if (all_have_phases()) return common_by(phases_of);
    CommonPhases by_window = common_by(window_and_rest);
    return by_window.loops.empty() ? common_by(phases_of) : by_window;
  }

  [[nodiscard]] bool only_window_gates() const {
    const auto& phases = samples_.back()->phases;
    // Without phases, the skipped iterations cannot be told from other work outside the window.
    return (phases && phases->only_window) || (!all_have_phases() && rules_.skips_iterations());
  }

  void compare_wholes(const CommonPhases& common) {
    main() = sides_of(all(&Sample::whole));
    if (!samples_.back()->phases) return;
    if (call_factor(main().base, main().now).is_broad) {
      result_.uncompared = compare_per_call(main(), rules_, around(common), *result_.store);
    } else {
      even_out_calls(main(), rules_, around(common), *result_.store);
    }
  }

  void compare_phases(const CommonPhases& common) {
    const auto base_time = [](const Profiles& phase) { return trace_time(*phase[0]); };
    double loops_ns = 0;
    for (const Profiles& loop : common.loops) loops_ns += base_time(loop);
    const double all_ns = loops_ns + base_time(common.rest);
    const auto heaviest = std::ranges::max_element(common.loops, {}, base_time);
    const auto& window = samples_.front()->windowed;
    const bool has_main =
        2 * base_time(*heaviest) > std::min(all_ns, window ? trace_time(*window) : all_ns);
    result_.is_like_for_like = has_main || 2 * loops_ns > all_ns;
    const bool only_main = has_main && only_window_gates();

    std::vector<PhaseComparison> phases;
    std::optional<size_t> main_at;
    for (const Profiles& loop : common.loops) {
      const bool is_main = has_main && &loop == &*heaviest;
      if (only_main && !is_main) continue;
      if (is_main) main_at = phases.size();
      const double iterations = loop[0]->iterations.value_or(1);
      // The steady loop stands for a run of any length, so its kernels' impact is on the loop.
      PhaseComparison& phase = phases.emplace_back(
          PhaseComparison{sides_of(at_common_length(loop, *result_.store),
                                   is_main ? 0 : (all_ns - base_time(loop)) / iterations),
                          fmt::format("loop {}", phases.size() + 1), iterations});
      even_out_calls(phase, rules_, around(common), *result_.store);
      result_.colder_ns += cost_of_cold(phase.now) - cost_of_cold(phase.base);
    }
    const auto has_kernels = [](const Profile* profile) { return !profile->kernels.empty(); };
    if (!only_main && std::ranges::any_of(common.rest, has_kernels)) {
      PhaseComparison& rest =
          phases.emplace_back(PhaseComparison{sides_of(common.rest, loops_ns), "outside loops"});
      result_.uncompared = compare_per_call(rest, rules_, around(common), *result_.store);
    }
    for (const PhaseComparison& phase : phases) {
      result_.phases.push_back({phase.name, costliest_kernel(phase.base), phase.base.rounds(),
                                phase.now.rounds(),
                                kernel_time_ns(phase.base, rules_) * phase.weight,
                                kernel_time_ns(phase.now, rules_) * phase.weight});
    }
    combine(std::move(phases), main_at, all_ns);
  }

  /// Each execution's sum over the phases, of the kernels that `wanted` picks.
  template <typename Wanted>
  Profiles pooled(const std::vector<PhaseComparison>& phases, Wanted wanted) {
    Profiles sums;
    for (size_t e = 0; e < samples_.size(); ++e) {
      Profile& sum = result_.store->emplace_back(Profile{.shares_overlap = true});
      for (const PhaseComparison& phase : phases) {
        Profile part =
            e < base_count_ ? *phase.base_profiles[e] : *phase.new_profiles[e - base_count_];
        std::erase_if(part.kernels, [&](const auto& kernel) { return !wanted(kernel.first); });
        sum.add(part, phase.weight);
      }
      sums.push_back(&sum);
    }
    return sums;
  }

  void add_totals(const std::vector<PhaseComparison>& phases) {
    result_.base_total_ns.resize(base_count_);
    result_.new_total_ns.resize(samples_.size() - base_count_);
    for (const PhaseComparison& phase : phases) {
      for (size_t e = 0; e < phase.base_profiles.size(); ++e)
        result_.base_total_ns[e] += phase.weight * kernel_time_ns(*phase.base_profiles[e], rules_);
      for (size_t e = 0; e < phase.new_profiles.size(); ++e)
        result_.new_total_ns[e] += phase.weight * kernel_time_ns(*phase.new_profiles[e], rules_);
      result_.total_noise += phase.base.noise * phase.weight * kernel_time_ns(phase.base, rules_) /
                             std::max(result_.trace_ns(), 1.0);
    }
  }

  /// Makes the main loop the main figures, or else the sum of all phases.
  void combine(std::vector<PhaseComparison> phases, std::optional<size_t> main_at, double all_ns) {
    const auto shared = phases.size() > 1 ? in_several(phases) : std::set<std::string>{};
    const auto is_shared = [&](const std::string& name) { return shared.contains(name); };
    if (!main_at) {
      main() = sides_of(pooled(phases, [](const std::string&) { return true; }));
      for (PhaseComparison& phase : phases)
        std::erase_if(phase.groups, [&](const auto& group) { return !is_shared(group.name()); });
      result_.others = std::move(phases);
      return;
    }
    if (phases.size() > 1) add_totals(phases);
    if (!shared.empty()) {
      const Profiles sums = pooled(phases, is_shared);
      phases.push_back({sides_of(sums, all_ns - sums[0]->kernel_ns()), std::string(kAllPhases)});
    }
    const auto main_loop = phases.begin() + static_cast<int64_t>(*main_at);
    const double iterations = main_loop->weight;
    main() = std::move(*main_loop);
    phases.erase(main_loop);
    for (PhaseComparison& phase : phases) phase.weight /= iterations;
    result_.others = std::move(phases);
  }

  void find_lost_loop(const CommonPhases& common) {
    constexpr double kMuchLessWork = 0.25;
    constexpr double kReplacement = 0.1;
    if (common.absent.empty() || (!result_.phases.empty() && only_window_gates())) return;
    double new_kernels_ns = 0;
    std::set<std::string> families;
    for (const auto& [name, kernel] : whole_new().kernels) {
      new_kernels_ns += whole_base().kernels.contains(name) ? 0 : kernel.ns;
      families.insert(kernel_family(name));
    }
    for (size_t i = 0; i < common.absent.size(); ++i) {
      const Profile& loop = *common.absent[i];
      const double iterations = loop.iterations.value_or(1);
      const double loop_ns = kernel_time_ns(loop, rules_) * iterations;
      const std::string kernel = costliest_kernel(loop);
      // A warm-up or a tuning comes before a loop that runs its kernels in earnest.
      const bool was_rehearsal =
          i < common.absent_before_last && families.contains(kernel_family(kernel));
      if (was_rehearsal || loop_ns <= kMuchMissing * whole_base().kernel_ns() ||
          new_kernels_ns > kReplacement * loop_ns)
        continue;
      double lost_calls = 0;
      double lost_ns = 0;
      for (const auto& [name, cost] : loop.kernels) {
        const double lost = std::clamp(whole_base().calls_of(name) - whole_new().calls_of(name),
                                       0.0, cost.calls * iterations);
        lost_calls += lost;
        lost_ns += lost * cost.ns / cost.calls;
      }
      if (lost_ns >= kMuchLessWork * loop_ns)
        result_.lost_loop = {kernel, loop.calls() * iterations,
                             loop.calls() * iterations - lost_calls};
    }
  }

  const Rules& rules_;
  std::vector<const Sample*> samples_;  ///< The base's, then the change's.
  size_t base_count_ = 0;
  TraceComparison result_{.store = std::make_shared<ProfileStore>()};
};

}  // namespace

double TraceComparison::trace_ns() const {
  double sum = 0;
  for (const PhaseResult& phase : phases) sum += phase.base_ns;
  return phases.empty() ? total_ns : sum;
}

bool TraceComparison::did_less_work() const {
  constexpr double kClearlyFewer = 0.9;
  double missing_ns = uncompared.base_ns;
  for (const PhaseResult& phase : phases) {
    const double share = phase.new_iterations.value_or(1) / phase.base_iterations.value_or(1);
    if (share < kClearlyFewer) missing_ns += phase.base_ns * (1 - share);
  }
  return missing_ns > kMuchMissing * trace_ns();
}

ComparedSamples::ComparedSamples(const Rules& rules, SamplePair samples) : SamplePair(samples) {
  if (std::ranges::none_of(base, &Sample::unsound) && std::ranges::none_of(now, &Sample::unsound))
    kernels = Comparer(rules.with_same_code(renamed_by_code(base, now)), base, now).compare();
}

}  // namespace kernelgate
