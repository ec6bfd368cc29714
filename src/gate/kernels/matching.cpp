#include "gate/kernels/matching.h"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <unordered_map>

#include "gate/kernels/name_similarity.h"
#include "gate/kernels/operations.h"
#include "gate/kernels/pairing.h"
#include "model/kernel_name.h"
#include "util/hash.h"

namespace kernelgate {
namespace {

/// Against the difference in work. A serial number only breaks ties.
constexpr double kNameWeight = 8;
constexpr double kSerialNameWeight = 0.25;
/// The most donors that a group lists for one word, or for its family.
constexpr size_t kMostDonors = 4;

/// A kernel of one side, with what has been worked out from its name.
class SideKernel {
 public:
  SideKernel(const NamedKernel& named, Side side) : entry(&named), is_new(side == Side::New) {}

  [[nodiscard]] const std::string& name() const { return entry->first; }
  [[nodiscard]] const KernelCost& cost() const { return entry->second; }
  const std::string& stem() { return stem_ ? *stem_ : stem_.emplace(kernel_stem(name())); }
  const Words& words() { return words_ ? *words_ : words_.emplace(operation_words(stem())); }
  uint64_t family() { return quick_hash(kernel_family(stem())); }

  const NamedKernel* entry;
  bool is_new;
  SideKernel* twin = nullptr;  ///< The other side's kernel of the same name.
  bool matched = false;

 private:
  std::optional<std::string> stem_;
  std::optional<Words> words_;
};

using SideKernels = std::vector<SideKernel*>;

struct Family {
  SideKernels base;
  SideKernels now;

  void add(SideKernel* kernel) { (kernel->is_new ? now : base).push_back(kernel); }
};

bool has_open_twin(const SideKernel* kernel) {
  return kernel->twin != nullptr && !kernel->twin->matched;
}

bool has_equal_sides(const Family& family) {
  return std::ranges::equal(family.base, family.now, {}, &SideKernel::twin);
}

Words words_of(const SideKernels& kernels) {
  Words all;
  for (SideKernel* kernel : kernels) std::ranges::copy(kernel->words(), std::back_inserter(all));
  return words_in_either(std::move(all), {});
}

/// Puts the family in the order of its numbers, which decides between kernels that are as alike.
std::vector<KernelPair> pairs_in(Family& family, decltype(closest_pairs) find, double name_weight) {
  const auto entries = [](SideKernels& side) {
    std::ranges::stable_sort(side, {}, [](SideKernel* kernel) { return kernel->name().size(); });
    std::vector<const NamedKernel*> named;
    for (const SideKernel* kernel : side) named.push_back(kernel->entry);
    return named;
  };
  return find(entries(family.base), entries(family.now), name_weight);
}

/// The kernels that kept their names and lost calls, costliest first, by word and by family.
class Donors {
 public:
  explicit Donors(std::vector<SideKernel>& base) {
    SideKernels all;
    for (SideKernel& kernel : base) {
      if (kernel.twin != nullptr &&
          kernel.twin->cost().calls < kernel.cost().calls * (1 - kCountSlack))
        all.push_back(&kernel);
    }
    std::ranges::stable_sort(all, std::greater(), [](SideKernel* each) { return each->cost().ns; });
    for (SideKernel* kernel : all) {
      by_key_[kernel->family()].push_back(kernel);
      for (const auto& word : kernel->words()) by_key_[quick_hash(word, 1)].push_back(kernel);
    }
  }

  [[nodiscard]] SideKernels of_family(SideKernel& kernel) const {
    return by_key_.empty() ? SideKernels{} : with_key(kernel.family());
  }
  [[nodiscard]] SideKernels with_word(const std::string& word) const {
    return with_key(quick_hash(word, 1));
  }

 private:
  [[nodiscard]] SideKernels with_key(uint64_t key) const {
    const auto found = by_key_.find(key);
    if (found == by_key_.end()) return {};
    const auto first = std::span(found->second).first(std::min(found->second.size(), kMostDonors));
    return {first.begin(), first.end()};
  }

  std::unordered_map<uint64_t, SideKernels> by_key_;
};

/// Each step takes the kernels that it can explain, and leaves the rest to the next.
class Matcher {
 public:
  Matcher(const Profile& base, const Profile& now) {
    base_.reserve(base.kernels.size());
    now_.reserve(now.kernels.size());
    groups_.reserve(std::max(base.kernels.size(), now.kernels.size()));
    for (const NamedKernel& kernel : base.kernels) base_.emplace_back(kernel, Side::Base);
    for (const NamedKernel& kernel : now.kernels) now_.emplace_back(kernel, Side::New);
    for (auto a = base_.begin(), b = now_.begin(); a != base_.end() && b != now_.end();) {
      const int order = a->name().compare(b->name());
      if (order == 0) std::tie(a->twin, b->twin) = std::pair(&*b, &*a);
      if (order <= 0) ++a;
      if (order >= 0) ++b;
    }
  }

