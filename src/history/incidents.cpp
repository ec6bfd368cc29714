#include "history/incidents.h"

#include <fmt/format.h>

#include <utility>

#include "model/kernel_name.h"
#include "util/parsing/dates.h"
#include "util/parsing/numbers.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// Whether nothing but their kernels keeps two changes from having one cause.
bool kernels_agree(const Change& one, const Change& other) {
  const bool is_one_workload = one.target == other.target && one.workload == other.workload;
  if (is_one_workload || one.kernels.empty() || other.kernels.empty() ||
      std::ranges::find_first_of(one.environment, other.environment) != one.environment.end())
    return true;
  const auto stem = [](const KernelResult& kernel) { return kernel_stem(kernel.name); };
  return std::ranges::count(one.kernels, stem(other.kernels[0]), stem) > 0 ||
         std::ranges::count(other.kernels, stem(one.kernels[0]), stem) > 0;
}

/// The incident's range narrowed to the change's, if anything is left of it.
std::optional<Incident> narrowed(const Incident& incident, const Change& change) {
  const Change& first = incident.members.front();
  if (first.kind != change.kind || first.accepted != change.accepted) return std::nullopt;
  Incident range{.range = incident.range, .moments = incident.moments};
  // The runs of one commit may have their own dates on each target.
  if (change.range == incident.range && change.range[0] != change.range[1]) return range;
  if (change.moments[0] > range.moments[0])
    std::tie(range.range[0], range.moments[0]) = std::pair(change.range[0], change.moments[0]);
  if (change.moments[1] < range.moments[1])
    std::tie(range.range[1], range.moments[1]) = std::pair(change.range[1], change.moments[1]);
  if (change.moments == incident.moments) return range;
  const bool has_commit = range.range[0] != range.range[1];
  const bool needs_no_commit =
      change.range[0] == change.range[1] || incident.range[0] == incident.range[1];
  return range.moments[0] < range.moments[1] && (has_commit || needs_no_commit)
             ? std::optional(range)
             : std::nullopt;
}

/// Narrow ranges come first, so that a wide one cannot tie two of them together.
std::vector<Incident> grouped(std::vector<Change> setbacks) {
  std::ranges::stable_sort(setbacks, {}, [](const Change& change) {
    return std::pair(change.moments[1].position - change.moments[0].position,
                     change.kernels.empty());
  });
  std::vector<Incident> incidents;
  for (Change& change : setbacks) {
    const auto joins = [&](Incident& incident) {
      const auto range = narrowed(incident, change);
      if (!range || !kernels_agree(incident.members.front(), change)) return false;
      std::tie(incident.range, incident.moments) = std::pair(range->range, range->moments);
      return true;
    };
    const auto found = std::ranges::find_if(incidents, joins);
    Incident& incident =
        found != incidents.end()
            ? *found
            : incidents.emplace_back(
                  Incident{.kind = change.kind, .range = change.range, .moments = change.moments});
    incident.members.push_back(std::move(change));
  }
  return incidents;
}

std::string bisect_command(const Incident& incident) {
  const Change& worst = incident.members.front();
  if (incident.kind == ChangeKind::Silence || incident.range[0] == incident.range[1] ||
      worst.target == kImportedTarget)
    return "";
  constexpr size_t kShortCommit = 12;
  const auto commit = [&](size_t end) {
    const std::string& whole = incident.range.at(end);
    return whole.find_first_not_of("0123456789abcdef") == std::string::npos
               ? whole.substr(0, kShortCommit)
               : whole;
  };
  std::vector<std::string> line{"kernelgate", "bisect",    commit(0),
                                commit(1),    "--only",    literal_glob(worst.workload),
                                "--target",   worst.target};
  if (worst.is_of_series())
    line.insert(line.end(), {"--tolerance", format_percent(-worst.change / 2)});
  else
    line.insert(line.end(), {"--find", name_of(worst.kind)});
  return shell_line(line);
}

bool overlaps(const IncidentNote& note, const std::array<Moment, 2>& range) {
  const auto [from, to] = std::pair(range[0].position, range[1].position);
  return (note.from < to && from < note.to) || (note.from == from && note.to == to);
}

