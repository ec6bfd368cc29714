#include "model/trace.h"

#include <fmt/format.h>

#include <algorithm>

namespace kernelgate {

std::optional<uint32_t> Resources::vector_registers() const {
  return vgprs ? std::optional(*vgprs + accum_vgprs.value_or(0)) : std::nullopt;
}

Resources peak(const Resources& a, const Resources& b) {
  const auto registers = [](const Resources& each) {
    return std::pair(each.vector_registers(), each.accum_vgprs);
  };
  const Resources& more = registers(a) < registers(b) ? b : a;
  return {.vgprs = more.vgprs,
          .accum_vgprs = more.accum_vgprs,
          .sgprs = std::max(a.sgprs, b.sgprs),
          .lds_bytes = std::max(a.lds_bytes, b.lds_bytes),
          .scratch_bytes = std::max(a.scratch_bytes, b.scratch_bytes)};
}

bool Trace::has_kernels() const {
  return !totals.empty() || std::ranges::any_of(processes, [](const ProcessTrace& process) {
    return !process.dispatches.empty();
  });
}

std::string format_extent(const Extent& extent) {
  const auto [x, y, z] = extent;
  if (z > 1) return fmt::format("{}x{}x{}", x, y, z);
  return y > 1 ? fmt::format("{}x{}", x, y) : fmt::format("{}", x);
}

}  // namespace kernelgate
