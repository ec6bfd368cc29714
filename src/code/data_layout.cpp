#include "code/data_layout.h"

#include <algorithm>

#include "code/hasher.h"

namespace kernelgate {
namespace {

/// The linker's own tables are no data of the program.
bool is_program_data(const ElfSection& section) {
  const uint32_t type = section.header.sh_type;
  return (section.header.sh_flags & SHF_ALLOC) != 0 && !section.is_code() &&
         (type == SHT_PROGBITS || type == SHT_NOBITS) && section.name != ".got" &&
         section.name != ".relro_padding";
}

}  // namespace

DataLayout::DataLayout(const ElfFile& elf, std::span<const uint64_t> descriptors,
                       std::span<const ElfRelocation> relocations) {
  Hasher hasher;
  uint64_t place = 0;
  std::vector<const ElfSection*> code;
  for (const ElfSection& section : elf.sections()) {
    if (section.is_code()) code.push_back(&section);
    if (!is_program_data(section)) continue;
    const uint64_t start = section.header.sh_addr;
    uint64_t from = 0;
    const auto add_piece = [&](uint64_t to) {
      if (from >= to) return;
      pieces_.push_back({start + from, start + to, place});
      place += to - from;
      hasher.add(to - from);
      if (!section.bytes.empty()) hasher.add(section.bytes.substr(from, to - from));
    };
    for (auto next = std::ranges::lower_bound(descriptors, start);
         next != descriptors.end() && section.holds(*next); ++next) {
      add_piece(*next - start);
      from = *next - start + kDescriptorSize;
    }
    add_piece(section.header.sh_size);
  }
  std::ranges::sort(pieces_, {}, &Piece::end);

  const auto is_data = [&](uint64_t address) {
    const auto piece = std::ranges::upper_bound(pieces_, address, {}, &Piece::end);
    return piece != pieces_.end() && piece->address <= address;
  };
  for (const ElfRelocation& relocation : relocations) {
    if (!is_data(relocation.place)) continue;
    hasher.add(place_of(relocation.place)).add(place_of(relocation.target));
    points_to_code_ = points_to_code_ || !relocation.is_defined ||
                      std::ranges::any_of(code, [&](const ElfSection* section) {
                        return section->holds(relocation.target);
                      });
  }
  hash_ = hasher.value();
}

uint64_t DataLayout::place_of(uint64_t address) const {
  if (pieces_.empty()) return address;
  const Piece& nearest = *std::min(std::ranges::upper_bound(pieces_, address, {}, &Piece::end),
                                   std::prev(pieces_.end()));
  return Hasher().add(nearest.place).add(address - nearest.address).value();
}

}  // namespace kernelgate
