#include "gate/kernels/matching.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "gate/kernels/name_similarity.h"
#include "model/kernel_name.h"

namespace kernelgate {
namespace {

using Names = std::vector<std::string>;

/// Against the difference in work. A serial number only breaks ties.
constexpr double kNameWeight = 8;
constexpr double kSerialNameWeight = 0.25;

struct Family {
  Names base;
  Names now;
};

bool share_a_word(const std::set<std::string>& a, const std::set<std::string>& b) {
  return std::ranges::any_of(a, [&](const std::string& word) { return b.contains(word); });
}

std::set<std::string> words_only_in(const Names& names, const Names& others) {
  std::set<std::string> only;
  for (const auto& name : names) only.merge(operation_words(name));
  for (const auto& name : others) {
    for (const auto& word : operation_words(name)) only.erase(word);
  }
  return only;
}

/// Each step takes the kernels that it can explain, and leaves the rest to the next.
class Matcher {
 public:
  Matcher(const Profile& base, const Profile& now) : base_(base), now_(now) {
    for (const auto& [name, kernel] : base.kernels) base_left_.insert(name);
    for (const auto& [name, kernel] : now.kernels) now_left_.insert(name);
  }

  void match_rule(const RenameRule& rule) {
    Family family;
    for (const auto& name : base_left_) {
      if (kernel_matches(rule.from, name) && !now_.kernels.contains(name))
        family.base.push_back(name);
    }
    for (const auto& name : now_left_) {
      if (kernel_matches(rule.to, name) && !base_.kernels.contains(name))
        family.now.push_back(name);
    }
    if (!family.base.empty() && !family.now.empty()) add_apart(family);
  }

  void match_alternatives(const std::set<std::string>& occasional) {
    const auto is_occasional = [&](const std::string& name) { return occasional.contains(name); };
    for (auto& [key, family] : families(kernel_family)) {
      if (std::ranges::none_of(family.base, is_occasional) &&
          std::ranges::none_of(family.now, is_occasional))
        continue;
      const auto is_fixed = [&](const std::string& name) {
        return !is_occasional(name) && base_left_.contains(name) && now_left_.contains(name);
      };
      std::erase_if(family.base, is_fixed);
      std::erase_if(family.now, is_fixed);
      const bool both = !family.base.empty() && !family.now.empty();
      KernelGroup& group = add(family.base, family.now);
      if (both) group.lineage = group.base[0] == group.now[0] ? Lineage::Same : Lineage::Renamed;
    }
  }

  /// Where a compiler numbers its kernels, one more shifts the rest, and equal names mean little.
  void match_renumbered() {
    if (base_left_ == now_left_) return;
    for (const auto& [key, family] : families(without_serial_number)) {
      if (family.base != family.now) pair_closest(family, kSerialNameWeight);
    }
  }

  void match_equal_names() {
    for (const auto& [name, kernel] : base_.kernels) {
      if (base_left_.contains(name) && now_left_.contains(name)) add({name}, {name});
    }
  }

  void match_families() {
    for (const auto key_of : {kernel_stem, kernel_family}) {
      for (const auto& [key, family] : families(key_of)) pair_closest(family, kNameWeight);
    }
  }

  /// A vanished and a new kernel belong together if their names share an operation.
  void match_operations() {
    std::map<std::string, std::set<std::string>> operations;
    for (const auto* side : {&base_left_, &now_left_}) {
      for (const auto& name : *side) operations[name] = operation_words(name);
    }
    const auto pull = [&](Names& into, const std::set<std::string>& candidates,
                          const Names& others) {
      const size_t before = into.size();
      for (const auto& name : candidates) {
        const auto is_kin = [&](const std::string& other) {
          return share_a_word(operations[name], operations[other]);
        };
        if (std::ranges::count(into, name) == 0 && std::ranges::any_of(others, is_kin))
          into.push_back(name);
      }
      return into.size() > before;
    };
    while (!now_left_.empty()) {
      Family family{{}, {*now_left_.begin()}};
      while (pull(family.base, base_left_, family.now) &&
             pull(family.now, now_left_, family.base)) {
      }
      add_apart(family);
    }
    while (!base_left_.empty()) add({*base_left_.begin()}, {});
  }

