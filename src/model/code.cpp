#include "model/code.h"

#include <fmt/format.h>

#include "util/text.h"

namespace kernelgate {
namespace {

std::string figure_changes(const CodeResources& base, const CodeResources& now) {
  std::vector<std::string> parts;
  const auto add = [&](const char* format, std::optional<uint32_t> from, auto to) {
    if (from && to && from != to) parts.push_back(fmt::format(fmt::runtime(format), *from, *to));
  };
  add("{} → {} VGPRs", base.vgprs, now.vgprs);
  add("LDS {} → {} B", base.lds, std::optional(now.lds));
  add("workgroups of up to {} → {}", base.workgroup, now.workgroup);
  add("occupancy {} → {}", base.waves, now.waves);
  if (scratch_text(base) != scratch_text(now))
    parts.push_back(base.scratch_need() > 0
                        ? fmt::format("scratch {} → {}", scratch_text(base), scratch_text(now))
                        : fmt::format("new scratch ({})", scratch_text(now)));
  add("{} → {} VGPR spills", base.vgpr_spills, now.vgpr_spills);
  add("{} → {} SGPR spills", base.sgpr_spills, now.sgpr_spills);
  return join(parts, ", ");
}

std::string own_figures(const CodeResources& resources) {
  std::vector<std::string> parts;
  if (resources.vgprs) parts.push_back(count_of(*resources.vgprs, "VGPR"));
  if (resources.waves) parts.push_back(fmt::format("occupancy {}", *resources.waves));
  parts.push_back(resources.scratch_need() > 0
                      ? fmt::format("scratch ({})", scratch_text(resources))
                      : "no scratch");
  return join(parts, ", ");
}

std::string doubt_phrase(Reach reach) {
  if (reach == Reach::Data) return "the same instructions, but constants may differ";
  if (reach == Reach::Pointer) return "the same instructions, but it may call through a pointer";
  if (reach == Reach::OtherFile) return "the same instructions, but it uses another file's symbol";
  return "the same resources, but it has an address that cannot be followed";
}

}  // namespace

std::string processor_of(const std::string& arch) {
  return arch.substr(0, arch.find(':'));
}

bool is_more_notable(const CodeResult& a, const CodeResult& b) {
  const auto place = [](const CodeResult& result) {
    const CodeResources now = result.now.value_or(CodeResources{});
    const CodeResources base = result.base.value_or(CodeResources{.waves = now.waves});
    const int64_t more_scratch = now.scratch_need() - base.scratch_need();
    const double waves = now.waves && base.waves ? 1.0 * *now.waves / std::max(*base.waves, 1U) : 1;
    return std::tuple(result.broken.empty(), -std::max<int64_t>(more_scratch, 0),
                      std::min(waves, 1.0), result.code, result.base == result.now,
                      std::tie(result.name, result.arch));
  };
  return place(a) < place(b);
}

std::string scratch_text(const CodeResources& resources) {
  if (!resources.dynamic_stack) return fmt::format("{} B", resources.scratch);
  return resources.scratch == 0 ? "a dynamic stack"
                                : fmt::format("{} B and a dynamic stack", resources.scratch);
}

std::string code_phrase(const CodeResult& result) {
  if (result.is_identical()) return "identical code";
  if (!result.now) return "removed";
  if (!result.base) return "added, with " + own_figures(*result.now);
  if (result.doubt) return doubt_phrase(*result.doubt);
  std::string figures = figure_changes(*result.base, *result.now);
  if (result.base->sgprs != result.now->sgprs && result.base->sgprs && result.now->sgprs &&
      (figures.empty() || std::ranges::count(result.broken, Growth::Sgprs) > 0))
    figures += fmt::format("{}{} → {} SGPRs", figures.empty() ? "" : ", ", *result.base->sgprs,
                           *result.now->sgprs);
  return figures.empty() ? "other code, with the same registers, LDS and scratch" : figures;
}

}  // namespace kernelgate
