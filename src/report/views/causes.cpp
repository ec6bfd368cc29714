#include "report/views/causes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/kernel_name.h"
#include "report/views/phrases.h"
#include "util/parsing/numbers.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// In the order in which causes are told.
enum class Gravity { Red, Undecided, Accepted, Warning, Remark };

enum class Kind {
  Failure,
  Accuracy,
  Kernel,
  Spread,
  Host,
  Metric,
  Unconfirmed,
  AlsoAccepted,
  Note,
  Reason
};

struct Symptom {
  const WorkloadResult* workload = nullptr;
  const KernelResult* kernel = nullptr;
  const MetricResult* metric = nullptr;
  const std::string* note = nullptr;
};

/// The symptoms that one sentence speaks of.
struct Cause {
  Gravity gravity = Gravity::Red;
  Kind kind = Kind::Reason;
  std::vector<Symptom> symptoms;     ///< The worst first.
  std::vector<Symptom> unconfirmed;  ///< Further workloads in which the kernel only looks slower.
};

double added_ns(const KernelResult& kernel) {
  return kernel.weight * std::max(kernel.delta_ns - kernel.offset_ns, 0.0);
}

/// The blamed kernels that have a fair share of what all blamed kernels added.
std::vector<const KernelResult*> leading_kernels(const WorkloadResult& workload) {
  constexpr double kFairShare = 0.15;
  double sum_ns = 0;
  for (const KernelResult& kernel : workload.kernels)
    sum_ns += kernel.is_blamed() ? added_ns(kernel) : 0;
  std::vector<const KernelResult*> leading;
  for (const KernelResult& kernel : workload.kernels) {
    if (kernel.is_blamed() && (leading.empty() || added_ns(kernel) >= kFairShare * sum_ns))
      leading.push_back(&kernel);
  }
  return leading;
}

/// Null if no kernel of the total added any time.
const KernelResult* most_added(const WorkloadResult& workload) {
  const KernelResult* most = nullptr;
  for (const KernelResult& kernel : workload.kernels) {
    if (kernel.status != Status::Ignored &&
        added_ns(kernel) > (most == nullptr ? 0 : added_ns(*most)))
      most = &kernel;
  }
  return most;
}

/// Sorts the workloads' symptoms into causes.
class Causes {
 public:
  explicit Causes(const Report& report) {
    std::vector<const WorkloadResult*> gated;
    for (const WorkloadResult& workload : report.workloads) {
      // The kernels that turn an architecture red have sentences of their own.
      if (workload.gate && (workload.kernel_counts.empty() || !workload.fails()))
        gated.push_back(&workload);
    }
    std::ranges::stable_sort(gated, std::greater(), [](const WorkloadResult* workload) {
      return std::pair(workload->fails(), -deciding_change(*workload));
    });
    for (const WorkloadResult* workload : gated) add_symptoms(*workload, report.verdict);
    std::ranges::stable_sort(causes_, {}, [](const Cause& cause) {
      return std::tuple(cause.gravity, std::min(cause.kind, Kind::Kernel),
                        -std::ssize(cause.symptoms) - std::ssize(cause.unconfirmed));
    });
  }

  [[nodiscard]] const std::vector<Cause>& all() const { return causes_; }

 private:
  void add(Gravity gravity, Kind kind, const std::string& subject, Symptom symptom) {
    // Workloads that are accepted for different reasons are told apart.
    const std::string reason = gravity == Gravity::Accepted ? symptom.workload->reason : "";
    const auto [entry, is_new] =
        index_.try_emplace({gravity, kind, subject, reason}, causes_.size());
    if (is_new) causes_.push_back({gravity, kind});
    causes_[entry->second].symptoms.push_back(symptom);
  }

