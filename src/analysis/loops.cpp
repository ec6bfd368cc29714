#include "analysis/loops.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "analysis/collectives.h"
#include "analysis/repetition.h"

namespace kernelgate {
namespace {

/// A loop, while its members may still have different numbers of iterations.
struct Candidate {
  Loop loop;
  std::vector<size_t> periods;  ///< Each member's usual number of dispatches.
  std::set<uint32_t> devices;
  std::set<uint32_t> kernels;  ///< The names in the first iteration.
  int64_t ns = 0;
  int64_t start = INT64_MAX;
};

/// The longest that a call of each kernel may weigh. The first collectives wait for the other
/// ranks to start, which can outlast all the work, so a collective weighs only as much as its
/// shortest call. One that is too rare to be in a loop weighs nothing.
std::vector<int64_t> weight_caps(const Trace& trace) {
  std::vector<bool> collective(trace.names.size());
  for (const Variant& variant : trace.variants) collective[variant.name] = true;
  for (size_t i = 0; i < collective.size(); ++i)
    collective[i] = collective[i] && is_collective(trace.names[i]);
  std::map<uint32_t, std::vector<int64_t>> times;
  for (const ProcessTrace& process : trace.processes) {
    for (const Dispatch& dispatch : process.dispatches) {
      const uint32_t name = trace.variants[dispatch.variant].name;
      if (collective[name]) times[name].push_back(dispatch.time.length());
    }
  }
  std::vector<int64_t> caps(trace.names.size(), UINT32_MAX);
  for (const auto& [name, calls] : times)
    caps[name] =
        calls.size() <= trace.devices.size() ? 0 : std::min(caps[name], std::ranges::min(calls));
  return caps;
}

/// Collects the repetitions of each process on each GPU. Those with the same kernels are one loop.
class Collector {
 public:
  explicit Collector(const Trace& trace) : trace_(trace), caps_(weight_caps(trace)) {}

  /// Returns whether the dispatches hold a repetition.
  bool add(size_t p, uint32_t device, std::span<const uint32_t> indices) {
    const auto& dispatches = trace_.processes[p].dispatches;
    // Names and not launch shapes, because in decoding a grid can grow with every token.
    std::vector<uint32_t> names(indices.size());
    std::vector<uint32_t> weights(indices.size());
    for (size_t i = 0; i < indices.size(); ++i) {
      const Dispatch& dispatch = dispatches[indices[i]];
      names[i] = trace_.variants[dispatch.variant].name;
      weights[i] = static_cast<uint32_t>(std::min(dispatch.time.length(), caps_[names[i]]));
      total_ns_ += weights[i];
    }
    std::set<uint64_t> joined;
    for (const Repetition& found : find_repetitions(names, weights)) {
      Candidate& candidate = candidates_[found.signature];
      if (joined.insert(found.signature).second) {
        candidate.loop.members.push_back({.process = p, .borders = {0}});
        candidate.periods.push_back(found.period);
      }
      const uint32_t from = found.borders.front();
      const uint32_t to = found.borders.back();
      candidate.devices.insert(device);
      candidate.kernels.insert(names.begin() + from, names.begin() + found.borders[1]);
      candidate.ns += std::accumulate(weights.begin() + from, weights.begin() + to, int64_t{0});
      candidate.start = std::min(candidate.start, dispatches[indices[from]].time.start);
      LoopMember& member = candidate.loop.members.back();
      for (size_t i = 0; i < found.count(); ++i) {
        member.borders.push_back(member.borders.back() + found.borders[i + 1] - found.borders[i]);
        member.resumes.push_back(i == 0);
      }
      member.dispatches.insert(member.dispatches.end(), indices.begin() + from,
                               indices.begin() + to);
    }
    return !joined.empty();
  }

  [[nodiscard]] int64_t total_ns() const { return total_ns_; }

  /// The heaviest first.
  std::vector<Candidate> take() {
    std::vector<Candidate> all;
    for (auto& [signature, candidate] : candidates_) all.push_back(std::move(candidate));
    std::ranges::sort(all, {},
                      [](const Candidate& each) { return std::pair(-each.ns, each.start); });
    return all;
  }

