#include "gate/verdict/missing_work.h"

#include <fmt/format.h>

#include "gate/kernels/kernel_time.h"

namespace kernelgate {

void add_missing_work(Evidence& evidence, const Rules& rules, const ComparedSamples& compared) {
  const auto& sides = compared.kernels;
  if (!sides) return;
  evidence.only_ignored_kernels |=
      rules.ignores_some_kernel() && sides->total_ns > 0 && kernel_time_ns(sides->now, rules) == 0;
  evidence.did_less_work |= sides->did_less_work();
  if (const auto& lost = sides->lost_loop)
    evidence.caveats.push_back({Difference::Kind::CutShort, lost->kernel,
                                fmt::format("{:.0f}", lost->base_calls),
                                fmt::format("{:.0f}", lost->new_calls)});
}

}  // namespace kernelgate
