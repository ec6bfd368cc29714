#include "gate/kernels/name_similarity.h"

#include <algorithm>
#include <cmath>

#include "model/kernel_name.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {

std::string without_serial_number(std::string_view name) {
  static const Regex kSerial(
      R"(\A(triton_\w*?|\w*fusion\w*?|wrapped_\w+?|copy)(?:[._]+\d+)+(?:_\d+d\w*)?\z)");
  return kSerial.replace_all(name, R"(\1)");
}

std::string kernel_family(std::string_view name) {
  static const Regex kTensileTile(R"(\A((?:Custom_)?Cijk_[A-Za-z]+_[A-Za-z]+_[A-Za-z0-9]+)_.*)");
  static const Regex kNumber(R"(\d+)");
  return kNumber.replace_all(
      kTensileTile.replace_all(kernel_stem(without_serial_number(name)), R"(\1)"), "#");
}

std::set<std::string> operation_words(std::string_view name) {
  static const Regex kCamelHump("([a-z])([A-Z])");
  static const Regex kFiller(
      R"(\A(.{1,2}|.*\d.*|kernels?|fused|fusion|mlir|triton|poi|red|per|tem|loop|input|wrapped|)"
      R"(amd|rocclr|hip|cuda|gpu|impl|float|half|op|fwd|forward|and|with)\z)");
  const std::string spaced = lowercase(kCamelHump.replace_all(kernel_stem(name), R"(\1 \2)"));
  std::set<std::string> result;
  for (const auto word : words(spaced)) {
    if (!kFiller.found_in(word)) result.emplace(word);
  }
  return result;
}

double name_distance(std::string_view a, std::string_view b) {
  std::map<std::string_view, unsigned> sides;
  for (const auto word : words(a)) sides[word] |= 1U;
  for (const auto word : words(b)) sides[word] |= 2U;
  const auto unshared =
      std::ranges::count_if(sides, [](const auto& entry) { return entry.second != 3U; });
  return static_cast<double>(unshared) / static_cast<double>(std::max<size_t>(sides.size(), 1));
}

double work_distance(const KernelCost& cost, const KernelCost& other) {
  const auto log_distance = [](double a, double b) {
    return std::abs(std::log1p(a) - std::log1p(b));
  };
  const bool other_grid =
      !cost.shapes.empty() && !other.shapes.empty() && cost.shapes[0].grid != other.shapes[0].grid;
  return 4 * log_distance(cost.calls, other.calls) + (other_grid ? 1 : 0) +
         log_distance(cost.ns, other.ns) / 2;
}

}  // namespace kernelgate
