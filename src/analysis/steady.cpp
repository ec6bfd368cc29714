#include "analysis/steady.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "analysis/collectives.h"
#include "analysis/loop.h"

namespace kernelgate {
namespace {

/// The dispatches of one process on one device. Each sequence is searched for a loop of its own.
struct Sequence {
  Repetition loop;    ///< The count is zero if the sequence has no loop.
  size_t stride = 1;  ///< How many repeats of the loop make one iteration of all sequences.
  int64_t total_ns = 0;
};

/// One process's sequences, by device.
using Sequences = std::map<uint32_t, Sequence>;

Sequences sequences_of(const Trace& trace, const ProcessTrace& process,
                       const std::vector<bool>& unweighted) {
  // Kernels are compared by name and not by launch shape, because in decoding a grid can grow with
  // every token.
  std::map<uint32_t, std::pair<FlatVector<uint32_t>, FlatVector<uint32_t>>> launches;
  for (const Dispatch& dispatch : process.dispatches) {
    const Variant& variant = trace.variants[dispatch.variant];
    auto& [names, times] = launches[variant.device];
    names.push_back(variant.name);
    times.push_back(unweighted[variant.name] ? 0
                                             : static_cast<uint32_t>(std::min<int64_t>(
                                                   dispatch.time.length(), UINT32_MAX)));
  }
  Sequences sequences;
  for (const auto& [device, launched] : launches) {
    const auto& [names, times] = launched;
    sequences[device] = {.loop = find_loop(names, times).value_or(Repetition{}),
                         .total_ns = std::accumulate(times.begin(), times.end(), int64_t{0})};
  }
  return sequences;
}

/// Sets the strides, and returns how many iterations all looping sequences share, or zero if their
/// loops do not line up. A rank that does extra work every few steps sets the other ranks' stride.
size_t align(std::vector<Sequences>& processes) {
  int64_t total_ns = 0;
  int64_t repeating_ns = 0;
  std::vector<Sequence*> repeating;
  for (Sequences& sequences : processes) {
    for (auto& [device, sequence] : sequences) {
      total_ns += sequence.total_ns;
      if (sequence.loop.count == 0) continue;
      repeating_ns += sequence.total_ns;
      repeating.push_back(&sequence);
    }
  }
  if (repeating_ns <= total_ns / 2) return 0;
  const Sequence& slowest =
      *std::ranges::min(repeating, {}, [](auto* sequence) { return sequence->loop.count; });
  size_t common = slowest.loop.count;
  for (Sequence* sequence : repeating) {
    if (sequence->loop.count / 2 < slowest.loop.count) continue;
    sequence->stride = std::max<size_t>(slowest.loop.period / sequence->loop.period, 1);
    const size_t count = sequence->loop.count / sequence->stride;
    if (count + 1 < slowest.loop.count || count > slowest.loop.count + 1) return 0;
    common = std::min(common, count);
  }
  return common;
}

/// Selects the last iterations of each looping sequence, and widens `span` to cover them.
void select_last(size_t iterations, const Trace& trace, size_t p, const Sequences& sequences,
                 Selection& selection, Interval& span) {
  std::map<uint32_t, size_t> positions;
  const auto& dispatches = trace.processes[p].dispatches;
  for (size_t i = 0; i < dispatches.size(); ++i) {
    const uint32_t device = trace.variants[dispatches[i].variant].device;
    const Sequence& sequence = sequences.at(device);
    const size_t position = positions[device]++;
    if (position >= sequence.loop.end() ||
        position < sequence.loop.border(sequence.loop.count - iterations * sequence.stride))
      continue;
    selection.processes[p].dispatches[i] = true;
    span = {std::min(span.start, dispatches[i].time.start),
            std::max(span.end, dispatches[i].time.end)};
  }
}

/// The search gives no weight to the kernels whose name is marked in `unweighted`.
std::optional<Selection> select_loops(const Trace& trace, size_t skip,
                                      const std::vector<bool>& unweighted) {
  std::vector<Sequences> sequences;
  for (const ProcessTrace& process : trace.processes)
    sequences.push_back(sequences_of(trace, process, unweighted));
  const size_t count = align(sequences);
  if (count <= skip) return std::nullopt;

  Selection selection = uniform_selection(trace, /*selected=*/false);
  selection.iterations = count - skip;
  Interval span{INT64_MAX, 0};
  for (size_t p = 0; p < sequences.size(); ++p)
    select_last(count - skip, trace, p, sequences[p], selection, span);

  const auto starts_inside = [&](const Event& event) {
    return span.start <= event.time.start && event.time.start < span.end;
  };
  for (size_t p = 0; p < sequences.size(); ++p) {
    const ProcessTrace& process = trace.processes[p];
    Selection::Process& selected = selection.processes[p];
    for (size_t i = 0; i < process.dispatches.size(); ++i) {
      if (!selected.dispatches[i] &&
          sequences[p].at(trace.variants[process.dispatches[i].variant].device).loop.count == 0)
        selected.dispatches[i] = starts_inside(process.dispatches[i]);
    }
    std::transform(process.copies.begin(), process.copies.end(), selected.copies.begin(),
                   starts_inside);
    selected.host_time.emplace(std::vector{span});
  }
  return selection;
}

}  // namespace

std::optional<Selection> select_repetition(const Trace& trace, size_t skip) {
  std::vector<bool> unweighted(trace.names.size());
  if (auto selection = select_loops(trace, skip, unweighted)) return selection;
  // The first collectives wait for the other ranks to start, which can outlast all the work.
  std::transform(trace.names.begin(), trace.names.end(), unweighted.begin(), is_collective);
  return std::ranges::count(unweighted, true) == 0 ? std::nullopt
                                                   : select_loops(trace, skip, unweighted);
}

}  // namespace kernelgate
