#include "analysis/overruns.h"

#include <algorithm>
#include <map>

namespace kernelgate {
namespace {

/// Numbers the distinct keys of the variants, and gives each variant the number of its key.
template <typename KeyOf>
std::vector<size_t> variant_groups(const Trace& trace, KeyOf key_of) {
  std::map<std::invoke_result_t<KeyOf, const Variant&>, size_t> numbers;
  std::vector<size_t> groups;
  for (const Variant& variant : trace.variants)
    groups.push_back(numbers.try_emplace(key_of(variant), numbers.size()).first->second);
  return groups;
}

/// The dispatches that outlast later ones, each with the time until its successor started.
std::vector<Overrun> outlasting_dispatches(const Trace& trace, const ProcessTrace& process) {
  constexpr size_t kSeveral = 3;
  const auto lane_of = variant_groups(
      trace, [](const Variant& variant) { return std::pair(variant.device, variant.stream); });
  // The latest dispatches of each stream, the oldest first.
  std::vector<std::array<const Dispatch*, kSeveral>> lanes(std::ranges::max(lane_of) + 1);
  std::vector<Overrun> found;
  for (const Dispatch& dispatch : process.dispatches) {
    if (dispatch.time.start == 0 && dispatch.time.end == 0) continue;
    auto& latest = lanes[lane_of[dispatch.variant]];
    if (const Dispatch* old = latest[0]; old != nullptr && dispatch.time.end <= old->time.end) {
      const int64_t room = latest[1]->time.start - old->time.start;
      // A kernel that is merely a little longer than its place is no overrun.
      if (room > 0 && old->time.length() > room + room / 2 &&
          dispatch.time.start > old->time.start && trace.variants[old->variant].stream != 0)
        found.push_back({static_cast<size_t>(old - process.dispatches.begin()), room});
    }
    latest = {latest[1], latest[2], &dispatch};
  }
  return found;
}

}  // namespace

std::vector<Overrun> find_overruns(const Trace& trace, const ProcessTrace& process) {
  if (process.dispatches.empty()) return {};
  const auto suspects = outlasting_dispatches(trace, process);
  if (suspects.empty()) return {};
  const auto shape_of = variant_groups(trace, [](const Variant& variant) {
    return std::tuple(variant.name, variant.launch.grid, variant.launch.workgroup);
  });
  std::map<size_t, std::vector<int64_t>> durations;
  for (const Overrun& suspect : suspects)
    durations.try_emplace(shape_of[process.dispatches[suspect.dispatch].variant]);
  for (const Dispatch& dispatch : process.dispatches) {
    const auto list = durations.find(shape_of[dispatch.variant]);
    if (list != durations.end()) list->second.push_back(dispatch.time.length());
  }
  for (auto& [shape, list] : durations) std::ranges::sort(list);

  std::vector<Overrun> overruns;
  for (const auto& [index, room] : suspects) {
    const Dispatch& dispatch = process.dispatches[index];
    const auto& list = durations.at(shape_of[dispatch.variant]);
    const int64_t usual = list[(list.size() - 1) / 2];
    if (dispatch.time.length() > 2 * usual) overruns.push_back({index, std::min(usual, room)});
  }
  return overruns;
}

}  // namespace kernelgate
