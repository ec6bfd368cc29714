#include <gmock/gmock.h>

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

TEST(Config, ExpandsMatricesAndAppliesDefaults) {
  const Suite suite = parse_suite(kSuite, "k.yaml", {"models=/mnt"});
  std::vector<std::string> ids;
  ids.reserve(suite.workloads.size());
  for (const Workload& workload : suite.workloads) ids.push_back(workload.id);
  EXPECT_THAT(
      ids, testing::ElementsAre("resnet/batch=1/type=fp32", "resnet/batch=64/type=fp32",
                                "resnet/batch=64/type=fp16", "resnet/batch=2/type=int8", "bert"));
  const Workload& resnet = suite.workloads[1];
  EXPECT_EQ(resnet.batch, "64");
  EXPECT_EQ(resnet.timeout_s, 90);
  EXPECT_EQ(resnet.metrics.at(1).better, Better::Lower);
  EXPECT_EQ(resnet.definition, parse_suite(kSuite, "k.yaml").workloads[1].definition);
  const Workload& bert = suite.workloads.back();
  EXPECT_TRUE(bert.command.shell && bert.metrics.empty());
  EXPECT_EQ(bert.env, (StringMap{{"A", "{root}/lib"}, {"B", "x"}}));
  EXPECT_EQ(select_workloads(suite, {.tags = {"pr"}}).size(), 4);
  EXPECT_EQ(select_target(suite, std::nullopt, "gfx942").name, "mi300x");
  EXPECT_EQ(select_target(suite, std::nullopt, "").name, "cpu");
}

TEST(Config, LaterRulesOverrideEarlierOnesWhereTheyMatch) {
  const Suite suite = parse_suite(kSuite, "k.yaml");
  const Rules rules(suite.policy, suite.workloads[0], "mi300x");
  EXPECT_EQ(rules.for_metric("rate").slowdown, 0.02);
  EXPECT_EQ(rules.for_metric("rate").rule, "k.yaml:11");
  EXPECT_EQ(rules.for_metric("latency").slowdown, 0.1);
  EXPECT_TRUE(rules.for_kernel("__amd_fill").ignore);
  EXPECT_FALSE(rules.for_kernel("gemm").ignore);
  EXPECT_EQ(Rules(suite.policy, suite.workloads[0], "mi250").for_metric("rate").slowdown, 0.03);
}

TEST(Config, ErrorsGiveFileLineAndRemedy) {
  const std::vector<std::array<std::string, 2>> cases{
      {"workloads: [{name: a, comand: x}]", "did you mean 'command'"},
      {"workloads: [{name: a, command: x, profiler: rocprof3}]", "did you mean 'rocprofv3'"},
      {"workloads: [{name: a, command: x, command: y}]", "command"},
      {"workloads: [{name: a, command: x}, {name: a, command: y}]", "already used"},
      {"workloads: [{name: a, command: ['{rot}/x']}]", "did you mean 'root'"},
      {"workloads: [{name: a, command: x, timeout: 30}]", "30"},
      {"workloads: [{name: a, command: x, rate: {regex: 'Rate'}}]", "group"},
      {"workloads: [{name: a, command: x, rate: {regex: '('}}]", "regex"},
      {"workloads: [{name: a, command: x, profiler: none}]", "nothing to measure"},
      {"workloads: [{name: a, command: x, metrics: [{name: m, regex: '(.)'}]}]", "direction"},
      {"tolerances: [{rate: 5}]", "5%"},
      {"tolerances: [{match: {kernel: k}, rate: 5%}]", "no effect"},
      {"vars: {models: }", "--set models="},
      {"\tworkloads: []", "tab"},
  };
  for (const auto& entry : cases) {
    EXPECT_THAT([&] { parse_suite("version: 1\n" + entry[0] + "\n", "k.yaml"); },
                testing::ThrowsMessage<Error>(testing::AllOf(testing::StartsWith("k.yaml:2: "),
                                                             testing::HasSubstr(entry[1]))))
        << entry[0];
  }
}

}  // namespace
}  // namespace kernelgate
