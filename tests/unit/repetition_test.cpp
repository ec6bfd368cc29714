#include "analysis/repetition.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

namespace kernelgate {
namespace {

using Symbols = std::vector<uint32_t>;
using testing::ElementsAre;
using testing::IsEmpty;

Symbols repeated(const Symbols& body, size_t times, Symbols before = {}) {
  for (size_t i = 0; i < times; ++i) before.insert(before.end(), body.begin(), body.end());
  return before;
}

/// The start, the period and the count of each repetition.
std::vector<std::array<size_t, 3>> loops_in(const Symbols& symbols, Symbols weights = {}) {
  weights.resize(symbols.size(), 100);
  std::vector<std::array<size_t, 3>> loops;
  for (const Repetition& found : find_repetitions(symbols, weights))
    loops.push_back({found.borders.front(), found.period, found.count()});
  return loops;
}

auto loop(size_t start, size_t period, size_t count) {
  return std::array{start, period, count};
}

RC_GTEST_PROP(Repetition, APlantedLoopIsFoundBehindAnyPrelude, ()) {
  const auto below = [](uint32_t end) { return rc::gen::resize(100, rc::gen::inRange(0U, end)); };
  auto symbols = *rc::gen::container<Symbols>(*below(10), below(3));
  symbols.push_back(8);
  auto body = *rc::gen::container<Symbols>(*below(9), below(3));
  body.push_back(9);
  const size_t count = 5 + *below(5);
  const auto loops = loops_in(repeated(body, count, symbols), Symbols(symbols.size(), 1));
  RC_ASSERT(loops.size() == 1U);
  RC_ASSERT(loops[0] == loop(symbols.size(), body.size(), count));
}

RC_GTEST_PROP(Repetition, NeverOverlapsAnotherOrLeavesTheSymbols, ()) {
  const auto symbols = *rc::gen::container<Symbols>(rc::gen::resize(100, rc::gen::inRange(0U, 3U)));
  const auto weights = *rc::gen::container<Symbols>(symbols.size(), rc::gen::inRange(0U, 1000U));
  Symbols borders;
  for (const Repetition& found : find_repetitions(symbols, weights)) {
    RC_ASSERT(found.count() >= 1U);
    borders.insert(borders.end(), found.borders.begin(), found.borders.end());
  }
  borders.push_back(static_cast<uint32_t>(symbols.size()));
  RC_ASSERT(std::ranges::is_sorted(borders));
}

TEST(Repetition, EachOfTwoLoopsIsFound) {
  EXPECT_THAT(loops_in(repeated({4, 5}, 200, repeated({1, 2, 3}, 20))),
              ElementsAre(loop(0, 3, 20), loop(60, 2, 200)));
}

TEST(Repetition, TwoRepeatsNeedOverHalfOfTheWeight) {
  EXPECT_THAT(loops_in({1, 2, 1, 2, 3}), ElementsAre(loop(0, 2, 2)));
  EXPECT_THAT(loops_in({1, 2, 1, 2, 3}, {1, 1, 1, 1, 5}), IsEmpty());
}

TEST(Repetition, NeedsNoSymbolThatIsUsedOnce) {
  EXPECT_THAT(loops_in(repeated({1, 1, 2, 2}, 10)), ElementsAre(loop(0, 4, 10)));
}

TEST(Repetition, TheStepsAreTakenAndNotTheirLayers) {
  Symbols step = repeated({1, 2, 3, 4}, 30, {0});
  step.push_back(5);
  EXPECT_THAT(loops_in(repeated(step, 4)), ElementsAre(loop(0, 122, 4)));
}

TEST(Repetition, ALoopKeepsItsHandsOffTheStartOfTheNext) {
  Symbols weights = repeated({60, 30, 10}, 20);
  weights = repeated({600, 5}, 5, weights);
  EXPECT_THAT(loops_in(repeated({1, 4}, 5, repeated({1, 2, 3}, 20)), weights),
              ElementsAre(loop(0, 3, 20), loop(60, 2, 5)));
}

TEST(Repetition, SurvivesInterleavedStreamsAndStrayFills) {
  const Symbols symbols{1, 2, 3, 4, 1, 3, 2, 4, 1, 4, 0, 2, 3, 1, 2, 4, 3,
                        1, 4, 3, 2, 1, 3, 4, 2, 0, 1, 2, 3, 4, 1, 2, 3, 4};
  EXPECT_THAT(loops_in(symbols), ElementsAre(loop(0, 4, 8)));
}

TEST(Repetition, IsNotSeenInWorkThatKeepsChanging) {
  Symbols symbols;
  for (uint32_t step = 2; step < 12; ++step) symbols.insert(symbols.end(), {1, step});
  EXPECT_THAT(loops_in(symbols), IsEmpty());
}

}  // namespace
}  // namespace kernelgate