/// The estimate of a loss moves a little as more runs come.
bool accepts(const IncidentNote& note, const Change& change) {
  constexpr double kLeeway = 1.25;
  constexpr double kLeastLeeway = 0.01;
  return note.state == IncidentState::Accepted && note.kind == change.kind &&
         overlaps(note, change.moments) && -change.change <= kLeeway * note.loss + kLeastLeeway &&
         note.workloads.contains(workload_key(change.target, change.workload));
}

/// A failure that comes and goes is one incident.
bool speaks_of(const IncidentNote& note, const Incident& incident,
               const std::set<std::string>& workloads) {
  constexpr int64_t kWeek = 7 * kSecondsPerDay;
  const int64_t pause = incident.moments[0].position - note.to;
  const bool is_relapse = note.state == IncidentState::Fixed &&
                          !incident.members.front().is_of_series() && pause >= 0 && pause < kWeek;
  return note.state != IncidentState::Accepted && note.kind == incident.kind &&
         (overlaps(note, incident.moments) || is_relapse) &&
         std::ranges::any_of(note.workloads,
                             [&](const std::string& key) { return workloads.contains(key); });
}

/// Takes the setbacks that a note accepts out of `setbacks`.
std::vector<Incident> accepted_incidents(std::vector<Change>& setbacks,
                                         const std::vector<IncidentNote>& notes) {
  std::vector<Incident> incidents;
  for (const IncidentNote& note : notes) {
    const auto covered = std::ranges::stable_partition(
        setbacks, [&](const Change& change) { return !accepts(note, change); });
    std::string id = note.id;
    for (Incident& incident : grouped({covered.begin(), covered.end()})) {
      incident.id = std::exchange(id, "");
      std::tie(incident.state, incident.reason, incident.link) =
          std::tie(note.state, note.reason, note.link);
      incidents.push_back(std::move(incident));
    }
    setbacks.erase(covered.begin(), covered.end());
  }
  return incidents;
}

/// The id depends on nothing that later runs add, so that it holds even with no note.
std::string own_id(const Incident& incident, int attempt) {
  constexpr size_t kLength = 7;
  const size_t end =
      incident.kind == ChangeKind::Silence || incident.kind == ChangeKind::Drift ? 0 : 1;
  return fingerprint(fmt::format("{} {} {} {}", name_of(incident.kind), incident.range.at(end),
                                 incident.moments.at(end).position, attempt))
      .substr(0, kLength);
}

void identify(std::vector<Incident>& incidents, const std::vector<IncidentNote>& notes) {
  std::vector<std::set<std::string>> workloads;
  for (const Incident& incident : incidents) workloads.push_back(incident.workload_keys());
  std::set<std::string> used;
  for (const IncidentNote& note : notes) {
    if (!used.insert(note.id).second) continue;
    for (size_t i = 0; i < incidents.size(); ++i) {
      Incident& incident = incidents[i];
      if (!incident.id.empty() || !speaks_of(note, incident, workloads[i])) continue;
      incident.id = note.id;
      incident.link = note.link;
      break;
    }
  }
  for (Incident& incident : incidents) {
    for (int attempt = 0; incident.id.empty(); ++attempt) {
      if (used.insert(own_id(incident, attempt)).second) incident.id = own_id(incident, attempt);
    }
  }
}

}  // namespace

std::vector<Incident> incidents_of(std::vector<Change> setbacks,
                                   const std::vector<IncidentNote>& notes) {
  auto incidents = accepted_incidents(setbacks, notes);
  std::ranges::move(grouped(std::move(setbacks)), std::back_inserter(incidents));
  identify(incidents, notes);
  for (Incident& incident : incidents) {
    std::ranges::stable_sort(incident.members, {}, [](const Change& member) {
      return std::tuple(member.recovered, member.metric.name == kKernelTime, member.change);
    });
    const Change& worst = incident.members.front();
    if (!worst.accepted.empty())
      std::tie(incident.state, incident.reason) =
          std::pair(IncidentState::Accepted, worst.accepted);
    if (worst.recovered) incident.state = IncidentState::Fixed;
    incident.bisect_command = bisect_command(incident);
  }
  std::ranges::stable_sort(incidents, {}, [](const Incident& incident) {
    return std::tuple(incident.state != IncidentState::Open, -incident.date(),
                      incident.members.front().change);
  });
  return incidents;
}

}  // namespace kernelgate
