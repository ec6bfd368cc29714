#include "gate/check/assessor.h"

#include <algorithm>

#include "gate/baselines/gate_changes.h"
#include "gate/decide/constants.h"
#include "gate/decide/quantity_index.h"
#include "gate/disturbance.h"

namespace kernelgate {
namespace {

using namespace decision;

/// Gives the quantities against the base the baseline's level and noise.
void add_stored_levels(std::vector<Quantity>& paired, const Findings& against_baseline) {
  QuantityIndex stored;
  for (const Finding& finding : against_baseline) stored.add(finding.quantity);
  for (Quantity& quantity : paired) {
    const Quantity* same = stored.same_as(quantity);
    if (same == nullptr) continue;
    // The two comparisons may pad a kernel differently, so the level is carried over as a distance.
    quantity.stored = quantity.now.back() - (same->now.back() - *same->stored);
    quantity.stored_noise = same->stored_noise;
    quantity.stored_executions = same->stored_executions;
    quantity.daily_noise = same->daily_noise;
  }
}

Findings undecided(std::vector<Quantity> quantities) {
  Findings findings;
  findings.reserve(quantities.size());
  for (Quantity& quantity : quantities) findings.push_back({std::move(quantity)});
  return findings;
}

/// With no witness, a steady neighbour or a clock cap would look just like a slowdown.
bool gpu_state_differs(const Baseline& baseline, std::span<const Sample> samples) {
  const std::string usual = baseline.typical.machine.value_or(MachineState{}).performance_level;
  const auto differs = [&](const Sample& sample) {
    const std::string level = sample.machine.value_or(MachineState{}).performance_level;
    return gpu_was_busy(sample) || (!usual.empty() && !level.empty() && level != usual);
  };
  return too_disturbed(std::ranges::count_if(samples, differs), std::ssize(samples));
}

/// Whether the workload's first execution was far slower than its baseline and the machine explain.
bool began_slow(const WorkloadCheck& check, const Machine& machine) {
  const Findings& stored = check.series.front().baseline_findings();
  if (stored.empty() || !stored[0].quantity.overall()) return false;
  const Quantity& quantity = stored[0].quantity;
  return quantity.now[0] - *quantity.stored - machine.shift > 2 * quantity.limit;
}

/// How often the control is slow, or else how often the other workloads, the baseline's executions
/// and executions at large are.
SlowCount usually_slow(const WorkloadCheck& check, const ExecutionSeries& series,
                       SlowCount others) {
  if (series.control.size() >= kFewestWitnesses && !series.findings.empty()) {
    const double from = std::ranges::min(series.control) + 2 * series.findings[0].quantity.limit;
    const auto slow =
        std::ranges::count_if(series.control, [&](double each) { return each > from; });
    return {static_cast<size_t>(slow), series.control.size()};
  }
  constexpr size_t kOthers = 20;
  SlowCount count{others.slow + static_cast<size_t>(kSlowedChance * kOthers), others.all + kOthers};
  if (check.baseline == nullptr) return count;
  count.slow += static_cast<size_t>(check.baseline->disturbed);
  count.all += static_cast<size_t>(check.baseline->disturbed + check.baseline->executions);
  return count;
}

}  // namespace

const Finding* worst_undecided(const ExecutionSeries& series) {
  const Finding* worst = nullptr;
  const auto urgency = [](const Finding& finding) {
    return finding.quantity.growth ? 1 : finding.shift.chance;
  };
  for (const Finding& finding : series.findings) {
    if (finding.gates() && finding.decision == Decision::Undecided &&
        finding.doubt != Doubt::Hopeless &&
        (worst == nullptr || urgency(finding) > urgency(*worst)))
      worst = &finding;
  }
  return worst;
}

void Assessor::compare(const WorkloadCheck& check, ExecutionSeries& series) const {
  const Workload& workload = *check.workload;
  auto quantities = check.baseline == nullptr
                        ? std::vector<Quantity>{}
                        : quantities_of(workload, check.rules, *check.baseline, series.now);
  series.against_baseline.clear();
  if (!series.base.empty()) {
    series.against_baseline =
        kernelgate::decide(std::move(quantities), {.machine = reading_.machine});
    quantities = quantities_of(workload, check.rules, series.base, series.now);
    add_stored_levels(quantities, series.against_baseline);
  }
  series.findings = undecided(std::move(quantities));
}

bool Assessor::read_machine() {
  std::vector<PeerReading> peers;
  for (const WorkloadCheck& check : checks_) {
    const ExecutionSeries& series = check.series.front();
    const Findings& stored = series.baseline_findings();
    if (check.abandoned || stored.empty() || !stored[0].quantity.overall()) continue;
    const bool is_paired = !series.base.empty() && !series.findings.empty() &&
                           series.findings[0].quantity.same_as(stored[0].quantity);
    peers.push_back(
        reading_of(stored[0].quantity, is_paired ? &series.findings[0].quantity : nullptr));
  }
  const bool may_have_base = sampler_.may_have_base();
  const auto& control = sampler_.control().shifts();
  // A base is the better witness, but until it is built only the control shows a faster machine.
  const bool has_base = may_have_base && sampler_.base_build();
  const MachineReading fresh = kernelgate::read_machine(
      peers, has_base ? std::span<const double>() : control, may_have_base);
  const bool has_changed = std::abs(fresh.machine.shift - reading_.machine.shift) +
                                   std::abs(fresh.machine.scatter - reading_.machine.scatter) >
                               0.001 ||
                           fresh.is_unclear != reading_.is_unclear;
  if (has_changed) reading_ = fresh;
  reading_.wants_witness = fresh.wants_witness;
  return has_changed;
}

bool Assessor::needs_witness(const WorkloadCheck& check, const ExecutionSeries& series) const {
  if (job_.pairing.always || job_.pairing.forced.contains(check.workload->id) ||
      series.baseline_findings().empty())
    return true;
  const std::span stored(&check.baseline->typical, 1);
  return (series.purpose == Purpose::Kernels && !capture_doubts(stored, series.now).empty()) ||
         (&series == check.series.data() &&
          !unmeasured_memory(check.rules, stored, series.now).empty()) ||
         !lost_rows(metrics_of(*check.baseline, {}), stored, series.now, check.rules).empty();
}

std::optional<Side> Assessor::side_that_owes(const WorkloadCheck& check,
                                             const ExecutionSeries& series) const {
  const auto least = static_cast<size_t>(job_.pairing.least_rounds);
  const size_t own = series.now.size() - series.estimated();
  const bool is_paired = !check.witness || check.witness == Witness::Base;
  const size_t fewest = needs_witness(check, series) ? std::max(least, kFewestAtEnd) : 0;
  const bool base_owes = is_paired && series.base.size() < fewest;
  if (own < least && (!base_owes || own <= series.base.size())) return Side::New;
  return base_owes ? std::optional(Side::Base) : std::nullopt;
}

int Assessor::budget_of(const WorkloadCheck& check) const {
  const int rounds = std::max(job_.policy.budget.rounds, job_.pairing.least_rounds);
  return check.witness == Witness::None ? rounds : 2 * rounds;
}

// Each workload's losses count against all others, so that the product over the innocent workloads
// is one martingale, and the false-alarm rate need not be divided among the suspects.
bool Assessor::has_won_bets(const WorkloadCheck& check) const {
  double evidence = check.wealth;
  for (const WorkloadCheck& other : checks_)
    evidence *= &other == &check ? 1 : std::min(other.wealth, 1.0);
  return evidence * job_.false_alarm_rate() >= 1;
}

double Assessor::first_suspects() const {
  double suspects = 0;
  for (const WorkloadCheck& check : checks_) {
    for (const ExecutionSeries& series : check.series) {
      for (const Finding& finding : series.baseline_findings()) {
        const Quantity& quantity = finding.quantity;
        if (!quantity.growth && quantity.now[0] - *quantity.stored > quantity.limit / 2) ++suspects;
      }
    }
  }
  return std::max(suspects, 1.0);
}

Circumstances Assessor::circumstances_of(const WorkloadCheck& check,
                                         const ExecutionSeries& series) const {
  const bool has_base = check.witness.value_or(Witness::Base) == Witness::Base;
  const int for_gain = has_base ? kExecutionsForGain : kRepeatsForGain;
  SlowCount others;
  for (const WorkloadCheck& other : checks_) {
    if (&other == &check || other.baseline == nullptr) continue;
    others.slow += began_slow(other, reading_.machine) ? 1 : 0;
    ++others.all;
  }
  Circumstances circumstances{.machine = reading_.machine,
                              .may_be_stale = has_base,
                              .job_risk = job_.false_alarm_rate(),
                              .risk = job_.false_alarm_rate() / static_cast<double>(checks_.size()),
                              .usually_slow = usually_slow(check, series, others),
                              .spent = std::min((series.spent + 1.0) / (budget_of(check) + 1), 1.0),
                              .has_seen_enough_of_gain = check.witness && series.spent >= for_gain};
  if (!series.base.empty())
    circumstances.accepted = accepted_quantities(job_.precedents, check, series.base);
  // A red rests on executions without the profiler, and on the best witness that there is.
  if (series.estimated() > 0 || !check.witness || (has_base && series.base.empty()))
    return circumstances;
  if (check.witness == Witness::None) {
    circumstances.proof = Proof::Steadiness;
    circumstances.suspects = first_suspects();
  } else if (has_won_bets(check)) {
    circumstances.proof = Proof::Bets;
  }
  return circumstances;
}

void Assessor::weigh(const WorkloadCheck& check, ExecutionSeries& series, bool is_last) const {
  Circumstances circumstances = circumstances_of(check, series);
  if (is_last) circumstances.spent = 1;
  std::optional<Doubt> doubt;
  if (check.witness == Witness::Control && reading_.is_unclear) doubt = Doubt::MachineMoved;
  if (check.witness == Witness::None && check.baseline != nullptr &&
      gpu_state_differs(*check.baseline, series.now))
    doubt = Doubt::GpuState;
  if (doubt) circumstances.proof = Proof::None;

  std::vector<Quantity> quantities;
  quantities.reserve(series.findings.size());
  for (Finding& finding : series.findings) quantities.push_back(std::move(finding.quantity));
  series.findings = kernelgate::decide(std::move(quantities), circumstances);
  for (Finding& finding : series.findings) {
    if (doubt && finding.decision == Decision::Undecided) finding.doubt = *doubt;
  }
}

void Assessor::decide(WorkloadCheck& check, bool is_last) const {
  for (ExecutionSeries& series : check.series) {
    if (!series.open) continue;
    weigh(check, series, is_last);
    const bool is_decided =
        overall_decision(series.findings) == Decision::Slower || worst_undecided(series) == nullptr;
    series.open = !is_decided || side_that_owes(check, series);
  }
  if (!check.is_red()) return;
  for (ExecutionSeries& series : check.series) series.open = false;
}

}  // namespace kernelgate