  void add_symptoms(const WorkloadResult& workload, Verdict verdict) {
    for (const std::string& note : workload.notes) {
      if (note.starts_with("⚠️ "))
        add(Gravity::Warning, Kind::Note, note, {.workload = &workload, .note = &note});
    }
    if (workload.is_inaccurate())
      add(Gravity::Red, Kind::Accuracy,
          failure_cause(workload.accuracy_message, workload.accuracy_log_tail), {&workload});
    if (workload.has_new_failure()) {
      add(Gravity::Red, Kind::Failure, failure_cause(workload.reason, workload.log_tail),
          {&workload});
    } else if (workload.status == Status::Regressed) {
      add_slowdown(Gravity::Red, workload);
    } else if (workload.is_unconfirmed_loss()) {
      add_unconfirmed(workload);
    } else if (workload.undecided() ||
               (workload.status == Status::New && verdict == Verdict::Inconclusive)) {
      add(Gravity::Undecided, Kind::Reason, workload.only_noise ? "" : workload.reason,
          {&workload});
    } else if (workload.flags.contains(Flag::Accepted)) {
      add_slowdown(Gravity::Accepted, workload);
    } else if (workload.status == Status::Error) {
      add(Gravity::Remark, Kind::Failure, failure_cause(workload.reason, workload.log_tail),
          {&workload});
    } else if (workload.flags.contains(Flag::StaleBaseline)) {
      add(Gravity::Remark, Kind::Reason, workload.reason, {&workload});
    }
  }

  void add_slowdown(Gravity gravity, const WorkloadResult& workload) {
    if (workload.count_rose) return add(gravity, Kind::Reason, workload.reason, {&workload});
    const auto leading = leading_kernels(workload);
    if (gravity == Gravity::Accepted) add_further_metrics(workload);
    for (const KernelResult* kernel : leading)
      add(gravity, Kind::Kernel, kernel_stem(kernel->name), {&workload, kernel});
    if (!leading.empty()) return;
    const MetricResult* metric = deciding_metric(workload);
    const auto is_slow_total = [](const MetricResult& each) {
      return (each.name == kKernelTime || each.name == kTotalKernelTime) &&
             (each.status == Status::Regressed || each.accepted);
    };
    if (metric == nullptr || !metric->change || (workload.sweep && gravity == Gravity::Red)) {
      add(gravity, Kind::Reason, workload.reason, {&workload});
    } else if (const KernelResult* most = most_added(workload);
               most != nullptr && std::ranges::any_of(workload.metrics, is_slow_total)) {
      add(gravity, Kind::Spread, metric->name, {&workload, most});
    } else {
      add(gravity, workload.host_is_cause() ? Kind::Host : Kind::Metric, metric->name, {&workload});
    }
  }

  /// The table shows one metric of a workload, and nothing else that is accepted may stay folded.
  void add_further_metrics(const WorkloadResult& workload) {
    const MetricResult* shown = deciding_metric(workload);
    for (const MetricResult& metric : workload.metrics) {
      if (metric.accepted && &metric != shown && metric_label(metric.name) == metric.name)
        add(Gravity::Remark, Kind::AlsoAccepted, "", {.workload = &workload, .metric = &metric});
    }
  }

  void add_unconfirmed(const WorkloadResult& workload) {
    const KernelResult* most = most_added(workload);
    const auto same = most == nullptr || most->status != Status::Inconclusive
                          ? index_.end()
                          : index_.find({Gravity::Red, Kind::Kernel, kernel_stem(most->name), ""});
    if (same == index_.end()) return add(Gravity::Undecided, Kind::Unconfirmed, "", {&workload});
    causes_[same->second].unconfirmed.push_back({&workload, most});
  }

  std::vector<Cause> causes_;
  std::map<std::tuple<Gravity, Kind, std::string, std::string>, size_t> index_;
};

