#pragma once

#include "gate/check/sampler.h"

namespace kernelgate {

/// Spends executions on the screened workloads that are undecided, always on the one that is most
/// likely to be a regression, until all are decided or the budget ends. Returns why it stopped.
Stop confirm(const CheckJob& job, std::vector<WorkloadCheck>& checks, Sampler& sampler);

}  // namespace kernelgate
