#include "code/code_object.h"

#include <unordered_set>

#include "code/bytes.h"
#include "code/image.h"
#include "code/metadata.h"
#include "code/processor.h"
#include "util/parsing/regex.h"

namespace kernelgate {
namespace {

int version_of(const ElfFile& elf) {
  return elf.header().e_ident[EI_ABIVERSION] + 2;
}

/// As a target id spells them. Version 3 does not tell "on" from "any".
std::string features_of(const ElfFile& elf) {
  constexpr uint32_t kOff = 2;
  std::string features;
  for (const auto& [name, shift] : {std::pair("sramecc", 10U), {"xnack", 8U}}) {
    const uint32_t setting = elf.header().e_flags >> shift & 3U;
    if (setting >= kOff && version_of(elf) > 3)
      features += fmt::format(":{}{}", name, setting == kOff ? '-' : '+');
  }
  return features;
}

std::string name_of_unknown(uint8_t number, const ObjectMetadata& metadata) {
  static const Regex kName(R"(-(gfx[0-9a-z-]{1,20})(?::|\z))");
  const auto name = kName.last_capture(metadata.target);
  return name && find_processor(*name) == nullptr ? *name : fmt::format("gpu-{:#04x}", number);
}

/// The hardware goes by the descriptor, so the metadata gives only what the descriptor lacks.
KernelCode read_kernel(Image& image, const KernelMetadata& metadata, const Processor* processor,
                       int version, uint32_t launch_lds) {
  const auto address = image.descriptors().find(metadata.symbol);
  if (address == image.descriptors().end()) fail_as_damaged("a kernel has no descriptor");
  const auto field = [fields = image.descriptor_at(address->second)](size_t offset) {
    return number_at<uint32_t>(fields, offset, "a field");
  };
  CodeResources resources{.vgprs = metadata.vgprs,
                          .sgprs = metadata.sgprs,
                          .vgpr_spills = metadata.vgpr_spills,
                          .sgpr_spills = metadata.sgpr_spills,
                          .scratch = field(4),
                          .lds = field(0) + launch_lds,
                          .workgroup = metadata.most_work_items};
  if (processor != nullptr)
    resources.waves = occupancy(*processor, {.rsrc1 = field(48),
                                             .is_wave32 = (field(56) & 1U << 10U) != 0,
                                             .sgprs = metadata.sgprs.value_or(0),
                                             .lds = resources.lds,
                                             .work_items = metadata.most_work_items.value_or(0)});
  const bool has_room_for_stack = version < 5 && resources.scratch >= kAssumedStack;
  const auto [hash, calls] =
      image.follow(address->second, metadata.uses_dynamic_stack || has_room_for_stack);
  resources.dynamic_stack = metadata.uses_dynamic_stack || (has_room_for_stack && calls);
  return {.name = std::string(metadata.symbol), .hash = hash, .resources = resources};
}

}  // namespace

CodeObject read_code_object(const ElfFile& elf, uint32_t launch_lds) {
  if (version_of(elf) < 3)
    throw Error("a code object has version 2 or is not for HIP; build with ROCm 4 or later");
  if (elf.sections().empty())
    throw Error("a code object has no table of sections; give the file as the linker wrote it");
  const auto number = static_cast<uint8_t>(elf.header().e_flags);
  const Processor* processor = find_processor(number);
  const ObjectMetadata metadata = read_metadata(elf);
  const std::string arch =
      (processor == nullptr ? name_of_unknown(number, metadata) : std::string(processor->name)) +
      features_of(elf);

  Image image(elf, processor == nullptr ? 0 : processor->generation);
  CodeObject code{arch, processor != nullptr, image.hash()};
  std::unordered_set<std::string_view, QuickHash> described;
  for (const KernelMetadata& kernel : metadata.kernels) {
    if (!described.insert(kernel.symbol).second) continue;
    code.kernels.push_back(read_kernel(image, kernel, processor, version_of(elf), launch_lds));
    code.kernels.back().arch = arch;
  }
  if (described.size() < image.descriptors().size()) fail_as_damaged("a kernel has no metadata");
  return code;
}

}  // namespace kernelgate
