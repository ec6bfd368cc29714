#pragma once

// The stored form of what runs, baselines and reports have in common. These keys are a format.

#include <fmt/format.h>

#include <cstdlib>

#include "model/run.h"

namespace kernelgate {

void fields(auto& a, Device& device) {
  a.or_null("arch", device.arch);
  a.or_null("name", device.name);
  a.if_known("simd_count", device.simd_count);
}

void fields(auto& a, Origin& origin) {
  a.or_null("target", origin.target);
  a.or_null("commit", origin.commit);
  a("dirty", origin.dirty);
  a.or_null("date", origin.date);
  a("gpu", origin.gpu);
  a.or_null("rocm", origin.rocm);
}

void fields(auto& a, Metric& metric) {
  a.required("name", metric.name);
  a("unit", metric.unit);
  a.required("better", metric.better);
  a.unless_empty("settings", metric.settings);
}

void fields(auto& a, Loss& loss) {
  a("failed", loss.failed);
  a("reason", loss.reason);
}

/// All fields but the metrics, which a baseline stores together with their values.
void identity_fields(auto& a, Identity& identity) {
  a.required("id", identity.id);
  a("name", identity.name);
  a("params", identity.params);
  a("batch", identity.batch);
  a("gate", identity.gate);
  a("definition", identity.definition);
}

void fields(auto& a, Resources& resources) {
  a("vgprs", resources.vgprs);
  a("accum_vgprs", resources.accum_vgprs);
  a("sgprs", resources.sgprs);
  a("lds_bytes", resources.lds_bytes);
  a("scratch_bytes", resources.scratch_bytes);
}

void fields(auto& a, ShapeCost& shape) {
  a("grid", shape.grid);
  a("workgroup", shape.workgroup);
  a("calls", shape.calls);
  a("ns", shape.ns);
  a("scratch_bytes", shape.scratch_bytes);
}

void fields(auto& a, KernelCost& kernel) {
  a.required("ns", kernel.ns);
  a.required("calls", kernel.calls);
  a("noise", kernel.noise);
  a("resources", kernel.resources);
  a("shapes", kernel.shapes);
  a("rank_ns", kernel.rank_ns);
  a.unless_zero("overlap_ns", kernel.overlap_ns);
  a.unless_zero("growth_ns", kernel.growth_ns);
  a.check(kernel.ns >= 0 && kernel.overlap_ns >= 0 && kernel.calls > 0 && kernel.noise >= 0,
          "a kernel needs calls, and no negative time or noise");
}

void fields(auto& a, RegionCost& region) {
  a("label", region.name);
  a("kernel_ns", region.kernel_ns);
  a("wall_ns", region.wall_ns);
  a("noise", region.noise);
  a.check(region.kernel_ns >= 0 && region.noise >= 0, "a time or noise is negative");
}

void fields(auto& a, Profile& profile) {
  a.required("window", profile.window);
  a("iterations", profile.iterations);
  a("noise", profile.noise);
  a("copy_ns", profile.copy_ns);
  a("busy_ns", profile.busy_ns);
  a("wall_ns", profile.wall_ns);
  a("wait_ns", profile.wait_ns);
  a("iteration_ns", profile.iteration_ns);
  a("iteration_noise", profile.iteration_noise);
  a("cold_ns", profile.cold_ns);
  a("shares_overlap", profile.shares_overlap);
  a("kernels", profile.kernels);
  a("regions", profile.regions);
  a.check(profile.iterations.value_or(1) > 0, "the iterations must be above zero");
}

void fields(auto& a, Phases& phases) {
  a("only_window", phases.only_window);
  a("window_at", phases.window_at);
  a("loops", phases.loops);
  a("once", phases.once);
  a("tuned", phases.tuned);
  a.check(phases.window_at.value_or(0) <= phases.loops.size(), "there is no such loop");
}

void fields(auto& a, MachineState& machine) {
  a("other_processes", machine.other_processes);
  a("load_percent", machine.load_percent);
  a("shader_mhz", machine.shader_mhz);
  a("memory_mhz", machine.memory_mhz);
  a("temperature_c", machine.temperature_c);
  a.or_null("performance_level", machine.performance_level);
  a("busy", machine.busy);
  a("waited_s", machine.waited_s);
}

void fields(auto& a, Flaw& flaw) {
  a.required("kind", flaw.kind);
  a("text", flaw.text);
  a("left_out", flaw.left_out);
}

void fields(auto& a, CodeResources& resources) {
  a("vgprs", resources.vgprs);
  a("sgprs", resources.sgprs);
  a("scratch", resources.scratch);
  a("lds", resources.lds);
  a("waves", resources.waves);
  a("vgpr_spills", resources.vgpr_spills);
  a("sgpr_spills", resources.sgpr_spills);
  a("workgroup", resources.workgroup);
  a("dynamic_stack", resources.dynamic_stack);
}

/// As text, because JSON's numbers are too short.
void hash_field(auto& a, const char* key, uint64_t& hash) {
  std::string text = fmt::format("{:016x}", hash);
  a.required(key, text);
  if (const uint64_t stored = std::strtoull(text.c_str(), nullptr, 16); stored != hash)
    hash = stored;
}

void fields(auto& a, CodeHash& hash) {
  hash_field(a, "instructions", hash.instructions);
  a("reach", hash.reach);
  hash_field(a, "context", hash.context);
}

void fields(auto& a, KernelCode& kernel) {
  a.required("name", kernel.name);
  a("arch", kernel.arch);
  a.required("hash", kernel.hash);
  a("resources", kernel.resources);
}

void fields(auto& a, Sample& sample) {
  a.required("outcome", sample.outcome);
  a.or_null("message", sample.message);
  a.or_null("log_tail", sample.log_tail);
  a("seconds", sample.seconds);
  a("metrics", sample.metrics);
  a("profiled_metrics", sample.profiled_metrics);
  a("estimated", sample.estimated);
  a("rows", sample.rows);
  a("losses", sample.losses);
  a("devices", sample.devices);
  a("machine", sample.machine);
  a("windowed", sample.windowed);
  a("whole", sample.whole);
  a("phases", sample.phases);
  a("profiled", sample.profiled);
  a.or_null("cause", sample.cause);
  a("suspect", sample.suspect);
  a("flaws", sample.flaws);
  a("static_lds_only", sample.static_lds_only);
  a.unless_empty("memory", sample.memory);
  a.unless_empty("notes", sample.notes);
  a.unless_empty("code", sample.code);
  a.unless_empty("code_fault", sample.code_fault);
  const auto is_positive = [](const auto& metric) { return metric.second > 0; };
  a.check(std::ranges::all_of(sample.metrics, is_positive) &&
              std::ranges::all_of(sample.memory, is_positive) &&
              std::ranges::all_of(sample.profiled_metrics, is_positive),
          "a metric is not above zero");
}

void fields(auto& a, Tally& tally) {
  a.required("worked", tally.worked);
  a.required("failed", tally.failed);
  a.required("outcome", tally.last.outcome);
  a.or_null("cause", tally.last.cause);
  a.check(tally.worked >= 0 && tally.failed >= 0, "a count is negative");
}

void fields(auto& a, WorkloadRun& workload) {
  identity_fields(a, workload);
  a.unless_empty("tags", workload.tags);
  a("metrics", workload.metrics);
  a.required("samples", workload.samples);
  a("accuracy", workload.accuracy);
  a("accuracy_tally", workload.accuracy_tally);
  a("renamed_from", workload.renamed_from);
  a("inconclusive", workload.inconclusive);
}

void fields(auto& a, Acceptance& acceptance) {
  a.required("workloads", acceptance.workloads);
  a.required("most", acceptance.most);
  a("reason", acceptance.reason);
  a.or_null("commit", acceptance.commit);
}

void fields(auto& a, RunContext& context) {
  a("pull_request", context.pull_request);
  a.or_null("commit_date", context.commit_date);
  a.or_null("subject", context.subject);
  a.or_null("repository", context.repository);
  a.or_null("runner", context.runner);
  a.or_null("driver", context.driver);
  a.or_null("environment", context.environment);
  a("acceptances", context.acceptances);
}

void fields(auto& a, Run& run) {
  fields(a, run.origin);
  fields(a, run.context);
  a("complete", run.complete);
  a("workloads", run.workloads);
}

}  // namespace kernelgate
