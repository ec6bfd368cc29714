#include "gate/kernels/per_call.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "gate/kernels/call_factor.h"
#include "gate/kernels/name_similarity.h"

namespace kernelgate {
namespace {

using Names = std::set<std::string>;

bool differ(double calls, double other) {
  return std::abs(calls - other) > kCountSlack * std::max(calls, other);
}

/// The kernels whose calls differ and that `wanted` picks. Calls that went to a fusion are not
/// lost.
template <typename Wanted>
Names with_other_calls(const KernelComparison& sides, Wanted wanted) {
  Names names;
  for (const ComparedGroup& group : sides.groups) {
    if (group.base.size() == 1 && group.base == group.now && group.base_cost.calls > 0 &&
        differ(group.base_cost.calls, group.new_cost.calls) && wanted(group))
      names.insert(group.name());
  }
  for (const ComparedGroup& group : sides.groups) {
    for (const auto& donor : group.donors) names.erase(donor);
  }
  return names;
}

/// Compares again, with the `repriced` kernels at the base's calls and without the `dropped` ones.
void compare_again(KernelComparison& sides, const Rules& rules, const Names& repriced,
                   const Names& dropped, ProfileStore& store) {
  if (repriced.empty() && dropped.empty()) return;
  for (Profiles* side : {&sides.base_profiles, &sides.new_profiles}) {
    for (const Profile*& profile : *side) {
      Profile& changed = store.emplace_back(*profile);
      for (const auto& name : dropped) changed.kernels.erase(name);
      for (const auto& name : repriced) {
        if (const auto kernel = changed.kernels.find(name); kernel != changed.kernels.end())
          kernel->second = at_calls_of(kernel->second, sides.base.kernels.at(name));
      }
      profile = &changed;
    }
  }
  sides = compare_profiles(rules, sides.base_profiles, sides.new_profiles, store, sides.other_ns);
}

/// Tells whether a trace has a kernel, or another instance or tile of that kernel.
class Kin {
 public:
  explicit Kin(const Profile& whole) : whole_(whole) {}

  bool has(const std::string& name) {
    if (whole_.kernels.contains(name)) return true;
    if (families_.empty()) {
      for (const auto& [other, kernel] : whole_.kernels) families_.insert(kernel_family(other));
    }
    return families_.contains(kernel_family(name));
  }

