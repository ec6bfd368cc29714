#include "gate/code/code_pairs.h"

#include <algorithm>
#include <bit>
#include <unordered_map>
#include <unordered_set>

#include "gate/kernels/name_similarity.h"
#include "model/kernel_name.h"
#include "util/hash.h"

namespace kernelgate {
namespace {

/// Kernels with equal keys may be paired. One without a key may not.
using CodeKey = std::optional<uint64_t>;

uint64_t by_name(const KernelCode& kernel) {
  return quick_hash(kernel.name);
}

uint64_t by_stem(const KernelCode& kernel) {
  return quick_hash(kernel_stem(kernel.name));
}

uint64_t by_code(const KernelCode& kernel) {
  // The descriptor, which is hashed with the instructions, lacks these two.
  const uint64_t launch =
      uint64_t{kernel.resources.workgroup.value_or(0)} << 32U | kernel.resources.lds;
  return kernel.hash.instructions ^ kernel.hash.context ^ launch;
}

/// Where an address could not be followed, equal hashes mean little more than equal sizes.
CodeKey by_instructions(const KernelCode& kernel, std::string_view name = "") {
  if (kernel.hash.reach == Reach::Anywhere) return std::nullopt;
  return quick_hash(name) ^ kernel.hash.instructions;
}

uint64_t by_identity(const KernelCode& kernel) {
  return by_name(kernel) ^ by_code(kernel);
}

/// Without the numbers that a compiler gives out in order, so that one more shifts the rest: those
/// of generated kernels, of lambdas and of enumerators.
std::string unnumbered(const std::string& name) {
  std::string plain;
  for (const char c : without_serial_number(name)) {
    const bool is_number = plain.ends_with('#') || plain.ends_with("$_") || plain.ends_with(')');
    if (c < '0' || c > '9' || !is_number) plain += c;
  }
  return plain;
}

/// The key, for kernels of the same file.
auto in_place(auto key_of) {
  return [key_of](const KernelCode& kernel) {
    const CodeKey key = key_of(kernel);
    return key ? CodeKey(*key + kernel.place) : key;
  };
}

void sort_by_need(KernelCodes& kernels) {
  std::ranges::stable_sort(kernels, {}, [](const KernelCode* kernel) {
    const CodeResources& own = kernel->resources;
    return std::tuple(-own.scratch_need(), own.waves, ~own.vgprs.value_or(0), ~own.lds);
  });
}

/// Each step pairs what it can, and leaves the rest to the next.
class CodePairer {
 public:
  CodePairer(KernelCodes base, KernelCodes now) : base_(std::move(base)), now_(std::move(now)) {
    sort_by_need(base_);
    sort_by_need(now_);
  }

  void pair(auto key_of) { pair(key_of, key_of); }
  void pair(auto base_key, auto new_key) {
    take(base_key, new_key, [&](auto base, auto now) { pairs_.push_back({base, now}); });
  }

  /// Pairs only the kernels of which the other side has no copy, whether or not that is paired.
  void pair_unique(auto key_of) {
    if (base_.empty() || now_.empty()) return;
    std::array known{identities_of(base_), identities_of(now_)};
    for (const CodePair& pair : pairs_) {
      known[0].insert(identity_of(*pair.base));
      known[1].insert(identity_of(*pair.now));
    }
    const auto unless_in = [&](size_t side) {
      return [&, side](const KernelCode& kernel) {
        return known[side].contains(identity_of(kernel)) ? CodeKey() : key_of(kernel);
      };
    };
    pair(unless_in(1), unless_in(0));
  }

  /// From here on, the copies of a variant count as one.
  void drop_copies() {
    std::unordered_set<uint64_t> pairs;
    std::array<std::unordered_set<uint64_t>, 2> seen;
    std::erase_if(pairs_, [&](const CodePair& pair) {
      const uint64_t base = *seen[0].insert(identity_of(*pair.base)).first;
      const uint64_t now = *seen[1].insert(identity_of(*pair.now)).first;
      return !pairs.insert(base ^ std::rotl(now, 1)).second;
    });
    std::erase_if(base_, [&](auto kernel) { return !seen[0].insert(identity_of(*kernel)).second; });
    std::erase_if(now_, [&](auto kernel) { return !seen[1].insert(identity_of(*kernel)).second; });
  }

  /// Leaves the two kernels removed and added, but holds the one against the other.
  void succeed(auto key_of) {
    take(key_of, key_of, [&](auto base, auto now) {
      pairs_.push_back({.base = base});
      pairs_.push_back({.now = now, .predecessor = base});
    });
  }

  /// Holds each further variant of a kernel against the neediest that the base had.
  void add_variants() {
    if (now_.empty()) return;
    KernelCodes kept;
    for (const CodePair& pair : pairs_) {
      if (pair.base->name == pair.now->name) kept.push_back(pair.base);
    }
    sort_by_need(kept);
    std::unordered_map<uint64_t, const KernelCode*> neediest;
    for (const KernelCode* kernel : kept) neediest.try_emplace(*keyed(by_name, *kernel), kernel);
    std::erase_if(now_, [&](const KernelCode* kernel) {
      const auto variant = neediest.find(*keyed(by_name, *kernel));
      if (variant != neediest.end()) pairs_.push_back({nullptr, kernel, variant->second});
      return variant != neediest.end();
    });
  }

