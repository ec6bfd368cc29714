#include "gate/kernels/phase_matching.h"

#include <algorithm>
#include <cmath>

#include "gate/kernels/call_factor.h"

namespace kernelgate {
namespace {

/// The likeness from which two loops can be the same loop.
constexpr double kSameLoop = 0.5;
constexpr double kAll = 0.99;

/// The shares of a loop's calls and of its time.
struct Share {
  double calls = 0;
  double time = 0;

  void add(const Share& other) { *this = {calls + other.calls, time + other.time}; }
  [[nodiscard]] Share least(const Share& other) const {
    return {std::min(calls, other.calls), std::min(time, other.time)};
  }
  [[nodiscard]] double larger() const { return std::max(calls, time); }
};

/// A loop beside the whole trace that it is from.
struct PlacedLoop {
  const Profile& loop;
  const Profile& whole;
  double calls = loop.calls();
  double ns = std::max(loop.kernel_ns(), 1e-9);

  [[nodiscard]] Share share_of(const KernelCost& kernel) const {
    return {kernel.calls / calls, kernel.ns / ns};
  }
  /// The share of the calls whose kernels the other loop has too.
  [[nodiscard]] double calls_in(const PlacedLoop& other) const {
    double sum = 0;
    for (const auto& [name, kernel] : loop.kernels)
      sum += other.loop.kernels.contains(name) ? kernel.calls : 0;
    return sum / calls;
  }
  /// The share of the kernels that the other trace has nowhere: the renamed, fused and new ones.
  [[nodiscard]] Share unknown_to(const PlacedLoop& other) const {
    Share sum;
    for (const auto& [name, kernel] : loop.kernels) {
      if (!other.whole.kernels.contains(name)) sum.add(share_of(kernel));
    }
    return sum;
  }
};

/// How much two loops have in common, each from 0 to 1.
struct Likeness {
  double kernels = 0;     ///< By name.
  double if_renamed = 0;  ///< By name, or by being in one trace only.
  double launches = 0;    ///< By name and launch shape.
};

double share_at_same_shapes(const KernelCost& a, const KernelCost& b) {
  if (a.shapes.empty() || b.shapes.empty()) return 1;
  double same = 0;
  double all = 0;
  for (const ShapeCost& shape : a.shapes) {
    all += shape.calls;
    same += b.shape_like(shape) != nullptr ? shape.calls : 0;
  }
  return all > 0 ? same / all : 1;
}

Likeness likeness_of(const PlacedLoop& a, const PlacedLoop& b) {
  Share common;
  double launches = 0;
  for (const auto& [name, kernel] : a.loop.kernels) {
    const auto other = b.loop.kernels.find(name);
    if (other == b.loop.kernels.end()) continue;
    const Share both = a.share_of(kernel).least(b.share_of(other->second));
    common.add(both);
    launches += both.calls * share_at_same_shapes(kernel, other->second);
  }
  const Share only_a = a.unknown_to(b);
  const Share only_b = b.unknown_to(a);
  Share with_renamed = only_a.least(only_b);
  with_renamed.add(common);
  // A loop that only lost or only gained kernels is the same loop, however many those are.
  if (common.calls > 0 && a.calls_in(b) + only_a.calls > kAll &&
      b.calls_in(a) + only_b.calls > kAll)
    with_renamed.calls = std::max(with_renamed.calls, kSameLoop);
  return {common.larger(), with_renamed.larger(), launches};
}

/// For each loop of an execution, the reference's loop that it is. Several may be the same one, if
/// something broke that loop into pieces.
using Places = std::vector<std::optional<size_t>>;

Places places_in(const ExecutionPhases& reference, const ExecutionPhases& execution) {
  const auto is_one_loop = [](const ExecutionPhases& each) {
    return each.loops.size() == 1 && each.once->kernels.empty();
  };
  if (is_one_loop(reference) && is_one_loop(execution)) return {0};
  constexpr double kPieceOfLoop = 0.7;
  struct Pair {
    double score;
    size_t place;
    size_t loop;
    bool is_piece;
  };
  std::vector<Pair> pairs;
  const bool are_only_loops = reference.loops.size() == 1 && execution.loops.size() == 1;
  for (size_t r = 0; r < reference.loops.size(); ++r) {
    for (size_t e = 0; e < execution.loops.size(); ++e) {
      const Profile& before = *reference.loops[r];
      const Profile& after = *execution.loops[e];
      const auto [kernels, if_renamed, launches] =
          likeness_of({before, *reference.whole}, {after, *execution.whole});
      const bool has_tie = kernels > 0 || are_only_loops || before.rounds() == after.rounds();
      const double moved = std::abs(static_cast<double>(r) - static_cast<double>(e));
      if (has_tie && if_renamed >= kSameLoop)
        pairs.push_back({if_renamed + launches - moved / 100, r, e, launches >= kPieceOfLoop});
    }
  }
  std::ranges::stable_sort(pairs, std::greater(), &Pair::score);
  Places places(execution.loops.size());
  for (const Pair& pair : pairs) {
    if (!places[pair.loop] && std::ranges::count(places, pair.place) == 0)
      places[pair.loop] = pair.place;
  }
  for (const Pair& pair : pairs) {
    if (!places[pair.loop] && pair.is_piece) places[pair.loop] = pair.place;
  }
  return places;
}

/// One execution's calls of each kernel, by the reference's loop that they are in.
struct Census {
  const ExecutionPhases& execution;
  const Places& places;

