#include "gate/kernels/kernel_rows.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "gate/kernels/name_similarity.h"

namespace kernelgate {
namespace {

/// Extra calls are priced at the base's time per call; the rest is slower calls.
TimeChange time_change(double base_calls, double base_ns, double new_calls, double new_ns) {
  const double delta = new_ns - base_ns;
  const bool same_calls = std::abs(new_calls - base_calls) <= kCountSlack * base_calls;
  double more_calls = base_calls > 0 ? (new_calls - base_calls) * base_ns / base_calls : delta;
  if (same_calls) more_calls = 0;
  return {base_calls, new_calls, base_ns, new_ns, delta, more_calls, delta - more_calls};
}

/// The shapes that both sides launch, and all others as one.
std::vector<ShapeResult> shape_rows(const KernelCost& base, const KernelCost& now) {
  std::vector<ShapeResult> rows;
  ShapeCost base_rest{.calls = base.calls, .ns = base.ns};
  ShapeCost new_rest{.calls = now.calls, .ns = now.ns};
  for (const ShapeCost& shape : now.shapes) {
    const ShapeCost* old = base.shape_like(shape);
    if (old == nullptr) continue;
    rows.push_back({time_change(old->calls, old->ns, shape.calls, shape.ns),
                    format_extent(shape.grid) + " / " + format_extent(shape.workgroup)});
    base_rest = {.calls = base_rest.calls - old->calls, .ns = base_rest.ns - old->ns};
    new_rest = {.calls = new_rest.calls - shape.calls, .ns = new_rest.ns - shape.ns};
  }
  if (base_rest.calls < kCountSlack) base_rest = {};
  if (new_rest.calls < kCountSlack) new_rest = {};
  if (!rows.empty() && base_rest.calls + new_rest.calls > 0) {
    rows.push_back(
        {time_change(base_rest.calls, base_rest.ns, new_rest.calls, new_rest.ns), "other"});
  }
  std::ranges::stable_sort(rows, std::greater(), &ShapeResult::delta_ns);
  return rows;
}

/// The costliest shape of `kernel` that `other` does not launch.
const ShapeCost* own_shape(const KernelCost& kernel, const KernelCost& other) {
  for (const ShapeCost& shape : kernel.shapes) {
    if (other.shape_like(shape) == nullptr) return &shape;
  }
  return nullptr;
}

std::vector<PropertyChange> property_changes(const KernelCost& base, const KernelCost& now) {
  std::vector<PropertyChange> changes;
  const auto count = [&](const char* property, auto field) {
    const auto before = std::invoke(field, base.resources);
    const auto after = std::invoke(field, now.resources);
    if (before && after && before != after)
      changes.push_back({property, std::to_string(*before), std::to_string(*after)});
  };
  count("scratch_bytes", &Resources::scratch_bytes);
  if (const ShapeCost* shape = changes.empty() ? shape_with_more_scratch(base, now) : nullptr) {
    changes.push_back({"scratch_bytes",
                       std::to_string(base.shape_like(*shape)->scratch_bytes.value_or(0)),
                       std::to_string(shape->scratch_bytes.value_or(0))});
  }
  const ShapeCost* gone = own_shape(base, now);
  const ShapeCost* came = own_shape(now, base);
  if (gone != nullptr && came != nullptr) {
    if (gone->grid != came->grid)
      changes.push_back({"grid", format_extent(gone->grid), format_extent(came->grid)});
    if (gone->workgroup != came->workgroup)
      changes.push_back(
          {"workgroup", format_extent(gone->workgroup), format_extent(came->workgroup)});
  }
  count("vgprs", &Resources::vector_registers);
  count("sgprs", &Resources::sgprs);
  count("lds_bytes", &Resources::lds_bytes);
  return changes;
}

std::optional<size_t> rank_that_slowed(const KernelCost& base, const KernelCost& now) {
  constexpr double kMostOfIt = 2.0 / 3;
  if (base.rank_ns.empty() || base.rank_ns.size() != now.rank_ns.size()) return std::nullopt;
  std::vector<double> added;
  for (size_t i = 0; i < now.rank_ns.size(); ++i)
    added.push_back(std::max(now.rank_ns[i] - base.rank_ns[i], 0.0));
  const auto most = std::ranges::max_element(added);
  if (*most <= kMostOfIt * std::accumulate(added.begin(), added.end(), 0.0)) return std::nullopt;
  return most - added.begin();
}

KernelResult row_of(const ComparedGroup& group, const std::string& name, const KernelCost& now) {
  const KernelCost& base = group.base_cost;
  const double share = group.new_cost.ns > 0
                           ? now.ns / group.new_cost.ns
                           : 1 / static_cast<double>(std::max<size_t>(group.now.size(), 1));
  const bool one_to_one = group.base.size() <= 1 && group.now.size() <= 1;
  // Calls of kernels that were fused or split don't correspond, so all of the change is in the
  // calls.
  KernelResult row{
      time_change(one_to_one ? base.calls : now.calls, base.ns * share, now.calls, now.ns), name};
  row.base_calls = base.calls;
  row.lineage = group.lineage;
  row.offset_ns = group.offset_ns * share;
  if (!group.base.empty() && !group.now.empty() && std::ranges::count(group.base, name) == 0)
    row.renamed_from = group.base.front();
  if (group.lineage == Lineage::Fused || group.lineage == Lineage::Split) row.related = group.base;
  row.related.insert(row.related.end(), group.donors.begin(), group.donors.end());
  row.rank = rank_that_slowed(base, group.new_cost);
  row.changes = property_changes(base, now);
  if (one_to_one) row.shapes = shape_rows(base, now);
  if (!row.shapes.empty()) {
    row.more_calls_ns = 0;
    for (const ShapeResult& shape : row.shapes) row.more_calls_ns += shape.more_calls_ns;
    row.slower_calls_ns = row.delta_ns - row.more_calls_ns;
  }
  return row;
}

}  // namespace

std::vector<KernelResult> kernel_rows(const ComparedGroup& group, const Profile& now) {
  if (group.now.empty()) return {row_of(group, group.name(), {})};
  std::vector<KernelResult> rows;
  for (const auto& name : group.now) {
    // One that only disturbed executions ran has no part in the averages.
    if (now.kernels.at(name).calls > 0 || name == group.name())
      rows.push_back(row_of(group, name, now.kernels.at(name)));
  }
  return rows;
}

}  // namespace kernelgate
