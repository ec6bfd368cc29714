#include "jobs/self_test.h"

#include "jobs/console.h"
#include "runner/process/environment.h"
#include "runner/setup/known_workload.h"
#include "store/documents.h"
#include "util/parsing/json_document.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// The tolerances are wide, because the test is of the machinery and not of the machine's noise.
constexpr std::string_view kSelfTestSuite = R"(version: 1
budget: {{time: 10m, gpu_wait: 30s}}
tolerances: [{{rate: 20%, kernel: 20%}}]
workloads:
  - {{name: self-test, command: [{}], rate: {{regex: 'Rate: (\S+)'}}, timeout: 5m}}
)";

constexpr const char* kReportIt = "If the other findings don't explain this, report it as a bug";

/// Each step runs this very program, so that it takes the path of a user's job.
class SelfTest {
 public:
  SelfTest(const fs::path& folder, const KnownWorkload& workload) : folder_(folder) {
    std::vector<std::string> words;
    std::ranges::transform(literal_command(workload.command).words, std::back_inserter(words),
                           [](const std::string& word) { return json_quote(word); });
    for (const char* side : {"base", "new"}) {
      write_file(folder / side / "kernelgate.yaml", fmt::format(kSelfTestSuite, join(words, ", ")));
      write_file(folder / side / kSlowdownFile, "1\n");
    }
  }

  [[nodiscard]] DoctorFinding capture() const {
    const Run run = read_run(output_of({"run", "--executions", "1"}, "run.json"));
    for (const Sample& sample : run.workloads.at(0).samples) {
      if (!sample.ok()) throw Error("{} {}", sample.message, last_lines(sample.log_tail, 3));
      if (!sample.whole) continue;
      const auto& kernels = sample.whole->kernels;
      const auto is_known = [](const auto& kernel) {
        return contains(kernel.first, kSlowedKernel);
      };
      if (std::ranges::none_of(kernels, is_known))
        throw Error("none of the capture's kernels is {}", kSlowedKernel);
      if (!sample.windowed) throw Error("the workload's loop was not found in the capture");
      return {"capture", Health::Ok,
              fmt::format("{} and their loop were read", count_of(kernels.size(), "kernel"))};
    }
    throw Error("no kernels were recorded");
  }

  [[nodiscard]] DoctorFinding unchanged() const {
    const WorkloadResult result = check();
    if (!result.passed()) throw Error("expected a pass, but got {}", outcome_of(result));
    return {"unchanged", Health::Ok, fmt::format("passed after {} executions", result.executions)};
  }

  [[nodiscard]] DoctorFinding slowed() const {
    write_file(folder_ / "new" / kSlowdownFile, "4\n");
    const WorkloadResult result = check();
    if (result.status != Status::Regressed)
      throw Error("expected a regression, but got {}", outcome_of(result));
    if (result.kernels.empty() || !contains(result.kernels.front().name, kSlowedKernel))
      throw Error("the regression was not put down to {}: {}", kSlowedKernel, result.reason);
    return {"slowed", Health::Ok,
            fmt::format("regressed after {} executions, and {} was named", result.executions,
                        kSlowedKernel)};
  }

 private:
  static std::string outcome_of(const WorkloadResult& result) {
    return fmt::format("{}: {} {}", name_of(result.status), result.reason,
                       last_lines(result.log_tail, 3));
  }

  [[nodiscard]] WorkloadResult check() const {
    return read_report(output_of({"check", "--base-dir", "../base"}, "report.json"))
        .workloads.at(0);
  }

  /// Runs a command of kernelgate, and returns the path of the file that it is to write.
  [[nodiscard]] fs::path output_of(std::vector<std::string> arguments, const char* name) const {
    constexpr double kLongestStep = 30 * 60;
    arguments.insert(arguments.begin(), fs::read_symlink("/proc/self/exe"));
    StringMap environment = scrubbed(own_environment());
    // The test has nothing to do with the job or the repository around it.
    std::erase_if(environment,
                  [](const auto& entry) { return entry.first.starts_with("GITHUB_"); });
    environment["GIT_CEILING_DIRECTORIES"] = folder_;
    fs::path file = folder_ / "new/kernelgate-out" / name;
    fs::remove(file);
    const Output output = run_for_output({arguments, folder_ / "new", environment, kLongestStep});
    if (output.exit.kind != Exit::Kind::Exited || !fs::exists(file))
      throw Error("kernelgate {}: {}", output.exit.description, last_lines(output.errors, 3));
    return file;
  }

  fs::path folder_;
};

}  // namespace

void add_self_test(DoctorReport& report, const fs::path& folder) {
  if (std::ranges::count(report, Health::Problem, &DoctorFinding::health) > 0) {
    return report.push_back({"self-test", Health::Problem,
                             "not run: it needs an AMD GPU and a rocprofv3 that works",
                             "Mend the problems above first"});
  }
  DoctorFinding failure{"workload", Health::Problem, "",
                        "Install hipcc, or a PyTorch for ROCm as python3's"};
  try {
    tell("self-test: making the workload");
    const KnownWorkload workload = make_known_workload(folder / "program");
    report.push_back({"workload", Health::Ok, workload.description});
    failure.remedy = kReportIt;
    const SelfTest test(folder, workload);
    for (const auto& [id, step] : {std::pair{"capture", &SelfTest::capture},
                                   {"unchanged", &SelfTest::unchanged},
                                   {"slowed", &SelfTest::slowed}}) {
      failure.id = id;
      tell("self-test: " + failure.id);
      report.push_back((test.*step)());
    }
  } catch (const std::exception& error) {
    failure.text = error.what();
    report.push_back(failure);
  }
}

}  // namespace kernelgate
