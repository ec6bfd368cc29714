#pragma once

#include "model/bisection.h"
#include "model/history.h"

namespace kernelgate {

enum class IncidentState { Open, Accepted, Fixed };
constexpr auto names(IncidentState) {
  return std::array{"open", "accepted", "fixed"};
}

/// Changes for the worse that share one likely cause.
struct Incident {
  std::string id;
  ChangeKind kind = ChangeKind::Step;
  IncidentState state = IncidentState::Open;
  std::string reason;  ///< Why it is accepted.
  std::string link;
  std::vector<Change> members;  ///< The worst first.
  /// The narrowest range that all members allow: the cause came after its first commit.
  std::array<std::string, 2> range;
  std::array<Moment, 2> moments;
  std::vector<Bisection::Suspect> commits;  ///< The first few of the range, if git knows them.
  size_t commit_count = 0;
  std::string bisect_command;

  [[nodiscard]] int64_t date() const;
  /// The most runs that show it, if none of its steps is confirmed yet. Otherwise zero.
  [[nodiscard]] size_t unconfirmed_runs() const;
  /// The fingerprints of its targets and workloads.
  [[nodiscard]] std::set<std::string> workload_keys() const;
};

std::string workload_key(const std::string& target, const std::string& id);

/// What is remembered of an incident. The incident itself is found anew from the runs, and its
/// range and members can shift, so a note says enough to know it again.
struct IncidentNote {
  std::string id;
  ChangeKind kind = ChangeKind::Step;
  std::set<std::string> workloads;  ///< The incident's `workload_keys`.
  int64_t from = 0;                 ///< The positions of the range's ends.
  int64_t to = 0;
  IncidentState state = IncidentState::Open;
  std::string reason;
  std::string link;
  double loss = 0;  ///< The largest among the members. An acceptance covers little more.

  bool operator==(const IncidentNote&) const = default;
};

IncidentNote note_of(const Incident& incident);

}  // namespace kernelgate
