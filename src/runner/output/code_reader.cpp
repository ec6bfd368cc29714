#include "runner/output/code_reader.h"

#include "code/built_files.h"
#include "code/read_code.h"
#include "model/kernel_name.h"
#include "runner/base/rebuild.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// Demanglers differ in their spaces, as in "> >".
std::string without_spaces(const std::string& name) {
  return replace_all(name, " ", "");
}

/// Whether code for a family, such as gfx11-generic, could be meant for the GPU.
bool is_generic_for(const std::string& processor, const std::string& gpu) {
  constexpr std::string_view kEnding = "-generic";
  const std::string family = replace_all(replace_all(processor, kEnding, ""), "-", "");
  if (family == "gfx94" && gpu == "gfx950") return true;
  return processor.ends_with(kEnding) && gpu.starts_with(family);
}

/// The runtime prefers the GPU's own code to a family's. If the GPU is not known, any may have run.
std::vector<KernelCode> variants_for(const std::string& gpu, std::vector<KernelCode> variants) {
  const auto is_own = [&](const KernelCode& kernel) { return processor_of(kernel.arch) == gpu; };
  const bool has_own = std::ranges::any_of(variants, is_own);
  std::erase_if(variants, [&](const KernelCode& kernel) {
    return !gpu.empty() &&
           !(has_own ? is_own(kernel) : is_generic_for(processor_of(kernel.arch), gpu));
  });
  return variants;
}

}  // namespace

std::vector<fs::path> code_paths(const InvocationBuilder& invocations, const Workload& workload,
                                 Side side) {
  const Invocation expanded = invocations.local(Command{workload.code}, side, &workload);
  std::vector<fs::path> paths;
  for (const std::string& path : expanded.arguments)
    paths.push_back((expanded.directory / path).lexically_normal());
  return paths;
}

const CodeReader::Reading& CodeReader::reading_of(const std::vector<fs::path>& paths) {
  Reading fresh;
  for (const fs::path& path : paths) {
    for (const auto& [file, within] : built_files(path))
      fresh.stamps.emplace_back(file, last_change_of(file).time_ns);
  }
  if (readings_.contains(paths) && readings_.at(paths).stamps == fresh.stamps)
    return readings_.at(paths);
  auto kernels = read_code(paths).kernels;
  // A build folder has most kernels twice, in an object file and in a library.
  const auto identity = [](const KernelCode& kernel) {
    return std::tie(kernel.hash, kernel.arch, kernel.name, kernel.resources.lds,
                    kernel.resources.workgroup);
  };
  std::ranges::sort(kernels, {}, identity);
  kernels.erase(std::ranges::unique(kernels, {}, identity).begin(), kernels.end());
  for (const KernelCode& kernel : kernels)
    fresh.kernels.emplace(without_spaces(kernel.name),
                          KernelCode{kernel.name, kernel.arch, kernel.hash, kernel.resources});
  return readings_[paths] = std::move(fresh);
}

void CodeReader::add_code(Sample& sample, const Workload& workload, Side side) {
  if (workload.code.empty() || !sample.whole) return;
  const auto paths = code_paths(invocations_, workload, side);
  const auto gpus = invocations_.gpus(side, &workload);
  std::string gpu = sample.devices.empty() ? "" : processor_of(sample.devices.front().arch);
  if (gpu.empty() && !gpus.empty() && workload.launcher.command.empty())
    gpu = gpus.front().device.arch;
  try {
    // A cache that both sides fill holds the variants of both, and would look identical.
    for (const fs::path& path : side == Side::Base ? paths : std::vector<fs::path>{}) {
      if (fs::is_directory(path) &&
          std::ranges::count(code_paths(invocations_, workload, Side::New), path) > 0)
        throw Error("both sides use the folder {}; put {{side}} or {{root}} into its path",
                    path.string());
    }
    const Reading& reading = reading_of(paths);
    for (const auto& [name, cost] : sample.whole->kernels) {
      std::vector<KernelCode> variants;
      for (auto [next, end] = reading.kernels.equal_range(without_spaces(name_in_any_build(name)));
           next != end; ++next)
        variants.emplace_back(next->second).name = name;
      std::ranges::move(variants_for(gpu, std::move(variants)), std::back_inserter(sample.code));
    }
    if (sample.code.empty())
      throw Error("the files of `code` hold none of the kernels that ran{}",
                  gpu.empty() ? "" : " on " + gpu);
  } catch (const std::runtime_error& error) {
    sample.code_fault = error.what();
  }
}

}  // namespace kernelgate
