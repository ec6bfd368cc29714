#include "code/elf.h"

#include <ar.h>
#include <gelf.h>

#include <algorithm>

#include "code/bytes.h"

namespace kernelgate {
namespace {

using ElfHandle = std::unique_ptr<Elf, int (*)(Elf*)>;

template <typename Result>
Result* checked(Result* result) {
  if (result == nullptr) fail_as_damaged(fmt::format("libelf finds '{}'", elf_errmsg(-1)));
  return result;
}

ElfHandle open_elf(std::string_view bytes) {
  [[maybe_unused]] static const unsigned kVersion = elf_version(EV_CURRENT);
  return {checked(elf_memory(const_cast<char*>(bytes.data()), bytes.size())), elf_end};
}

Elf_Data* data_of(Elf* elf, size_t section) {
  return checked(elf_getdata(elf_getscn(elf, section), nullptr));
}

std::string_view name_at(const ElfSection& names, size_t offset) {
  const size_t end = names.bytes.find('\0', offset);
  return slice(names.bytes, offset, end - offset, "a name");
}

}  // namespace

bool is_elf(std::string_view bytes) {
  constexpr std::string_view kStart = ELFMAG "\x02\x01";
  return !bytes.empty() && kStart.starts_with(bytes.substr(0, kStart.size()));
}

ElfFile::ElfFile(std::string_view bytes) : elf_(open_elf(bytes)), size_(bytes.size()) {
  slice(bytes, 0, sizeof(header_), "the ELF header");
  checked(gelf_getehdr(elf_.get(), &header_));
  // libelf takes a file that has lost this table for a file without sections.
  slice(bytes, header_.e_shoff, sizeof(Elf64_Shdr) * header_.e_shnum, "the table of sections");
  size_t count = 0;
  size_t names = 0;
  if (elf_getshdrnum(elf_.get(), &count) != 0 || elf_getshdrstrndx(elf_.get(), &names) != 0)
    fail_as_damaged("the table of sections is unreadable");
  size_t all_bytes = 0;
  for (size_t i = 0; i < count; ++i) {
    ElfSection& section = sections_.emplace_back();
    const Elf64_Shdr& header = *checked(gelf_getshdr(elf_getscn(elf_.get(), i), &section.header));
    if (header.sh_type != SHT_NOBITS && header.sh_type != SHT_NULL)
      section.bytes = slice(bytes, header.sh_offset, header.sh_size, "a section");
    all_bytes += section.bytes.size();
    if (all_bytes > bytes.size()) fail_as_damaged("sections overlap");
  }
  for (ElfSection& section : sections_)
    section.name = name_at(section_at(names), section.header.sh_name);
}

const ElfSection& ElfFile::section_at(size_t index) const {
  if (index >= sections_.size()) fail_as_damaged("a section's number is out of range");
  return sections_[index];
}

const ElfSection* ElfFile::section(std::string_view prefix) const {
  const auto found = std::ranges::find_if(
      sections_, [&](const ElfSection& section) { return section.name.starts_with(prefix); });
  return found == sections_.end() ? nullptr : &*found;
}

ElfSymbol ElfFile::symbol_at(size_t table, size_t index) const {
  GElf_Sym symbol{};
  checked(gelf_getsym(data_of(elf_.get(), table), static_cast<int>(index), &symbol));
  return {name_at(section_at(section_at(table).header.sh_link), symbol.st_name), symbol.st_value,
          symbol.st_size, GELF_ST_TYPE(symbol.st_info) == STT_FUNC, symbol.st_shndx != SHN_UNDEF};
}

std::vector<ElfSymbol> ElfFile::symbols() const {
  std::vector<ElfSymbol> found;
  for (size_t table = 0; table < sections_.size(); ++table) {
    const auto& [name, header, bytes] = sections_[table];
    if (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM) continue;
    for (size_t i = 0; i < bytes.size() / sizeof(Elf64_Sym); ++i)
      found.push_back(symbol_at(table, i));
  }
  return found;
}

std::vector<ElfRelocation> ElfFile::relocations() const {
  std::vector<ElfRelocation> found;
  for (size_t table = 0; table < sections_.size(); ++table) {
    const auto& [name, header, bytes] = sections_[table];
    if (header.sh_type != SHT_RELA || (header.sh_flags & SHF_ALLOC) == 0) continue;
    for (size_t i = 0; i < bytes.size() / sizeof(Elf64_Rela); ++i) {
      GElf_Rela entry{};
      checked(gelf_getrela(data_of(elf_.get(), table), static_cast<int>(i), &entry));
      const size_t index = GELF_R_SYM(entry.r_info);
      const ElfSymbol symbol =
          index == 0 ? ElfSymbol{.is_defined = true} : symbol_at(header.sh_link, index);
      found.push_back({entry.r_offset, symbol.address + static_cast<uint64_t>(entry.r_addend),
                       symbol.is_defined});
    }
  }
  return found;
}

std::vector<std::string_view> ElfFile::notes(std::string_view owner, uint32_t type) const {
  std::vector<std::string_view> found;
  for (size_t i = 0; i < sections_.size(); ++i) {
    const auto& [name, header, bytes] = sections_[i];
    if (header.sh_type != SHT_NOTE) continue;
    GElf_Nhdr note{};
    size_t owner_at = 0;
    size_t content_at = 0;
    for (size_t next = 0;
         (next = gelf_getnote(data_of(elf_.get(), i), next, &note, &owner_at, &content_at)) != 0;) {
      const std::string_view padded = slice(bytes, owner_at, note.n_namesz, "a note");
      if (note.n_type == type && padded.substr(0, padded.find('\0')) == owner)
        found.push_back(slice(bytes, content_at, note.n_descsz, "a note"));
    }
  }
  return found;
}

bool is_archive(std::string_view bytes) {
  return bytes.starts_with(ARMAG);
}

std::vector<ArchiveMember> archive_members(std::string_view bytes) {
  const ElfHandle archive = open_elf(bytes);
  std::vector<ArchiveMember> members;
  size_t end = SARMAG;
  for (Elf_Cmd command = ELF_C_READ_MMAP; command != ELF_C_NULL && end < bytes.size();) {
    const ElfHandle member(checked(elf_begin(-1, command, archive.get())), elf_end);
    const Elf_Arhdr* header = checked(elf_getarhdr(member.get()));
    const auto start = static_cast<size_t>(elf_getbase(member.get()));
    const auto size = static_cast<size_t>(header->ar_size);
    members.push_back({header->ar_name, slice(bytes, start, size, "a member")});
    end = start + size + size % 2;
    command = elf_next(member.get());
  }
  // libelf says nothing of a member that is lost. Only the index shows that there was one.
  size_t count = 0;
  const Elf_Arsym* index = elf_getarsym(archive.get(), &count);
  const bool has_index = !members.empty() && members.front().name == "/";
  const auto is_lost = [&](const Elf_Arsym& symbol) { return symbol.as_off >= end; };
  if (end < bytes.size() || (has_index && index == nullptr) ||
      std::any_of(index, index + count, is_lost))
    fail_as_damaged("a member of the archive is missing");
  return members;
}

}  // namespace kernelgate
