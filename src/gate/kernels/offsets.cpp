#include "gate/kernels/offsets.h"

#include <algorithm>

#include "gate/kernels/name_similarity.h"

namespace kernelgate {
namespace {

/// The mean time of the calls that were lost, which may all be of one launch shape.
double lost_call_ns(const KernelCost& base, const KernelCost& now) {
  ShapeCost lost;
  for (const ShapeCost& shape : base.shapes) {
    const ShapeCost* same = now.shape_like(shape);
    const double calls = std::max(shape.calls - (same != nullptr ? same->calls : 0), 0.0);
    lost.calls += calls;
    lost.ns += calls > 0 ? calls * shape.ns / shape.calls : 0;
  }
  return lost.calls > 0 ? lost.ns / lost.calls : base.ns / base.calls;
}

/// The time saved by calls that are no longer made.
double freed_ns(const ComparedGroup& group) {
  const KernelCost& base = group.base_cost;
  const double saved = std::max(0.0, base.ns - group.new_cost.ns);
  if (group.lineage == Lineage::Fused || group.gave_work || base.calls == 0) return saved;
  return std::clamp((base.calls - group.new_cost.calls) * lost_call_ns(base, group.new_cost), 0.0,
                    saved);
}

}  // namespace

void share_offsets(KernelComparison& sides) {
  double freed = 0;
  double saved_by_renames = 0;  // A rename can be a fusion in disguise, but only among new kernels.
  std::vector<ComparedGroup*> slower;
  for (ComparedGroup& group : sides.groups) {
    if (group.tolerance.ignore) continue;
    const double saved = group.base_cost.ns - group.new_cost.ns;
    freed += freed_ns(group);
    if (group.lineage != Lineage::Same && saved > 0) saved_by_renames += saved - freed_ns(group);
    if (-saved > group.allowed_ns(sides.total_ns)) slower.push_back(&group);
  }
  const auto share = [&](double& pool, auto takes) {
    const auto need = [&](const ComparedGroup* group) {
      return takes(*group) ? group->new_cost.ns - group->base_cost.ns - group->offset_ns : 0;
    };
    double needed = 0;
    for (const ComparedGroup* group : slower) needed += need(group);
    const double given = std::min(pool, needed);
    if (given <= 0) return;
    for (ComparedGroup* group : slower) group->offset_ns += need(group) * given / needed;
    pool -= given;
  };
  const auto is_new = [](const ComparedGroup& group) { return group.base.empty(); };
  const auto took_over = [](const ComparedGroup& group) {
    return group.lineage != Lineage::Same ||
           group.new_cost.calls > group.base_cost.calls * (1 + kCountSlack);
  };
  share(freed, took_over);
  share(saved_by_renames, is_new);
  share(freed, [](const ComparedGroup&) { return true; });
}

}  // namespace kernelgate
