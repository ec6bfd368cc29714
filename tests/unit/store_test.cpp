#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "store/baselines.h"
#include "store/documents.h"
#include "util/error.h"
#include "util/parsing/regex.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

/// Files of each format as the first release wrote them. They must open in every later release.
fs::path stored(const char* name) {
  return fs::path(TESTS_FOLDER) / "stored" / name;
}

/// Every key and value with its signs and units, and every bracket. Commas, quotes and white space
/// only separate them.
std::vector<std::string> tokens_of(const std::string& text) {
  static const Regex kBracket(R"(([\[\]{}]))");
  static const Regex kSeparator(R"([\s,"]+)");
  const std::string spaced = kSeparator.replace_all(kBracket.replace_all(text, R"( \1 )"), " ");
  const auto tokens = split(trim(spaced), ' ');
  return {tokens.begin(), tokens.end()};
}

/// The first token of the original that is lost or changed. Later releases may add tokens.
std::optional<std::string> first_lost(const std::string& original, const std::string& rewritten) {
  const auto kept = tokens_of(rewritten);
  auto next = kept.begin();
  for (const auto& token : tokens_of(original)) {
    next = std::find(next, kept.end(), token);
    if (next == kept.end()) return token;
    ++next;
  }
  return std::nullopt;
}

TEST(Store, TheGuardOfStoredFilesSeesAChangedNumber) {
  EXPECT_EQ(first_lost(R"({"a": -1.5})", R"({"a": 1.5})"), "-1.5");
  EXPECT_EQ(first_lost(R"({"a": 1.5})", R"({"a": -1.5})"), "1.5");
  EXPECT_EQ(first_lost(R"({"a": 1.5})", R"({"a": 1.5, "b": 2})"), std::nullopt);
}

TEST(Store, AVersionOneBaselineOpensWhole) {
  const std::string text = read_file(stored("baseline-1.yaml"));
  EXPECT_EQ(first_lost(text, baseline_yaml(parse_baseline(text, "b.yaml"))), std::nullopt);
}

TEST(Store, AVersionOneRunOpensWhole) {
  const fs::path file = stored("run-1.json");
  EXPECT_EQ(first_lost(read_file(file), run_json(read_run(file))), std::nullopt);
}

TEST(Store, AVersionOneReportOpensWhole) {
  const fs::path file = stored("report-1.json");
  EXPECT_EQ(first_lost(read_file(file), report_json(read_report(file))), std::nullopt);
}

TEST(Store, ABaselineIsRecognizedAfterAYamlFormatter) {
  const TempDir folder;
  for (const char* start :
       {"---\n# Accepted.\nversion: 1\n", "version: 1  # Accepted.\n", "version: \"1\"\r\n"}) {
    write_file(folder.path() / "b.yaml", std::string(start) + "id: model\n");
    EXPECT_TRUE(is_baseline(folder.path() / "b.yaml")) << start;
  }
}

TEST(Store, ABaselineMaySpellBooleansWithCapitals) {
  const std::string text = read_file(stored("baseline-1.yaml"));
  const std::string edited = replace_all(replace_all(text, "true", "True"), "false", "FALSE");
  ASSERT_NE(edited, text);
  const Baseline read = parse_baseline(edited, "b.yaml");
  EXPECT_EQ(lowercase(baseline_yaml(read)),
            lowercase(baseline_yaml(parse_baseline(text, "b.yaml"))));
}

TEST(Store, FingerprintsKeepTheirValues) {
  EXPECT_EQ(fingerprint("kernelgate"), "60209beb936e73e9");
}

RC_GTEST_PROP(Store, AnyNameSurvivesABaseline, (const std::string& bytes)) {
  const std::string name = valid_utf8(*rc::gen::elementOf(
      std::vector<std::string>{bytes, bytes, "null", "~", "1e3", "a: b", "<<", " #x"}));
  RC_PRE(!name.empty());
  Baseline baseline{{.id = name, .params = {{name, name}}}};
  baseline.typical.whole = Profile{.kernels = {{name, {1, 5}}}};
  const Baseline read = parse_baseline(baseline_yaml(baseline), "b.yaml");
  RC_ASSERT(read.id == name && read.params == baseline.params &&
            read.typical.whole.value_or(Profile{}).kernels.contains(name));
}

