#include "simulation.h"

#include <cmath>
#include <random>
#include <utility>

#include "gate/baselines/measure_run.h"
#include "gate/check/check.h"

namespace kernelgate {
namespace {

constexpr size_t kWorkloads = 42;
constexpr size_t kControl = kWorkloads;
constexpr int kJobsPerBaseline = 10;
constexpr double kProfilerCost = 0.1;
constexpr double kRegression = 0.06;
constexpr double kKernelRegression = 0.15;
constexpr size_t kGuiltyKernel = 2;  ///< It holds an eighth of the time.

std::string kernel_name(size_t index) {
  return "kernel" + std::string(1, static_cast<char>('A' + index));
}

/// The runner and the two builds on it. Costs are logarithms of time.
class Machine {
 public:
  Machine(const World& world, uint32_t seed) : world_(world), random_(seed) {
    for (size_t i = 0; i <= kWorkloads; ++i) {
      Workload& workload = workloads_.emplace_back();
      workload.id = workload.name = i == kControl ? std::string(kControlId) : std::to_string(i);
      workload.metrics = {{"rate", "", Better::Higher}};
      workload.profiler = world.kernels > 0 && i != kControl ? Profiler::Rocprofv3 : Profiler::None;
      workload.profiling = Profiling::Auto;
      if (world.unlucky_tuning > 0 && i != kControl) workload.prepare.words = {"tune"};
    }
  }

  [[nodiscard]] Job job(Witness witness) const {
    return {{workloads_.begin(), workloads_.end() - 1},
            witness == Witness::Control ? std::optional(workloads_.back()) : std::nullopt};
  }

  void choose_new_models() {
    for (size_t i = 0; i <= kWorkloads; ++i) {
      const double noise = world_.typical_noise * std::exp(world_.noise_variety * normal());
      models_[i] = {.noise = i == kControl ? world_.typical_noise * 2 / 3
                             : i % 10 == 9 ? std::max(noise, 0.015)
                                           : noise};
    }
  }

  void begin_baseline_day() { begin_day(world_.neighbour_at_baseline); }

  /// Returns the workload that the change slows, if it slows one.
  std::optional<size_t> begin_check_day(bool with_regression) {
    begin_day(world_.neighbour);
    for (size_t i = 0; i <= kWorkloads; ++i) {
      models_[i].today += world_.clock_cap * (1 + world_.cap_variety * uniform(-1, 1));
      if (i != kControl && chance(world_.stale_share)) models_[i].today -= std::log(0.91);
    }
    if (with_regression) culprit_ = random_() % kWorkloads;
    return culprit_;
  }

  double cost(size_t index, Side side, int preparation) {
    Model& model = models_[index];
    const auto [tuning, is_new] = model.tunings.try_emplace({side, preparation}, 0);
    if (is_new && index != kControl && chance(world_.unlucky_tuning))
      tuning->second = uniform(0.05, 0.1);
    double cost = model.today + tuning->second + model.noise * noise() + disturbance();
    if (side == Side::New && index == culprit_)
      cost += world_.kernels > 0 ? std::log1p(kKernelRegression / 8) : -std::log1p(-kRegression);
    return cost;
  }

  Sample execute(const Request& request) {
    const size_t index =
        request.workload->id == kControlId ? kControl : std::stoul(request.workload->id);
    const double total = cost(index, request.side, request.preparation);
    culprit_executions_ += index == culprit_ ? 1 : 0;
    if (request.purpose == Purpose::Metrics)
      return {.metrics = {{"rate", 1000 * std::exp(-total)}}};

    // Each kernel takes half the time of the one before, and the small ones are noisier.
    const bool guilty = request.side == Side::New && index == culprit_;
    Profile profile;
    for (size_t k = 0; std::cmp_less(k, world_.kernels); ++k) {
      const auto rank = static_cast<double>(k);
      double ns =
          1e6 * std::exp2(-rank - 1) *
          std::exp(total + 0.003 * std::exp2(rank / 2) * noise() + models_[index].kernel_drift[k]);
      if (guilty)
        ns *= (k == kGuiltyKernel ? 1 + kKernelRegression : 1) / (1 + kKernelRegression / 8);
      profile.kernels[kernel_name(k)] = {10, ns};
    }
    Sample sample{.whole = profile, .windowed = profile};
    sample.windowed->window = {Window::Kind::Steady};
    sample.profiled_metrics["rate"] = 1000 / (std::exp(total) + kProfilerCost);
    return sample;
  }

  [[nodiscard]] int executions() const { return executions_; }
  [[nodiscard]] int culprit_executions() const { return culprit_executions_; }
  uint32_t seed() { return static_cast<uint32_t>(random_()); }

 private:
  struct Model {
    double noise = 0;
    double today = 0;
    std::vector<double> kernel_drift;
    std::map<std::pair<Side, int>, double> tunings;
  };

