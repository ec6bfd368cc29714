#include "analysis/inspect.h"

#include <algorithm>

#include "model/kernel_name.h"
#include "util/error.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// A measure of how busy a kernel was, comparable only within one capture.
int64_t activity(const KernelDetail& detail) {
  int64_t sum = detail.counted_ns;
  for (const auto& [name, counter] : detail.counters) sum += counter.dispatches;
  for (const Instruction& instruction : detail.sampled) sum += instruction.samples;
  for (const Instruction& instruction : detail.traced) sum += instruction.latency;
  return sum;
}

/// The names of the kernels that match, busiest first.
std::vector<std::string> matching_kernels(const KernelDetails& details, const std::string& wanted) {
  if (!wanted.empty() && details.contains(wanted)) return {wanted};
  std::vector<std::string> names;
  for (const auto& [name, detail] : details) {
    if (contains(name, wanted) || kernel_matches(wanted, name)) names.push_back(name);
  }
  std::ranges::stable_sort(names, std::greater(),
                           [&](const std::string& name) { return activity(details.at(name)); });
  return names;
}

std::string some_labels(const std::vector<std::string>& names) {
  constexpr size_t kMostListed = 8;
  const auto labels = short_kernel_names(names);
  std::vector<std::string> listed;
  for (const auto& name : names) {
    if (listed.size() < kMostListed) listed.push_back(name.empty() ? "(unnamed)" : labels.at(name));
  }
  return join(listed, ", ") + (names.size() > kMostListed
                                   ? fmt::format(" and {} more", names.size() - kMostListed)
                                   : "");
}

std::vector<ComparedValue> values_in(const std::map<std::string, ComparedValue>& rows) {
  std::vector<ComparedValue> values;
  for (const auto& [name, row] : rows) values.emplace_back(row).name = name;
  return values;
}

std::vector<ComparedValue> compare_counters(const KernelDetail& base, const KernelDetail& now) {
  std::map<std::string, ComparedValue> rows;
  for (const auto& [name, counter] : base.counters) {
    rows[name].base = counter.sum / static_cast<double>(counter.dispatches);
    rows[name].base_calls = counter.dispatches;
  }
  for (const auto& [name, counter] : now.counters) {
    rows[name].now = counter.sum / static_cast<double>(counter.dispatches);
    rows[name].new_calls = counter.dispatches;
  }
  return values_in(rows);
}

}  // namespace

Inspection inspect_kernel(const KernelDetails& base, const KernelDetails& now,
                          const std::string& wanted,
                          const std::optional<std::string>& wanted_in_base) {
  const auto matches = matching_kernels(now, wanted);
  if (matches.empty())
    throw Error("no kernel matches '{}'; the capture has {}", wanted,
                some_labels(matching_kernels(now, "")));
  Inspection inspection{matches.front()};
  if (matches.size() > 1) {
    inspection.notes.push_back("This is the busiest kernel. Choose another with --kernel: " +
                               some_labels({matches.begin() + 1, matches.end()}));
  }
  if (inspection.kernel.empty() && !now.at("").sampled.empty())
    inspection.notes.emplace_back(
        "The capture does not name the kernel. For PC samples, the name comes from "
        "--kernel-trace.");

  KernelDetail before;
  for (const auto& name :
       {wanted_in_base.value_or(inspection.kernel), kernel_stem(inspection.kernel), wanted}) {
    const auto found = matching_kernels(base, name);
    if (found.empty() || (name.empty() && !inspection.kernel.empty())) continue;
    before = base.at(found.front());
    if (found.front() != inspection.kernel) inspection.base_kernel = found.front();
    break;
  }
  if (!base.empty() && activity(before) == 0)
    inspection.notes.emplace_back("The base has no such kernel.");

  const KernelDetail& after = now.at(inspection.kernel);
  inspection.counters = compare_counters(before, after);
  if (!after.sampled.empty())
    inspection.listings.push_back({Probe::PcSampling, before.sampled, after.sampled});
  if (!after.traced.empty())
    inspection.listings.push_back({Probe::ThreadTrace, before.traced, after.traced});
  return inspection;
}

Inspection inspect_host(const std::vector<ApiSummary>& base, double base_iterations,
                        const std::vector<ApiSummary>& now, double new_iterations) {
  std::map<std::string, ComparedValue> rows;
  for (const ApiSummary& call : base) {
    rows[call.name] = {.base = static_cast<double>(call.total_ns) / base_iterations,
                       .now = 0,
                       .base_calls = static_cast<double>(call.calls) / base_iterations,
                       .new_calls = 0};
  }
  for (const ApiSummary& call : now) {
    ComparedValue& row = rows[call.name];
    row.now = static_cast<double>(call.total_ns) / new_iterations;
    row.new_calls = static_cast<double>(call.calls) / new_iterations;
    if (!base.empty() && !row.base) row.base = row.base_calls = 0;
  }
  Inspection inspection{.api_calls = values_in(rows)};
  std::ranges::stable_sort(inspection.api_calls, std::greater(), [](const ComparedValue& row) {
    return row.now.value_or(0) - row.base.value_or(0);
  });
  return inspection;
}

}  // namespace kernelgate
