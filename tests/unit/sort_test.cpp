#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "util/sort.h"

namespace kernelgate {
namespace {

RC_GTEST_PROP(Sort, ByKeyIsAnySort, ()) {
  std::mt19937_64 random(*rc::gen::arbitrary<uint32_t>());
  std::vector<uint64_t> items(*rc::gen::inRange<size_t>(0, 2000));
  const auto shift = *rc::gen::inRange(0U, 64U);
  for (uint64_t& item : items) item = random() >> (random() % 50 == 0 ? 0 : shift);
  auto expected = items;
  std::ranges::sort(expected);
  sort_by_key(std::span(items), [](uint64_t item) { return item; });
  RC_ASSERT(items == expected);
}

}  // namespace
}  // namespace kernelgate
