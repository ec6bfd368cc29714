#pragma once

namespace kernelgate {

/// What a stake is multiplied by after betting that a difference lies near `expected`, give or take
/// `spread`, rather than near its negative. Between 0 and 2.
///
/// The factors for `observed` and `-observed` average to 1. So if signs are coin tosses, whatever
/// the sizes, a product of factors ever reaches 1/p with chance at most p (Ville's inequality).
/// `expected` and `spread` must be chosen before the difference is seen.
double bet_on_sign(double observed, double expected, double spread);

}  // namespace kernelgate