  void match_rule(const RenameRule& rule) {
    Family family;
    for (SideKernel* kernel : unmatched()) {
      if (kernel->twin == nullptr &&
          kernel_matches(kernel->is_new ? rule.to : rule.from, kernel->name()))
        family.add(kernel);
    }
    if (!family.base.empty() && !family.now.empty()) add_apart(family);
  }

  void match_same_code(const std::string& old_name, const std::string& name) {
    const auto open = [](std::vector<SideKernel>& side, const std::string& wanted) {
      const auto found = std::ranges::lower_bound(side, wanted, {}, &SideKernel::name);
      return found == side.end() || found->name() != wanted || found->matched ? nullptr : &*found;
    };
    const auto [base, now] = std::pair(open(base_, old_name), open(now_, name));
    if (base != nullptr && now != nullptr) add_pair(*base, *now);
  }

  void match_alternatives(const std::set<std::string>& occasional) {
    const auto is_occasional = [&](const SideKernel* kernel) {
      return occasional.contains(kernel->name());
    };
    const auto is_fixed = [&](const SideKernel* kernel) {
      return !is_occasional(kernel) && has_open_twin(kernel);
    };
    for (Family& family : families(&SideKernel::family, false)) {
      if (std::ranges::none_of(family.base, is_occasional) &&
          std::ranges::none_of(family.now, is_occasional))
        continue;
      std::erase_if(family.base, is_fixed);
      std::erase_if(family.now, is_fixed);
      KernelGroup& group = add(std::move(family));
      if (!group.base.empty() && !group.now.empty())
        group.lineage = group.base[0] == group.now[0] ? Lineage::Same : Lineage::Renamed;
    }
  }

  /// Where a compiler numbers its kernels, one more shifts the rest, and equal names mean little.
  void match_renumbered() {
    if (std::ranges::all_of(unmatched(), has_open_twin)) return;
    const auto key_of = [](SideKernel& kernel) {
      return quick_hash(without_serial_number(kernel.name()));
    };
    for (Family& family : families(key_of)) {
      if (!has_equal_sides(family)) add_closest(family, kSerialNameWeight);
    }
  }

  void match_equal_names() {
    for (SideKernel& kernel : base_) {
      if (!kernel.matched && has_open_twin(&kernel)) add_pair(kernel, *kernel.twin);
    }
  }

  void match_families() {
    for (Family& family : families([](SideKernel& kernel) { return quick_hash(kernel.stem()); }))
      add_closest(family, kNameWeight);
    for (Family& family : families(&SideKernel::family)) add_closest(family, kNameWeight);
  }

  /// A vanished and a new kernel belong together if their names share an operation.
  void match_operations() {
    const SideKernels left = unmatched();
    std::vector<std::pair<uint64_t, size_t>> uses;
    for (size_t i = 0; i < left.size(); ++i) {
      // A kernel that checks a GEMM is no part of that GEMM.
      const uint64_t seed = is_diagnostic(left[i]->words()) ? 1 : 0;
      for (const auto& word : left[i]->words()) uses.emplace_back(quick_hash(word, seed), i);
    }
    boost::disjoint_sets_with_storage<> kin(left.size());
    for_each_run(std::move(uses), [&](auto run) {
      if (left[run.front().second]->is_new == left[run.back().second]->is_new) return;
      for (const auto& use : run) kin.union_set(use.second, run.front().second);
    });
    size_t place = 0;
    for (Family& family : families([&](SideKernel& /*next*/) { return kin.find_set(place++); }))
      add_apart(family);
    for (auto* side : {&now_, &base_}) {
      for (SideKernel& kernel : *side) {
        if (!kernel.matched) add(kernel.is_new ? Family{{}, {&kernel}} : Family{{&kernel}, {}});
      }
    }
  }

  /// A fusion often takes over only some of a kernel's calls, and another tile only one shape.
  std::vector<KernelGroup> groups_with_donors() {
    if (changed_.empty()) return std::move(groups_);
    const Donors donors(base_);
    Words all_gained;
    for (const auto& [place, family] : changed_) {
      KernelGroup& group = groups_[place];
      if (group.lineage == Lineage::Same || group.lineage == Lineage::Removed) continue;
      const Words gained = words_only_in(words_of(family.now), words_of(family.base));
      all_gained.insert(all_gained.end(), gained.begin(), gained.end());
      add_donors(group, family, gained, donors);
    }
    all_gained = words_in_either(std::move(all_gained), {});
    for (const auto& [place, family] : changed_) {
      groups_[place].gave_work =
          groups_[place].lineage != Lineage::Same && !family.now.empty() &&
          share_a_word(words_only_in(words_of(family.base), words_of(family.now)), all_gained);
    }
    return std::move(groups_);
  }

 private:
  static void add_donors(KernelGroup& group, const Family& family, const Words& gained,
                         const Donors& donors) {
    SideKernels found = family.base.empty() ? donors.of_family(*family.now[0]) : SideKernels{};
    if (!found.empty()) group.lineage = Lineage::Split;
    for (const auto& word : gained)
      std::ranges::copy(donors.with_word(word), std::back_inserter(found));
    for (const SideKernel* donor : std::set(found.begin(), found.end()))
      group.donors.push_back(donor->name());
    if (group.lineage != Lineage::Split && group.now.size() == 1 &&
        group.base.size() + group.donors.size() > 1)
      group.lineage = Lineage::Fused;
  }

