#pragma once

#include <boost/sort/pdqsort/pdqsort.hpp>
#include <span>

namespace kernelgate {

/// Sorts millions of plain items in place, by a key that is cheap to compare. The sort is not
/// stable.
template <typename T, typename Key>
void sort_by_key(std::span<T> items, Key key) {
  boost::sort::pdqsort_branchless(items.begin(), items.end(),
                                  [&](const T& a, const T& b) { return key(a) < key(b); });
}

}  // namespace kernelgate
