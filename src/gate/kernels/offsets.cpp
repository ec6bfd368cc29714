#include "gate/kernels/offsets.h"

#include <algorithm>
#include <cmath>

#include "gate/kernels/name_similarity.h"
#include "gate/kernels/operations.h"
#include "model/kernel_name.h"

namespace kernelgate {
namespace {

/// Call counts match within this share, since a warm-up may make a few calls more.
constexpr double kMatchingCalls = 0.02;
/// Each slower kernel is weighed against the largest savings, in about this many steps for all.
constexpr size_t kMostWeighed = 1'000'000;
constexpr size_t kFewestSavings = 32;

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
  if (group.now.empty() || group.lineage == Lineage::Fused || group.gave_work || base.calls == 0)
    return saved;
  return std::clamp((base.calls - group.new_cost.calls) * lost_call_ns(base, group.new_cost), 0.0,
                    saved);
}

bool counts_match(double a, double b) {
  return a > 0 && std::abs(a - b) <= kMatchingCalls * a;
}

/// Whether the counts match, or one is a whole multiple of the other.
bool counts_fit(double a, double b) {
  const auto [few, many] = std::minmax(a, b);
  return few > 0 && counts_match(few * std::round(many / few), many);
}

Words operations_in(const std::vector<std::string>& names) {
  Words all;
  for (const auto& name : names)
    std::ranges::copy(all_operation_words(name), std::back_inserter(all));
  return words_in_either(std::move(all), {});
}

/// Time that a group no longer takes, because its calls or some of its operations went away.
struct Saving {
  double left_ns = 0;
  double calls = 0;  ///< Zero if the calls are still made, by a fused or a renamed kernel.
  double call_ns = 0;
  Words words;  ///< The operations that went away.
  std::string family;
  bool epilogue = false;
  bool diagnostic = false;
};

Saving saving_of(const ComparedGroup& group, double ns) {
  Saving saving{.left_ns = ns, .words = operations_in(group.base)};
  saving.diagnostic = is_diagnostic(saving.words);
  const double lost = group.base_cost.calls - group.new_cost.calls;
  if (!group.now.empty() && (group.lineage == Lineage::Fused || group.gave_work)) {
    saving.words = words_only_in(saving.words, operations_in(group.now));
  } else if (lost > 0) {
    saving.calls = lost;
    saving.call_ns = ns / lost;
    saving.family = kernel_family(kernel_stem(group.base.front()));
    saving.epilogue = is_epilogue(saving.words);
  }
  return saving;
}

/// The calls of the launch shapes that got slower. One name can serve GEMMs with and without a
/// bias.
double slowed_calls(const ComparedGroup& group) {
  double calls = 0;
  for (const ShapeCost& shape : group.new_cost.shapes) {
    const ShapeCost* old = group.base_cost.shape_like(shape);
    if (old == nullptr || shape.ns > old->ns * (1 + group.tolerance.slowdown)) calls += shape.calls;
  }
  return calls;
}

/// A group that both sides have and that got slower, with the signs that it took over other work.
class SlowerGroup {
 public:
  explicit SlowerGroup(ComparedGroup& group)
      : group_(&group),
        words_(operations_in(group.now)),
        gained_(words_only_in(words_, operations_in(group.base))),
        family_(kernel_family(kernel_stem(group.name()))),
        calls_(group.new_cost.calls),
        slowed_calls_(slowed_calls(group)),
        renamed_(group.lineage != Lineage::Same),
        hosts_(hosts_epilogues(words_)) {
    const KernelCost& base = group.base_cost;
    const KernelCost& now = group.new_cost;
    if (group.base.size() == group.now.size() && now.calls > base.calls * (1 + kCountSlack))
      added_calls_ = now.calls - base.calls;
    reshaped_ = !base.shapes.empty() && std::ranges::any_of(now.shapes, [&](const auto& shape) {
      return base.shape_like(shape) == nullptr;
    });
    // Another launch shape or a spill explains other registers without any new work.
    recompiled_ =
        !renamed_ && !reshaped_ && base.resources != Resources{} && now.resources != Resources{} &&
        base.resources != now.resources &&
        now.resources.scratch_bytes.value_or(0) <= base.resources.scratch_bytes.value_or(0);
    // XLA's names do not say what is in a fusion.
    announces_ = group.lineage == Lineage::Fused || names_an_operation(gained_) ||
                 (renamed_ && std::ranges::binary_search(words_, "fusion"));
  }

  [[nodiscard]] ComparedGroup& group() const { return *group_; }
  [[nodiscard]] const std::string& family() const { return family_; }

  /// How much the names allow: the group now names the operation, or is another tile of the kernel.
  [[nodiscard]] double claim_by_name(const Saving& saving) const {
    if (share_a_word(gained_, saving.words) && !saving.diagnostic) return HUGE_VAL;
    if (saving.family != family_) return 0;
    return renamed_ || reshaped_ ? HUGE_VAL : claim_by_added_calls(saving);
  }

  /// How much the calls allow. `family_calls` are those of all the family's slower kernels, as one
  /// epilogue may move into several tiles.
  [[nodiscard]] double claim_by_calls(const Saving& saving, double family_calls) const {
    if (saving.diagnostic || saving.calls == 0) return 0;
    const bool match = counts_match(saving.calls, calls_) ||
                       counts_match(saving.calls, slowed_calls_) ||
                       counts_match(saving.calls, family_calls);
    const bool fit = match || counts_fit(saving.calls, calls_);
    const bool plausible = (announces_ && fit) || (recompiled_ && match) ||
                           (saving.epilogue && (renamed_ || recompiled_ ? fit : hosts_ && match));
    return plausible ? HUGE_VAL : claim_by_added_calls(saving);
  }

