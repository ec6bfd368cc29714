#include "gate/code/code_pairs.h"

#include <algorithm>
#include <unordered_map>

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
  return kernel.hash.instructions ^ kernel.hash.context ^ kernel.resources.lds;
}

/// Where an address could not be followed, equal hashes mean little more than equal sizes.
CodeKey by_instructions(const KernelCode& kernel, std::string_view name = "") {
  if (kernel.hash.reach == Reach::Anywhere) return std::nullopt;
  return quick_hash(name, kernel.hash.instructions);
}

void sort_by_need(KernelCodes& kernels) {
  std::ranges::stable_sort(kernels, {}, [](const KernelCode* kernel) {
    const CodeResources& own = kernel->resources;
    return std::tuple(!own.dynamic_stack, ~own.scratch, own.waves, ~own.vgprs.value_or(0),
                      ~own.lds);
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
    for (const CodePair& pair : pairs_) kept.push_back(pair.base);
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
  if (base->hash.instructions != now->hash.instructions || base->resources != now->resources) {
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
  CodePairer pairer(std::move(base), std::move(now));
  pairer.pair([](const KernelCode& kernel) { return by_name(kernel) ^ by_code(kernel); });
  pairer.pair([](const KernelCode& kernel) { return by_instructions(kernel, kernel.name); });
  // Where a compiler numbers its kernels, one more shifts the names of the rest.
  pairer.pair([](const KernelCode& kernel) {
    return by_instructions(kernel, without_serial_number(kernel.name));
  });
  pairer.pair(by_name);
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
