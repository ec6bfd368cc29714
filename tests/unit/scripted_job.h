#pragma once

// A job of the gate whose executions a test scripts, so that no process runs.

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "gate/baselines/measure_run.h"
#include "gate/check/check.h"
#include "gate/compare/compare.h"

namespace kernelgate {

/// What one build does for a request. `nth` counts its earlier executions of that kind.
using Program = std::function<Sample(const Request& request, int nth)>;

/// The nanoseconds that each kernel takes in one iteration.
using KernelTimes = std::map<std::string, double>;

inline Sample rate_sample(double rate, const KernelTimes& kernels = {}) {
  Sample sample{.seconds = 10, .metrics = {{"rate", rate}}};
  if (kernels.empty()) return sample;
  Profile steady{.window = {Window::Kind::Steady}, .iterations = 1};
  for (const auto& [name, ns] : kernels) steady.kernels[name] = {1, ns};
  sample.whole = steady.divided(0.1);
  sample.whole->window = {};
  sample.whole->iterations.reset();
  sample.windowed = steady;
  sample.windowed->iterations = 10;
  return sample;
}

inline Sample crash(const std::string& last_line = "RuntimeError: out of bounds") {
  return {Outcome::Error, "the command exited with status 1", last_line};
}

inline Sample missing_file() {
  Sample sample = crash("model.onnx: No such file or directory");
  sample.suspect = Suspect::Setup;
  return sample;
}

inline Sample wrong_answer() {
  return {Outcome::Inaccurate, "FAILED", "FAILED"};
}

/// Gives the samples in turn, and then starts over. Its accuracy check gives `accuracy` likewise.
inline Program cycling(const std::vector<Sample>& samples,
                       const std::vector<Sample>& accuracy = {{}}) {
  return [=](const Request& request, int nth) {
    const auto& turns = request.purpose == Purpose::Accuracy ? accuracy : samples;
    return turns[static_cast<size_t>(nth) % turns.size()];
  };
}

inline Program always(const Sample& sample, const Sample& accuracy = {}) {
  return cycling({sample}, {accuracy});
}

inline Program steady(double rate, const KernelTimes& kernels = {}) {
  return always(rate_sample(rate, kernels));
}

/// Is `before` for the first executions of each kind, and `after` from then on.
inline Program switching(const Program& before, int executions, const Program& after) {
  return [=](const Request& request, int nth) {
    return (nth < executions ? before : after)(request, nth);
  };
}

/// One workload, `w`. Its baseline, its base and the change all give a rate of 100 until a test
/// says otherwise.
struct ScriptedJob {
  CheckJob job{{.origin = {.commit = "2222222", .date = "2026-02-01T00:00:00Z", .target = "cpu"}}};
  Program recorded = steady(100);  ///< What the baseline was taken of. Empty for no baseline.
  Program base = steady(100);
  Program now = steady(100);
  Program control = steady(100);
  BaseBuild base_build{BaseBuild::State::Ready, "1111111"};
  /// Runs after the baselines are taken, and before the check.
  std::function<void(CheckJob&)> edit = [](CheckJob&) {};

  int base_builds = 0;
  std::vector<Request> requests;

  ScriptedJob() {
    Workload& only = job.workloads.emplace_back();
    only.id = only.name = "w";
    only.command.words = {"./bench"};
    only.definition = {{"command", "./bench"}};
    only.metrics = {{"rate", "items/s"}};
    only.profiler = Profiler::None;
  }

  Workload& workload() { return job.workloads.front(); }

  void profile(Profiling profiling = Profiling::Combined) {
    workload().profiler = Profiler::Rocprofv3;
    workload().profiling = profiling;
  }

  void add_accuracy_check() { workload().accuracy = AccuracyCheck{{{"./verify"}}}; }

  void add_control() {
    job.control = workload();
    job.control->id = job.control->name = kControlId;
  }

  void remove_base() { base_build = {}; }

  /// What `kernelgate run` would store for a build.
  [[nodiscard]] Run run_of(const Program& program) const {
    std::map<std::pair<std::string, Purpose>, int> counts;
    return measure_run(job, {}, [&](const Request& request) {
      const int nth = counts[{request.workload->id, request.purpose}]++;
      return request.workload->id == kControlId ? rate_sample(100) : program(request, nth);
    });
  }

  CheckResult check() {
    job.precedents.baselines.clear();
    const Origin origin{.commit = "0000000", .date = "2026-01-01", .target = "cpu"};
    for (const WorkloadRun& run : recorded ? run_of(recorded).workloads : Run().workloads)
      job.precedents.baselines[run.id] = baseline_of(run, origin, Rules(job.policy, run, "cpu"));
    edit(job);

    requests.clear();
    std::map<std::tuple<std::string, Side, Purpose>, int> counts;
    const auto execute = [&](const Request& request) {
      requests.push_back(request);
      const int nth = counts[{request.workload->id, request.side, request.purpose}]++;
      if (request.workload->id == kControlId) return control(request, nth);
      return (request.side == Side::Base ? base : now)(request, nth);
    };
    return kernelgate::check(job, {execute, [&] {
                                     ++base_builds;
                                     return base_build;
                                   }});
  }

  /// What `kernelgate compare` says of a run of the base and a run of the change.
  [[nodiscard]] Report compare() const {
    const auto side = [&](const Program& program) {
      const Run run = run_of(program);
      return Results{run.origin, run.workloads};
    };
    return kernelgate::compare(side(base), side(now), job.policy);
  }
};

}  // namespace kernelgate
