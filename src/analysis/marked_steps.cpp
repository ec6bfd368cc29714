#include "analysis/marked_steps.h"

#include <algorithm>

#include "util/text.h"

namespace kernelgate {

MarkedSteps::MarkedSteps(const Trace& trace, const ProcessTrace& process, const Losses& losses,
                         const std::string& glob, size_t skip)
    : process_(process), losses_(losses), skip_(skip) {
  std::vector<Interval> matches;
  for (const HostSpan& range : process.ranges) {
    if (!glob.empty() && glob_matches(glob, trace.names[range.name])) matches.push_back(range.time);
  }
  std::ranges::sort(matches, {}, [](Interval time) { return std::pair(time.start, -time.end); });
  for (const Interval& time : matches) {
    if (steps_.empty() || time.end > steps_.back().time.end) steps_.push_back({time});
  }
  if (!steps_.empty()) owners_ = attribute(process, Attribution::Launch);
  for (size_t i = 0; i < owners_.dispatches.size(); ++i) {
    const Dispatch& dispatch = process.dispatches[i];
    const auto [number, inside] = place_of(dispatch, owners_.dispatches, i);
    if (!inside || std::ranges::binary_search(losses.untimed, i)) continue;
    Step& step = steps_[number];
    ++step.kernels;
    step.gpu = {std::min(step.gpu.start, dispatch.time.start),
                std::max(step.gpu.end, dispatch.time.end)};
  }
  for (const int64_t time : losses.launches.all) {
    if (const Place place = place_of(time); place.inside) ++steps_[place.step].launches;
  }
  // A framework's profiler marks one more step after the loop has ended.
  while (glob == trace.iteration_ranges && !steps_.empty() &&
         steps_.back().kernels + steps_.back().launches == 0)
    steps_.pop_back();
  mark_losses();
}

MarkedSteps::Place MarkedSteps::place_of(int64_t host_time) const {
  const auto next = std::ranges::upper_bound(steps_, host_time, {},
                                             [](const Step& step) { return step.time.start; });
  const bool inside = next != steps_.begin() && host_time < next[-1].time.end;
  return {static_cast<size_t>(next - steps_.begin()) - (inside ? 1 : 0), inside};
}

MarkedSteps::Place MarkedSteps::place_of(const Event& event, const std::vector<Owner>& owners,
                                         size_t index) const {
  if (index < owners.size() && owners[index].range != kNoRange) {
    const Interval& range = process_.ranges[owners[index].range].time;
    const Place place = place_of(range.start);
    if (place.inside && range.end <= steps_[place.step].time.end) return place;
  }
  // An event that runs during a step but is not the step's was launched before the step.
  return {place_of(event.time.start).step, false};
}

void MarkedSteps::mark_losses() {
  const LaunchCheck& launches = losses_.launches;
  const auto mark = [&](int64_t time) {
    const Place place = place_of(time);
    (place.inside ? steps_[place.step].lost_some : lost_outside_) = true;
  };
  if (!launches.negligible) std::ranges::for_each(launches.unrecorded, mark);
  std::ranges::for_each(launches.partial_graphs, mark);

  // The first step may hold set-up, and so tells what is usual only if no other does.
  for (size_t i = steps_.size(); i > skip_ && (i > 1 || usual_kernels_ == 0); --i)
    usual_kernels_ = std::max(usual_kernels_, steps_[i - 1].kernels);
  if (losses_.missing_ids + losses_.untimed.size() == 0) return;
  for (Step& step : steps_) step.lost_some = step.lost_some || step.kernels < usual_kernels_;
}

size_t MarkedSteps::empty_steps() const {
  size_t count = 0;
  for (size_t i = skip_; i < steps_.size() && usual_kernels_ > 0; ++i)
    count += steps_[i].kernels == 0 && !steps_[i].lost_some ? 1 : 0;
  return count;
}

std::set<size_t> MarkedSteps::unsound() const {
  std::set<size_t> numbers;
  for (size_t i = skip_; i < steps_.size(); ++i) {
    if (steps_[i].lost_some || (steps_[i].kernels == 0 && usual_kernels_ > 0)) numbers.insert(i);
  }
  return numbers;
}

bool MarkedSteps::lost_nothing() const {
  const LaunchCheck& launches = losses_.launches;
  // Without API calls, nothing shows that an empty step launched nothing.
  return losses_.missing_ids + losses_.untimed.size() + launches.partial_graphs.size() == 0 &&
         (launches.all.empty() ? empty_steps() == 0 : launches.negligible);
}

bool MarkedSteps::is_like(const Step& step, const Step& usual) const {
  const bool is_last = &step == &steps_.back();
  // The first step may hold set-up, and the recording may end in the last.
  if (!step.lost_some)
    return step.kernels == usual.kernels || step.kernels == 0 || is_last ||
           &step == &steps_.front();
  return step.kernels <= usual.kernels && (step.launches == usual.launches || step.launches == 0 ||
                                           (is_last && step.launches < usual.launches));
}

bool MarkedSteps::rest_stands_for_all(bool outside_counts) const {
  const size_t missing = losses_.missing_ids + losses_.untimed.size();
  if (lost_outside_ && outside_counts) return false;
  const auto measured = std::span(steps_).subspan(std::min(skip_, steps_.size()));
  if (missing == 0 && std::ranges::none_of(measured, &Step::lost_some)) return true;
  // A first step is often cold, and so stands for no other.
  const auto usual = std::ranges::find_if(measured, [&](const Step& step) {
    return !step.lost_some && step.kernels == usual_kernels_ && step.kernels > 0 &&
           &step != &steps_.front();
  });
  if (usual == measured.end() ||
      !std::ranges::all_of(measured, [&](const Step& step) { return is_like(step, *usual); }))
    return false;
  // Records that are only counted must be just those that the steps lack. The count leaves out what
  // was lost before the first record or after the last, and what only a launch shows to be lost.
  size_t at_most = 0;
  size_t at_least = 0;
  for (const Step& step : steps_) {
    if (!step.lost_some || step.kernels > usual_kernels_) continue;
    at_most += usual_kernels_ - step.kernels;
    if (step.kernels > 0 && step.launches == 0 && &step != &steps_.front() &&
        &step != &steps_.back())
      at_least += usual_kernels_ - step.kernels;
  }
  return at_least <= missing && missing <= at_most;
}

std::vector<int64_t> MarkedSteps::host_shifts(const std::set<size_t>& dropped) const {
  std::vector<int64_t> shifts{0};
  for (size_t i = 0; i < steps_.size(); ++i) {
    const int64_t end = i + 1 < steps_.size() ? steps_[i + 1].time.start : steps_[i].time.end;
    shifts.push_back(shifts.back() + (dropped.contains(i) ? end - steps_[i].time.start : 0));
  }
  return shifts;
}

std::vector<int64_t> MarkedSteps::gpu_shifts(const std::set<size_t>& dropped) const {
  // The host may run far ahead, so the GPU's gaps are closed to the size of its other gaps.
  const auto is_kept = [&](size_t i) { return !dropped.contains(i) && steps_[i].kernels > 0; };
  std::vector<int64_t> gaps;
  for (size_t i = 1; i < steps_.size(); ++i) {
    if (is_kept(i - 1) && is_kept(i)) gaps.push_back(steps_[i].gpu.start - steps_[i - 1].gpu.end);
  }
  auto shifts = host_shifts(dropped);
  if (gaps.empty() || owners_.method != Attribution::Launch) return shifts;
  std::ranges::sort(gaps);
  std::optional<size_t> previous;
  int64_t shift = 0;
  for (size_t i = 0; i < steps_.size(); ++i) {
    if (is_kept(i) && !previous) shift = shifts[i];
    if (is_kept(i) && previous && dropped.contains(i - 1))
      shift += steps_[i].gpu.start - steps_[*previous].gpu.end - gaps[gaps.size() / 2];
    if (is_kept(i)) previous = i;
    shifts[i] = shift;
  }
  shifts.back() = shift;
  return shifts;
}

ProcessTrace MarkedSteps::without(const ProcessTrace& mended, const std::set<size_t>& dropped,
                                  const std::vector<int64_t>& gpu_shifts) const {
  const auto on_host = host_shifts(dropped);
  // Kernels that belong to steps by overlap must move with the steps.
  const auto& on_gpu = owners_.method == Attribution::Launch && gpu_shifts.size() == on_host.size()
                           ? gpu_shifts
                           : on_host;
  const auto keep = [&](auto& list, auto event, Place place, const std::vector<int64_t>& shifts) {
    if (place.inside && dropped.contains(place.step)) return;
    event.time = {event.time.start - shifts[place.step], event.time.end - shifts[place.step]};
    list.push_back(event);
  };
  ProcessTrace kept;
  for (size_t i = 0; i < mended.dispatches.size(); ++i) {
    if (std::ranges::binary_search(losses_.untimed, i)) continue;
    keep(kept.dispatches, mended.dispatches[i],
         place_of(process_.dispatches[i], owners_.dispatches, i), on_gpu);
  }
  for (size_t i = 0; i < mended.copies.size(); ++i)
    keep(kept.copies, mended.copies[i], place_of(mended.copies[i], owners_.copies, i), on_gpu);
  for (HostSpan range : mended.ranges) {
    Place place = place_of(range.time.start);
    place.inside = place.inside && range.time.end <= steps_[place.step].time.end;
    // A range around several steps gets shorter.
    const int64_t cut = on_host[place_of(range.time.end - 1).step] - on_host[place.step];
    range.time.end = std::max(range.time.start + 1, range.time.end - cut);
    keep(kept.ranges, range, place, on_host);
  }
  mended.api_calls.for_each([&](const HostSpan& call) {
    keep(kept.api_calls, call, place_of(call.time.start), on_host);
  });
  return kept;
}

}  // namespace kernelgate
