// What must hold for any trace, made up or real: a gain is never red, a slower kernel is named
// wherever it runs, and lost records hide no slowdown.

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "capture/read.h"
#include "planned_trace.h"

namespace kernelgate {
namespace {

constexpr double kLargeShare = 0.05;
constexpr double kSlower = 1.25;

int any_from(int least, int most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

/// Loops and single passes over one pool of kernels, some of them on a second stream. Each phase
/// has its own launch shape, and starts with a kernel of its own.
Plan any_plan() {
  const std::vector<std::string> pool{"gemm", "conv", "softmax", "norm", "rope", "gather", "topk"};
  Plan plan(static_cast<size_t>(any_from(1, 4)));
  for (uint32_t p = 0; p < plan.size(); ++p) {
    auto& [body, iterations] = plan[p];
    iterations = any_from(0, 2) == 0 ? 1 : any_from(4, 20);
    const double scale = iterations == 1 ? 20'000 : 2000;
    body.push_back(
        {std::array{"embed", "sample", "pad", "quantize"}[p], scale * any_from(1, 50), p + 1});
    for (const std::string& name : pool) {
      if (any_from(0, 1) == 0) continue;
      const bool beside = body.back().stream == 0 && any_from(0, 4) == 0;
      body.push_back({name, scale * any_from(1, 50), p + 1, beside ? 1U : 0U});
    }
  }
  return plan;
}

/// One plan on one or more ranks.
struct Job {
  Plan plan = any_plan();
  size_t ranks = static_cast<size_t>(any_from(1, 3));

  [[nodiscard]] Trace trace() const { return trace_of_ranks(std::vector(ranks, plan)); }
  [[nodiscard]] double ns_of(const std::string& name, std::optional<size_t> phase) const {
    double sum = 0;
    for (size_t p = 0; p < plan.size(); ++p) {
      for (const PlannedCall& call : plan[p].body) {
        if ((name.empty() || call.name == name) && phase.value_or(p) == p)
          sum += call.ns * plan[p].iterations;
      }
    }
    return sum;
  }
  void scale(const std::string& name, std::optional<size_t> phase, double factor) {
    for (size_t p = 0; p < plan.size(); ++p) {
      for (PlannedCall& call : plan[p].body) {
        if ((name.empty() || call.name == name) && phase.value_or(p) == p) call.ns *= factor;
      }
    }
  }
  [[nodiscard]] size_t any_phase() const {
    return static_cast<size_t>(any_from(0, static_cast<int>(plan.size()) - 1));
  }
  [[nodiscard]] std::string any_kernel(size_t phase) const {
    return (*rc::gen::elementOf(plan[phase].body)).name;
  }
  /// Makes a kernel with a large share slower, in one phase or in all, and returns its name.
  std::string slow_a_large_kernel() {
    const size_t phase = any_phase();
    std::string name = any_kernel(phase);
    const auto where = any_from(0, 1) == 0 ? std::optional(phase) : std::nullopt;
    RC_PRE(ns_of(name, where) >= kLargeShare * ns_of("", std::nullopt));
    scale(name, where, kSlower);
    return name;
  }
};

WorkloadResult verdict_on(const Trace& base, const Trace& now) {
  return verdict_on(sample_of_trace(base), sample_of_trace(now));
}

/// Loses each record by chance, as a profiler does whose buffer overflows.
void drop_records(Trace& trace, double chance, uint32_t seed) {
  std::mt19937 random(seed);
  for (ProcessTrace& process : trace.processes) {
    FlatVector<Dispatch> kept;
    for (const Dispatch& dispatch : process.dispatches) {
      if (!std::bernoulli_distribution(chance)(random)) kept.push_back(dispatch);
    }
    process.dispatches = std::move(kept);
  }
}

RC_GTEST_PROP(MadeUpTraces, AFasterPhaseOrKernelPasses, ()) {
  Job job;
  const Trace base = job.trace();
  const size_t phase = job.any_phase();
  job.scale(any_from(0, 1) == 0 ? "" : job.any_kernel(phase), phase, any_from(10, 95) / 100.0);
  RC_ASSERT(verdict_on(base, job.trace()).passed());
}

RC_GTEST_PROP(MadeUpTraces, AnotherNumberOfIterationsIsNeverRed, ()) {
  Job job;
  const Trace base = job.trace();
  int& iterations = job.plan[job.any_phase()].iterations;
  RC_PRE(iterations > 1);
  iterations = any_from(4, 40);
  RC_ASSERT(!verdict_on(base, job.trace()).fails());
}

RC_GTEST_PROP(MadeUpTraces, ALargeKernelThatIsSlowerIsNamedFirst, ()) {
  Job job;
  const Trace base = job.trace();
  const std::string name = job.slow_a_large_kernel();
  RC_ASSERT(blamed_in(verdict_on(base, job.trace())) == name);
}

RC_GTEST_PROP(MadeUpTraces, LostRecordsHideNoSlowdown, (uint32_t seed)) {
  Job job;
  const Trace base = job.trace();
  job.scale("", std::nullopt, kSlower);
  Trace now = job.trace();
  drop_records(now, any_from(1, 90) / 100.0, seed);
  RC_ASSERT(!verdict_on(base, now).passed());
}

class RealTraces : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const fs::path path = fs::path(TESTS_FOLDER) / "../../shared" / GetParam();
    if (!fs::exists(path)) GTEST_SKIP() << "needs " << path;
    trace_ = read_capture(path);
    base_ = sample_of_trace(trace_);
  }

