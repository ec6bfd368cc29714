#pragma once

#include "model/run.h"

namespace kernelgate {

/// Shows one changing line with an estimate on a terminal, and a line per execution elsewhere.
class Progress {
 public:
  /// Each workload is expected to be executed once for each of `purposes`, `rounds` times over.
  Progress(const std::vector<Workload>& workloads, const Baselines& baselines,
           std::vector<Purpose> (*purposes)(const Workload&), int rounds);

  void starting(const Request& request);
  void finished(const Request& request, const Sample& sample);

 private:
  struct Expected {
    int left = 0;
    double seconds = 0;  ///< For one execution, or zero if that is not known.
  };

  [[nodiscard]] std::string position() const;

  std::map<std::string, Expected> expected_;
  int planned_ = 0;
  int done_ = 0;
  double spent_s_ = 0;
  bool on_terminal_ = false;
};

}  // namespace kernelgate