  /// A fusion often takes over only some of a kernel's calls, and another tile only one shape.
  std::vector<KernelGroup> groups_with_donors() {
    Names donors;
    for (const auto& [name, kernel] : base_.kernels) {
      const auto same = now_.kernels.find(name);
      if (same != now_.kernels.end() && same->second.calls < kernel.calls * (1 - kCountSlack))
        donors.push_back(name);
    }
    std::set<std::string> all_gained;
    for (KernelGroup& group : groups_) {
      if (group.lineage == Lineage::Same || group.lineage == Lineage::Removed) continue;
      const auto gained = words_only_in(group.now, group.base);
      all_gained.insert(gained.begin(), gained.end());
      for (const auto& name : donors) {
        const bool is_tile =
            group.base.empty() && kernel_family(name) == kernel_family(group.name());
        if (is_tile) group.lineage = Lineage::Split;
        if (is_tile || share_a_word(gained, operation_words(name))) group.donors.push_back(name);
      }
      if (group.lineage != Lineage::Split && group.now.size() == 1 &&
          group.base.size() + group.donors.size() > 1)
        group.lineage = Lineage::Fused;
    }
    for (KernelGroup& group : groups_) {
      group.gave_work = group.lineage != Lineage::Same &&
                        share_a_word(words_only_in(group.base, group.now), all_gained);
    }
    return std::move(groups_);
  }

 private:
  std::map<std::string, Family> families(std::string (*key_of)(std::string_view)) const {
    std::map<std::string, Family> result;
    for (const auto& name : base_left_) result[key_of(name)].base.push_back(name);
    for (const auto& name : now_left_) result[key_of(name)].now.push_back(name);
    return result;
  }

  using Pair = std::tuple<double, const std::string*, const std::string*>;

  [[nodiscard]] std::vector<Pair> closest_first(const Family& family, double name_weight) const {
    std::vector<Pair> pairs;
    for (const auto& from : family.base) {
      for (const auto& to : family.now) {
        pairs.emplace_back(work_distance(base_.kernels.at(from), now_.kernels.at(to)) +
                               name_weight * name_distance(from, to),
                           &from, &to);
      }
    }
    std::ranges::sort(pairs);
    return pairs;
  }

  void pair_closest(const Family& family, double name_weight) {
    for (const auto& [distance, from, to] : closest_first(family, name_weight)) {
      if (base_left_.contains(*from) && now_left_.contains(*to)) add({*from}, {*to});
    }
  }

  /// Makes as many groups of it as it can, since in one a faster kernel would hide a slower one.
  /// Those that find no partner join their closest kin.
  void add_apart(const Family& family) {
    if (family.base.empty()) return void(add({}, family.now));
    const auto pairs = closest_first(family, kNameWeight);
    std::vector<Family> parts;
    std::map<const std::string*, size_t> places;
    for (const auto& [distance, from, to] : pairs) {
      if (places.contains(from) || places.contains(to)) continue;
      places[from] = places[to] = parts.size();
      parts.push_back({{*from}, {*to}});
    }
    for (const auto& [distance, from, to] : pairs) {
      if (!places.contains(from)) parts[places[from] = places.at(to)].base.push_back(*from);
      if (!places.contains(to)) parts[places[to] = places.at(from)].now.push_back(*to);
    }
    for (const Family& part : parts) add(part.base, part.now);
  }

  KernelGroup& add(Names base, Names now) {
    for (const auto& name : base) base_left_.erase(name);
    for (const auto& name : now) now_left_.erase(name);
    std::ranges::stable_sort(base, std::greater(),
                             [&](const std::string& name) { return base_.kernels.at(name).ns; });
    std::ranges::stable_sort(now, std::greater(),
                             [&](const std::string& name) { return now_.kernels.at(name).ns; });
    Lineage lineage = base == now ? Lineage::Same : Lineage::Renamed;
    if (base.size() != now.size())
      lineage = base.size() > now.size() ? Lineage::Fused : Lineage::Split;
    if (base.empty() || now.empty()) lineage = base.empty() ? Lineage::New : Lineage::Removed;
    return groups_.emplace_back(KernelGroup{std::move(base), std::move(now), lineage});
  }

  const Profile& base_;
  const Profile& now_;
  std::set<std::string> base_left_;
  std::set<std::string> now_left_;
  std::vector<KernelGroup> groups_;
};

}  // namespace

std::vector<KernelGroup> match_kernels(const Profile& base, const Profile& now,
                                       const std::vector<RenameRule>& renames,
                                       const std::set<std::string>& occasional) {
  Matcher matcher(base, now);
  for (const RenameRule& rule : renames) matcher.match_rule(rule);
  if (!occasional.empty()) matcher.match_alternatives(occasional);
  matcher.match_renumbered();
  matcher.match_equal_names();
  matcher.match_families();
  matcher.match_operations();
  return matcher.groups_with_donors();
}

}  // namespace kernelgate
