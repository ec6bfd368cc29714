#pragma once

#include "model/report.h"

namespace kernelgate {

enum class Sought { Slowdown, Crash, Accuracy };
constexpr auto names(Sought) {
  return std::array{"slowdown", "crash", "accuracy"};
}

/// The search for the commit that slowed a workload or broke it.
struct Bisection {
  struct Suspect {
    std::string commit;
    std::string subject;
  };
  struct Tested {
    std::string commit;
    WorkloadResult result;  ///< The commit, judged against the good commit.
  };

  std::string good;
  bool interrupted = false;
  /// The commits that may have caused the slowdown, oldest first. There is one suspect if the
  /// search succeeded, and none if the bad commit is not slower.
  std::vector<Suspect> suspects;
  std::optional<WorkloadResult> evidence;  ///< The result of the last suspect.
  std::vector<Tested> steps;
  Sought sought = Sought::Slowdown;
};

}  // namespace kernelgate
