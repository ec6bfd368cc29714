#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <cmath>
#include <random>

#include "gate/check/bisection.h"
#include "stats/ranks.h"
#include "stats/steps.h"
#include "util/parsing/dates.h"

namespace kernelgate {
namespace {

using testing::ElementsAre;
using testing::Field;

template <typename Distribution>
std::vector<double> pure_noise(Distribution distribution, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<double> values(200);
  for (double& value : values) value = distribution(random);
  return values;
}

TEST(Steps, PureNoiseSeldomRaisesOne) {
  int alarms = 0;
  for (unsigned seed = 0; seed < 150; ++seed) {
    alarms += find_steps(pure_noise(std::normal_distribution(), seed)).empty() ? 0 : 1;
    alarms += find_steps(pure_noise(std::student_t_distribution(2.0), seed)).empty() ? 0 : 1;
  }
  EXPECT_LT(alarms, 6);
}

TEST(Steps, FourDeviationsShowWithinFivePoints) {
  int found = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    auto values = pure_noise(std::normal_distribution(), seed);
    for (double& value : std::span(values).last(5)) value += 4;
    const auto steps = find_steps(values);
    found += !steps.empty() && steps.back().earliest <= 195 && 195 <= steps.back().latest ? 1 : 0;
  }
  EXPECT_GE(found, 95);
}

TEST(Steps, ASpikeIsNoneWhereverItIs) {
  for (const size_t length : {1, 2, 4}) {
    for (const size_t at : {0, 90, 198}) {
      if (length > 2 && at != 90) continue;
      auto values = pure_noise(std::normal_distribution(), 1);
      for (double& value : std::span(values).subspan(at, length)) value += 50;
      EXPECT_THAT(find_steps(values), ElementsAre()) << length << " at " << at;
    }
  }
}

TEST(Steps, NightsThatAreOftenDisturbedSeldomRaiseOne) {
  const auto noise = [normal = std::normal_distribution()](std::mt19937& random) mutable {
    return normal(random) + (random() % 5 == 0 ? 10 : 0);
  };
  int alarms = 0;
  for (unsigned seed = 0; seed < 100; ++seed)
    alarms += find_steps(pure_noise(noise, seed)).empty() ? 0 : 1;
  EXPECT_LT(alarms, 4);
}

TEST(Steps, ShowOnASlope) {
  auto values = pure_noise(std::normal_distribution(), 1);
  for (size_t i = 0; i < values.size(); ++i)
    values[i] += 0.3 * static_cast<double>(i) + (i < 120 ? 0 : 12);
  EXPECT_THAT(find_steps(values), testing::Contains(Field(&Step::at, 120)));
}

TEST(Steps, NeedNoNoise) {
  std::vector<double> values(30, 1);
  EXPECT_THAT(find_steps(values), ElementsAre());
  std::ranges::fill(std::span(values).subspan(10, 8), 2);
  EXPECT_THAT(find_steps(values), ElementsAre(Field(&Step::at, 10), Field(&Step::at, 18)));
}

RC_GTEST_PROP(Steps, AreInOrderAndInsideAnySeries, (const std::vector<int8_t>& numbers)) {
  std::vector<double> values;
  for (const int8_t number : numbers) values.insert(values.end(), number & 7, number);
  size_t last = 0;
  for (const Step& step : find_steps(values)) {
    RC_ASSERT(step.at > last && step.earliest > 0U && step.latest < values.size());
    RC_ASSERT(step.before != step.after);
    last = step.at;
  }
}

TEST(Ranks, FullSeparationIsOneOrderOfAll) {
  EXPECT_NEAR(std::exp(log_chance_of_separation(std::vector{1.0, 2.0, 3.0, 4.0},
                                                std::vector{5.0, 6.0, 7.0})),
              1.0 / 35, 1e-9);
}

RC_GTEST_PROP(Bisect, NamesTheFewestCommitsThatHoldTheCulprit, ()) {
  const auto count = *rc::gen::inRange(1, 40);
  const auto culprit = *rc::gen::inRange(0, count);
  auto broken = *rc::gen::container<std::vector<int>>(*rc::gen::inRange<size_t>(0, 9),
                                                      rc::gen::inRange(0, count));
  std::erase(broken, count - 1);
  const auto is_broken = [&](int commit) { return std::ranges::count(broken, commit) > 0; };
  std::vector<std::string> commits;
  for (int i = 0; i < count; ++i) commits.push_back(std::to_string(i));
  const Bisection found = bisect("good", commits, [&](const std::string& name, bool) {
    const Status status = std::stoi(name) >= culprit ? Status::Regressed : Status::Pass;
    return WorkloadResult{.status = is_broken(std::stoi(name)) ? Status::Error : status};
  });
  int first = culprit;
  int last = culprit;
  while (is_broken(first - 1)) --first;
  while (is_broken(last)) ++last;
  RC_ASSERT(found.suspects.front().commit == std::to_string(first));
  RC_ASSERT(found.suspects.back().commit == std::to_string(last));
}

}  // namespace
}  // namespace kernelgate