 private:
  const Trace& trace_;
  std::vector<int64_t> caps_;
  std::map<uint64_t, Candidate> candidates_;
  int64_t total_ns_ = 0;
};

/// How many iterations of a member make one of a member that has fewer. A rank that does extra work
/// every few steps has these steps as one iteration.
size_t stride_of(size_t count, size_t period, size_t fewer, size_t its_period) {
  return count / 2 < fewer ? 1 : std::max<size_t>(its_period / period, 1);
}

/// Whether two loops of different kernels go step by step, as the stages of a pipeline do.
bool run_together(const Candidate& a, const Candidate& b) {
  if (a.loop.count() < b.loop.count()) return run_together(b, a);
  const auto shared = [&](uint32_t device) { return b.devices.contains(device); };
  const size_t count =
      a.loop.count() / stride_of(a.loop.count(), a.periods[0], b.loop.count(), b.periods[0]);
  return std::ranges::none_of(a.devices, shared) && count <= b.loop.count() + 1 &&
         b.loop.count() <= count + 1;
}

std::vector<Candidate> joined_across_devices(std::vector<Candidate> candidates) {
  std::vector<Candidate> joined;
  for (Candidate& next : candidates) {
    const auto partner = std::ranges::find_if(
        joined, [&](const Candidate& other) { return run_together(next, other); });
    if (partner == joined.end()) {
      joined.push_back(std::move(next));
      continue;
    }
    std::ranges::move(next.loop.members, std::back_inserter(partner->loop.members));
    std::ranges::copy(next.periods, std::back_inserter(partner->periods));
    partner->devices.merge(next.devices);
    partner->kernels.merge(next.kernels);
    partner->ns += next.ns;
    partner->start = std::min(partner->start, next.start);
  }
  return joined;
}

/// Keeps the last iterations that all members have.
Loop lined_up(Candidate candidate) {
  auto& members = candidate.loop.members;
  const auto slowest = std::ranges::min_element(members, {}, &LoopMember::count);
  const size_t fewest = slowest->count();
  const size_t period = candidate.periods[static_cast<size_t>(slowest - members.begin())];
  std::vector<size_t> strides;
  size_t common = fewest;
  for (size_t m = 0; m < members.size(); ++m) {
    const size_t count = members[m].count();
    strides.push_back(std::min(stride_of(count, candidate.periods[m], fewest, period), count));
    common = std::min(common, count / strides[m]);
  }
  for (size_t m = 0; m < members.size(); ++m) {
    LoopMember& member = members[m];
    const size_t dropped = member.count() - common * strides[m];
    for (size_t i = 0; i <= common; ++i) {
      member.borders[i] = member.borders[dropped + i * strides[m]];
      if (i < common) member.resumes[i] = member.resumes[dropped + i * strides[m]];
    }
    member.borders.resize(common + 1);
    member.resumes.resize(common);
  }
  return std::move(candidate.loop);
}

/// An autotuner calls one kernel many times in a row, perhaps with a flush of the cache in between,
/// before the model's loop uses that kernel.
bool is_tuning(const Candidate& run, const std::vector<Candidate>& all) {
  constexpr size_t kSmallestModel = 3;
  return run.periods[0] < kSmallestModel && std::ranges::any_of(all, [&](const Candidate& model) {
           const auto is_used = [&](uint32_t kernel) { return model.kernels.contains(kernel); };
           return model.start > run.start && model.periods[0] >= kSmallestModel &&
                  std::ranges::any_of(run.kernels, is_used);
         });
}

Loops repeating_loops(const Trace& trace) {
  Loops loops{.bystanders = std::vector<std::vector<uint32_t>>(trace.processes.size())};
  Collector collector(trace);
  for (size_t p = 0; p < trace.processes.size(); ++p) {
    std::map<uint32_t, std::vector<uint32_t>> by_device;
    uint32_t index = 0;
    for (const Dispatch& dispatch : trace.processes[p].dispatches)
      by_device[trace.variants[dispatch.variant].device].push_back(index++);
    for (const auto& [device, indices] : by_device) {
      if (!collector.add(p, device, indices))
        std::ranges::copy(indices, std::back_inserter(loops.bystanders[p]));
    }
  }
  auto candidates = joined_across_devices(collector.take());
  std::ranges::stable_sort(candidates, {}, &Candidate::start);
  int64_t untuned_ns = collector.total_ns();
  std::vector<Candidate*> kept;
  for (Candidate& candidate : candidates) {
    if (is_tuning(candidate, candidates)) {
      untuned_ns -= candidate.ns;
      for (const uint32_t kernel : candidate.kernels) loops.tuned.insert(trace.names[kernel]);
    } else {
      kept.push_back(&candidate);
    }
  }
  for (Candidate* candidate : kept) {
    if (2 * candidate->ns > untuned_ns) loops.steady = loops.all.size();
    loops.all.push_back(lined_up(std::move(*candidate)));
  }
  return loops;
}

/// The marked steps as a loop. It has no members if no step holds a kernel.
Loop marked_loop(const Trace& trace, std::span<const Ownership> owners) {
  Loop loop;
  size_t most = 0;
  for (size_t p = 0; p < trace.processes.size(); ++p) {
    const auto steps = iterations_named(trace, p, owners[p], trace.iteration_ranges);
    std::vector<std::vector<uint32_t>> held(steps.size());
    for (uint32_t i = 0; i < owners[p].dispatches.size(); ++i) {
      if (owners[p].dispatches[i].range == kNoRange) continue;
      const Interval& range = trace.processes[p].ranges[owners[p].dispatches[i].range].time;
      const auto after = std::ranges::upper_bound(steps, range.start, {}, &Interval::start);
      if (after != steps.begin() && range.end <= after[-1].end)
        held[static_cast<size_t>(after - steps.begin()) - 1].push_back(i);
    }
    LoopMember member{.process = p, .borders = {0}};
    for (const auto& step : held) {
      std::ranges::copy(step, std::back_inserter(member.dispatches));
      member.borders.push_back(static_cast<uint32_t>(member.dispatches.size()));
    }
    most = std::max(most, steps.size());
    if (!member.dispatches.empty()) loop.members.push_back(std::move(member));
  }
  for (LoopMember& member : loop.members) {
    member.borders.resize(most + 1, static_cast<uint32_t>(member.dispatches.size()));
    member.resumes.resize(most);
  }
  return loop;
}

/// The member's stretches of time, and the times from each iteration's start to the next one's.
std::pair<std::vector<Interval>, std::vector<double>> timeline_of(
    const ProcessTrace& process, const LoopMember& member, std::span<const size_t> iterations) {
  std::vector<Interval> stretches;
  std::vector<double> lengths;
  std::optional<std::pair<size_t, int64_t>> previous;  // Its number and its start.
  for (const size_t i : iterations) {
    Interval time{INT64_MAX, 0};
    for (const uint32_t index : member.iteration(i)) {
      const Interval& call = process.dispatches[index].time;
      time = {std::min(time.start, call.start), std::max(time.end, call.end)};
    }
    if (member.iteration(i).empty()) continue;
    if (previous && previous->first + 1 == i && !member.resumes[i]) {
      lengths.push_back(static_cast<double>(time.start - previous->second));
      stretches.back() = {std::min(stretches.back().start, time.start),
                          std::max(stretches.back().end, time.end)};
    } else {
      stretches.push_back(time);
    }
    previous = {i, time.start};
  }
  return {stretches, lengths};
}

}  // namespace

Loops find_loops(const Trace& trace, const FindOwners& owners) {
  if (!trace.totals.empty()) return {};
  Loop marked = trace.iteration_ranges.empty() ? Loop{} : marked_loop(trace, owners());
  if (marked.members.empty()) return repeating_loops(trace);
  return {{std::move(marked)}, 0, std::vector<std::vector<uint32_t>>(trace.processes.size())};
}

Selection select_iterations(const Trace& trace, const Loops& loops, const Loop& loop,
                            std::span<const size_t> iterations) {
  Selection selection = uniform_selection(trace, /*selected=*/false);
  selection.iterations = iterations.size();
  std::vector<Interval> stretches;
  for (const LoopMember& member : loop.members) {
    for (const size_t i : iterations) {
      for (const uint32_t index : member.iteration(i))
        selection.processes[member.process].dispatches[index] = true;
    }
    const auto [own, lengths] = timeline_of(trace.processes[member.process], member, iterations);
    std::ranges::copy(own, std::back_inserter(stretches));
    selection.iteration_ns = std::max(selection.iteration_ns, usual_length(lengths));
  }
  const IntervalSet time(std::move(stretches));
  const auto starts_inside = [&](const Event& event) {
    return time.contains({event.time.start, event.time.start + 1});
  };
  for (size_t p = 0; p < trace.processes.size(); ++p) {
    const ProcessTrace& process = trace.processes[p];
    Selection::Process& selected = selection.processes[p];
    for (const uint32_t index : loops.bystanders[p])
      selected.dispatches[index] = starts_inside(process.dispatches[index]);
    std::transform(process.copies.begin(), process.copies.end(), selected.copies.begin(),
                   starts_inside);
    selected.host_time = time;
  }
  return selection;
}

std::optional<Selection> select_steady(const Trace& trace, const FindOwners& owners,
                                       const Loops& loops, int skip) {
  if (!loops.steady || std::cmp_less_equal(loops.all[*loops.steady].count(), skip))
    return std::nullopt;
  const Loop& loop = loops.all[*loops.steady];
  std::vector<size_t> iterations(loop.count() - static_cast<size_t>(skip));
  std::iota(iterations.begin(), iterations.end(), skip);
  Selection selection = select_iterations(trace, loops, loop, iterations);
  if (trace.iteration_ranges.empty()) return selection;
  // Marks also say which copies and how much of the host's time belong to the steps.
  auto marked = select_region(trace, owners(), trace.iteration_ranges, skip);
  if (!marked) return selection;
  marked->iteration_ns = selection.iteration_ns;
  return marked;
}

}  // namespace kernelgate