  void begin_day(World::Neighbour neighbour) {
    const double shared = 0.002 * normal();
    for (Model& model : models_) {
      model = {model.noise, shared + model.noise / 2 * normal()};
      for (int k = 0; k < world_.kernels; ++k) model.kernel_drift.push_back(0.005 * normal());
    }
    culprit_.reset();
    executions_ = culprit_executions_ = 0;
    neighbour_from_ = neighbour == World::Neighbour::Burst ? uniform(0, 25) : 0;
    neighbour_until_ = neighbour == World::Neighbour::Burst    ? neighbour_from_ + uniform(15, 60)
                       : neighbour == World::Neighbour::Always ? INFINITY
                                                               : 0;
  }

  double disturbance() {
    const bool shared = neighbour_from_ <= executions_ && executions_ < neighbour_until_;
    ++executions_;
    if (chance(0.15)) in_slow_spell_ = !in_slow_spell_;
    return (in_slow_spell_ ? world_.slow_spells : 0) +
           (shared && chance(0.72) ? uniform(std::log(1.06), std::log(9)) : 0);
  }

  double normal() { return normal_(random_); }
  double noise() {
    return world_.heavy_tails ? std::student_t_distribution(3.0)(random_) : normal();
  }
  double uniform(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }
  bool chance(double share) { return uniform(0, 1) < share; }

  const World& world_;
  std::mt19937 random_;
  std::normal_distribution<double> normal_;
  std::vector<Workload> workloads_;
  std::array<Model, kWorkloads + 1> models_;
  std::optional<size_t> culprit_;
  int executions_ = 0;
  int culprit_executions_ = 0;
  double neighbour_from_ = 0;
  double neighbour_until_ = 0;
  bool in_slow_spell_ = false;
};

/// `learn` sees the machine before some jobs, and `judge` gives each workload's status in one.
template <typename Learn, typename Judge>
Score score_jobs(Machine& machine, int jobs, Learn learn, Judge judge) {
  Score score{jobs};
  for (int job = 0; job < jobs; ++job) {
    if (job % kJobsPerBaseline == 0) {
      machine.choose_new_models();
      learn();
    }
    const auto culprit = machine.begin_check_day(job % 2 == 1);
    std::vector<Status> statuses = judge(culprit);
    if (culprit) {
      const Status found = std::exchange(statuses[*culprit], Status::Pass);
      ++score.regressions;
      score.culprit_executions += machine.culprit_executions();
      score.caught += found == Status::Regressed ? 1 : 0;
      score.waved_through += found == Status::Pass || found == Status::Improved ? 1 : 0;
    }
    const bool red = std::ranges::count(statuses, Status::Regressed) > 0;
    score.false_reds += red ? 1 : 0;
    if (culprit) continue;
    score.inconclusive += !red && std::ranges::count(statuses, Status::Inconclusive) > 0 ? 1 : 0;
    score.executions += machine.executions();
  }
  return score;
}

}  // namespace

double Score::executions_per_workload() const {
  return executions / clean_jobs() / kWorkloads;
}

Score score_gate(const World& world, Witness witness, int jobs, uint32_t seed) {
  Machine machine(world, seed);
  CheckJob job{machine.job(witness)};
  if (world.automatic) job.policy.tolerances = {{.rate = kAutomatic}};
  const CheckHooks lab{[&](const Request& request) { return machine.execute(request); },
                       [&] {
                         return BaseBuild{witness == Witness::Base ? BaseBuild::State::Ready
                                                                   : BaseBuild::State::Absent};
                       }};
  const auto learn = [&] {
    machine.begin_baseline_day();
    const Run run = measure_run(job, {}, lab.execute);
    for (const WorkloadRun& workload : run.workloads)
      job.precedents.baselines[workload.id] = baseline_of(workload, {}, Rules({}, workload, ""));
  };
  return score_jobs(machine, jobs, learn, [&](std::optional<size_t> culprit) {
    job.seed = machine.seed();
    std::vector<Status> statuses;
    for (const WorkloadResult& result : check(job, lab).report.workloads) {
      const bool misnamed = statuses.size() == culprit && result.status == Status::Regressed &&
                            world.kernels > 0 &&
                            result.kernels.front().name != kernel_name(kGuiltyKernel);
      statuses.push_back(misnamed ? Status::Inconclusive : result.status);
    }
    return statuses;
  });
}

Score score_five_percent_rule(const World& world, int jobs, uint32_t seed) {
  Machine machine(world, seed);
  std::array<double, kWorkloads> stored{};
  const auto rate = [&](size_t index) { return std::exp(-machine.cost(index, Side::New, 0)); };
  const auto learn = [&] {
    machine.begin_baseline_day();
    for (size_t i = 0; i < kWorkloads; ++i) stored.at(i) = rate(i);
  };
  return score_jobs(machine, jobs, learn, [&](std::optional<size_t> /*culprit*/) {
    std::vector<Status> statuses;
    for (size_t i = 0; i < kWorkloads; ++i)
      statuses.push_back(rate(i) < 0.95 * stored.at(i) ? Status::Regressed : Status::Pass);
    return statuses;
  });
}

}  // namespace kernelgate
