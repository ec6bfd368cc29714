#include <gtest/gtest.h>

#include "config/load.h"
#include "config/select.h"
#include "gate/rules.h"
#include "util/error.h"

namespace kernelgate {
namespace {

constexpr const char* kSuite = R"yaml(version: 1
vars: {models: /data}
targets:
  mi300x: {arch: gfx942, env: {ROCR_VISIBLE_DEVICES: "0"}}
defaults:
  timeout: 90s
  env: {A: "{root}/lib"}
  rate: &rate {regex: 'Rate: (\S+)', unit: inferences/s}
control: {command: [gemm], rate: *rate}
tolerances:
  - {match: {workload: "res*", target: mi300x}, rate: 2 %}
  - {match: {metric: latency}, rate: 10%}
  - {match: {kernel: "__amd_*"}, ignore: true}
workloads:
  - name: resnet
    tags: [pr]
    matrix: {batch: [1, 64], type: [fp32, fp16]}
    exclude: [{batch: 1, type: fp16}]
    include: [{batch: 2, type: int8}]
    command: [driver, "{models}/{type}.onnx", "{batch}"]
    metrics: [{name: latency, regex: 'took (\S+)', unit: ms}]
  - {name: bert, command: ./bert | tail, env: {B: x}, rate: null}
)yaml";

Suite example_suite() {
  return parse_suite(kSuite, "k.yaml");
}

TEST(Config, AMatrixLosesExcludedCellsAndGainsIncludedCells) {
  std::vector<std::string> ids;
  for (const Workload& workload : example_suite().workloads) ids.push_back(workload.id);
  EXPECT_EQ(ids, (std::vector<std::string>{"resnet/batch=1/type=fp32", "resnet/batch=64/type=fp32",
                                           "resnet/batch=64/type=fp16", "resnet/batch=2/type=int8",
                                           "bert"}));
}

TEST(Config, TheBatchComesFromTheMatrix) {
  EXPECT_EQ(example_suite().workloads[1].batch, "64");
}

TEST(Config, AWorkloadTakesTheDefaults) {
  EXPECT_EQ(example_suite().workloads[1].timeout_s, 90);
}

TEST(Config, ANullTurnsADefaultOff) {
  EXPECT_TRUE(example_suite().workloads.back().metrics.empty());
}

TEST(Config, AWorkloadsEnvironmentAddsToTheDefault) {
  EXPECT_EQ(example_suite().workloads.back().env, (StringMap{{"A", "{root}/lib"}, {"B", "x"}}));
}

TEST(Config, ACommandGivenAsAStringIsAShellScript) {
  EXPECT_TRUE(example_suite().workloads.back().command.shell);
}

TEST(Config, TheUnitGivesAMetricsDirection) {
  EXPECT_EQ(example_suite().workloads[1].metrics.at(1).better, Better::Lower);
}

TEST(Config, SettingAVariableKeepsResultsComparable) {
  EXPECT_EQ(parse_suite(kSuite, "k.yaml", {"models=/mnt"}).workloads[1].definition,
            example_suite().workloads[1].definition);
}

TEST(Config, ATagSelectsEveryCellOfItsEntry) {
  EXPECT_EQ(select_workloads(example_suite(), {.tags = {"pr"}}).size(), 4);
}

TEST(Config, TheGpuSelectsItsTarget) {
  EXPECT_EQ(select_target(example_suite(), std::nullopt, "gfx942").name, "mi300x");
}

TEST(Config, WithoutAGpuTheTargetIsCpu) {
  EXPECT_EQ(select_target(example_suite(), std::nullopt, "").name, "cpu");
}

Rules example_rules(const std::string& target) {
  static const Suite kParsed = example_suite();
  return {kParsed.policy, kParsed.workloads[0], target};
}

TEST(ConfigRules, AMatchingRuleSetsTheTolerance) {
  EXPECT_EQ(example_rules("mi300x").for_metric("rate").slowdown, 0.02);
}

TEST(ConfigRules, ARuleIsNamedByItsFileAndLine) {
  EXPECT_EQ(example_rules("mi300x").for_metric("rate").rule, "k.yaml:11");
}

TEST(ConfigRules, ALaterRuleOverridesAnEarlierRule) {
  EXPECT_EQ(example_rules("mi300x").for_metric("latency").slowdown, 0.1);
}

TEST(ConfigRules, ARuleForAnotherTargetLeavesTheDefault) {
  EXPECT_EQ(example_rules("mi250").for_metric("rate").slowdown, 0.03);
}

TEST(ConfigRules, OnlyMatchingKernelsAreIgnored) {
  EXPECT_TRUE(example_rules("mi300x").for_kernel("__amd_fill").ignore);
  EXPECT_FALSE(example_rules("mi300x").for_kernel("gemm").ignore);
}

/// The message for a suite that has this text as its second line.
std::string suite_error(const std::string& line) {
  try {
    parse_suite("version: 1\n" + line + "\n", "k.yaml");
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

TEST(ConfigError, MisspelledKey) {
  EXPECT_EQ(suite_error("workloads: [{name: a, comand: x}]"),
            "k.yaml:2: unknown key 'comand'; did you mean 'command'?");
}

TEST(ConfigError, MisspelledChoice) {
  EXPECT_EQ(suite_error("workloads: [{name: a, command: x, profiler: rocprof3}]"),
            "k.yaml:2: profiler: unknown value 'rocprof3'; did you mean 'rocprofv3'?");
}

TEST(ConfigError, RepeatedKey) {
  EXPECT_EQ(suite_error("workloads: [{name: a, command: x, command: y}]"),
            "k.yaml:2: command: repeated key, first given on line 2");
}

TEST(ConfigError, RepeatedId) {
  EXPECT_EQ(suite_error("workloads: [{name: a, command: x}, {name: a, command: y}]"),
            "k.yaml:2: name: the id 'a' is already used on line 2");
}

TEST(ConfigError, MisspelledPlaceholder) {
  EXPECT_EQ(suite_error("workloads: [{name: a, command: ['{rot}/x']}]"),
            "k.yaml:2: command: unknown placeholder {rot}; did you mean 'root'? (for the text "
            "itself write {{rot}})");
}

TEST(ConfigError, DurationWithoutUnit) {
  EXPECT_EQ(suite_error("workloads: [{name: a, command: x, timeout: 30}]"),
            "k.yaml:2: timeout: '30' is not a duration with a unit, such as 90s, 30m or 1h");
}

TEST(ConfigError, PatternWithoutGroup) {
  EXPECT_EQ(suite_error("workloads: [{name: a, command: x, rate: {regex: 'Rate'}}]"),
            "k.yaml:2: regex: 'Rate' needs a group around the number, as in 'Rate: (\\S+)'");
}

TEST(ConfigError, InvalidPattern) {
  EXPECT_EQ(suite_error("workloads: [{name: a, command: x, rate: {regex: '('}}]"),
            "k.yaml:2: regex: '(' is not a valid RE2 pattern: missing ): (");
}

TEST(ConfigError, NothingToMeasure) {
  EXPECT_EQ(suite_error("workloads: [{name: a, command: x, profiler: none}]"),
            "k.yaml:2: workloads: 'a' has nothing to measure; give it a rate (such as 'rate: "
            "wall') or a profiler");
}

TEST(ConfigError, MetricWithoutDirection) {
  EXPECT_EQ(suite_error("workloads: [{name: a, command: x, metrics: [{name: m, regex: '(.)'}]}]"),
            "k.yaml:2: metrics: the unit does not show the direction; add 'better: higher' or "
            "'better: lower'");
}

TEST(ConfigError, ToleranceWithoutPercentSign) {
  EXPECT_EQ(suite_error("tolerances: [{rate: 5}]"),
            "k.yaml:2: rate: '5' is ambiguous; write 5% or 500%");
}

TEST(ConfigError, RuleWithoutEffect) {
  EXPECT_EQ(suite_error("tolerances: [{match: {kernel: k}, rate: 5%}]"),
            "k.yaml:2: rate: has no effect with this match; kernels take 'kernel' and 'impact'");
}

TEST(ConfigError, VariableWithoutValue) {
  EXPECT_EQ(suite_error("vars: {models: }"),
            "k.yaml:2: models: has no value; give a value with --set models=VALUE");
}

TEST(ConfigError, TabAsIndentation) {
  EXPECT_EQ(suite_error("\tworkloads: []"),
            "k.yaml:2: the line is indented with a tab; YAML needs spaces");
}

}  // namespace
}  // namespace kernelgate