  /// With no place, the calls that are in none of the reference's loops.
  [[nodiscard]] double calls(const std::string& name, std::optional<size_t> place) const {
    double sum = place ? 0 : execution.once->calls_of(name);
    for (size_t i = 0; i < places.size(); ++i) {
      const Profile& loop = *execution.loops[i];
      if (places[i] == place) sum += loop.calls_of(name) * loop.rounds().value_or(1);
    }
    return sum;
  }
};

/// Whether most kernels of `a`'s loop have many of their calls outside `b`'s. The two are then not
/// the same stretch of work, like a model's steps and the layers of a step.
bool spills_out_of(const Census& a, const Census& b, size_t place) {
  constexpr double kManyCalls = 0.25;
  if (b.places.size() == 1 && b.execution.once->kernels.empty()) return false;
  const auto at = std::ranges::find(a.places, place) - a.places.begin();
  const Profile& loop = *a.execution.loops[static_cast<size_t>(at)];
  size_t known = 0;
  size_t spilled = 0;
  for (const auto& [name, kernel] : loop.kernels) {
    if (!b.execution.whole->kernels.contains(name)) continue;
    const double inside = a.calls(name, place);
    const double lost = inside - b.calls(name, place);
    ++known;
    // The search for a loop can take one iteration for warm-up.
    if (lost > std::max(kManyCalls * inside, std::min(kernel.calls, inside / 2)) &&
        b.calls(name, std::nullopt) - a.calls(name, std::nullopt) > kManyCalls * lost)
      ++spilled;
  }
  return 2 * spilled > known;
}

/// Whether a kernel of the loop runs in the other trace, but not in the other's loop.
bool has_kernel_elsewhere(const PlacedLoop& a, const PlacedLoop& b) {
  return a.calls_in(b) + a.unknown_to(b).calls < 1 - 1e-9;
}

/// Whether the two loops' iterations are different units of work that cannot be converted, like a
/// step and an epoch, or requests for different numbers of tokens. With as many iterations as
/// before, more calls are a regression, and a few calls in place of many are batching.
bool have_other_units(const PlacedLoop& a, const PlacedLoop& b) {
  constexpr double kFewestInInnerLoop = 3;
  const CallFactor factor = call_factor(a.loop, b.loop);
  if (!factor.is_broad) return false;
  // Two iterations on both sides are easily chance, if much of the trace lies outside them.
  const bool is_chance = a.loop.rounds() == 2 && a.whole.calls() > 3 * a.calls;
  if (a.loop.rounds() == b.loop.rounds() && !is_chance)
    return factor.ratio < 1 && factor.calls >= kFewestInInnerLoop;
  return !factor.is_uniform || has_kernel_elsewhere(a, b) || has_kernel_elsewhere(b, a);
}

/// `places`, without the loops that the two executions bound differently.
Places sound_places(const ExecutionPhases& reference, const ExecutionPhases& execution,
                    Places places) {
  for (size_t i = 0; i < places.size(); ++i) {
    if (places[i] && have_other_units({*reference.loops[*places[i]], *reference.whole},
                                      {*execution.loops[i], *execution.whole}))
      places[i].reset();
  }
  for (bool changed = true; changed;) {
    Places own(reference.loops.size());
    for (const auto place : places) {
      if (place) own[*place] = place;
    }
    const Census before{reference, own};
    const Census after{execution, places};
    const auto unsound = std::ranges::find_if(own, [&](std::optional<size_t> place) {
      return place &&
             (spills_out_of(before, after, *place) || spills_out_of(after, before, *place));
    });
    changed = unsound != own.end();
    if (changed) std::ranges::replace(places, *unsound, std::nullopt);
  }
  return places;
}

const Profile* joined(const Profiles& pieces, ProfileStore& store) {
  if (pieces.size() == 1) return pieces[0];
  double iterations = 0;
  for (const Profile* piece : pieces) iterations += piece->iterations.value_or(1);
  Profile sum = pieces[0]->divided(iterations / pieces[0]->iterations.value_or(1));
  for (const Profile* piece : std::span(pieces).subspan(1))
    sum.add(*piece, piece->iterations.value_or(1) / iterations);
  return &store.emplace_back(std::move(sum));
}

/// Something that runs every few steps makes those steps one iteration. Such a loop is divided into
/// the reference's iterations.
const Profile* in_iterations_of(const Profile& reference, const Profile* loop,
                                ProfileStore& store) {
  if (reference.rounds() == loop->rounds()) return loop;
  const CallFactor factor = call_factor(reference, *loop);
  return factor.is_broad && factor.is_uniform ? &store.emplace_back(loop->divided(factor.ratio))
                                              : loop;
}

Profiles loops_at(size_t place, const ExecutionPhases& execution, const Places& places) {
  Profiles loops;
  for (size_t i = 0; i < places.size(); ++i) {
    if (places[i] == place) loops.push_back(execution.loops[i]);
  }
  return loops;
}

}  // namespace

ExecutionPhases window_and_rest(const Sample& sample, ProfileStore& store) {
  const Profile& whole = *sample.whole;
  if (!sample.windowed || sample.windowed->window.kind != Window::Kind::Steady)
    return {&whole, {}, &whole};
  const double iterations = sample.windowed->iterations.value_or(1);
  Profile& once = store.emplace_back(Profile{.shares_overlap = whole.shares_overlap});
  // What is less than half a call, or no time at all, is the rounding of averages.
  const auto is_nothing = [](const auto& cost) { return cost.calls < 0.5 || cost.ns <= 0; };
  for (const auto& [name, kernel] : whole.kernels) {
    const auto looped = sample.windowed->kernels.find(name);
    KernelCost rest = kernel;
    if (looped != sample.windowed->kernels.end()) rest.add(looped->second, -iterations);
    if (is_nothing(rest)) continue;
    std::erase_if(rest.shapes, is_nothing);
    if (rest.calls_in_shapes() > rest.calls + 0.5) rest.shapes.clear();
    rest.overlap_ns = std::max(rest.overlap_ns, 0.0);
    once.kernels.emplace_hint(once.kernels.end(), name, std::move(rest));
  }
  return {&whole, {&*sample.windowed}, &once};
}

ExecutionPhases phases_of(const Sample& sample, ProfileStore& store) {
  if (!sample.phases) return window_and_rest(sample, store);
  const Phases& phases = *sample.phases;
  ExecutionPhases execution{&*sample.whole, {}, phases.once ? &*phases.once : &*sample.whole};
  for (const Profile& loop : phases.loops) execution.loops.push_back(&loop);
  if (phases.window_at && sample.windowed)
    execution.loops.insert(execution.loops.begin() + static_cast<int64_t>(*phases.window_at),
                           &*sample.windowed);
  return execution;
}

CommonPhases common_phases(std::span<const ExecutionPhases> executions, ProfileStore& store) {
  const ExecutionPhases& reference = executions.front();
  std::vector<bool> is_absent(reference.loops.size());
  std::vector<Places> places(1);
  for (size_t place = 0; place < reference.loops.size(); ++place) places[0].emplace_back(place);
  for (const ExecutionPhases& execution : executions.subspan(1)) {
    const Places alike = places_in(reference, execution);
    for (size_t place = 0; place < is_absent.size(); ++place)
      is_absent[place] = is_absent[place] || std::ranges::count(alike, place) == 0;
    places.push_back(sound_places(reference, execution, alike));
  }
  const auto is_common = [&](std::optional<size_t> place) {
    return place && std::ranges::all_of(places, [&](const auto& own) {
             return std::ranges::count(own, place) > 0;
           });
  };

  CommonPhases common;
  for (size_t place = 0; place < reference.loops.size(); ++place) {
    if (!is_common(place)) {
      common.unmatched.push_back(reference.loops[place]);
      if (is_absent[place]) common.absent.push_back(reference.loops[place]);
      continue;
    }
    common.absent_before_last = common.absent.size();
    Profiles& loop = common.loops.emplace_back();
    for (size_t e = 0; e < executions.size(); ++e) {
      const Profiles pieces = loops_at(place, executions[e], places[e]);
      loop.push_back(in_iterations_of(*reference.loops[place], joined(pieces, store), store));
    }
  }
  for (size_t e = 0; e < executions.size() && !common.loops.empty(); ++e) {
    Profile* grown = nullptr;
    for (size_t i = 0; i < places[e].size(); ++i) {
      if (is_common(places[e][i])) continue;
      if (grown == nullptr) grown = &store.emplace_back(*executions[e].once);
      grown->add(*executions[e].loops[i], executions[e].loops[i]->iterations.value_or(1));
    }
    common.rest.push_back(grown != nullptr ? grown : executions[e].once);
  }
  return common;
}

std::optional<Phases> average_phases(std::span<const Sample> samples, const Rules& rules) {
  ProfileStore store;
  std::vector<ExecutionPhases> executions;
  Phases phases;
  for (const Sample& sample : samples) {
    if (!sample.whole) continue;
    if (!sample.phases) return std::nullopt;
    executions.push_back(phases_of(sample, store));
    phases.only_window = sample.phases->only_window;
  }
  if (executions.empty()) return std::nullopt;
  const CommonPhases common = common_phases(executions, store);
  for (const Profiles& loop : common.loops) {
    if (loop == profiles_in(samples, &Sample::windowed)) {
      phases.window_at = phases.loops.size();
    } else {
      phases.loops.push_back(average(undisturbed(loop, rules), rules));
    }
  }
  if (!common.rest.empty()) phases.once = average(undisturbed(common.rest, rules), rules);
  return phases;
}

}  // namespace kernelgate
