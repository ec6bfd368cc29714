#include "jobs/side_by_side.h"

#include "jobs/console.h"
#include "runner/process/forks.h"
#include "store/documents.h"

namespace kernelgate {
namespace {

size_t usable_gpus(const Plan& plan, JobContext& context) {
  Workload greedy;
  greedy.gpus = plan.suite.parallel;
  return context.runner().invocations().gpus(Side::New, &greedy).size();
}

bool fits_any_gpu(const Workload& workload) {
  const auto chooses_gpu = [](const auto& setting) {
    return setting.first.ends_with("_VISIBLE_DEVICES");
  };
  return workload.gpus.value_or(1) == 1 && workload.launcher.command.empty() &&
         std::ranges::none_of(workload.env, chooses_gpu);
}

/// A workload's place in the whole suite picks its GPU. No two GPUs are quite as fast, so a
/// baseline holds only if the workload always gets the same GPU.
std::vector<Plan> parts_of(const Plan& plan, size_t gpus) {
  std::vector<Plan> parts(gpus + 1, {plan.suite, plan.target});
  for (size_t gpu = 0; gpu < gpus; ++gpu) parts[gpu].only_gpu = gpu;
  for (const Workload& workload : plan.workloads) {
    const auto& all = plan.suite.workloads;
    const auto place =
        static_cast<size_t>(std::ranges::find(all, workload.id, &Workload::id) - all.begin());
    parts[fits_any_gpu(workload) ? place % gpus : gpus].workloads.push_back(workload);
  }
  for (Plan& part : parts) part.suite.setup = part.suite.teardown = {};
  std::erase_if(parts, [](const Plan& part) { return part.workloads.empty(); });
  return parts;
}

}  // namespace

bool runs_side_by_side(const Plan& plan, JobContext& context) {
  return context.is_set_up() && usable_gpus(plan, context) > 1 &&
         std::ranges::any_of(plan.workloads, fits_any_gpu);
}

std::vector<fs::path> run_side_by_side(const JobOptions& options, const Plan& plan,
                                       JobContext& context, const MeasurePart& measure) {
  const auto parts = parts_of(plan, usable_gpus(plan, context));
  std::vector<fs::path> folders;
  for (const Plan& part : parts) {
    folders.push_back(context.out() /
                      (part.only_gpu ? fmt::format("gpu-{}", *part.only_gpu) : "gpus"));
    fs::remove(folders.back() / "run.json");
  }
  const auto measure_part = [&](size_t index) {
    Shard place{static_cast<int>(index) + 1, static_cast<int>(parts.size())};
    for (const Workload& workload : plan.workloads) {
      if (std::ranges::count(parts[index].workloads, workload.id, &Workload::id) == 0)
        place.elsewhere.push_back(workload.id);
    }
    JobOptions own = options;
    own.out = folders[index];
    try {
      JobContext part_context(own, parts[index]);
      measure(parts[index], part_context, place);
    } catch (const std::exception& error) {
      tell(std::string("error: ") + error.what());
    }
  };
  const size_t together = parts.size() - (parts.back().only_gpu ? 0 : 1);
  in_forks(together, measure_part);
  if (together < parts.size() && !interrupted()) measure_part(together);
  return folders;
}

Run joined_run(const std::vector<fs::path>& folders) {
  Run joined;
  for (const fs::path& folder : folders) {
    const Run run =
        fs::exists(folder / "run.json") ? read_run(folder / "run.json") : Run{.complete = false};
    if (joined.origin.date.empty()) joined = {run.origin, joined.complete, {}, run.context};
    joined.complete = joined.complete && run.complete;
    // Each part has measured the control.
    for (const WorkloadRun& workload : run.workloads) {
      if (std::ranges::count(joined.workloads, workload.id, &WorkloadRun::id) == 0)
        joined.workloads.push_back(workload);
    }
  }
  return joined;
}

}  // namespace kernelgate