/// One or two workloads by name, and more by their number.
Text workloads_text(const Cause& cause) {
  std::set<const WorkloadResult*> workloads;
  for (const Symptom& symptom : cause.symptoms) workloads.insert(symptom.workload);
  const std::string& first = (*workloads.begin())->id;
  const std::string& last = (*workloads.rbegin())->id;
  if (workloads.size() == 1) return name_text(first);
  if (workloads.size() > 2 || first == last)
    return count_of(workloads.size(),
                    (*workloads.begin())->target == kCodeTarget ? "architecture" : "workload");
  return name_text(first) + " and " + name_text(last);
}

/// "92% of the added kernel time", or empty if gains elsewhere make a share hard to read.
std::string share_text(const Symptom& symptom) {
  const double total_ns = symptom.workload->kernel_time().value_or(TimeChange{}).delta_ns;
  constexpr double kLittleMore = 1.1;
  double blamed_ns = 0;
  for (const KernelResult& kernel : symptom.workload->kernels)
    blamed_ns += kernel.is_blamed() && kernel.phase.empty() ? kernel.delta_ns : 0;
  if (total_ns <= 0 || blamed_ns > kLittleMore * total_ns || !symptom.kernel->phase.empty())
    return "";
  const double percent = std::round(100 * symptom.kernel->delta_ns / total_ns);
  return fmt::format("{} of the added kernel time",
                     percent >= 100 ? "all" : fmt::format("{}%", percent));
}

/// "40% to 50% slower". Empty if the kernel is new wherever it is.
std::string kernel_change(const std::vector<Symptom>& symptoms) {
  std::set<double> changes;
  for (const Symptom& symptom : symptoms) {
    if (const auto change = speed_change_of(symptom.kernel->base_ns, symptom.kernel->new_ns))
      changes.insert(*change);
  }
  return changes.empty() ? "" : range_phrase(*changes.begin(), *changes.rbegin(), time_metric());
}

Text kernel_sentence(const Cause& cause) {
  const Symptom& worst = cause.symptoms.front();
  const KernelResult& kernel = *worst.kernel;
  const KernelLabels labels = kernel_labels(*worst.workload);
  std::set<std::string> names;
  for (const Symptom& symptom : cause.symptoms) names.insert(symptom.kernel->name);
  const std::string change = kernel_change(cause.symptoms);
  Text text = labels.at(kernel.name) + phase_suffix(kernel.phase);
  text = text + (names.size() == 1
                     ? " is "
                     : fmt::format(" and {} of it are ", count_of(names.size() - 1, "variant")));
  text = text + (change.empty() ? "new" : change);
  text = text + " in " + workloads_text(cause);
  if (cause.symptoms.size() == 1) {
    const std::string share = share_text(worst);
    text = text + fmt::format(" ({}{}{})", format_signed_ns(kernel.delta_ns),
                              share.empty() ? "" : ", ", share);
  }
  if (!cause.unconfirmed.empty()) {
    const std::string look = kernel_change(cause.unconfirmed);
    text = text + fmt::format(", and looks {} in {} more, unconfirmed",
                              look.empty() ? "costly" : look, cause.unconfirmed.size());
  }
  const Text differences = change.empty() ? Text() : kernel_differences(kernel, labels);
  if (differences.spans.empty()) return text;
  const bool is_common = std::ranges::all_of(cause.symptoms, [&](const Symptom& symptom) {
    return kernel_differences(*symptom.kernel, labels).plain() == differences.plain();
  });
  return text + (is_common ? Text(": ") : "; in " + name_text(worst.workload->id) + ": ") +
         differences;
}

/// "p99 is 6% to 9% slower in 3 workloads".
Text metric_sentence(const Cause& cause) {
  const MetricResult& worst = *deciding_metric(*cause.symptoms.front().workload);
  const double mildest = deciding_change(*cause.symptoms.back().workload);
  return fmt::format("{} is {} in ", metric_subject(worst.name),
                     range_phrase(mildest, worst.change.value_or(0), worst.metric())) +
         workloads_text(cause);
}

