#include "code/image.h"

#include <algorithm>

#include "code/bytes.h"
#include "code/hasher.h"

namespace kernelgate {
namespace {

/// The descriptor's field that leads to the kernel's first instruction.
constexpr size_t kEntryField = 16;
constexpr uint64_t kStepsPerByte = 256;

uint64_t start_of(const ElfSection* section) {
  return section->header.sh_addr;
}

}  // namespace

Image::Image(const ElfFile& elf, int generation)
    : generation_(generation), steps_left_(kStepsPerByte * elf.size()) {
  for (const ElfSection& section : elf.sections()) {
    if (section.holds(start_of(&section))) loaded_.push_back(&section);
  }
  std::ranges::stable_sort(loaded_, {}, start_of);
  for (const ElfSymbol& symbol : elf.symbols()) {
    if (!symbol.is_defined) continue;
    if (symbol.is_function) {
      uint64_t& size = functions_[symbol.address].size;
      size = std::max(size, symbol.size);
    } else if (symbol.name.ends_with(".kd")) {
      descriptors_[symbol.name] = symbol.address;
    }
  }
  std::vector<uint64_t> addresses;
  for (const auto& [name, address] : descriptors_) {
    functions_[entry_of(address)].is_kernel = true;
    addresses.push_back(address);
  }
  std::ranges::sort(addresses);
  const auto relocations = elf.relocations();
  for (const ElfRelocation& relocation : relocations) relocations_[relocation.place] = relocation;
  data_.emplace(elf, addresses, relocations);

  Hasher whole;
  for (const ElfSection* section : loaded_) {
    if (section->header.sh_type == SHT_PROGBITS) whole.add(start_of(section)).add(section->bytes);
  }
  for (const ElfRelocation& relocation : relocations)
    whole.add(relocation.place).add(relocation.target);
  hash_ = whole.value();
}

const ElfSection* Image::section_of(uint64_t address) const {
  const auto after = std::ranges::upper_bound(loaded_, address, {}, start_of);
  return after != loaded_.begin() && after[-1]->holds(address) ? after[-1] : nullptr;
}

std::string_view Image::descriptor_at(uint64_t address) const {
  const ElfSection* section = section_of(address);
  if (section == nullptr) fail_as_damaged("a kernel's descriptor is out of range");
  return slice(section->bytes, address - start_of(section), kDescriptorSize,
               "a kernel's descriptor");
}

uint64_t Image::entry_of(uint64_t descriptor) const {
  return descriptor + number_at<uint64_t>(descriptor_at(descriptor), kEntryField, "an entry");
}

std::string_view Image::code_of(uint64_t function) const {
  const ElfSection* section = section_of(function);
  if (section == nullptr || !section->is_code()) fail_as_damaged("a function is out of range");
  const uint64_t offset = function - start_of(section);
  const auto own = functions_.find(function);
  if (own->second.size > 0) return slice(section->bytes, offset, own->second.size, "a function");
  // Hand-written code may branch into the helpers that follow it.
  const auto next = std::find_if(std::next(own), functions_.end(),
                                 [](const auto& other) { return other.second.is_kernel; });
  const auto rest = slice(section->bytes, offset, section->header.sh_size - offset, "a function");
  return without_padding(next == functions_.end() ? rest : rest.substr(0, next->first - function));
}

const ScannedFunction& Image::scanned(uint64_t function) {
  std::optional<ScannedFunction>& known = functions_.at(function).scanned;
  if (known) return *known;
  const std::string_view code = code_of(function);
  spend(code.size());
  return known.emplace(scan_function(code, function, generation_));
}

void Image::spend(uint64_t steps) {
  if (steps > steps_left_) fail_as_damaged("functions overlap");
  steps_left_ -= steps;
}

FollowedKernel Image::follow(uint64_t descriptor, bool may_have_dynamic_stack) {
  const std::string_view fields = descriptor_at(descriptor);
  Hasher instructions;
  instructions.add(fields.substr(0, kEntryField)).add(fields.substr(kEntryField + 8));
  Hasher context;
  FollowedKernel kernel;
  const auto reaches = [&](Reach reach) { kernel.hash.reach = std::max(kernel.hash.reach, reach); };

  // Functions are numbered in the order of their first call, which no move can change.
  std::vector queue{entry_of(descriptor)};
  std::map<uint64_t, size_t> numbers{{queue[0], 0}};
  const auto add_target = [&](uint64_t target) {
    const ElfSection* section = section_of(target);
    if (section != nullptr && section->name == ".got" && relocations_.contains(target)) {
      const ElfRelocation& entry = relocations_.at(target);
      if (!entry.is_defined) return reaches(Reach::OtherFile);
      section = section_of(target = entry.target);
    }
    if (functions_.contains(target)) {
      const auto [number, is_new] = numbers.try_emplace(target, queue.size());
      if (is_new) queue.push_back(target);
      instructions.add(number->second);
    } else {
      reaches(section != nullptr && section->is_code() ? Reach::Anywhere : Reach::Data);
      instructions.add("data");
      context.add(data_->place_of(target));
    }
  };
  for (size_t done = 0; done < queue.size();) {
    const ScannedFunction& function = scanned(queue[done++]);
    spend(1 + function.targets.size());
    instructions.add(function.hash);
    std::ranges::for_each(function.targets, add_target);
    kernel.calls = kernel.calls || function.calls;
    if (function.is_opaque) reaches(Reach::Anywhere);
  }
  if (kernel.calls && (may_have_dynamic_stack || queue.size() == 1)) reaches(Reach::Pointer);
  if (kernel.hash.reach == Reach::Data && data_->points_to_code()) reaches(Reach::Pointer);

  if (kernel.hash.reach >= Reach::Data) context.add(data_->hash());
  if (kernel.hash.reach >= Reach::Pointer) context.add(hash_).add(queue[0]);
  kernel.hash.instructions = instructions.value();
  kernel.hash.context = context.value();
  return kernel;
}

}  // namespace kernelgate
