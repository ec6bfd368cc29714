#pragma once

#include "model/report.h"

namespace kernelgate {

/// The search for the commit that slowed a workload.
struct Bisection {
  struct Suspect {
    std::string commit;
    std::string subject;
  };
  struct Tested {
    std::string commit;
    WorkloadResult result;  ///< Against the good commit.
  };

  std::string good;
  bool interrupted = false;
  /// Oldest first. One if it was found, and none if the bad commit is not slower.
  std::vector<Suspect> suspects;
  std::optional<WorkloadResult> evidence;  ///< Of the last suspect.
  std::vector<Tested> steps;
};

}  // namespace kernelgate
