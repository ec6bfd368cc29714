#include "gate/check/check.h"

#include <algorithm>
#include <random>

#include "gate/baselines/gate_changes.h"
#include "gate/check/check_result.h"
#include "gate/check/sampler.h"
#include "gate/verdict/comparable.h"
#include "gate/verdict/lost_rows.h"
#include "stats/descriptive.h"

namespace kernelgate {
namespace {

/// Profiled rounds that a red workload gets even when its kernels are no suspects.
constexpr size_t kRoundsToExplain = 3;
constexpr size_t kFewestForMedian = 3;

struct Suspect {
  Trial* trial;
  Track* track;
};

bool is_decided_red(const Trial& trial) {
  return std::ranges::any_of(trial.tracks, [](const Track& track) {
    return !track.open && overall_call(track.findings) == Call::Slower;
  });
}

bool any_leans_slower(const Findings& findings) {
  return std::ranges::any_of(findings, [](const Finding& finding) {
    return finding.measure.gates && finding.leans_slower();
  });
}

class Check {
 public:
  Check(const Job& job, const Lab& lab) : job_(job), examiner_(job, lab), random_(job.seed) {
    for (const Workload& workload : job.workloads) trials_.push_back(begin_trial(workload));
  }

  Checked run() {
    for (Trial& trial : trials_) screen_trial(trial);
    baselines_acquit_ = !machine_got_faster();
    close_acquitted();
    screening_seconds_ = examiner_.attempts().seconds();
    look_again();
    look_again();
    confirm();
    for (Trial& trial : trials_) profile_if_red(trial);
    return conclude(job_, trials_, examiner_, out_of_time());
  }

 private:
  [[nodiscard]] Trial begin_trial(const Workload& workload) const {
    Trial trial{.workload = &workload,
                .rules = Rules(job_.policy, workload, job_.origin.target),
                .record = {workload}};
    for (const Purpose purpose : screening_purposes(workload)) trial.tracks.push_back({purpose});
    const auto stored = job_.baselines.find(workload.id);
    if (stored == job_.baselines.end()) return trial;
    trial.differences = definition_differences(stored->second, workload);
    for (auto& difference : gpu_differences(stored->second.origin, {}, job_.origin, {}))
      trial.differences.push_back(std::move(difference));
    if (trial.differences.empty() && stored->second.typical.ok()) trial.baseline = &stored->second;
    return trial;
  }

  void screen_trial(Trial& trial) {
    for (Track& track : trial.tracks) {
      if (!track.open || !examiner_.measure(trial, track) || trial.baseline == nullptr) continue;
      trial.differences = gpu_differences({}, {&trial.baseline->typical, 1}, {}, track.now);
      if (!trial.differences.empty()) trial.baseline = nullptr;
    }
    examiner_.check_accuracy(trial);
    for (Track& track : trial.tracks) compare_with_baseline(trial, track);
  }

  static void compare_with_baseline(const Trial& trial, Track& track) {
    if (trial.baseline != nullptr)
      track.against_baseline =
          screen(measures_of(*trial.workload, trial.rules, *trial.baseline, track.now));
    if (track.basis == Witness::None) track.findings = track.against_baseline;
  }

  /// A machine that is faster than when the baselines were taken would hide a slowdown from them.
  bool machine_got_faster() {
    std::vector<double> shifts;  // In tolerances.
    double tightest = std::numeric_limits<double>::infinity();
    for (const Trial& trial : trials_) {
      const Findings& findings = trial.tracks.front().against_baseline;
      if (findings.empty() || !findings[0].measure.overall()) continue;
      shifts.push_back(findings[0].shift.size.value / findings[0].measure.limit);
      tightest = std::min(tightest, findings[0].measure.limit);
    }
    if (shifts.empty()) return false;
    return examiner_.read_control().value_or(0) < -tightest / 2 ||
           (shifts.size() >= kFewestForMedian && median(shifts) < -0.5);
  }

  [[nodiscard]] bool always_pairs(const Trial& trial) const {
    return job_.always_pair || job_.doubted.contains(trial.workload->id);
  }

  [[nodiscard]] bool baseline_may_acquit(const Trial& trial) const {
    const bool must_pair = always_pairs(trial) && trial.witness == Witness::Base;
    return trial.baseline != nullptr && !must_pair &&
           (baselines_acquit_ || (confirming_ && trial.witness == Witness::None));
  }

