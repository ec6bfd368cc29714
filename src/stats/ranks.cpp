#include "stats/ranks.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "stats/descriptive.h"

namespace kernelgate {
namespace {

/// The values' ranks minus the mean rank. Equal values share a rank.
std::vector<double> centred_ranks(std::span<const double> values) {
  std::vector sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  std::vector<double> ranks;
  for (const double value : values) {
    const auto [first, last] = std::ranges::equal_range(sorted, value);
    ranks.push_back(static_cast<double>((first - sorted.begin()) - (sorted.end() - last)) / 2);
  }
  return ranks;
}

double log_choose(ptrdiff_t n, ptrdiff_t k) {
  return std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1);
}

/// Fisher's exact test on which side of the middle between the medians each value lies.
double median_test(std::span<const double> low, std::span<const double> high) {
  const double middle = (median(low) + median(high)) / 2;
  const auto above = [&](double value) { return value > middle; };
  const ptrdiff_t seen = std::ranges::count_if(high, above);
  const ptrdiff_t all_above = seen + std::ranges::count_if(low, above);
  double chance = 0;
  for (ptrdiff_t k = seen; k <= std::min(all_above, std::ssize(high)); ++k) {
    chance +=
        std::exp(log_choose(std::ssize(high), k) + log_choose(std::ssize(low), all_above - k) -
                 log_choose(std::ssize(low) + std::ssize(high), all_above));
  }
  return chance;
}

/// The share of all orders of two samples in which at most `swaps` pairs are the wrong way round.
/// The coefficients of a Gaussian binomial count these orders.
double exact_rank_sum(size_t fewer, size_t more, size_t swaps) {
  std::vector<double> ways(swaps + 1);
  ways[0] = 1;
  for (size_t i = 1; i <= fewer; ++i) {
    for (size_t k = swaps; k >= more + i; --k) ways[k] -= ways[k - more - i];
    for (size_t k = i; k <= swaps; ++k) ways[k] += ways[k - i];
  }
  return std::accumulate(ways.begin(), ways.end(), 0.0) /
         std::exp(log_choose(static_cast<ptrdiff_t>(fewer + more), static_cast<ptrdiff_t>(fewer)));
}

/// The Mann-Whitney test. Short samples get the exact distribution, because the normal
/// approximation is far too cautious for them.
double rank_sum_test(std::span<const double> a, std::span<const double> b) {
  std::vector both(a.begin(), a.end());
  both.insert(both.end(), b.begin(), b.end());
  const auto ranks = centred_ranks(both);
  const auto count = static_cast<double>(a.size());
  const double distance = std::abs(mean(std::span(ranks).first(a.size())));
  constexpr size_t kLongestExact = 20;
  if (const size_t fewer = std::min(a.size(), b.size()); fewer <= kLongestExact) {
    const double swaps = count * (static_cast<double>(b.size()) / 2 - distance);
    return exact_rank_sum(fewer, both.size() - fewer, static_cast<size_t>(std::lround(swaps)));
  }
  const double error =
      deviation(ranks) * std::sqrt(1 / count - 1 / static_cast<double>(both.size()));
  if (error == 0) return 1;
  return std::erfc(distance / error / std::numbers::sqrt2) / 2;
}

}  // namespace

double log_chance_of_separation(std::span<const double> a, std::span<const double> b) {
  return std::log(
      std::min(median(a) < median(b) ? median_test(a, b) : median_test(b, a), rank_sum_test(a, b)));
}

double rank_autocorrelation(std::span<const double> values) {
  const auto ranks = centred_ranks(values);
  const double squares = std::inner_product(ranks.begin(), ranks.end(), ranks.begin(), 0.0);
  if (squares == 0) return 0;
  return std::inner_product(ranks.begin() + 1, ranks.end(), ranks.begin(), 0.0) / squares;
}

}  // namespace kernelgate
