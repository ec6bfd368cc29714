#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "gate/compare/compare.h"
#include "store/baselines.h"
#include "store/documents.h"
#include "util/error.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

/// Files of each format as the first release wrote them. They must open in every later one.
fs::path stored(const char* name) {
  return fs::path(TESTS_FOLDER) / "stored" / name;
}

/// Later releases may add fields between them.
void expect_all_words_kept(const char* name, const std::string& rewritten) {
  const std::string original = read_file(stored(name));
  const auto kept = words(rewritten);
  auto next = kept.begin();
  for (const auto word : words(original)) {
    next = std::find(next, kept.end(), word);
    ASSERT_NE(next, kept.end()) << name << " lost '" << word << "', or something before it";
    ++next;
  }
}

TEST(Store, VersionOneFilesOpenWhole) {
  expect_all_words_kept("baseline-1.yaml", baseline_yaml(parse_baseline(
                                               read_file(stored("baseline-1.yaml")), "b.yaml")));
  expect_all_words_kept("run-1.json", run_json(read_run(stored("run-1.json"))));
  expect_all_words_kept("report-1.json", report_json(read_report(stored("report-1.json"))));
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
