#include "analysis/steady.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "analysis/repetition.h"

namespace kernelgate {
namespace {

/// The dispatches of one process on one device, which repeat by themselves.
struct Lane {
  std::optional<Repetition> repetition;
  int64_t total_ns = 0;
  int64_t repeated_ns = 0;
};

/// By device.
using Lanes = std::map<uint32_t, Lane>;

Lanes lanes_of(const Trace& trace, const ProcessTrace& process) {
  // Names, not launch shapes: in decoding a grid can grow with every token.
  std::map<uint32_t, std::pair<FlatVector<uint32_t>, FlatVector<uint32_t>>> sequences;
  for (const Dispatch& dispatch : process.dispatches) {
    const Variant& variant = trace.variants[dispatch.variant];
    auto& [names, times] = sequences[variant.device];
    names.push_back(variant.name);
    times.push_back(static_cast<uint32_t>(std::min<int64_t>(dispatch.time.length(), UINT32_MAX)));
  }
  Lanes lanes;
  for (const auto& [device, sequence] : sequences) {
    const auto& [names, times] = sequence;
    Lane& lane = lanes[device] = {dominant_repetition(names, times)};
    const Repetition repeated = lane.repetition.value_or(Repetition{});
    lane.total_ns = std::accumulate(times.begin(), times.end(), int64_t{0});
    lane.repeated_ns =
        std::accumulate(times.begin() + repeated.start, times.begin() + repeated.end(), int64_t{0});
  }
  return lanes;
}

/// How many iterations all repeating lanes have, or zero if they don't share one rhythm.
size_t common_count(const std::vector<Lanes>& processes) {
  int64_t total_ns = 0;
  int64_t repeated_ns = 0;
  size_t fewest = SIZE_MAX;
  size_t most = 0;
  for (const Lanes& lanes : processes) {
    for (const auto& [device, lane] : lanes) {
      total_ns += lane.total_ns;
      repeated_ns += lane.repeated_ns;
      if (!lane.repetition) continue;
      fewest = std::min(fewest, lane.repetition->count);
      most = std::max(most, lane.repetition->count);
    }
  }
  return repeated_ns > total_ns / 2 && most / 2 < fewest ? fewest : 0;
}

/// Selects the last iterations of each repeating lane, and widens `span` to hold them.
void select_last(size_t iterations, const Trace& trace, size_t p, const Lanes& lanes,
                 Selection& selection, Interval& span) {
  std::map<uint32_t, size_t> positions;
  const auto& dispatches = trace.processes[p].dispatches;
  for (size_t i = 0; i < dispatches.size(); ++i) {
    const uint32_t device = trace.variants[dispatches[i].variant].device;
    const Repetition repeated = lanes.at(device).repetition.value_or(Repetition{});
    const size_t position = positions[device]++;
    if (position >= repeated.end() || position + iterations * repeated.period < repeated.end())
      continue;
    selection.processes[p].dispatches[i] = true;
    span = {std::min(span.start, dispatches[i].time.start),
            std::max(span.end, dispatches[i].time.end)};
  }
}

}  // namespace

std::optional<Selection> select_repetition(const Trace& trace, size_t skip) {
  std::vector<Lanes> lanes;
  for (const ProcessTrace& process : trace.processes) lanes.push_back(lanes_of(trace, process));
  const size_t count = common_count(lanes);
  if (count <= skip) return std::nullopt;

  Selection selection = select_none(trace);
  selection.iterations = count - skip;
  Interval span{INT64_MAX, 0};
  for (size_t p = 0; p < lanes.size(); ++p)
    select_last(count - skip, trace, p, lanes[p], selection, span);

  const auto starts_inside = [&](const Event& event) {
    return span.start <= event.time.start && event.time.start < span.end;
  };
  for (size_t p = 0; p < lanes.size(); ++p) {
    const ProcessTrace& process = trace.processes[p];
    Selection::Process& selected = selection.processes[p];
    for (size_t i = 0; i < process.dispatches.size(); ++i) {
      if (!selected.dispatches[i] &&
          !lanes[p].at(trace.variants[process.dispatches[i].variant].device).repetition)
        selected.dispatches[i] = starts_inside(process.dispatches[i]);
    }
    std::transform(process.copies.begin(), process.copies.end(), selected.copies.begin(),
                   starts_inside);
    selected.host_time.emplace(std::vector{span});
  }
  return selection;
}

}  // namespace kernelgate
