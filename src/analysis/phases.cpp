#include "analysis/phases.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "analysis/repetition.h"
#include "stats/descriptive.h"

namespace kernelgate {
namespace {

using Iterations = std::vector<size_t>;

/// Looks at one loop's iterations by their launches: a kernel at a launch shape, on any GPU.
class LoopContents {
 public:
  LoopContents(const Trace& trace, const std::vector<uint32_t>& launches, const Loop& loop)
      : trace_(trace), launches_(launches), loop_(loop), ns_(loop.count()) {
    for (size_t i = 0; i < loop.count(); ++i)
      for_each(i, [&](const Call& call) { ns_[i] += call.ns; });
  }

  /// Sorts the iterations into kinds that share most launches, and drops the kinds that are too
  /// small to be loops. If few iterations would be left, as when every grid grows, all are one
  /// kind.
  [[nodiscard]] std::vector<Iterations> kinds(const Iterations& iterations) const {
    std::vector<Iterations> kinds;
    std::vector<size_t> first_sizes;
    std::vector<size_t> kind_of(launches_.size(), kNone);
    for (const size_t i : iterations) {
      std::map<size_t, size_t> votes;
      size_t size = 0;
      for_each(i, [&](const Call& call) {
        ++size;
        if (kind_of[call.launch] != kNone) ++votes[kind_of[call.launch]];
      });
      const auto most = std::ranges::max_element(votes, {}, [](auto vote) { return vote.second; });
      const bool is_known =
          most != votes.end() && 2 * most->second > std::min(size, first_sizes[most->first]);
      size_t kind = is_known ? most->first : kinds.size();
      if (size == 0) kind = 0;
      if (kind == kinds.size()) {
        kinds.emplace_back();
        first_sizes.push_back(size);
      }
      kinds[kind].push_back(i);
      for_each(i, [&](const Call& call) {
        if (kind_of[call.launch] == kNone) kind_of[call.launch] = kind;
      });
    }
    std::erase_if(kinds, [](const Iterations& kind) { return kind.size() < kFewestIterations; });
    size_t kept = 0;
    for (const Iterations& kind : kinds) kept += kind.size();
    if (2 * kept <= iterations.size()) return {iterations};
    const double least_ns = kLeastLoopShare * ns_of(iterations);
    const auto largest = std::ranges::max(kinds, {}, &Iterations::size);
    std::erase_if(
        kinds, [&](const Iterations& kind) { return kind != largest && ns_of(kind) < least_ns; });
    return kinds;
  }

  /// The kernel time of the first iteration, if that is slower than the others.
  [[nodiscard]] std::optional<double> cold_ns(const Iterations& kind) const {
    constexpr double kColdFactor = 1.02;
    std::vector<double> later;
    for (const size_t i : std::span(kind).subspan(1)) later.push_back(ns_[i]);
    if (kind.size() < kFewestIterations || median(later) == 0 ||
        ns_[kind[0]] <= kColdFactor * median(later))
      return std::nullopt;
    return ns_[kind[0]];
  }

  /// Whether the medians of the two halves differ, as in decoding, where the cache grows.
  [[nodiscard]] bool has_trend(std::span<const size_t> iterations) const {
    constexpr double kLeastTrend = 0.02;
    std::vector<double> times;
    for (const size_t i : iterations) times.push_back(ns_[i]);
    const size_t half = times.size() / 2;
    return half >= kFewestIterations &&
           std::abs(median(std::span(times).last(half)) - median(std::span(times).first(half))) >
               kLeastTrend * median(times);
  }

  /// Takes a cold iteration out of `once`, apart from the launches that the loop never repeats.
  void set_apart(const Iterations& kind, Selection& once) const {
    std::vector<bool> repeated(launches_.size());
    for (const size_t i : std::span(kind).subspan(1))
      for_each(i, [&](const Call& call) { repeated[call.launch] = true; });
    for_each(kind[0], [&](const Call& call) {
      if (repeated[call.launch]) once.processes[call.process].dispatches[call.index] = false;
    });
  }

 private:
  static constexpr size_t kNone = SIZE_MAX;

  struct Call {
    size_t process;
    uint32_t index;
    uint32_t launch;
    double ns;
  };

  template <typename Visit>
  void for_each(size_t iteration, Visit visit) const {
    for (const LoopMember& member : loop_.members) {
      for (const uint32_t index : member.iteration(iteration)) {
        const Dispatch& dispatch = trace_.processes[member.process].dispatches[index];
        visit(Call{member.process, index, launches_[dispatch.variant],
                   static_cast<double>(dispatch.time.length())});
      }
    }
  }

  [[nodiscard]] double ns_of(const Iterations& iterations) const {
    double sum = 0;
    for (const size_t i : iterations) sum += ns_[i];
    return sum;
  }

  const Trace& trace_;
  const std::vector<uint32_t>& launches_;
  const Loop& loop_;
  std::vector<double> ns_;
};

/// For each variant, the first variant of the same kernel and launch shape.
std::vector<uint32_t> launches_of(const Trace& trace) {
  std::map<std::tuple<uint32_t, Extent, Extent>, uint32_t> first;
  std::vector<uint32_t> launches;
  for (const Variant& variant : trace.variants) {
    const std::tuple key(variant.name, variant.launch.grid, variant.launch.workgroup);
    launches.push_back(first.try_emplace(key, launches.size()).first->second);
  }
  return launches;
}

}  // namespace

Selection for_each_loop_phase(const Trace& trace, const Loops& loops, int skip,
                              const std::function<void(const LoopPhase&)>& visit) {
  const auto launches = launches_of(trace);
  Selection once = uniform_selection(trace, /*selected=*/true);
  const auto take = [&](const Loop& loop, std::span<const size_t> iterations) {
    Selection taken = select_iterations(trace, loops, loop, iterations);
    once = narrowed(std::move(once), taken, /*inside=*/false);
    return taken;
  };
  for (size_t l = 0; l < loops.all.size(); ++l) {
    const Loop& loop = loops.all[l];
    const LoopContents contents(trace, launches, loop);
    Iterations iterations(loop.count());
    std::iota(iterations.begin(), iterations.end(), 0);
    const size_t skipped = loops.steady == l ? static_cast<size_t>(skip) : 0;
    if (skipped > 0) take(loop, std::span(iterations).first(skipped));
    std::erase_if(iterations, [&](size_t i) { return i < skipped; });
    for (const Iterations& kind : contents.kinds(iterations)) {
      const auto cold_ns = skipped > 0 ? std::nullopt : contents.cold_ns(kind);
      if (cold_ns) contents.set_apart(kind, once);
      const auto warm = std::span(kind).subspan(cold_ns ? 1 : 0);
      LoopPhase phase{take(loop, warm), cold_ns,
                      loops.steady == l && warm.size() == iterations.size()};
      if (contents.has_trend(warm))
        phase.first_half = select_iterations(trace, loops, loop, warm.first(warm.size() / 2));
      visit(phase);
    }
  }
  return once;
}

}  // namespace kernelgate
