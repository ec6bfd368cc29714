#include "code/processor.h"

#include <algorithm>
#include <array>

namespace kernelgate {
namespace {

constexpr SimdLimits kGcn{10, 256, 4, 64 << 10, 16};
constexpr SimdLimits kCdna2{8, 512, 8, 64 << 10, 16};
constexpr SimdLimits kCdna4{8, 512, 8, 160 << 10, 16};
constexpr SimdLimits kRdna1{20, 1024, 8, 128 << 10, 32};
constexpr SimdLimits kRdna2{16, 1024, 16, 128 << 10, 32};
constexpr SimdLimits kRdna3{16, 1536, 24, 128 << 10, 32};

constexpr auto kProcessors = std::to_array<Processor>({
    {0x28, "gfx801", 8, kGcn},           {0x29, "gfx802", 8, kGcn},
    {0x2a, "gfx803", 8, kGcn},           {0x3c, "gfx805", 8, kGcn},
    {0x2b, "gfx810", 8, kGcn},           {0x2c, "gfx900", 9, kGcn},
    {0x2d, "gfx902", 9, kGcn},           {0x2e, "gfx904", 9, kGcn},
    {0x2f, "gfx906", 9, kGcn},           {0x30, "gfx908", 9, kGcn},
    {0x31, "gfx909", 9, kGcn},           {0x32, "gfx90c", 9, kGcn},
    {0x51, "gfx9-generic", 9, kGcn},     {0x3f, "gfx90a", 9, kCdna2},
    {0x40, "gfx940", 9, kCdna2},         {0x4b, "gfx941", 9, kCdna2},
    {0x4c, "gfx942", 9, kCdna2},         {0x4f, "gfx950", 9, kCdna4},
    {0x5f, "gfx9-4-generic", 9, kCdna2}, {0x33, "gfx1010", 10, kRdna1},
    {0x34, "gfx1011", 10, kRdna1},       {0x35, "gfx1012", 10, kRdna1},
    {0x42, "gfx1013", 10, kRdna1},       {0x52, "gfx10-1-generic", 10, kRdna1},
    {0x36, "gfx1030", 10, kRdna2},       {0x37, "gfx1031", 10, kRdna2},
    {0x38, "gfx1032", 10, kRdna2},       {0x39, "gfx1033", 10, kRdna2},
    {0x3e, "gfx1034", 10, kRdna2},       {0x3d, "gfx1035", 10, kRdna2},
    {0x45, "gfx1036", 10, kRdna2},       {0x53, "gfx10-3-generic", 10, kRdna2},
    {0x41, "gfx1100", 11, kRdna3},       {0x46, "gfx1101", 11, kRdna3},
    {0x47, "gfx1102", 11, kRdna2},       {0x44, "gfx1103", 11, kRdna2},
    {0x43, "gfx1150", 11, kRdna2},       {0x4a, "gfx1151", 11, kRdna3},
    {0x55, "gfx1152", 11, kRdna2},       {0x58, "gfx1153", 11, kRdna2},
    {0x54, "gfx11-generic", 11, kRdna2}, {0x48, "gfx1200", 12, kRdna3},
    {0x4e, "gfx1201", 12, kRdna3},       {0x59, "gfx12-generic", 12, kRdna3},
    {0x49, "gfx1250", 12, std::nullopt}, {0x5a, "gfx1251", 12, std::nullopt},
});

template <typename Key>
const Processor* processor_with(Key Processor::*field, Key key) {
  const auto found = std::ranges::find(kProcessors, key, field);
  return found == kProcessors.end() ? nullptr : &*found;
}

uint64_t divided_up(uint64_t amount, uint64_t unit) {
  return (amount + unit - 1) / unit;
}

uint64_t waves_by_sgprs(uint32_t sgprs) {
  if (sgprs <= 80) return 10;
  if (sgprs <= 88) return 9;
  return sgprs <= 100 ? 8 : 7;
}

}  // namespace

const Processor* find_processor(uint8_t number) {
  return processor_with(&Processor::number, number);
}

const Processor* find_processor(std::string_view name) {
  return processor_with(&Processor::name, name);
}

std::optional<uint32_t> occupancy(const Processor& processor, const Footprint& kernel) {
  if (!processor.limits || kernel.work_items == 0) return std::nullopt;
  const SimdLimits& limits = *processor.limits;
  const bool is_rdna = processor.generation >= 10;
  // Wave64 halves RDNA's registers, and CU mode halves what a workgroup has to itself.
  const uint64_t wide = is_rdna && !kernel.is_wave32 ? 2 : 1;
  const uint64_t halves = is_rdna && (kernel.rsrc1 & 1U << 29U) == 0 ? 2 : 1;

  const uint64_t block = is_rdna ? 8 / wide : limits.vgpr_granule;
  const uint64_t granule = limits.vgpr_granule / wide;
  const uint64_t vgprs = divided_up(((kernel.rsrc1 & 0x3FU) + 1) * block, granule) * granule;
  uint64_t waves = std::min<uint64_t>(limits.waves, limits.vgprs / wide / vgprs);
  if (!is_rdna) waves = std::min(waves, waves_by_sgprs(kernel.sgprs));

  const uint64_t simds = 4 / halves;
  const uint64_t in_group = divided_up(kernel.work_items, kernel.is_wave32 ? 32 : 64);
  uint64_t groups = limits.waves * simds / in_group;
  if (kernel.lds > 0) groups = std::min(groups, limits.lds / halves / kernel.lds);
  if (in_group > 1) groups = std::min(groups, limits.barriers / halves);
  return std::max<uint64_t>(std::min(waves, divided_up(groups * in_group, simds)), 1);
}

}  // namespace kernelgate
