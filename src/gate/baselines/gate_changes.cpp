#include "gate/baselines/gate_changes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "gate/decide/quantity_index.h"
#include "gate/kernels/kernel_time.h"
#include "gate/verdict/comparable.h"
#include "model/kernel_name.h"
#include "stats/descriptive.h"
#include "util/parsing/numbers.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// The figures of a baseline that a reviewer wants to see, by name.
StringMap headline_figures(const Baseline& baseline, const Rules& rules) {
  const Sample& typical = baseline.typical;
  if (!typical.ok()) return {{"outcome", name_of(typical.outcome)}};
  StringMap figures;
  for (const Metric& metric : baseline.metrics) {
    if (typical.metrics.contains(metric.name))
      figures[metric.name] = format_quantity(typical.metrics.at(metric.name), metric.unit);
  }
  for (const auto& [name, bytes] : typical.memory) {
    if (rules.asks_for(name)) figures[name] = format_quantity(bytes, "bytes");
  }
  if (const auto& profile = typical.measured())
    figures["kernel time"] = format_ns(kernel_time_ns(*profile, rules));
  if (baseline.accuracy) figures["accuracy"] = name_of(*baseline.accuracy);
  return figures;
}

bool same_kernels(const Sample& a, const Sample& b) {
  const auto same = [](const auto& x, const auto& y) {
    return x.first == y.first && x.second.ns == y.second.ns && x.second.calls == y.second.calls &&
           x.second.resources == y.second.resources;
  };
  const auto same_in = [&](const std::optional<Profile>& x, const std::optional<Profile>& y) {
    return x && y ? std::ranges::equal(x->kernels, y->kernels, same) : !x && !y;
  };
  return same_in(a.whole, b.whole) && same_in(a.windowed, b.windowed);
}

std::string describe(const Tolerance& tolerance) {
  if (tolerance.ignore) return "ignored";
  std::string text =
      (tolerance.automatic ? "auto, from " : "") + format_percent(tolerance.slowdown);
  if (tolerance.impact > 0) text += ", impact " + format_percent(tolerance.impact);
  for (const Growth growth : tolerance.no_more) text += ", no more " + name_of(growth);
  return text;
}

bool allow_alike(const Tolerance& a, const Tolerance& b) {
  return std::tie(a.ignore, a.slowdown, a.impact, a.no_more, a.automatic) ==
         std::tie(b.ignore, b.slowdown, b.impact, b.no_more, b.automatic);
}

bool is_looser(const Tolerance& earlier, const Tolerance& now) {
  const auto dropped = [&](Growth growth) { return std::ranges::count(now.no_more, growth) == 0; };
  return !earlier.ignore &&
         (now.ignore || (now.automatic && !earlier.automatic) || now.slowdown > earlier.slowdown ||
          now.impact > earlier.impact || std::ranges::any_of(earlier.no_more, dropped));
}

void add_loosened(std::vector<GateChange>& changes, const Workload& workload, const Rules& earlier,
                  const Rules& now, const Profile& known) {
  const auto compare = [&](const std::string& what, const Tolerance& before,
                           const Tolerance& after) {
    if (is_looser(before, after))
      changes.push_back({workload.id, "tolerance of " + what, describe(before), describe(after)});
  };
  for (const Metric& metric : workload.metrics)
    compare(metric.name, earlier.for_metric(metric.name), now.for_metric(metric.name));
  for (const std::string_view name : {kGeomean, kHostMemory, kGpuMemory}) {
    compare(std::string(name), earlier.for_request(name), now.for_request(name));
  }
  if (!workload.results.empty() && !workload.reads_json())
    compare("rows", earlier.for_metric(""), now.for_metric(""));
  if (workload.profiler == Profiler::None) return;
  const std::string total(kKernelTime);
  compare("kernel time", earlier.for_metric(total), now.for_metric(total));
  compare("single kernels", earlier.for_kernel(""), now.for_kernel(""));
  for (const auto& [name, kernel] : known.kernels) {
    if (allow_alike(earlier.for_kernel(name), earlier.for_kernel("")) &&
        allow_alike(now.for_kernel(name), now.for_kernel("")))
      continue;
    compare("kernel " + kernel_stem(name), earlier.for_kernel(name), now.for_kernel(name));
  }
  for (const auto& [key, region] : known.regions) {
    const auto before = earlier.for_region(region.name);
    const auto after = now.for_region(region.name);
    if (before || (after && after->ignore))
      compare("region " + region.name, before.value_or(now.for_metric(total)),
              after.value_or(Tolerance{.ignore = true}));
  }
}

