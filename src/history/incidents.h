#pragma once

#include "model/incident.h"

namespace kernelgate {

/// Groups setbacks by their likely cause. An incident that a note speaks of gets the note's id, and
/// is accepted if the note says so. Open incidents come first, and among them the newest.
std::vector<Incident> incidents_of(std::vector<Change> setbacks,
                                   const std::vector<IncidentNote>& notes);

}  // namespace kernelgate