 private:
  /// Added calls may stand in for lost calls, but excuse no slowdown of the others.
  [[nodiscard]] double claim_by_added_calls(const Saving& saving) const {
    if (added_calls_ == 0) return 0;
    if (saving.family == family_ || counts_match(added_calls_, saving.calls))
      return std::max(saving.left_ns, 0.0);
    return added_calls_ * std::max(saving.call_ns, group_->base_cost.ns / (calls_ - added_calls_));
  }

  ComparedGroup* group_;
  Words words_;
  Words gained_;
  std::string family_;
  double calls_;
  double slowed_calls_;
  double added_calls_ = 0;
  bool renamed_;
  bool hosts_;
  bool reshaped_ = false;
  bool recompiled_ = false;  ///< The same name and launch shapes, with other registers or LDS.
  bool announces_ = false;   ///< The new name suggests a fusion.
};

double uncovered_ns(const ComparedGroup& group) {
  return std::max(group.new_cost.ns - group.base_cost.ns - group.offset_ns, 0.0);
}

/// Hands out the savings, on the strongest evidence first.
class Offsets {
 public:
  explicit Offsets(KernelComparison& sides) {
    for (ComparedGroup& group : sides.groups) {
      if (group.tolerance.ignore) continue;
      if (uncovered_ns(group) <= group.allowed_ns(sides.total_ns)) {
        if (group.base.empty()) small_new_ns_ += group.new_cost.ns;
      } else if (group.base.empty()) {
        new_groups_.push_back(&group);
      } else {
        slower_.emplace_back(group);
      }
    }
    if (new_groups_.empty() && slower_.empty()) return;
    for (const ComparedGroup& group : sides.groups) {
      const double saved = group.base_cost.ns - group.new_cost.ns;
      if (group.tolerance.ignore || saved <= 0) continue;
      const double freed = freed_ns(group);
      if (freed > 0) savings_.push_back(saving_of(group, freed));
      if (group.lineage != Lineage::Same) saved_by_renames_ += saved - freed;
    }
    std::ranges::stable_sort(savings_, std::greater(), &Saving::left_ns);
  }

  void share() {
    give_each([](const SlowerGroup& slower, const Saving& saving) {
      return slower.claim_by_name(saving);
    });
    give_to_new_kernels();
    std::map<std::string_view, double> family_calls;
    for (const SlowerGroup& slower : slower_)
      family_calls[slower.family()] += slower.group().new_cost.calls;
    give_each([&](const SlowerGroup& slower, const Saving& saving) {
      return slower.claim_by_calls(saving, family_calls[slower.family()]);
    });
  }

 private:
  void give_each(auto claim) {
    const size_t most = std::max(kMostWeighed / (slower_.size() + 1), kFewestSavings);
    for (const SlowerGroup& slower : slower_) {
      ComparedGroup& group = slower.group();
      for (Saving& saving : std::span(savings_).first(std::min(most, savings_.size()))) {
        if (saving.left_ns <= 0 || uncovered_ns(group) <= 0) continue;
        const double given = std::min({claim(slower, saving), saving.left_ns, uncovered_ns(group)});
        group.offset_ns += given;
        saving.left_ns -= given;
      }
    }
  }

  /// Takes up to `ns` from the chosen savings, in proportion. Returns the time and its share.
  std::pair<double, double> draw(double ns, auto is_chosen) {
    double pool = 0;
    for (const Saving& saving : savings_) pool += is_chosen(saving) ? saving.left_ns : 0;
    const double part = pool > 0 ? std::clamp(ns / pool, 0.0, 1.0) : 0;
    for (Saving& saving : savings_) saving.left_ns *= is_chosen(saving) ? 1 - part : 1;
    return {part * pool, part};
  }

  static void spread(double ns, const std::vector<ComparedGroup*>& groups) {
    const double needed = needed_by(groups);
    if (needed <= 0) return;
    for (ComparedGroup* group : groups)
      group->offset_ns += uncovered_ns(*group) * std::min(ns / needed, 1.0);
  }

  static double needed_by(const std::vector<ComparedGroup*>& groups) {
    double needed = 0;
    for (const ComparedGroup* group : groups) needed += uncovered_ns(*group);
    return needed;
  }

  /// A new kernel can stand for anything, whatever it is called.
  void give_to_new_kernels() {
    std::vector<ComparedGroup*> checks;
    for (ComparedGroup* group : new_groups_) {
      if (is_diagnostic(operation_words(kernel_stem(group->name())))) checks.push_back(group);
    }
    spread(draw(needed_by(checks), std::mem_fn(&Saving::diagnostic)).first, checks);

    const double needed = needed_by(new_groups_) + small_new_ns_;
    double given = draw(needed, [](const Saving& saving) {
                     return !saving.epilogue && !saving.diagnostic;
                   }).first;
    given = std::min(needed, given + saved_by_renames_);  // A rename can be a fusion in disguise.
    const auto [of_epilogues, part] = draw(needed - given, std::mem_fn(&Saving::epilogue));
    spread(given + of_epilogues, new_groups_);
    // Epilogues whose time mostly went to new kernels were replaced by those, and moved nowhere
    // else.
    if (part >= 0.5) std::erase_if(savings_, std::mem_fn(&Saving::epilogue));
  }

  std::vector<Saving> savings_;
  std::vector<SlowerGroup> slower_;
  std::vector<ComparedGroup*> new_groups_;
  double small_new_ns_ = 0;  ///< Of new kernels that need no offset, and still replace something.
  double saved_by_renames_ = 0;
};

}  // namespace

void share_offsets(KernelComparison& sides) {
  Offsets(sides).share();
}

}  // namespace kernelgate
