#include "gate/kernels/name_similarity.h"

#include "util/text.h"

// These run for every renamed kernel in every round, and take a tenth of a regex's time.

namespace kernelgate {
namespace {

constexpr std::string_view kDigits = "0123456789";

/// Older releases of Triton append the arguments that they specialized on, as in "_0d1d2de".
std::string_view without_specialization(std::string_view name) {
  const size_t start = name.rfind('_');
  if (start == std::string_view::npos) return name;
  const size_t letter = name.find_first_not_of(kDigits, start + 1);
  return letter != std::string_view::npos && letter > start + 1 && name[letter] == 'd'
             ? name.substr(0, start)
             : name;
}

/// A Tensile name gives the layout and the types in four words, and then the tile.
std::string_view without_tensile_tile(std::string_view stem) {
  size_t end = stem.starts_with("Custom_") ? stem.find('_') + 1 : 0;
  if (!stem.substr(end).starts_with("Cijk_")) return stem;
  for (int word = 0; word < 4 && end != std::string_view::npos; ++word)
    end = stem.find('_', end + 1);
  return stem.substr(0, end);
}

}  // namespace

std::string_view without_serial_number(std::string_view name) {
  if (name.ends_with(')') || !(name.starts_with("triton_") || name.starts_with("wrapped_") ||
                               name.starts_with("copy") || contains(name, "fusion")))
    return name;
  const std::string_view numbered = without_specialization(name);
  std::string_view plain = numbered;
  while (true) {
    const std::string_view rest = plain.substr(0, plain.find_last_not_of(kDigits) + 1);
    if (rest.size() == plain.size() || !(rest.ends_with('_') || rest.ends_with('.'))) break;
    plain = rest.substr(0, rest.find_last_not_of("._") + 1);
  }
  const bool by_hand = plain.starts_with("copy") && plain != "copy" && !contains(plain, "fusion");
  return plain.size() == numbered.size() || by_hand ? name : plain;
}

std::string kernel_family(std::string_view stem) {
  std::string family;
  for (const char c : without_tensile_tile(without_serial_number(stem))) {
    if (c < '0' || c > '9') {
      family += c;
    } else if (!family.ends_with('#')) {
      family += '#';
    }
  }
  return family;
}

}  // namespace kernelgate