  [[nodiscard]] bool acquitted(const Trial& trial, const Track& track) const {
    return baseline_may_acquit(trial) && (confirming_ || !always_pairs(trial)) &&
           std::ssize(track.now) > job_.least_rounds && !track.against_baseline.empty() &&
           overall_call(track.against_baseline) == Call::Pass &&
           lost_rows(metrics_of(*trial.baseline, {}), {&trial.baseline->typical, 1}, track.now,
                     trial.rules)
               .empty();
  }

  std::vector<Suspect> suspects() {
    std::vector<Suspect> found;
    for (Trial& trial : trials_) {
      for (Track& track : trial.tracks) {
        if (track.open) found.push_back({&trial, &track});
      }
    }
    return found;
  }

  void close_acquitted() {
    for (const auto& [trial, track] : suspects()) track->open = !acquitted(*trial, *track);
  }

  [[nodiscard]] bool out_of_time() const {
    return examiner_.attempts().seconds() - screening_seconds_ >= job_.policy.budget.time_s;
  }

  [[nodiscard]] int rounds() const {
    return std::max(job_.policy.budget.rounds, job_.least_rounds);
  }
  [[nodiscard]] bool must_stop() const {
    return out_of_time() || examiner_.attempts().interrupted();
  }

  /// Most suspects met a passing disturbance, which two more executions show without a base build.
  void look_again() {
    if (rounds() == 0 || job_.always_pair || job_.least_rounds > 0) return;
    for (const auto& [trial, track] : suspects()) {
      if (must_stop() || !track->open || !baseline_may_acquit(*trial) ||
          track->against_baseline.empty())
        continue;
      if (examiner_.measure(*trial, *track)) compare_with_baseline(*trial, *track);
    }
    close_acquitted();
  }

  /// Closes the tracks that have nothing to be compared with.
  void choose_witnesses() {
    confirming_ = true;
    for (Trial& trial : trials_) {
      if (std::ranges::any_of(trial.tracks, &Track::open)) examiner_.choose_witness(trial);
    }
    if (examiner_.attempts().interrupted()) return;
    for (const auto& [trial, track] : suspects()) {
      const bool comparable = trial->witness == Witness::Base || !track->against_baseline.empty();
      track->open = comparable && (trial->witness != Witness::None || !acquitted(*trial, *track));
    }
  }

  void confirm() {
    if (examiner_.attempts().interrupted()) return;
    choose_witnesses();
    if (examiner_.attempts().interrupted()) return;
    Look look{job_.policy.false_alarm_rate, std::max<size_t>(suspects().size(), 1), trials_.size()};
    for (int round = 0; round < rounds() && !look.last; ++round) {
      auto open = suspects();
      if (round % 2 == 1) prepare_again();
      std::shuffle(open.begin(), open.end(), random_);
      for (const auto& [trial, track] : open) {
        const bool witness_first = random_() % 2 == 0;
        if (track->open && !must_stop() && examiner_.measure_round(*trial, *track, witness_first))
          compare_with_baseline(*trial, *track);
      }
      if (open.empty() || examiner_.attempts().interrupted()) return;
      look.last = round + 1 == rounds() || out_of_time();
      for (const auto& [trial, track] : open) {
        if (track->open) decide(*trial, *track, look);
      }
      for (const auto& [trial, track] : open) track->open = track->open && !is_decided_red(*trial);
    }
  }

  /// An autotuner's unlucky pick slows every execution alike, so a slowdown has to outlast several.
  void prepare_again() {
    for (Trial& trial : trials_) {
      const auto leans = [](const Track& track) {
        return track.open &&
               (any_leans_slower(track.findings) || any_leans_slower(track.against_baseline));
      };
      if (!trial.workload->prepare.empty() && std::ranges::any_of(trial.tracks, leans))
        ++trial.preparation;
    }
  }

  void decide(Trial& trial, Track& track, const Look& look) {
    if (track.fresh().empty()) return;
    weigh(trial, track, look);
    if (!trial.workload->prepare.empty() && trial.preparation == 0) {
      for (Finding& finding : track.findings)
        finding.call = finding.call == Call::Slower ? Call::Open : finding.call;
    }
    const Call call = overall_call(track.findings);
    const auto slower_than_base = [](const Finding& finding) {
      return finding.measure.gates && finding.shift.best_gap > finding.measure.limit;
    };
    const bool base_disagrees =
        track.basis == Witness::Base && std::ranges::any_of(track.findings, slower_than_base);
    if (call == Call::Open && !base_disagrees && acquitted(trial, track)) {
      track.findings = track.against_baseline;
      track.basis = Witness::None;
      track.open = false;
    } else if (call != Call::Open && std::ssize(track.fresh()) >= job_.least_rounds) {
      track.open = false;
    }
  }

