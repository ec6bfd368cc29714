#include "capture/builder.h"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <set>

#include "model/kernel_name.h"
#include "util/error.h"
#include "util/secrets.h"
#include "util/unicode.h"

namespace kernelgate {

namespace {

void refuse_long_name(std::string_view name) {
  constexpr size_t kLongest = size_t{1} << 18U;
  if (name.size() > kLongest) throw Error("a name is longer than {} KB", kLongest >> 10U);
}

/// Refuses a trace in which a sum of durations could overflow.
void refuse_overflow(const Trace& trace) {
  uint64_t room = INT64_MAX / 2;
  const auto take = [&](int64_t amount) {
    if (static_cast<uint64_t>(amount) > room)
      throw Error("the capture's times add up to centuries");
    room -= static_cast<uint64_t>(amount);
  };
  const auto add = [&](const Event& event) { take(event.time.length()); };
  for (const ProcessTrace& process : trace.processes) {
    std::ranges::for_each(process.dispatches, add);
    std::ranges::for_each(process.copies, add);
    std::ranges::for_each(process.ranges, add);
    process.api_calls.for_each(add);
  }
  for (const KernelTotals& totals : trace.totals) take(std::max(totals.total_ns, totals.calls));
}

/// Names are shortened and taken apart later, after which a secret could not be found in them.
void mask_names(Trace& trace) {
  const auto mask = [](std::string& name, const std::map<std::string, std::string>& forms) {
    if (const auto form = forms.find(name); form != forms.end()) name = form->second;
  };
  const auto name_forms = masked_apart(trace.names);
  for (std::string& name : trace.names) mask(name, name_forms);
  std::vector<std::string> rows;
  rows.reserve(trace.rows.size());
  for (const ResultRow& row : trace.rows) rows.push_back(row.metric.name);
  const auto row_forms = masked_apart(rows);
  for (ResultRow& row : trace.rows) mask(row.metric.name, row_forms);
}

}  // namespace

size_t VariantHash::operator()(const Variant& variant) const {
  const auto& [grid, workgroup, resources] = variant.launch;
  const auto& [vgprs, accum_vgprs, sgprs, lds, scratch] = resources;
  return boost::hash_value(std::tie(variant.name, variant.device, grid, workgroup, vgprs,
                                    accum_vgprs, sgprs, lds, scratch, variant.stream));
}

void TraceBuilder::begin_process() {
  first_process_ = trace_.processes.size();
  trace_.processes.emplace_back();
  processes_.clear();
  agents_.clear();
  agent_devices_.clear();
}

uint32_t TraceBuilder::process_index(std::string_view key) {
  if (const auto known = processes_.find(key); known != processes_.end()) return known->second;
  if (!processes_.empty()) trace_.processes.emplace_back();
  return processes_.emplace(key, trace_.processes.size() - 1).first->second;
}

void TraceBuilder::drop_dispatches() {
  for (ProcessTrace& process : std::span(trace_.processes).subspan(first_process_))
    process.dispatches = {};
}

ResultRow& TraceBuilder::row(const Metric& metric) {
  refuse_long_name(metric.name);
  const auto [place, is_new] = rows_.try_emplace(metric.name, trace_.rows.size());
  if (is_new) trace_.rows.push_back({metric});
  return trace_.rows[place->second];
}

uint32_t TraceBuilder::name(std::string_view text) {
  if (const auto known = names_.find(text); known != names_.end()) return known->second;
  refuse_long_name(text);
  trace_.names.push_back(valid_utf8(text));
  return names_.emplace(text, trace_.names.size() - 1).first->second;
}

uint32_t TraceBuilder::kernel_name(std::string_view text) {
  if (const auto known = kernel_names_.find(text); known != kernel_names_.end())
    return known->second;
  refuse_long_name(text);
  return kernel_names_.emplace(text, name(normalize_kernel_name(text))).first->second;
}

void TraceBuilder::describe_agent(const std::string& agent, const std::string& node,
                                  Device device) {
  if (device.name == "unknown") device.name.clear();
  agents_[agent] = {node, std::move(device)};
}

uint32_t TraceBuilder::device(std::string_view agent) {
  if (const auto known = agent_devices_.find(agent); known != agent_devices_.end())
    return known->second;
  const auto described = agents_.find(agent);
  const Agent found =
      described == agents_.end() ? Agent{std::string(agent), {}} : described->second;
  const auto [entry, is_new] = devices_.try_emplace(
      {host_, found.node.size(), found.node, found.device}, trace_.devices.size());
  if (is_new) trace_.devices.push_back(found.device);
  agent_devices_.emplace(agent, entry->second);
  return entry->second;
}

size_t TraceBuilder::namesake(const std::string& node, const std::string& process,
                              const Interval& time) {
  auto& gpus = namesakes_[{host_, node}];
  const auto overlaps = [&](const Interval& other) {
    return other.start < time.end && time.start < other.end;
  };
  auto gpu = std::ranges::find_if(gpus, [&](const Recordings& earlier) {
    return earlier.process == process && std::ranges::none_of(earlier.times, overlaps);
  });
  if (gpu == gpus.end()) gpu = gpus.insert(gpu, {process});
  gpu->times.push_back(time);
  return static_cast<size_t>(gpu - gpus.begin());
}

void TraceBuilder::use_only_model_of_agents() {
  std::set<Device> models;
  for (const auto& [label, agent] : agents_) models.insert(agent.device);
  if (models.size() == 1) device(agents_.begin()->first);
}

uint32_t TraceBuilder::variant(const Variant& variant) {
  const auto [entry, is_new] = variants_.try_emplace(variant, trace_.variants.size());
  if (is_new) trace_.variants.push_back(variant);
  return entry->second;
}

Trace TraceBuilder::finish() {
  // Devices were numbered as they came, and now take the order of their keys.
  std::vector<uint32_t> places(devices_.size());
  trace_.devices.clear();
  for (const auto& [key, index] : devices_) {
    places[index] = static_cast<uint32_t>(trace_.devices.size());
    trace_.devices.push_back(std::get<Device>(key));
  }
  for (Variant& variant : trace_.variants) variant.device = places[variant.device];
  mask_names(trace_);
  refuse_overflow(trace_);
  for (ProcessTrace& process : trace_.processes) put_in_launch_order(process);
  return std::move(trace_);
}

void put_in_launch_order(ProcessTrace& process) {
  // Files from before ROCm 6.3 have zero for every dispatch id, so start times give the order.
  boost::sort::pdqsort_branchless(process.dispatches.begin(), process.dispatches.end(),
                                  [](const Dispatch& a, const Dispatch& b) {
                                    return a.id != b.id ? a.id < b.id : a.time < b.time;
                                  });
}

Interval checked_interval(uint64_t start, uint64_t end) {
  if (is_sound_interval(start, end))
    return {static_cast<int64_t>(start), static_cast<int64_t>(end)};
  if (!is_sound_interval(std::max(start, end), std::max(start, end)))
    throw Error("a timestamp is out of range");
  if (end < start) throw Error("the end ({}) is before the start ({})", end, start);
  throw Error("a record from {} to {} lasts over a month", start, end);
}

Extent work_items_of(const Extent& workgroups, const Extent& workgroup) {
  Extent items{};
  for (size_t i = 0; i < items.size(); ++i)
    items.at(i) = static_cast<uint32_t>(
        std::min<uint64_t>(uint64_t{workgroups.at(i)} * workgroup.at(i), UINT32_MAX));
  return items;
}

uint32_t stream_of(std::string_view stream, std::string_view queue) {
  if (stream.empty() && queue.empty()) return 0;
  return static_cast<uint32_t>(quick_hash(stream, quick_hash(queue))) | 1U;
}

bool is_range_domain(std::string_view domain) {
  return domain.starts_with("MARKER_CORE");
}

bool is_hip_domain(std::string_view domain) {
  return domain.starts_with("HIP_RUNTIME");
}

}  // namespace kernelgate