TEST(Store, ABaselineReadsAlikeInItsOwnLayoutAndInAnyOther) {
  Baseline baseline = parse_baseline(read_file(stored("baseline-1.yaml")), "b.yaml");
  baseline.params[std::string(2000, 'k')] = baseline.definition[std::string(2000, 'k')] = "v";
  EXPECT_EQ(parse_baseline(baseline_yaml(baseline), "b.yaml").params, baseline.params);
  EXPECT_EQ(parse_baseline(baseline_yaml(baseline), "b.yaml").definition, baseline.definition);

  const std::string own =
      replace_all(read_file(stored("baseline-1.yaml")), "cat rate", R"(\"\\\n)");
  EXPECT_EQ(baseline_yaml(parse_baseline(own, "b.yaml")),
            baseline_yaml(parse_baseline("---\n" + own, "b.yaml")));
  EXPECT_THAT([&] { parse_baseline(own + "id: other\n", "b.yaml"); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("repeated key")));
}

/// Kernel 0 regressed by a little, and each other kernel changed by its number.
Report report_of_many_kernels(int kernels) {
  WorkloadResult workload{.id = "w", .status = Status::Regressed};
  for (int i = 0; i < kernels; ++i) {
    KernelResult& kernel = workload.kernels.emplace_back();
    kernel.name = "k" + std::to_string(i);
    kernel.delta_ns = i;
    kernel.shapes.resize(2);
  }
  workload.kernels[0].status = Status::Regressed;
  return {.verdict = Verdict::Fail, .workloads = {workload}};
}

Report written_and_read(const Report& report, size_t most_bytes) {
  const TempDir folder;
  const std::string text = report_json(report, most_bytes);
  EXPECT_LE(text.size(), most_bytes);
  write_file(folder.path() / "r.json", text);
  return read_report(folder.path() / "r.json");
}

TEST(Store, ALargeReportGivesUpItsIndentationAndThenTheShapesOfQuietKernels) {
  const Report report = report_of_many_kernels(100);
  const std::string whole = report_json(report);
  EXPECT_EQ(report_json(written_and_read(report, whole.size() - 1)), whole);

  const auto kernels = written_and_read(report, 30'000).workloads.at(0).kernels;
  ASSERT_EQ(kernels.size(), 100);
  EXPECT_EQ(kernels.front().shapes.size(), 2);
  EXPECT_TRUE(kernels.back().shapes.empty());
}

TEST(Store, ACutReportKeepsWhatRegressedAndWhatChangedMost) {
  const Report cut = written_and_read(report_of_many_kernels(100), 5000);
  const auto& kernels = cut.workloads.at(0).kernels;
  ASSERT_GT(kernels.size(), 10);
  EXPECT_EQ(kernels.front().name, "k0");
  EXPECT_EQ(kernels[1].delta_ns, 101 - std::ssize(kernels));
  EXPECT_THAT(written_and_read(cut, 3000).notes,
              testing::ElementsAre(testing::HasSubstr("leaves out")));
  EXPECT_THROW(report_json(cut, 100), Error);
}

TEST(Store, AReportOfAnyNumberOfWorkloadsOrKernelsIsReadBack) {
  Report report = report_of_many_kernels(20'001);
  report.workloads.resize(10'001);
  const Report read = written_and_read(report, kLargestReport);
  EXPECT_EQ(read.workloads.size(), 10'001);
  EXPECT_EQ(read.workloads[0].kernels.size(), 20'001);
}

TEST(Store, DamagedDocumentsAreRefusedWithTheirCause) {
  const TempDir folder;
  const fs::path file = folder.path() / "r.json";
  const std::vector<std::array<std::string, 2>> cases{
      {R"({"schema": 1, "verdict": "pa)", "not valid JSON"},
      {R"({"schema": 2, "verdict": "pass"})", "later kernelgate"},
      {R"({"schema": 1, "kind": "run"})", "this is a run"},
      {"[]", "no \"schema\""},
      {std::string(100'000, '['), "nesting"},
      {R"({"schema": 1, "verdict": "pass", "workloads": [{"id": "a", "status": "fine"}]})",
       "workloads[0].status: unknown value 'fine'"},
      {R"({"schema": 1, "verdict": "pass", "seed": -1, "workloads": []})",
       "seed: expected a whole number"},
  };
  for (const auto& entry : cases) {
    write_file(file, entry[0]);
    EXPECT_THAT([&] { read_report(file); },
                testing::ThrowsMessage<Error>(testing::HasSubstr(entry[1])));
  }
}

}  // namespace
}  // namespace kernelgate
