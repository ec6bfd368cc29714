#include "analysis/summarize.h"

#include "analysis/soundness.h"
#include "capture/read.h"
#include "cli/flags.h"
#include "cli/output.h"
#include "cli/program.h"
#include "config/load.h"
#include "jobs/plan.h"
#include "report/views/views.h"
#include "store/documents.h"

namespace kernelgate {
namespace {

struct SummarizeOptions {
  std::string capture;
  WindowOptions window;
  SuiteOptions suite;
  bool group_regions = false;
  Top top;
  OutputFormat format = OutputFormat::Text;
};

/// The flops and bytes that the chosen workloads give for their kernels.
std::vector<KernelWork> work_in_suite(const SuiteOptions& options) {
  std::vector<KernelWork> work;
  if (!options.config && options.filter.globs.empty()) return work;
  for (const Workload& workload :
       select_workloads(load_suite(options.config_path(), options.settings), options.filter)) {
    for (const KernelWork& kernel : workload.summary.work) {
      const auto same = std::ranges::find(work, kernel.kernel, &KernelWork::kernel);
      if (same != work.end() && (same->flops != kernel.flops || same->bytes != kernel.bytes)) {
        throw Error("the workloads give different work for the kernel {}; choose one with --only",
                    kernel.kernel);
      }
      work.push_back(kernel);
    }
  }
  return work;
}

int run_summarize(const SummarizeOptions& options) {
  const SummaryOptions how = options.window.applied_to(
      {.group_regions = options.group_regions, .work = work_in_suite(options.suite)});
  const Trace trace = read_capture(options.capture);
  // The whole trace shows the profiler's own totals, and its flaws as a comparison would take them.
  const bool whole = how.window.is_whole();
  const Soundness soundness =
      check_soundness(trace, whole ? Window{Window::Kind::Steady} : how.window);
  Summary summary = summarize(soundness.mended && !whole ? *soundness.mended : trace, how);
  summary.flaws = soundness.flaws;
  for (const Flaw& flaw : summary.flaws) summary.notes.push_back(flaw.text);
  if (options.format != OutputFormat::Json) {
    Document document = summary_document(summary, options.top.of(options.format));
    if (options.format == OutputFormat::Html)
      document.insert(document.begin() + 1, Paragraph{"Capture: " + code_text(options.capture)});
    print(render(std::move(document), options.format));
    return kPassed;
  }
  print(summary_json(summary));
  for (const auto& note : summary.notes) tell("note: " + note);
  return kPassed;
}

}  // namespace

void add_summarize_command(Options& program) {
  auto [options, values] =
      program.command("summarize", "Show the kernels and regions of one capture, with advice",
                      "kernelgate summarize rocprof-output --window steady", run_summarize);
  options.option("CAPTURE", values.capture, "A profiler's file, or a folder of them");
  declare(options, values.window, "all");
  options.flag("--group-regions", values.group_regions,
               "Join ranges that differ only by a number or an id");
  declare(options, values.top);
  declare_format(options, values.format, {OutputFormat::Html});
  declare_config(options, values.suite);
}

}  // namespace kernelgate