  /// Calls `work` with the entries of each key, in the order of their indices.
  static void for_each_run(std::vector<std::pair<uint64_t, size_t>> keyed, auto work) {
    std::ranges::sort(keyed, std::less());
    for (auto run = keyed.begin(); run != keyed.end();) {
      const auto end = std::find_if(run, keyed.end(),
                                    [&](const auto& next) { return next.first != run->first; });
      work(std::span(run, end));
      run = end;
    }
  }

  /// The base's kernels and then the new side's, each by name.
  SideKernels unmatched() {
    SideKernels left;
    for (auto* side : {&base_, &now_}) {
      for (SideKernel& kernel : *side) {
        if (!kernel.matched) left.push_back(&kernel);
      }
    }
    return left;
  }

  /// Groups the unmatched kernels by a key, which is asked for in their order.
  template <typename KeyOf>
  std::vector<Family> families(KeyOf key_of, bool on_both_sides = true) {
    const SideKernels left = unmatched();
    std::vector<std::pair<uint64_t, size_t>> keyed;
    for (size_t i = 0; i < left.size(); ++i) keyed.emplace_back(std::invoke(key_of, *left[i]), i);
    std::vector<std::pair<size_t, Family>> found;
    for_each_run(std::move(keyed), [&](auto run) {
      if (on_both_sides && left[run.front().second]->is_new == left[run.back().second]->is_new)
        return;
      Family& family = found.emplace_back(run.front().second, Family{}).second;
      for (const auto& member : run) family.add(left[member.second]);
    });
    std::ranges::sort(found, {}, &std::pair<size_t, Family>::first);
    std::vector<Family> in_order;
    for (auto& [first, family] : found) in_order.push_back(std::move(family));
    return in_order;
  }

  /// For two kernels that do the same operations.
  void add_pair(SideKernel& base, SideKernel& now) {
    base.matched = now.matched = true;
    KernelGroup& group = groups_.emplace_back();
    group.base.push_back(base.name());
    group.now.push_back(now.name());
    group.lineage = base.twin == &now ? Lineage::Same : Lineage::Renamed;
  }

  void add_closest(Family& family, double name_weight) {
    for (const auto [from, to] : pairs_in(family, closest_pairs, name_weight))
      add_pair(*family.base[from], *family.now[to]);
  }

  /// Makes as many groups of it as it can, since in one a faster kernel would hide a slower one.
  /// Those that find no partner join their closest kin.
  void add_apart(Family& family) {
    const bool by_base = family.base.size() <= family.now.size();
    std::vector<Family> parts(std::min(family.base.size(), family.now.size()));
    for (const auto [from, to] : pairs_in(family, closest_cover, kNameWeight)) {
      Family& part = parts[by_base ? from : to];
      if (!by_base || part.base.empty()) part.add(family.base[from]);
      if (by_base || part.now.empty()) part.add(family.now[to]);
    }
    for (Family& part : parts) add(std::move(part));
  }

  KernelGroup& add(Family family) {
    const auto names = [](SideKernels& side) {
      if (side.size() > 1)
        std::ranges::stable_sort(side, std::greater(), [](auto* each) { return each->cost().ns; });
      std::vector<std::string> all;
      for (SideKernel* kernel : side) {
        kernel->matched = true;
        all.push_back(kernel->name());
      }
      return all;
    };
    KernelGroup& group = groups_.emplace_back(KernelGroup{names(family.base), names(family.now)});
    const auto& [base, now] = family;
    if (!has_equal_sides(family)) group.lineage = Lineage::Renamed;
    if (base.size() != now.size())
      group.lineage = base.size() > now.size() ? Lineage::Fused : Lineage::Split;
    if (base.empty() || now.empty()) group.lineage = base.empty() ? Lineage::New : Lineage::Removed;
    if (group.lineage != Lineage::Same)
      changed_.emplace_back(groups_.size() - 1, std::move(family));
    return group;
  }

  std::vector<SideKernel> base_;
  std::vector<SideKernel> now_;
  std::vector<KernelGroup> groups_;
  /// The groups whose operations may differ: each one's place in `groups_`, and its kernels.
  std::vector<std::pair<size_t, Family>> changed_;
};

}  // namespace

std::vector<KernelGroup> match_kernels(const Profile& base, const Profile& now,
                                       const Renames& renames,
                                       const std::set<std::string>& occasional) {
  Matcher matcher(base, now);
  for (const RenameRule& rule : renames.rules) matcher.match_rule(rule);
  for (const auto& [name, old_name] : renames.same_code) matcher.match_same_code(old_name, name);
  if (!occasional.empty()) matcher.match_alternatives(occasional);
  matcher.match_renumbered();
  matcher.match_equal_names();
  matcher.match_families();
  matcher.match_operations();
  return matcher.groups_with_donors();
}

}  // namespace kernelgate
