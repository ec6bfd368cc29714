#include "gate/kernels/call_factor.h"

#include <algorithm>
#include <cmath>

namespace kernelgate {

CallFactor call_factor(const Profile& base, const Profile& now) {
  constexpr double kClearly = 1.1;
  constexpr double kAlike = 0.02;
  std::vector<std::pair<double, double>> calls;
  for (const auto& [name, kernel] : base.kernels) {
    if (const double after = now.calls_of(name); after > 0 && kernel.calls > 0)
      calls.emplace_back(kernel.calls, after);
  }
  if (calls.empty()) return {};
  const auto most = std::ranges::max(calls);
  CallFactor factor{.ratio = most.second / most.first, .calls = most.second};
  double all = 0;
  double moved = 0;
  int kernels = 0;
  for (const auto& [before, after] : calls) {
    all += before;
    factor.is_uniform &= std::abs(after / before / factor.ratio - 1) < kAlike;
    if (factor.ratio > 1 ? after <= kClearly * before : before <= kClearly * after) continue;
    moved += before;
    ++kernels;
  }
  factor.is_broad = kernels > 1 && 2 * moved > all;
  return factor;
}

}  // namespace kernelgate