  /// The trace with the chosen dispatches scaled, and all that follows them moved along.
  [[nodiscard]] Trace scaled(double factor,
                             const std::function<bool(const Dispatch&)>& chosen) const {
    Trace trace = part_of(trace_, {0, INT64_MAX});
    for (ProcessTrace& process : trace.processes) {
      std::map<uint32_t, std::map<int64_t, int64_t>> shifts;  // By device, from each moment on.
      const auto device = [&](const Dispatch& each) { return trace.variants[each.variant].device; };
      const auto added = [&](const Dispatch& each) {
        return chosen(each) ? std::llround((factor - 1) * static_cast<double>(each.time.length()))
                            : 0;
      };
      for (const Dispatch& each : process.dispatches)
        shifts[device(each)][each.time.start + 1] += added(each);
      for (auto& [gpu, own] : shifts) {
        int64_t sum = own[0];
        for (auto& [moment, shift] : own) shift = sum += shift;
      }
      const auto shift_at = [&](uint32_t gpu, int64_t moment) {
        return std::prev(shifts[gpu].upper_bound(moment))->second;
      };
      for (Dispatch& each : process.dispatches) {
        const int64_t shift = shift_at(device(each), each.time.start);
        each.time = {each.time.start + shift, each.time.end + shift + added(each)};
      }
      for (HostSpan& range : shifts.empty() ? std::span<HostSpan>() : std::span(process.ranges)) {
        const uint32_t gpu = shifts.begin()->first;
        range.time = {range.time.start + shift_at(gpu, range.time.start),
                      range.time.end + shift_at(gpu, range.time.end)};
      }
    }
    return trace;
  }

  [[nodiscard]] Trace with_slower(const std::string& name) const {
    return scaled(kSlower, [&](const Dispatch& dispatch) {
      return trace_.names[trace_.variants[dispatch.variant].name] == name;
    });
  }

  [[nodiscard]] WorkloadResult verdict(const Trace& now) const {
    return verdict_on(base_, sample_of_trace(now));
  }

  [[nodiscard]] std::vector<std::string> large_kernels() const {
    std::vector<std::string> names;
    for (const auto& [name, kernel] : base_.whole->kernels) {
      if (kernel.ns >= kLargeShare * base_.whole->kernel_ns()) names.push_back(name);
    }
    return names;
  }

  [[nodiscard]] const Trace& trace() const { return trace_; }

 private:
  Trace trace_;
  Sample base_;
};

TEST_P(RealTraces, AFasterThirdIsNeverRed) {
  const auto& dispatches = trace().processes[0].dispatches;
  for (size_t third = 0; third < 3; ++third) {
    const Interval time{dispatches[dispatches.size() * third / 3].time.start,
                        dispatches[dispatches.size() * (third + 1) / 3 - 1].time.end};
    const auto result = verdict(scaled(0.7, [&](const Dispatch& dispatch) {
      return time.start <= dispatch.time.start && dispatch.time.start < time.end;
    }));
    EXPECT_TRUE(result.passed()) << third << ": " << result.reason;
  }
}

TEST_P(RealTraces, EachLargeKernelThatIsSlowerIsNamedFirst) {
  ASSERT_FALSE(large_kernels().empty());
  for (const std::string& name : large_kernels())
    EXPECT_EQ(blamed_in(verdict(with_slower(name))), name);
}

TEST_P(RealTraces, LostRecordsHideNoSlowerKernel) {
  for (const double chance : {0.02, 0.3, 0.7}) {
    Trace now = with_slower(large_kernels().at(0));
    drop_records(now, chance, 1);
    EXPECT_FALSE(verdict(now).passed()) << chance;
  }
}

INSTANTIATE_TEST_SUITE_P(Shared, RealTraces,
                         testing::Values("captures/rocprofv3-csv/sllm-qwen35-9b-aa/capture-v6",
                                         "captures/rocprofv3-csv/flydsl-flash-attn/run1",
                                         "captures/rocprofv3-csv/unified-viewer-llamacpp",
                                         "traces/openpi-graph/complete.json",
                                         "traces/jax-attention", "traces/jax-conv-8-gpus"),
                         [](const auto& test) { return "Trace" + std::to_string(test.index); });

}  // namespace
}  // namespace kernelgate
