#pragma once

#include "github/event.h"
#include "model/suite.h"
#include "runner/git/repository.h"

namespace kernelgate {

struct ChangeAcceptances {
  std::vector<Acceptance> granted;
  std::vector<std::string> notes;  ///< Why other trailers do not count.
};

/// The slowdowns that the commits after `base` accept. With `needs_maintainer`, the change is not
/// trusted to accept its own.
ChangeAcceptances acceptances_of_change(const Suite& suite, const Repository& repository,
                                        const std::string& base, const ActionsEvent& event,
                                        bool needs_maintainer);

/// The acceptances of the latest commits, from which a history explains its steps.
std::vector<Acceptance> recent_acceptances(const Repository& repository);

}  // namespace kernelgate
