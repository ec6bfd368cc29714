#include "model/incident.h"

#include "util/text.h"

namespace kernelgate {

int64_t Incident::date() const {
  return kind == ChangeKind::Drift || kind == ChangeKind::Silence ? members.front().date
                                                                  : moments[1].date;
}

size_t Incident::unconfirmed_runs() const {
  const auto [fewest, most] = std::ranges::minmax_element(members, {}, &Change::unconfirmed_runs);
  return fewest->unconfirmed_runs == 0 ? 0 : most->unconfirmed_runs;
}

std::set<std::string> Incident::workload_keys() const {
  std::set<std::string> keys;
  for (const Change& member : members) keys.insert(workload_key(member.target, member.workload));
  return keys;
}

std::string workload_key(const std::string& target, const std::string& id) {
  return fingerprint(target + "\n" + id);
}

IncidentNote note_of(const Incident& incident) {
  IncidentNote note{incident.id,
                    incident.kind,
                    incident.workload_keys(),
                    incident.moments[0].position,
                    incident.moments[1].position,
                    incident.state,
                    incident.reason,
                    incident.link};
  for (const Change& member : incident.members) note.loss = std::max(note.loss, -member.change);
  return note;
}

}  // namespace kernelgate
