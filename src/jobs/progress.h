#pragma once

#include "model/run.h"

namespace kernelgate {

/// Shows one changing line with an estimate on a terminal, and a line per execution elsewhere.
class Progress {
 public:
  /// `planned` tells how many executions of a workload are expected, without its accuracy check.
  Progress(const std::vector<Workload>& workloads, const Baselines& baselines,
           const std::function<size_t(const Workload&)>& planned);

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
