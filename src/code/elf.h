#pragma once

// ELF files and archives in memory, through libelf. All functions throw Error for damaged input,
// and all views point into that input.

#include <elf.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct Elf;

namespace kernelgate {

struct ElfSection {
  std::string_view name;
  Elf64_Shdr header{};
  std::string_view bytes;  ///< Empty for a section that takes no room in the file.

  [[nodiscard]] bool holds(uint64_t address) const {
    return (header.sh_flags & SHF_ALLOC) != 0 && address - header.sh_addr < header.sh_size;
  }
  [[nodiscard]] bool is_code() const { return (header.sh_flags & SHF_EXECINSTR) != 0; }
};

struct ElfSymbol {
  std::string_view name;
  uint64_t address = 0;
  uint64_t size = 0;
  bool is_function = false;
  bool is_defined = false;
};

/// An address that the loader writes into the image.
struct ElfRelocation {
  uint64_t place = 0;
  uint64_t target = 0;
  bool is_defined = true;  ///< False if the target is in another file.
};

/// Whether the bytes start as a 64-bit, little-endian ELF file does.
bool is_elf(std::string_view bytes);

class ElfFile {
 public:
  explicit ElfFile(std::string_view bytes);

  [[nodiscard]] const Elf64_Ehdr& header() const { return header_; }
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] const std::vector<ElfSection>& sections() const { return sections_; }
  /// The first section whose name starts so, or null.
  [[nodiscard]] const ElfSection* section(std::string_view prefix) const;
  /// Those of every symbol table, so that a symbol may come twice.
  [[nodiscard]] std::vector<ElfSymbol> symbols() const;
  [[nodiscard]] std::vector<ElfRelocation> relocations() const;
  [[nodiscard]] std::vector<std::string_view> notes(std::string_view owner, uint32_t type) const;

 private:
  [[nodiscard]] const ElfSection& section_at(size_t index) const;
  [[nodiscard]] ElfSymbol symbol_at(size_t table, size_t index) const;

  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
  size_t size_;
  Elf64_Ehdr header_{};
  std::vector<ElfSection> sections_;
};

struct ArchiveMember {
  std::string name;
  std::string_view bytes;
};

bool is_archive(std::string_view bytes);
std::vector<ArchiveMember> archive_members(std::string_view bytes);

}  // namespace kernelgate
