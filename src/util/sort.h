#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "util/parallel.h"

namespace kernelgate {

/// Sorts in place by `less`, on all cores. `key` gives an unsigned number that never falls as items
/// rise. Items are dealt into buckets by it, so one that is nearly in its place hardly moves.
template <typename T, typename Key, typename Less>
void sort_by_key(std::span<T> items, Key key, Less less, size_t threads = usable_cores()) {
  constexpr size_t kFewForBuckets = 64;
  constexpr size_t kManyForThreads = 100'000;
  constexpr int kMostBits = 10;
  if (std::ranges::is_sorted(items, less)) return;
  uint64_t low = UINT64_MAX;
  uint64_t high = 0;
  for (const T& item : items) {
    low = std::min<uint64_t>(low, key(item));
    high = std::max<uint64_t>(high, key(item));
  }
  if (items.size() <= kFewForBuckets || low == high)
    return std::sort(items.begin(), items.end(), less);

  const int bits = std::min(kMostBits, static_cast<int>(std::bit_width(items.size())));
  const int shift = std::max(static_cast<int>(std::bit_width(high - low)) - bits, 0);
  const auto bucket_of = [&](const T& item) { return (key(item) - low) >> shift; };
  std::vector<size_t> ends(((high - low) >> shift) + 2);
  for (const T& item : items) ++ends[bucket_of(item) + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  // Each swap settles one item. Going on to the next, rather than following the one that was
  // displaced, lets the processor wait for several at once.
  std::vector<size_t> next(ends.begin(), ends.end() - 1);
  for (bool unsettled = true; unsettled;) {
    unsettled = false;
    for (size_t bucket = 0; bucket < next.size(); ++bucket) {
      for (size_t i = next[bucket]; i < ends[bucket + 1]; ++i)
        std::swap(items[i], items[next[bucket_of(items[i])]++]);
      unsettled = unsettled || next[bucket] < ends[bucket + 1];
    }
  }
  const auto sort_bucket = [&](size_t bucket) {
    if (ends[bucket + 1] - ends[bucket] > 1)
      sort_by_key(items.subspan(ends[bucket], ends[bucket + 1] - ends[bucket]), key, less, 1);
  };
  if (items.size() >= kManyForThreads) return for_each_index(next.size(), sort_bucket, threads);
  for (size_t bucket = 0; bucket < next.size(); ++bucket) sort_bucket(bucket);
}

template <typename T, typename Key>
void sort_by_key(std::span<T> items, Key key) {
  sort_by_key(items, key, [&](const T& a, const T& b) { return key(a) < key(b); });
}

}  // namespace kernelgate