  void weigh(Trial& trial, Track& track, const Look& look) {
    track.basis = trial.witness;
    if (trial.witness == Witness::Base) {
      auto measures = measures_of(*trial.workload, trial.rules, track.witness, track.fresh());
      for (Measure& measure : measures) {
        for (const Finding& stored : track.against_baseline) {
          if (stored.measure.same_as(measure)) measure.stored_noise = stored.measure.stored_noise;
        }
      }
      track.findings = decide_against_base(std::move(measures), Sampling::Paired, look,
                                           accepted_measures(job_, trial, track.witness));
    } else {
      auto measures = measures_of(*trial.workload, trial.rules, *trial.baseline, track.fresh());
      track.findings =
          decide_against_baseline(std::move(measures), look, control_readings(trial, track));
      if (trial.witness == Witness::None) doubt_if_machine_differs(*trial.baseline, track);
    }
  }

  /// With no witness, a steady neighbour or a clock cap would look just like a slowdown.
  static void doubt_if_machine_differs(const Baseline& baseline, Track& track) {
    const std::string usual = baseline.typical.machine.value_or(MachineState{}).performance_level;
    const auto differs = [&](const Sample& sample) {
      const MachineState machine = sample.machine.value_or(MachineState{});
      return machine.busy || (!usual.empty() && !machine.performance_level.empty() &&
                              machine.performance_level != usual);
    };
    if (2 * std::ranges::count_if(track.fresh(), differs) < std::ssize(track.fresh())) return;
    for (Finding& finding : track.findings) {
      if (finding.call == Call::Slower && finding.measure.kind != Measure::Kind::Growth)
        finding.call = Call::Open;
      finding.doubt = Doubt::GpuState;
    }
  }

  [[nodiscard]] std::optional<ControlReadings> control_readings(const Trial& trial,
                                                                const Track& track) const {
    if (trial.witness != Witness::Control) return std::nullopt;
    ControlReadings readings;
    for (const Sample& sample : track.witness)
      readings.control.push_back(examiner_.control_shift(sample).value_or(0));
    for (const Trial& peer : trials_) {
      for (const Track& peer_track : peer.tracks) {
        for (const Finding& finding : peer_track.against_baseline) {
          if (&peer != &trial && finding.measure.overall())
            readings.peers[finding.measure.name].push_back(finding.shift.size.value);
        }
      }
    }
    return readings;
  }

  /// A red has to name the kernel, so it gets profiled rounds even when the budget is spent.
  void profile_if_red(Trial& trial) {
    if (!is_decided_red(trial) || trial.ended ||
        timing_purposes(*trial.workload).back() != Purpose::Kernels ||
        (trial.tracks.back().purpose == Purpose::Kernels && trial.tracks.size() == 1))
      return;
    if (trial.tracks.back().purpose != Purpose::Kernels)
      trial.tracks.push_back({.purpose = Purpose::Kernels, .open = false});
    if (overall_call(trial.tracks.back().findings) == Call::Slower) return;

    // Works on a copy: whatever goes wrong from here on must not undo the verdict.
    Trial copy = trial;
    Track& track = copy.tracks.back();
    if (track.witness.empty()) track.screened = track.now.size();
    while (track.fresh().size() < kRoundsToExplain) {
      if (examiner_.measure_round(copy, track, random_() % 2 == 0)) continue;
      trial.result.notes.emplace_back("Its kernels could not be profiled" +
                                      (copy.ended ? ": " + copy.result.reason : "") + ".");
      return;
    }
    weigh(copy, track, {job_.policy.false_alarm_rate, 1, trials_.size(), true});
    trial = std::move(copy);
  }

  const Job& job_;
  Examiner examiner_;
  std::mt19937 random_;
  std::vector<Trial> trials_;
  bool baselines_acquit_ = true;
  bool confirming_ = false;
  double screening_seconds_ = 0;
};

}  // namespace

Checked check(const Job& job, const Lab& lab) {
  return Check(job, lab).run();
}

}  // namespace kernelgate
