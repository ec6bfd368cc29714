#include "stats/fisher.h"

#include <algorithm>
#include <cmath>

namespace kernelgate {

double fisher_tail(size_t hits, size_t trials, size_t other_hits, size_t other_trials) {
  const auto log_ways = [](size_t of, size_t chosen) {
    return -std::log(static_cast<double>(of + 1) * std::beta(static_cast<double>(of - chosen + 1),
                                                             static_cast<double>(chosen + 1)));
  };
  const size_t all_hits = hits + other_hits;
  double chance = 0;
  for (size_t own = hits; own <= std::min(trials, all_hits); ++own)
    chance += std::exp(log_ways(trials, own) + log_ways(other_trials, all_hits - own) -
                       log_ways(trials + other_trials, all_hits));
  return chance;
}

}  // namespace kernelgate