Text reason_sentence(const Cause& cause) {
  const WorkloadResult& first = *cause.symptoms.front().workload;
  const bool is_common = first.reason == cause.symptoms.back().workload->reason;
  return workloads_text(cause) +
         (is_common ? Text() : " are too noisy to judge. For " + name_text(first.id)) + ": " +
         with_full_stop(first.reason);
}

Text also_accepted_sentence(const Cause& cause) {
  const MetricResult& worst = *std::ranges::min(cause.symptoms, {}, [](const Symptom& each) {
                                 return each.metric->change;
                               }).metric;
  return "Also accepted in " + workloads_text(cause) +
         fmt::format(
             ": {} is {}{}.", metric_subject(worst.name),
             change_phrase(worst.change.value_or(0), worst.metric()),
             cause.symptoms.size() > 1
                 ? ", and " + count_of(cause.symptoms.size() - 1, "other figure") + " lost less"
                 : "");
}

/// A failure's message, and the last line of its log if that adds something.
Text failure_text(const std::string& message, const std::string& log_tail) {
  const std::string_view log = trim(log_tail);
  const std::string_view last = trim(log.substr(log.rfind('\n') + 1));
  const Text text = with_full_stop(message.empty() ? "" : ": " + message);
  return contains(message, last) ? text : text + " The log ends with " + code_text(last) + ".";
}

Text sentence(const Cause& cause) {
  const Symptom& first = cause.symptoms.front();
  const WorkloadResult& workload = *first.workload;
  const bool is_one = cause.symptoms.size() == 1;
  switch (cause.kind) {
    case Kind::Failure:
      return workloads_text(cause) + " failed to run" +
             failure_text(workload.reason, workload.log_tail);
    case Kind::Accuracy:
      return workloads_text(cause) + " failed the accuracy check" +
             failure_text(workload.accuracy_message, workload.accuracy_log_tail);
    case Kind::Kernel:
      return kernel_sentence(cause) + ".";
    case Kind::Spread:
      return metric_sentence(cause) + ". No kernel stands out, and " +
             kernel_labels(workload).at(first.kernel->name) + " adds the most.";
    case Kind::Host:
      return metric_sentence(cause) +
             ". The kernels did not slow down with it, so the host or the launches are the cause.";
    case Kind::Metric:
      return is_one && cause.gravity == Gravity::Red ? reason_sentence(cause)
                                                     : metric_sentence(cause) + ".";
    case Kind::Unconfirmed:
      return workloads_text(cause) + (is_one ? " looks" : " look") +
             " slower too. That was not confirmed, because the job was red already.";
    case Kind::AlsoAccepted:
      return also_accepted_sentence(cause);
    case Kind::Note:
      return workloads_text(cause) + ":" + first.note->substr(first.note->find(' '));
    case Kind::Reason:
      break;
  }
  return reason_sentence(cause);
}

Text acceptance_text(const WorkloadResult& workload) {
  const auto& trailer = workload.acceptance;
  if (!trailer) return " The baseline that this change brings accepts that.";
  return fmt::format(" Commit {} accepts a loss of up to {}: {}", short_commit(trailer->commit),
                     format_percent(trailer->most), with_full_stop(trailer->reason));
}

}  // namespace

std::vector<Text> cause_sentences(const Report& report) {
  std::vector<Text> sentences;
  const Causes causes(report);
  for (const Cause& cause : causes.all()) {
    const WorkloadResult& first = *cause.symptoms.front().workload;
    Text text = (cause.gravity == Gravity::Remark    ? "➖"
                 : cause.gravity == Gravity::Warning ? "⚠️"
                                                     : workload_mark(first)) +
                " " + sentence(cause);
    if (cause.gravity == Gravity::Accepted && cause.kind != Kind::Reason)
      text = text + acceptance_text(first);
    sentences.push_back(std::move(text));
  }
  return sentences;
}

}  // namespace kernelgate
