#include "store/json/history_json.h"

#include "model/kernel_name.h"
#include "store/json/report_fields.h"
#include "store/json/versioned_file.h"
#include "util/parsing/dates.h"

namespace kernelgate {

void fields(auto& a, Change& change) {
  a("workload", change.workload);
  a("target", change.target);
  a("metric", change.metric.name);
  a("unit", change.metric.unit);
  a("better", change.metric.better);
  a("kind", change.kind);
  a("commit", change.commit);
  a.or_null("subject", change.subject);
  a("date", format_date(change.date));
  a("range", change.range);
  a("before", change.before);
  a("after", change.after);
  a("change", change.change);
  a("is_new", change.is_new);
  a("undone", change.undone);
  a("environment", change.environment);
  a("kernels", change.kernels);
  a.or_null("accepted", change.accepted);
  a("unconfirmed_runs", change.unconfirmed_runs);
  a("recovered", change.recovered);
}

void fields(auto& a, Bisection::Suspect& suspect) {
  a("commit", suspect.commit);
  a("subject", suspect.subject);
}

void fields(auto& a, Bisection::Tested& tested) {
  a("commit", tested.commit);
  a("status", tested.result.status);
  a("change", tested.result.change);
  a("reason", tested.result.reason);
}

void fields(auto& a, Plateau& plateau) {
  a("first", plateau.first);
  a("last", plateau.last);
  a("low", plateau.low);
  a("high", plateau.high);
}

void fields(auto& a, RunnerDay& day) {
  a("date", day.date);
  a("results", day.results);
  a("noise", day.noise);
  a("inconclusive", day.inconclusive);
  a("flaky", day.flaky);
  a("disturbed", day.disturbed);
  a("crashed", day.crashed);
}

void fields(auto& a, OverviewRow& row) {
  a("id", row.id);
  a("page", row.page);
  a("unit", row.unit);
  a("date", row.date);
  a("value", row.value);
  a("state", row.state);
  a("tags", row.tags);
  a("change", row.change ? std::optional(rounded(*row.change, 3)) : std::nullopt);
  a("sparkline", row.sparkline);
}

void fields(auto& a, TargetOverview& target) {
  a("name", target.name);
  a.required("workloads", target.workloads);
  a.required("health", target.health);
}

namespace {

void incident_fields(JsonWriter& a, const Incident& incident) {
  a("id", incident.id);
  a("kind", incident.kind);
  a("state", incident.state);
  a.or_null("reason", incident.reason);
  a.or_null("link", incident.link);
  a("date", format_date(incident.date()));
  a("range", incident.range);
  a("unconfirmed_runs", incident.unconfirmed_runs());
  a("commits", incident.commits);
  a("commit_count", incident.commit_count);
  a.or_null("bisect_command", incident.bisect_command);
}

auto brief_changes(const std::vector<Change>& changes) {
  return objects(changes.size(), [&changes](JsonWriter& a, size_t i) {
    Change change = changes[i];
    std::vector<std::string> names;
    for (const KernelResult& kernel : std::exchange(change.kernels, {}))
      names.push_back(kernel.name);
    const auto labels = short_kernel_names(names);
    fields(a, change);
    a("visit", change.point);
    a("visits", change.range_points);
    a("moved", objects(names.size(), [&](JsonWriter& row, size_t k) {
        row("label", labels.at(names[k]));
        row("ns", changes[i].kernels[k].delta_ns);
      }));
  });
}

/// A flat list of kernel, calls and time for each item, since there can be millions of items.
std::vector<double> flat_times(const std::vector<KernelHistory::Time>& times) {
  constexpr int kDigits = 4;
  std::vector<double> flat;
  flat.reserve(3 * times.size());
  for (const auto& [kernel, calls, ns] : times)
    flat.insert(flat.end(),
                {static_cast<double>(kernel), rounded(calls, kDigits), rounded(ns, kDigits)});
  return flat;
}

}  // namespace

std::string changes_json(const std::vector<Change>& changes,
                         const std::vector<WorkloadKey>& failing,
                         const std::vector<Incident>& incidents) {
  return document_json("changes", [&](JsonWriter& a) {
    a("changes", changes);
    a("new_failures", objects(failing.size(), [&](JsonWriter& row, size_t i) {
        row("workload", failing[i].id);
        row("target", failing[i].target);
      }));
    a("incidents", objects(incidents.size(), [&](JsonWriter& row, size_t i) {
        incident_fields(row, incidents[i]);
        row("members", incidents[i].members);
      }));
  });
}

std::string bisection_json(const Bisection& bisection) {
  return document_json("bisection", [&](JsonWriter& a) {
    const bool found = bisection.suspects.size() == 1;
    a.or_null("commit", found ? bisection.suspects.front().commit : "");
    a("good", bisection.good);
    a("sought", bisection.sought);
    a("complete", !bisection.interrupted);
    a("suspects", bisection.suspects);
    a("steps", bisection.steps);
    a("evidence", bisection.evidence);
  });
}

std::string overview_json(const Overview& overview) {
  const auto content = [&](JsonWriter& a) {
    a("repository", overview.repository);
    a("latest", overview.latest);
    a("open", overview.open);
    a.required("incidents", objects(overview.incidents.size(), [&](JsonWriter& row, size_t i) {
                 incident_fields(row, overview.incidents[i]);
                 row.required("members", brief_changes(overview.incidents[i].members));
               }));
    a.required("targets", overview.targets);
  };
  return document_json("overview", content, JsonStyle::Stored);
}

std::string page_json(const WorkloadPage& page) {
  const Timeline& timeline = page.timeline;
  const auto point = [&](JsonWriter& a, size_t i) {
    const HistoryPoint& run = timeline.points[i];
    a("commit", run.commit);
    a.or_null("subject", run.subject);
    a("date", run.date);
    a("outcome", run.outcome);
    a("accuracy", run.accuracy);
    if (run.disturbed) a("disturbed", true);
    a("environment", page.environment_changes[i]);
    a("kernels", flat_times(page.kernels.points[i]));
  };
  const auto series = [&](JsonWriter& a, size_t i) {
    Metric metric = timeline.series[i].metric;
    fields(a, metric);
    a.required("values", timeline.series[i].values);
    a.required("plateaus", page.trends[i].plateaus);
    const auto& [changes, plateaus, unconfirmed] = page.trends[i];
    std::vector<Change> all = changes;
    if (unconfirmed) all.push_back(*unconfirmed);
    a.required("changes", brief_changes(all));
  };
  const auto labels = short_kernel_names(page.kernels.names);
  const auto kernel = [&](JsonWriter& a, size_t i) {
    a("name", page.kernels.names[i]);
    a("label", labels.at(page.kernels.names[i]));
  };
  const auto content = [&](JsonWriter& a) {
    a.required("visits", objects(timeline.points.size(), point));
    a.required("series", objects(timeline.series.size(), series));
    a.required("kernels", objects(page.kernels.names.size(), kernel));
  };
  return document_json("page", content, JsonStyle::Stored);
}

}  // namespace kernelgate