 private:
  const Profile& whole_;
  Names families_;
};

/// Whether calls seem to be missing from the record. Calls that a change saves are saved in every
/// iteration, and make the iteration shorter.
bool seems_unrecorded(const ComparedGroup& group, const KernelComparison& sides) {
  const auto is_fraction = [](double calls) { return differ(calls, std::round(calls)); };
  if (sides.now.window.is_whole() ||
      (is_fraction(group.new_cost.calls) && !is_fraction(group.base_cost.calls)))
    return true;
  const double saved = std::max(group.base_cost.ns - group.new_cost.ns, 0.0);
  return sides.base.iteration_ns && sides.now.iteration_ns > *sides.base.iteration_ns - saved / 2;
}

bool hides_slower_calls(const ComparedGroup& group, const KernelComparison& sides) {
  const KernelCost& base = group.base_cost;
  return group.new_cost.calls < base.calls && seems_unrecorded(group, sides) &&
         at_calls_of(group.new_cost, base).ns >
             std::max(base.ns + group.allowed_ns(sides.total_ns), group.new_cost.ns);
}

/// Whether a kernel runs a fixed number of times in the loop, or once in so many iterations.
bool is_as_rare(const ComparedGroup& group, const KernelComparison& sides) {
  const double before = sides.base.iterations.value_or(1);
  const double after = sides.now.iterations.value_or(1);
  const double calls = group.new_cost.calls * after;
  const double if_fixed = group.base_cost.calls * before;
  const double if_periodic = group.base_cost.calls * after;
  // Each side may have stopped just before or just after one more call.
  const double slack = std::max(1.0, after / before);
  return group.base_cost.calls < 1 && group.new_cost.calls < 1 && before != after &&
         (!differ(calls, if_fixed) || std::abs(calls - if_periodic) <= slack);
}

}  // namespace

KernelCost at_calls_of(const KernelCost& cost, const KernelCost& like) {
  if (cost.calls == 0 || !differ(cost.calls, like.calls)) return cost;
  KernelCost result = cost;
  result.calls = like.calls;
  result.ns = 0;
  result.shapes.clear();
  ShapeCost own{.calls = cost.calls, .ns = cost.ns};
  ShapeCost other{.calls = like.calls, .ns = like.ns};
  for (const ShapeCost& shape : like.shapes) {
    const ShapeCost* same = cost.shape_like(shape);
    if (same == nullptr || same->calls == 0) continue;
    result.shapes.push_back({shape.grid, shape.workgroup});
    result.shapes.back().add(*same, shape.calls / same->calls);
    result.ns += result.shapes.back().ns;
    own.add(*same, -1);
    other.add(shape, -1);
  }
  const bool lists_all =
      !differ(cost.calls_in_shapes(), cost.calls) && !differ(like.calls_in_shapes(), like.calls);
  const auto is_left = [&](const ShapeCost& left) { return left.calls > kCountSlack * like.calls; };
  if (cost.shapes.empty() || like.shapes.empty()) {
    result.ns = cost.ns / cost.calls * like.calls;
  } else if (is_left(other)) {
    // Launches that took the place of the base's are compared as a whole. Launches of which nothing
    // is known cost what the base's did.
    const bool are_replaced = is_left(own) && (lists_all || !differ(own.calls, other.calls));
    result.ns += std::max(are_replaced ? own.ns : other.ns, 0.0);
  }
  const double factor = cost.ns > 0 ? result.ns / cost.ns : 1;
  result.overlap_ns *= factor;
  for (double& ns : result.rank_ns) ns *= factor;
  return result;
}

Uncompared compare_per_call(KernelComparison& rest, const Rules& rules, const Surroundings& around,
                            ProfileStore& store) {
  const bool is_other_amount =
      !around.dissolved.empty() && call_factor(rest.base, rest.now).is_broad;
  const auto is_looped = [&](const std::string& name) {
    return !is_other_amount && std::ranges::any_of(around.dissolved, [&](const Profile* loop) {
      return loop->kernels.size() > 1 && loop->kernels.contains(name);
    });
  };
  const Names repriced = with_other_calls(rest, [&](const ComparedGroup& group) {
    return !is_looped(group.name()) || hides_slower_calls(group, rest);
  });
  Uncompared left_out;
  Names dropped;
  Kin in_base(around.whole_base);
  Kin in_new(around.whole_new);
  for (const ComparedGroup& group : rest.groups) {
    const std::string& name = group.name();
    double added = group.new_cost.ns - group.base_cost.ns;
    if (group.tolerance.ignore) continue;
    // Another number of trials means other candidates. The loop gates the one that was picked.
    const bool was_retuned = rest.other_ns > 0 && around.tuned.contains(name) &&
                             differ(group.base_cost.calls, group.new_cost.calls);
    if (repriced.contains(name) && !was_retuned) {
      added = group.new_cost.ns - at_calls_of(group.new_cost, group.base_cost).ns;
    } else if (was_retuned || (group.lineage == Lineage::New && in_base.has(name)) ||
               (group.lineage == Lineage::Removed && in_new.has(name))) {
      dropped.insert(group.base.begin(), group.base.end());
      dropped.insert(group.now.begin(), group.now.end());
    } else {
      continue;
    }
    (added > 0 ? left_out.new_ns : left_out.base_ns) += std::abs(added);
  }
  compare_again(rest, rules, repriced, dropped, store);
  return left_out;
}

void even_out_calls(KernelComparison& sides, const Rules& rules, const Surroundings& around,
                    ProfileStore& store) {
  const bool as_long =
      std::abs(sides.base.iterations.value_or(1) - sides.now.iterations.value_or(1)) <= 1;
  const auto needs_evening = [&](const ComparedGroup& group) {
    const bool crossed_edge = as_long && !differ(around.whole_base.calls_of(group.name()),
                                                 around.whole_new.calls_of(group.name()));
    return crossed_edge || hides_slower_calls(group, sides) || is_as_rare(group, sides);
  };
  compare_again(sides, rules, with_other_calls(sides, needs_evening), {}, store);
}

}  // namespace kernelgate