  std::vector<CodePair> finished() && {
    for (const KernelCode* kernel : base_) pairs_.push_back({.base = kernel});
    for (const KernelCode* kernel : now_) pairs_.push_back({.now = kernel});
    return std::move(pairs_);
  }

 private:
  static CodeKey keyed(auto key_of, const KernelCode& kernel) {
    const CodeKey key = key_of(kernel);
    return key ? CodeKey(quick_hash(kernel.arch, *key)) : key;
  }

  static uint64_t identity_of(const KernelCode& kernel) { return *keyed(by_identity, kernel); }

  static std::unordered_set<uint64_t> identities_of(const KernelCodes& kernels) {
    std::unordered_set<uint64_t> identities;
    for (const KernelCode* kernel : kernels) identities.insert(identity_of(*kernel));
    return identities;
  }

  void take(auto base_key, auto new_key, auto add) {
    if (base_.empty() || now_.empty()) return;
    std::multimap<uint64_t, const KernelCode**> waiting;
    for (const KernelCode*& kernel : base_) {
      if (const CodeKey key = keyed(base_key, *kernel)) waiting.emplace(*key, &kernel);
    }
    for (const KernelCode*& kernel : now_) {
      const CodeKey key = keyed(new_key, *kernel);
      const auto first = key ? waiting.lower_bound(*key) : waiting.end();
      if (first == waiting.end() || first->first != key) continue;
      add(std::exchange(*first->second, nullptr), std::exchange(kernel, nullptr));
      waiting.erase(first);
    }
    std::erase(base_, nullptr);
    std::erase(now_, nullptr);
  }

  KernelCodes base_;  ///< Those that are left, the neediest first.
  KernelCodes now_;
  std::vector<CodePair> pairs_;
};

}  // namespace

CodeResult CodePair::result() const {
  const KernelCode& own = now == nullptr ? *base : *now;
  CodeResult result{.name = own.name, .arch = own.arch, .file = own.file};
  if (base != nullptr) result.base = base->resources;
  if (now != nullptr) result.now = now->resources;
  if (predecessor != nullptr) result.in_place_of = predecessor->name;
  if (base == nullptr || now == nullptr) {
    result.code = base == nullptr ? CodeChange::Added : CodeChange::Removed;
    return result;
  }
  if (base->name != now->name) result.renamed_from = base->name;
  // A side that could not follow an address has hashed less than the other.
  const bool saw_alike =
      (base->hash.reach == Reach::Anywhere) == (now->hash.reach == Reach::Anywhere);
  if ((saw_alike && base->hash.instructions != now->hash.instructions) ||
      base->resources != now->resources) {
    result.code = CodeChange::Changed;
  } else if (base->hash != now->hash || now->hash.reach == Reach::OtherFile) {
    result.code = CodeChange::Unknown;
    result.doubt = std::max(base->hash.reach, now->hash.reach);
  } else {
    result.code = result.renamed_from ? CodeChange::Renamed : CodeChange::Same;
  }
  return result;
}

std::vector<CodePair> pair_code(KernelCodes base, KernelCodes now,
                                std::span<const RenameRule> renames) {
  const auto by_own_instructions = [](const KernelCode& kernel) {
    return by_instructions(kernel, kernel.name);
  };
  CodePairer pairer(std::move(base), std::move(now));
  // What has not changed, although a number in its name may have.
  pairer.pair(in_place(by_identity));
  pairer.pair(in_place(by_own_instructions));
  pairer.pair([](const KernelCode& kernel) {
    return unnumbered(kernel.name) == kernel.name ? CodeKey() : by_identity(kernel);
  });
  pairer.pair([](const KernelCode& kernel) {
    const std::string name = unnumbered(kernel.name);
    return name == kernel.name ? CodeKey() : by_instructions(kernel, name);
  });
  // Static kernels of different source files can share a name, and one must not hide the other.
  pairer.pair_unique(in_place(by_name));
  pairer.pair(in_place(by_name));
  // What has kept its name in another file.
  pairer.pair(by_identity);
  pairer.pair(by_own_instructions);
  pairer.drop_copies();
  pairer.pair(by_name);
  // What was renamed, and then what is new.
  pairer.pair([](const KernelCode& kernel) { return by_stem(kernel) ^ by_code(kernel); });
  pairer.pair(by_code);
  pairer.pair([](const KernelCode& kernel) { return by_instructions(kernel); });
  const auto matching = [](const std::string& glob) {
    return [&glob](const KernelCode& kernel) {
      return kernel_matches(glob, kernel.name) ? CodeKey(0) : std::nullopt;
    };
  };
  for (const RenameRule& rule : renames) pairer.pair(matching(rule.from), matching(rule.to));
  pairer.add_variants();
  pairer.succeed(by_stem);
  pairer.succeed([](const KernelCode& /*any*/) { return CodeKey(0); });
  return std::move(pairer).finished();
}

KernelCodes addresses_of(std::span<const KernelCode> kernels) {
  KernelCodes addresses;
  for (const KernelCode& kernel : kernels) addresses.push_back(&kernel);
  return addresses;
}

}  // namespace kernelgate
