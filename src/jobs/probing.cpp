#include "jobs/probing.h"

#include "analysis/inspect.h"
#include "analysis/summarize.h"
#include "capture/probes/read_probes.h"
#include "capture/read.h"
#include "jobs/console.h"
#include "model/kernel_name.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// The capture's steady state, if it has one with HIP calls in it.
std::optional<Summary> steady_calls(const fs::path& capture) {
  try {
    Summary summary = summarize(read_capture(capture), {.window = {Window::Kind::Steady}});
    return summary.iterations && !summary.api_calls.empty() ? std::optional(summary) : std::nullopt;
  } catch (const NoKernels&) {
    return std::nullopt;
  }
}

std::vector<ApiSummary> all_calls(const fs::path& capture) {
  auto calls = read_api_totals(capture);
  if (calls.empty())
    throw Error("{}: no HIP calls; record with rocprofv3 --hip-trace --kernel-trace",
                capture.string());
  return calls;
}

Inspection inspect_host_captures(const std::optional<fs::path>& base, const fs::path& now) {
  const auto after = steady_calls(now);
  const auto before = base ? steady_calls(*base) : Summary{};
  const auto iterations = [](const Summary& summary) {
    return static_cast<double>(summary.iterations.value_or(1));
  };
  const bool steady = before && after;
  Inspection inspection = steady ? inspect_host(before->api_calls, iterations(*before),
                                                after->api_calls, iterations(*after))
                                 : inspect_host(base ? all_calls(*base) : std::vector<ApiSummary>{},
                                                1, all_calls(now), 1);
  inspection.notes.emplace_back(steady ? "Figures are per iteration of the steady state."
                                       : "Figures are for the whole trace, set-up included.");
  inspection.notes.emplace_back(
      "A call that waits, such as a synchronization, also grows when kernels do. For time outside "
      "HIP, run the workload under `rocprof-sys-sample`.");
  return inspection;
}

KernelDetails details_in(const fs::path& capture) {
  KernelDetails details = read_details(capture);
  if (details.empty()) {
    throw Error(
        "{}: no counters, PC samples or thread trace. Record with rocprofv3's --pmc, "
        "--pc-sampling-* or --att "
        "(a small grid can miss the traced compute unit); for HIP calls, give --host",
        capture.string());
  }
  return details;
}

}  // namespace

std::vector<std::string> usual_counters() {
  return {"SQ_WAVES", "GRBM_GUI_ACTIVE", "SQ_INSTS_VALU", "SQ_INSTS_LDS", "FETCH_SIZE"};
}

Inspection inspect_captures(const std::optional<fs::path>& base, const fs::path& now,
                            const InspectionTopic& topic) {
  if (topic.settings.probe == Probe::Host) return inspect_host_captures(base, now);
  return inspect_kernel(base ? details_in(*base) : KernelDetails{}, details_in(now), topic.kernel,
                        topic.base_kernel);
}

Inspection inspect_live(const Workload& workload, bool with_base, InspectionTopic topic,
                        Runner& runner) {
  const TempDir folder(runner.work());
  const auto capture = [&](Side side, const std::string& kernel) {
    fs::path path = folder.path() / name_of(side);
    fs::create_directories(path);
    // rocprofv3 searches the demangled name.
    topic.settings.kernel_regex =
        topic.is_exact
            ? kernel_regex(kernel)
            : replace_all(replace_all(regex_quote(kernel_stem(kernel)), "\\*", ".*"), "\\?", ".");
    tell(fmt::format("{}: {} on the {} side", workload.id, name_of(topic.settings.probe),
                     name_of(side)));
    const Sample sample = runner.probe({&workload, side, Purpose::Kernels, Request::kAsPrepared},
                                       topic.settings, path);
    if (sample.outcome == Outcome::Unavailable) throw RunnerFault("{}", sample.message);
    if (!sample.ok())
      throw Error("{} on the {} side: {}; see {}", workload.id, name_of(side), sample.message,
                  runner.last_log() == nullptr ? "" : runner.last_log()->published().string());
    return path;
  };
  const fs::path now = capture(Side::New, topic.kernel);
  return inspect_captures(
      with_base ? std::optional(capture(Side::Base, topic.base_kernel.value_or(topic.kernel)))
                : std::nullopt,
      now, topic);
}

void inspect_worst(Report& report, const std::vector<Workload>& workloads, Probe probe,
                   Runner& runner) {
  WorkloadResult* worst = nullptr;
  InspectionTopic topic{{probe, "", usual_counters()}};
  double largest_share = -1;
  for (WorkloadResult& result : report.workloads) {
    const auto kernel = std::ranges::find(result.kernels, Status::Regressed, &KernelResult::status);
    if (result.status != Status::Regressed ||
        (kernel == result.kernels.end() && probe != Probe::Host))
      continue;
    double total_ns = 1;
    for (const KernelResult& other : result.kernels) total_ns += other.base_ns;
    const double share =
        probe == Probe::Host ? -result.change.value_or(0) : kernel->delta_ns / total_ns;
    if (share <= largest_share) continue;
    largest_share = share;
    worst = &result;
    if (probe != Probe::Host) topic = {topic.settings, kernel->name, kernel->renamed_from, true};
  }
  if (worst == nullptr) return;
  try {
    worst->inspection = inspect_live(*std::ranges::find(workloads, worst->id, &Workload::id),
                                     worst->witness == Witness::Base, topic, runner);
  } catch (const Error& error) {
    worst->notes.push_back(fmt::format("The workload could not be inspected: {}.", error.what()));
  }
}

}  // namespace kernelgate
