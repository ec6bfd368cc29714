#include "cli/flags.h"
#include "cli/output.h"
#include "cli/program.h"
#include "jobs/ad_hoc.h"
#include "jobs/base_side.h"
#include "jobs/probing.h"
#include "report/views/views.h"
#include "runner/process/environment.h"
#include "store/documents.h"
#include "util/text.h"

namespace kernelgate {
namespace {

struct InspectOptions {
  std::vector<std::string> captures;
  std::optional<std::string> base_capture;
  std::optional<std::string> new_capture;
  JobOptions job;
  BaseOptions base;
  AdHocOptions ad_hoc;
  std::string kernel;
  std::vector<std::string> counters;
  std::optional<SamplingMethod> pc_sampling;
  bool thread_trace = false;
  bool host = false;
  Top top;
  OutputFormat format = OutputFormat::Text;
};

InspectionTopic topic_of(const InspectOptions& options) {
  const std::array asked{!options.counters.empty(), options.pc_sampling.has_value(),
                         options.thread_trace, options.host};
  if (std::ranges::count(asked, true) > 1)
    throw Error("give one of --pmc, --pc-sampling, --att and --host");
  ProbeSettings settings;
  for (const auto& list : options.counters) {
    for (const auto name : split(list, ',')) settings.counters.emplace_back(trim(name));
  }
  if (settings.counters.empty()) settings.counters = usual_counters();
  if (options.pc_sampling)
    settings = {.probe = Probe::PcSampling, .sampling_method = *options.pc_sampling};
  if (options.thread_trace) settings.probe = Probe::ThreadTrace;
  if (options.host) settings.probe = Probe::Host;
  return {settings, options.kernel};
}

Inspection inspect_workload(const InspectOptions& options) {
  const Plan plan = plan_for(options.ad_hoc, options.job);
  if (plan.workloads.size() != 1)
    throw Error("{} are selected; choose one with --only, or name a capture",
                count_of(plan.workloads.size(), "workload"));
  const InspectionTopic topic = topic_of(options);
  JobContext context(options.job, plan);
  BaseSide base(options.base, plan, context.repository(), read_event(own_environment()));
  const BaseBuild build = base.provide(context);
  if (build.state == BaseBuild::State::SameCode || build.state == BaseBuild::State::Unavailable)
    tell("warning: " + build.note);
  return inspect_live(plan.workloads.front(), base.is_provided(), topic, context.runner());
}

int run_inspect(InspectOptions& options) {
  auto& captures = options.captures;
  if (options.base_capture) captures.insert(captures.begin(), *options.base_capture);
  if (options.new_capture) captures.push_back(*options.new_capture);
  if (captures.size() > 2) throw Error("inspect takes one capture, or the base's and the new one");
  try {
    const Inspection inspection =
        captures.empty()
            ? inspect_workload(options)
            : inspect_captures(
                  captures.size() == 2 ? std::optional<fs::path>(captures.front()) : std::nullopt,
                  captures.back(), topic_of(options));
    print(options.format == OutputFormat::Json
              ? inspection_json(inspection)
              : render(inspection_document(inspection, options.top.of(options.format)),
                       options.format));
    return kPassed;
  } catch (const RunnerFault& fault) {
    tell(std::string("error: ") + fault.what());
    return kInconclusive;
  }
}

}  // namespace

void add_inspect_command(Options& program) {
  auto [options, values] = program.command(
      "inspect", "Look inside one kernel, or at the host: counters, PC samples or a thread trace",
      "kernelgate inspect before/ after/ --kernel attention\nkernelgate inspect --only bert "
      "--kernel 'mlir_dot*' --att --base-ref main",
      run_inspect);
  options.option("[CAPTURES]", values.captures, "[BASE] NEW; with none, the workload is executed");
  options.option("--base CAPTURE", values.base_capture, "The same as BASE");
  options.option("--new CAPTURE", values.new_capture, "The same as NEW");
  options.option("--kernel NAME", values.kernel,
                 "A name, part of one or a glob (default: the busiest)");
  options.option("--pmc A,B", values.counters,
                 "Read these counters (default: " + join(usual_counters(), ",") + ")");
  options.choice("--pc-sampling METHOD", values.pc_sampling,
                 "Sample instructions; a ROCm beta that can hang the GPU");
  options.flag("--att", values.thread_trace, "Trace one compute unit's instructions");
  options.flag("--host", values.host, "Show time by HIP call");
  declare(options, values.top);
  declare_format(options, values.format, {OutputFormat::Html});
  declare(options, values.job);
  declare(options, values.base);
  options.trailing(values.ad_hoc.command);
}

}  // namespace kernelgate