void add_dropped_checks(std::vector<GateChange>& changes, const Workload& before,
                        const Workload& after) {
  const auto add_if = [&](bool dropped, const std::string& what,
                          const std::string& now = "removed") {
    if (dropped) changes.push_back({after.id, what, "gated", now});
  };
  const auto spelling = [](const AccuracyCheck& check) {
    return std::tuple(check.command.text(), check.pass, check.fail);
  };
  add_if(before.accuracy && !after.accuracy, "accuracy check");
  add_if(
      before.accuracy && after.accuracy && spelling(*before.accuracy) != spelling(*after.accuracy),
      "accuracy check", "edited");
  add_if(std::ranges::count(screening_purposes(before), Purpose::Kernels) >
             std::ranges::count(screening_purposes(after), Purpose::Kernels),
         "kernels");
  add_if(before.summary.window.kind == Window::Kind::Steady && !before.summary.only_window &&
             after.summary.only_window,
         "kernels outside the window");
  const auto paths_text = [](const Workload& workload) {
    const std::string only = workload.paths.empty() ? "all" : join(workload.paths, ", ");
    return workload.paths_ignore.empty() ? only
                                         : only + ", except " + join(workload.paths_ignore, ", ");
  };
  if (paths_text(after) != paths_text(before) && paths_text(after) != "all")
    changes.push_back({after.id, "paths", paths_text(before), paths_text(after)});
  for (const Metric& metric : before.metrics)
    add_if(std::ranges::count(after.metrics, metric.name, &Metric::name) == 0,
           "metric " + metric.name);
  for (const auto& tag : before.tags)
    add_if(std::ranges::count(after.tags, tag) == 0, "tag " + tag);
  for (const Requirement& requirement : before.requirements)
    add_if(std::ranges::count(after.requirements, requirement) == 0,
           "requirement on " + requirement.left);
}

/// One row for a change that holds for many workloads.
std::vector<GateChange> merge_alike(const std::vector<GateChange>& changes) {
  constexpr size_t kMostListed = 3;
  std::map<std::array<std::string, 3>, std::set<std::string>> groups;
  for (const GateChange& change : changes)
    groups[{change.what, change.base, change.now}].insert(change.workload);
  std::vector<GateChange> merged;
  for (const auto& [change, ids] : groups) {
    merged.push_back({ids.size() > kMostListed ? count_of(ids.size(), "workload")
                                               : join({ids.begin(), ids.end()}, ", "),
                      change[0], change[1], change[2]});
  }
  return merged;
}

}  // namespace

bool same_figures(const Baseline& a, const Baseline& b) {
  return a.typical.outcome == b.typical.outcome && a.accuracy == b.accuracy &&
         a.typical.metrics == b.typical.metrics && a.typical.memory == b.typical.memory &&
         same_kernels(a.typical, b.typical);
}

bool brings_baseline(const Precedents& precedents, const std::string& id) {
  const Baseline* own = find_baseline(precedents.baselines, id);
  if (!precedents.earlier_baselines || own == nullptr) return false;
  const Baseline* earlier = find_baseline(*precedents.earlier_baselines, id);
  return earlier != nullptr && !same_figures(*earlier, *own);
}

std::vector<Quantity> accepted_quantities(const Precedents& precedents, const WorkloadCheck& check,
                                          std::span<const Sample> base) {
  if (!precedents.earlier_baselines || check.baseline == nullptr) return {};
  const auto rises_from = [&](std::span<const Sample> before) {
    return quantities_of(*check.workload, check.rules, before, {&check.baseline->typical, 1});
  };
  const Baseline* earlier = find_baseline(*precedents.earlier_baselines, check.workload->id);
  if (earlier != nullptr && same_figures(*earlier, *check.baseline)) return {};
  if (earlier == nullptr || !definition_differences(*earlier, *check.baseline).empty())
    return rises_from(base);
  // If the main branch gained since the old baseline, the change accepts the loss of that gain too.
  std::vector<Quantity> rises = rises_from({&earlier->typical, 1});
  const std::vector<Quantity> from_base = rises_from(base);
  QuantityIndex index;
  for (const Quantity& quantity : from_base) index.add(quantity);
  const auto size = [](const Quantity& rise) { return rise.now.front() - median(rise.base); };
  for (Quantity& rise : rises) {
    const Quantity* same = index.same_as(rise);
    if (same != nullptr && size(*same) > size(rise) + rise.limit) rise = *same;
  }
  return rises;
}

Findings against_baseline_in_any_env(const Precedents& precedents, const WorkloadCheck& check) {
  const Baseline* stored = find_baseline(precedents.baselines, check.workload->id);
  if (stored == nullptr || !stored->typical.ok() ||
      !std::ranges::all_of(check.baseline_differences, is_of_env))
    return {};
  Findings findings;
  for (const ExecutionSeries& series : check.series) {
    std::ranges::move(decide(quantities_of(*check.workload, check.rules, *stored, series.now), {}),
                      std::back_inserter(findings));
  }
  return findings;
}

