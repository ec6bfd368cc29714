#include "gate/code/executed_code.h"

#include <fmt/format.h>

#include "gate/code/code_pairs.h"
#include "model/kernel_name.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// The last execution that read code, or tried to. A JIT's cache is complete only by then.
const Sample* with_code(std::span<const Sample> samples) {
  const auto found = std::find_if(samples.rbegin(), samples.rend(), [](const Sample& sample) {
    return !sample.code.empty() || !sample.code_fault.empty();
  });
  return found == samples.rend() ? nullptr : &*found;
}

std::map<std::string_view, KernelCodes> variants_in(const Sample& sample) {
  std::map<std::string_view, KernelCodes> variants;
  for (const KernelCode& kernel : sample.code) variants[kernel.name].push_back(&kernel);
  return variants;
}

/// Why the kernel's code cannot be told, or empty if it was added.
std::string add_variants(KernelResult& kernel, const KernelCodes& base, const KernelCodes& now) {
  if (base.empty() || now.empty())
    return fmt::format("the {} side's files do not hold it for this GPU",
                       now.empty() ? "new" : "old");
  const RenameRule same_kernel{"*", "*"};
  for (const CodePair& pair : pair_code(base, now, {&same_kernel, 1}))
    kernel.code.push_back(pair.result());
  std::ranges::sort(kernel.code, is_more_notable);
  // The profiler takes the registers from the code that really ran.
  if (kernel.code.size() > 1 || !kernel.code.front().is_identical() ||
      std::ranges::count(kernel.changes, "vgprs", &PropertyChange::property) == 0)
    return "";
  kernel.code.clear();
  return "it ran with other registers than its files say. Does `code` name the files that run?";
}

}  // namespace

StringMap renamed_by_code(std::span<const Sample> base, std::span<const Sample> now) {
  const Sample* before = with_code(base);
  const Sample* after = with_code(now);
  if (before == nullptr || after == nullptr) return {};
  std::map<std::pair<std::string_view, std::string_view>, size_t> moved;
  for (const CodePair& pair : pair_code(addresses_of(before->code), addresses_of(after->code))) {
    if (pair.base != nullptr && pair.now != nullptr && pair.base->name != pair.now->name)
      ++moved[{pair.base->name, pair.now->name}];
  }
  const auto old_variants = variants_in(*before);
  const auto new_variants = variants_in(*after);
  StringMap renamed;
  for (const auto& [names, count] : moved) {
    if (count == old_variants.at(names.first).size() &&
        count == new_variants.at(names.second).size())
      renamed.emplace(names.second, names.first);
  }
  return renamed;
}

void add_code(WorkloadResult& result, std::span<const Sample> base, std::span<const Sample> now) {
  const Sample* before = with_code(base);
  const Sample* after = with_code(now);
  if (after == nullptr) return;
  const auto note = [&](const char* mark, const std::string& subject, const std::string& fault) {
    result.notes.push_back(fmt::format("{}{} was not compared: {}{}", mark, subject, fault,
                                       fault.ends_with('?') ? "" : "."));
  };
  // A wrong `code` is better found before the first red.
  if (!after->code_fault.empty()) return note("⚠️ ", "The machine code", after->code_fault);
  if (std::ranges::none_of(result.kernels, &KernelResult::is_blamed)) return;
  if (before == nullptr || !before->code_fault.empty())
    return note("", "The machine code",
                before == nullptr
                    ? "the old side has none on record. If it is a baseline, update it"
                    : before->code_fault);
  auto old_variants = variants_in(*before);
  auto new_variants = variants_in(*after);
  bool has_note = false;
  for (KernelResult& kernel : result.kernels) {
    if (!kernel.is_blamed() ||
        (kernel.lineage != Lineage::Same && kernel.lineage != Lineage::Renamed))
      continue;
    const std::string fault =
        add_variants(kernel, old_variants[kernel.renamed_from ? *kernel.renamed_from : kernel.name],
                     new_variants[kernel.name]);
    if (!fault.empty() && !std::exchange(has_note, true))
      note("", "The machine code of " + backticked(kernel_stem(kernel.name)), fault);
  }
}

}  // namespace kernelgate
