#pragma once

#include "model/incident.h"

namespace kernelgate {

/// Groups setbacks by their likely cause. An incident that a note speaks of gets the note's id. An
/// acceptance covers only the workloads and the size of loss that its note has. Open incidents come
/// first, and among them the newest.
std::vector<Incident> incidents_of(std::vector<Change> setbacks,
                                   const std::vector<IncidentNote>& notes);

}  // namespace kernelgate
