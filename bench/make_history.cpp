// Writes a made-up history of nightly runs, its suite, and the next night's run.json.
// usage: make_history FOLDER RUNS [WORKLOADS]

#include <random>

#include "history/history_run.h"
#include "store/documents.h"
#include "store/history/history.h"
#include "util/parsing/dates.h"
#include "util/text.h"

namespace kernelgate {
namespace {

constexpr size_t kKernels = 100;

/// Workloads whose kernels now and then change speed for good, on a runner that is upgraded twice a
/// year.
class Project {
 public:
  explicit Project(size_t workloads) : times_(workloads) {
    for (auto& times : times_) {
      for (size_t k = 1; k <= kKernels; ++k)
        times.push_back(uniform() * 4e6 / static_cast<double>(k * k) + 3e3);
    }
  }

  Run night(int number, int executions) {
    constexpr int64_t kFirstNight = 1'700'000'000;
    const std::string commit = fingerprint(std::to_string(number) + " commit");
    Run run{{commit + commit + commit.substr(8),
             false,
             format_date(kFirstNight + int64_t{86'400} * number),
             "mi300x",
             {"gfx942", "AMD Instinct MI300X"},
             fmt::format("7.{}", number / 180)}};
    run.context.subject = fmt::format("Change number {}", number);
    for (auto& times : times_) {
      if (uniform() < 0.004) times[random_() % 3] *= uniform() < 0.6 ? 1.2 : 0.8;
      if (number % 180 == 0 && uniform() < 0.1) times[0] *= 1.06;
      const std::string id = fmt::format("model{:02}", run.workloads.size());
      WorkloadRun& workload = run.workloads.emplace_back(
          WorkloadRun{{id, id, {}, {{"command", "model"}}, {{"rate", "inferences/s"}}}});
      const double day = jitter(0.004) * (uniform() < 0.005 ? 1.15 : 1);
      for (int i = 0; i < executions; ++i) workload.samples.push_back(sample(id, times, day));
      workload.accuracy = Sample{number % 400 / 4 == 90 ? Outcome::Inaccurate : Outcome::Ok};
      workload.inconclusive = uniform() < 0.01;
    }
    return run;
  }

 private:
  double uniform() { return std::uniform_real_distribution(0.0, 1.0)(random_); }
  double jitter(double noise) { return std::normal_distribution(1.0, noise)(random_); }

  Sample sample(const std::string& id, const std::vector<double>& times, double day) {
    constexpr std::array kOperations{"convolution_add_relu", "gemm_softmax", "layernorm",
                                     "reduce_sum", "transpose"};
    Profile profile{.window = {Window::Kind::Steady}, .iterations = 100};
    for (size_t k = 0; k < times.size(); ++k) {
      const double ns = times[k] * day * jitter(0.003);
      const auto name = fmt::format(
          "void {}_{}_{}<float, 128, 64, 32>(float const*, float const*, float*, int, int)",
          kOperations.at(k % kOperations.size()), k, id);
      profile.kernels[name] = {
          2, ns, 0, {32, 0, 48, 4096, 0}, {{{65'536, 1, 1}, {256, 1, 1}, 2, ns}}};
    }
    return {
        .metrics = {{"rate", 1e9 / profile.kernel_ns()}}, .whole = profile, .windowed = profile};
  }

  std::mt19937 random_{1};  // NOLINT(cert-msc*): the same history every time.
  std::vector<std::vector<double>> times_;
};

void make_history(const fs::path& folder, int runs, size_t workloads) {
  Project project(workloads);
  History history(folder / "kernelgate.db", History::IfAbsent::Create);
  std::vector<HistoryRun> records;
  for (int night = 0; night < runs; ++night) {
    records.emplace_back(to_history_run(project.night(night, 2), {})).key =
        fingerprint(std::to_string(night));
    if (records.size() == 32 || night + 1 == runs) history.add(std::exchange(records, {}));
  }
  const Run next = project.night(runs, 5);
  write_run(folder / "run.json", next);
  std::string suite = "version: 1\ntargets: {mi300x: {}}\nworkloads:\n";
  for (const auto& workload : next.workloads)
    suite += fmt::format("  - {{name: {}, command: [model]}}\n", workload.id);
  write_file(folder / "kernelgate.yaml", suite);
}

}  // namespace
}  // namespace kernelgate

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    kernelgate::make_history(arguments.at(0), std::stoi(arguments.at(1)),
                             argc > 3 ? std::stoul(arguments[2]) : 42);
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\nusage: make_history FOLDER RUNS [WORKLOADS]\n", error.what());
    return 2;
  }
}