std::vector<GateChange> value_changes(const Precedents& precedents,
                                      std::span<const WorkloadCheck> checks) {
  const auto has_moved = [](const Finding& finding) {
    return finding.gates() && finding.quantity.overall() &&
           std::abs(finding.shift.size.value) > finding.quantity.limit;
  };
  const auto shown = [](const std::string& value) { return value.empty() ? "none" : value; };
  std::vector<GateChange> changes;
  for (const WorkloadCheck& check : checks) {
    const BaseDefinition* own = precedents.base_definition_of(check.workload->id);
    if (own == nullptr || !check.workload->gate) continue;
    const Findings findings = against_baseline_in_any_env(precedents, check);
    const auto moved = std::ranges::find_if(findings, has_moved);
    const std::string effect =
        moved == findings.end() ? ""
                                : fmt::format(" ({} than the baseline)",
                                              change_phrase(speed_change(moved->shift.size.value),
                                                            moved->quantity.metric()));
    for (const Difference& edit : own->edited_values())
      changes.push_back(
          {check.workload->id, edit.subject, shown(edit.base), shown(edit.now) + effect});
  }
  return merge_alike(changes);
}

std::vector<GateChange> baseline_changes(const CheckJob& job) {
  std::vector<GateChange> changes;
  if (!job.precedents.earlier_baselines) return changes;
  for (const Workload& workload : job.workloads) {
    const Rules rules(job.policy, workload, job.origin.target);
    const Baseline* earlier = find_baseline(*job.precedents.earlier_baselines, workload.id);
    const Baseline* present = find_baseline(job.precedents.baselines, workload.id);
    const StringMap before = earlier != nullptr ? headline_figures(*earlier, rules) : StringMap{};
    const StringMap after = present != nullptr ? headline_figures(*present, rules) : StringMap{};
    const size_t known = changes.size();
    std::map<std::string, std::pair<std::optional<std::string>, std::optional<std::string>>> rows;
    for (const auto& [name, value] : before) rows[name].first = value;
    for (const auto& [name, value] : after) rows[name].second = value;
    for (const auto& [name, row] : rows) {
      if (row.first != row.second)
        changes.push_back({workload.id, "baseline " + name, row.first.value_or("none"),
                           row.second.value_or("none")});
    }
    if (changes.size() == known && !before.empty() && !same_figures(*earlier, *present))
      changes.push_back({workload.id, "baseline details", "", "edited"});
  }
  return changes;
}

std::vector<GateChange> suite_changes(const Suite& earlier, const Suite& now,
                                      const std::string& target, const Baselines& baselines) {
  std::vector<GateChange> changes;
  for (const Workload& before : earlier.workloads) {
    const auto after = std::ranges::find_if(
        now.workloads, [&](const Workload& workload) { return workload.continues(before.id); });
    if (!before.gate) continue;
    if (after == now.workloads.end() || !after->gate) {
      changes.push_back({before.id, "workload", "gated",
                         after == now.workloads.end() ? "removed" : "gate: false"});
      continue;
    }
    add_dropped_checks(changes, before, *after);
    const Baseline* baseline = find_baseline(baselines, after->id);
    const auto known = baseline != nullptr ? baseline->typical.whole : std::nullopt;
    add_loosened(changes, *after, Rules(earlier.policy, before, target),
                 Rules(now.policy, *after, target), known.value_or(Profile{}));
  }
  const AcceptSettings& accept = now.policy.accept;
  if (accept.trailer && !earlier.policy.accept.trailer)
    changes.push_back({"all", "accept.trailer", "false", "true"});
  if (accept.trailer && accept.label != earlier.policy.accept.label)
    changes.push_back({"all", "accept.label", earlier.policy.accept.label, accept.label});
  const auto add_if_lower = [&](const char* what, double before, double after, auto format) {
    if (after < before) changes.push_back({"all", what, format(before), format(after)});
  };
  add_if_lower("false_alarm_rate", earlier.policy.false_alarm_rate, now.policy.false_alarm_rate,
               [](double rate) { return fmt::format("{:g}%", 100 * rate); });
  add_if_lower("budget.rounds", earlier.policy.budget.rounds, now.policy.budget.rounds,
               [](double rounds) { return fmt::format("{}", rounds); });
  add_if_lower(
      "budget.time", earlier.policy.budget.time_s, now.policy.budget.time_s,
      [](double seconds) { return std::isinf(seconds) ? "unlimited" : format_duration(seconds); });
  return merge_alike(changes);
}

}  // namespace kernelgate
