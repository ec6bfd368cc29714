#pragma once

// The JSON form of a report. These keys are a format.

#include "model/report.h"
#include "store/json/sample_fields.h"

namespace kernelgate {

void fields(auto& a, Advice& advice) {
  a("id", advice.id);
  a("severity", advice.severity);
  a("text", advice.text);
}

void fields(auto& a, Instruction& instruction) {
  a("code_object", instruction.code_object);
  a("offset", instruction.offset);
  a("text", instruction.text);
  a.or_null("source", instruction.source);
  a("samples", instruction.samples);
  a("stalled", instruction.stalled);
  a("latency", instruction.latency);
  a("idle", instruction.idle);
  a("stall_reasons", instruction.stall_reasons);
}

void fields(auto& a, ComparedValue& value) {
  a("name", value.name);
  a("base", value.base);
  a("new", value.now);
  a("base_calls", value.base_calls);
  a("new_calls", value.new_calls);
}

void fields(auto& a, Listing& listing) {
  a("probe", listing.probe);
  a("base", listing.base);
  a("new", listing.now);
}

void fields(auto& a, Inspection& inspection) {
  a.or_null("kernel", inspection.kernel);
  a("base_kernel", inspection.base_kernel);
  a("counters", inspection.counters);
  a("listings", inspection.listings);
  a("api_calls", inspection.api_calls);
  a("notes", inspection.notes);
}

void fields(auto& a, MetricResult& metric) {
  a.required("name", metric.name);
  a("unit", metric.unit);
  a("better", metric.better);
  a("base", metric.base);
  a("new", metric.now);
  a("change", metric.change);
  a("interval", metric.interval);
  a("status", metric.status);
  a("machine_change", metric.machine_change);
  a("tolerance", metric.tolerance);
  a.or_null("rule", metric.rule);
  a("witness", metric.witness);
  a("detectable", metric.detectable);
  a("base_values", metric.base_values);
  a("new_values", metric.new_values);
  a("profiled", metric.profiled);
  a("accepted", metric.accepted);
}

void time_change_fields(auto& a, TimeChange& change) {
  a("base_ns", change.base_ns);
  a("new_ns", change.new_ns);
  a("delta_ns", change.delta_ns);
  a("base_calls", change.base_calls);
  a("new_calls", change.new_calls);
  a("more_calls_ns", change.more_calls_ns);
  a("slower_calls_ns", change.slower_calls_ns);
}

void fields(auto& a, ShapeResult& shape) {
  a("shape", shape.shape);
  time_change_fields(a, shape);
}

void fields(auto& a, PropertyChange& change) {
  a("property", change.property);
  a("base", change.base);
  a("new", change.now);
}

void fields(auto& a, CodeResult& kernel) {
  a.required("name", kernel.name);
  a("arch", kernel.arch);
  a.required("code", kernel.code);
  a("renamed_from", kernel.renamed_from);
  a("base", kernel.base);
  a("new", kernel.now);
  a.if_known("doubt", kernel.doubt);
  a.if_known("in_place_of", kernel.in_place_of);
  a.unless_empty("broken", kernel.broken);
  a.unless_empty("rule", kernel.rule);
  a.unless_empty("file", kernel.file);
}

void fields(auto& a, KernelResult& kernel) {
  a.required("name", kernel.name);
  a("renamed_from", kernel.renamed_from);
  a("status", kernel.status);
  time_change_fields(a, kernel);
  a("offset_ns", kernel.offset_ns);
  a("lineage", kernel.lineage);
  a("related", kernel.related);
  a("rank", kernel.rank);
  a("changes", kernel.changes);
  a("shapes", kernel.shapes);
  a.or_null("phase", kernel.phase);
  a("weight", kernel.weight);
  a("accepted", kernel.accepted);
  a.unless_empty("code", kernel.code);
}

void fields(auto& a, PhaseResult& phase) {
  a.required("name", phase.name);
  a("kernel", phase.kernel);
  a("base_iterations", phase.base_iterations);
  a("new_iterations", phase.new_iterations);
  a("base_ns", phase.base_ns);
  a("new_ns", phase.new_ns);
}

void fields(auto& a, RegionResult& region) {
  a.required("name", region.name);
  a("status", region.status);
  a("base_ns", region.base_ns);
  a("new_ns", region.new_ns);
  a("delta_ns", region.delta_ns);
}

void fields(auto& a, Breakdown& breakdown) {
  a("base_ns", breakdown.base_ns);
  a("new_ns", breakdown.new_ns);
  a("kernel_ns", breakdown.kernel_ns);
  a("copy_ns", breakdown.copy_ns);
  a("wait_ns", breakdown.wait_ns);
  a("idle_ns", breakdown.idle_ns);
  a("overlap_ns", breakdown.overlap_ns);
}

void fields(auto& a, Sweep& sweep) {
  a("rows", sweep.rows);
  a("slower", sweep.slower);
  a("faster", sweep.faster);
  a("change", sweep.change);
  a.or_null("shared", sweep.shared);
}

void fields(auto& a, WorkloadResult& workload) {
  a.required("id", workload.id);
  a("name", workload.name);
  a("params", workload.params);
  a("batch", workload.batch);
  a("target", workload.target);
  a("gate", workload.gate);
  a.required("status", workload.status);
  a("reason", workload.reason);
  a("flags", workload.flags);
  a("change", workload.change);
  a("executions", workload.executions);
  a("new_executions", workload.new_executions);
  a("base_executions", workload.base_executions);
  a("witness", workload.witness);
  a.or_null("compared_with", workload.compared_with);
  a("notes", workload.notes);
  a.or_null("log_tail", workload.log_tail);
  a("accuracy", workload.accuracy);
  a.or_null("accuracy_message", workload.accuracy_message);
  a.or_null("accuracy_log_tail", workload.accuracy_log_tail);
  a("metrics", workload.metrics);
  a("window", workload.window);
  a("breakdown", workload.breakdown);
  a("kernels", workload.kernels);
  a("regions", workload.regions);
  a("advice", workload.advice);
  a("inspection", workload.inspection);
  a("only_noise", workload.only_noise);
  a("phases", workload.phases);
  a("acceptance", workload.acceptance);
  a("count_rose", workload.count_rose);
  a("sweep", workload.sweep);
  a("memory", workload.memory);
  a.unless_empty("kernel_counts", workload.kernel_counts);
}

void fields(auto& a, GateChange& change) {
  a("workload", change.workload);
  a("what", change.what);
  a("base", change.base);
  a("new", change.now);
}

void fields(auto& a, Shard& shard) {
  a.required("index", shard.index);
  a.required("count", shard.count);
  a("elsewhere", shard.elsewhere);
  a.check(1 <= shard.index && shard.index <= shard.count && shard.count <= kMostShards,
          "there is no such shard");
}

void fields(auto& a, Spending& spending) {
  a("processes", spending.processes);
  a("seconds", spending.seconds);
}

void fields(auto& a, JobCost& cost) {
  a("screening", cost.screening);
  a("confirming", cost.confirming);
  a("building", cost.building);
}

void fields(auto& a, Report& report) {
  a.required("verdict", report.verdict);
  fields(a, report.origin);
  a("pull_request", report.pull_request);
  a.or_null("head_commit", report.head_commit);
  a("shard", report.shard);
  a("seed", report.seed);
  a("false_alarm_rate", report.false_alarm_rate);
  a("baselines_behind", report.baselines_behind);
  a("cost", report.cost);
  a("notes", report.notes);
  a("gate_changes", report.gate_changes);
  a.or_null("accept_command", report.accept_command);
  a.or_null("accept_trailer", report.accept_trailer);
  a.or_null("accept_label", report.accept_label);
  a.unless_empty("accept_rule", report.accept_rule);
  a.or_null("reproduce_command", report.reproduce_command);
  a.required("workloads", report.workloads);
  a.unless_empty("kernels", report.kernels);
}

}  // namespace kernelgate
