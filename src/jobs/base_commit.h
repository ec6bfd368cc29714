#pragma once

// Which commit is the base.

#include "github/event.h"
#include "runner/git/repository.h"
#include "util/error.h"

namespace kernelgate {

struct BaseCommit {
  std::string commit;
  std::string note;  ///< Why the commit is not the one that the user may expect, or empty.
};

/// The event has a base, and the clone cannot get that commit.
class UnreachableBase : public Error {
 public:
  using Error::Error;
};

/// Where the work left the branch `ref`, or the main branch if `ref` is empty. Nothing if the main
/// branch is not known. Throws Error if there is no such point on `ref`.
std::optional<BaseCommit> fork_point(const Repository& repository, const std::string& ref);

/// The base by `--base-ref`, else by the event, else by `base.ref` or the main branch. Throws
/// UnreachableBase, or another Error if no base is known.
BaseCommit find_base(const Repository& repository, const std::optional<std::string>& ref,
                     const std::string& configured, const ActionsEvent& event);

}  // namespace kernelgate
