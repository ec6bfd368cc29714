#include "runner/gpu/rocprofv3.h"

#include <algorithm>

#include "runner/gpu/diagnosis.h"
#include "runner/process/process.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

constexpr const char* kInstallRemedy = "Install ROCm's rocprofiler-sdk, 6.2 or later";

fs::path rocm_folder(const StringMap& environment) {
  for (const char* name : {"ROCM_PATH", "ROCM_HOME"}) {
    if (!value_in(environment, name).empty()) return environment.at(name);
  }
  return "/opt/rocm";
}

fs::path program_prefix(const fs::path& program) {
  std::error_code ignored;
  return fs::canonical(program, ignored).parent_path().parent_path();
}

/// A line of what `rocprofv3 --version` prints, or empty.
std::string version_field(const std::string& name, std::string_view text) {
  return Regex("^ *" + name + R"(: *(\d\S*))").last_capture(text).value_or("");
}

/// The package that pip's rocprofv3, which is only a script in the environment, leads to.
std::optional<fs::path> pip_package_under(const fs::path& prefix) {
  std::error_code absent;
  for (const auto& python : fs::directory_iterator(prefix / "lib", absent)) {
    for (const char* packages : {"site-packages", "dist-packages"}) {
      const fs::path package = python.path() / packages / kPipPackage;
      if (fs::is_directory(package, absent)) return package;
    }
  }
  return std::nullopt;
}

void append(std::vector<std::string>& line, const std::vector<std::string>& more) {
  line.insert(line.end(), more.begin(), more.end());
}

}  // namespace

fs::path Rocprofv3::locate(const std::string& configured, const fs::path& directory,
                           const StringMap& environment) {
  const std::string named = configured.empty() ? value_in(environment, "ROCPROF") : configured;
  if (!named.empty()) {
    if (const auto program = find_program(named, directory, environment)) return *program;
    throw NoProfiler(fmt::format("rocprofv3 not found: {} names {}, which does not exist",
                                 configured.empty() ? "ROCPROF" : "profiler_path", named),
                     kInstallRemedy);
  }
  const fs::path in_rocm = rocm_folder(environment) / "bin/rocprofv3";
  for (const std::string& name : {std::string("rocprofv3"), in_rocm.string()}) {
    if (const auto program = find_program(name, directory, environment)) return *program;
  }
  throw NoProfiler("rocprofv3 not found in PATH or at " + in_rocm.string(),
                   "Install ROCm's rocprofiler-sdk, name rocprofv3 with profiler_path or ROCPROF, "
                   "or set 'profiler: none' to gate on rates alone");
}

Rocprofv3 Rocprofv3::at(const fs::path& program, const StringMap& environment) {
  Rocprofv3 found(program, rocm_version_in(program_prefix(program)),
                  run_for_output({{program, "--help"}, fs::current_path(), environment}));
  if (found.rocm_.empty()) found.rocm_ = version_field("rocm_version", found.versions(environment));
  if (found.rocm_.empty()) found.rocm_ = rocm_version_in(rocm_install_of(program));
  return found;
}

Rocprofv3 Rocprofv3::behind(const LauncherShell& remote, const std::string& configured) {
  constexpr const char* kScript = R"sh(
program=${1:-${ROCPROF:-$(command -v rocprofv3 || echo "${ROCM_PATH:-/opt/rocm}/bin/rocprofv3")}}
command -v "$program" >/dev/null || { echo "$program does not exist" >&2; exit 1; }
echo "<found>$program<in>$(cat "$(dirname "$(readlink -f "$program")")/../.info/version" 2>/dev/null)<end>"
"$program" --version 2>/dev/null | grep rocm_version
exec "$program" --help)sh";
  const Output output = run_for_output(remote.invocation({"sh", "-c", kScript, "sh", configured}));
  const auto found = Regex("<found>(.*)<in>(.*)<end>").captures(output.text);
  if (found.empty()) {
    throw NoProfiler(
        fmt::format("rocprofv3 not found behind the launcher, which {}: {}",
                    output.exit.description, last_lines(output.errors + output.text, 1)),
        "Check the launcher and its paths, or set profiler_path to where rocprofv3 is behind the "
        "launcher");
  }
  return {found[0], found[1].empty() ? version_field("rocm_version", output.text) : found[1],
          output};
}

Rocprofv3::Rocprofv3(fs::path program, std::string rocm, const Output& help)
    : program_(std::move(program)), rocm_(std::move(rocm)), help_(help.text + help.errors) {
  if (!help.exit.ok())
    throw NoProfiler(fmt::format("{} --help {}: {}", program_.string(), help.exit.description,
                                 last_lines(help_, 1)),
                     kInstallRemedy);
  if (!knows("--kernel-trace") || !knows("--output-format"))
    throw NoProfiler(
        program_.string() + " is not rocprofv3: its --help lacks --kernel-trace or --output-format",
        kInstallRemedy);
}

std::string Rocprofv3::versions(const StringMap& environment) const {
  if (!knows("--version")) return "";
  return run_for_output({{program_, "--version"}, fs::current_path(), environment}).text;
}

std::string Rocprofv3::sdk_version(const StringMap& environment) const {
  return version_field("version", versions(environment));
}

bool Rocprofv3::knows(const std::string& word) const {
  return Regex(R"((^|[^\w-]))" + regex_quote(word) + R"(($|[^\w-]))").found_in(help_);
}

std::vector<std::string> Rocprofv3::probe_flags(const ProbeSettings& settings,
                                                const fs::path& folder) const {
  const auto require = [&](const std::string& word, std::string_view since) {
    if (!knows(word))
      throw RunnerFault("this rocprofv3 has no {}, which needs ROCm {} or later", word, since);
  };
  std::vector<std::string> flags;
  switch (settings.probe) {
    case Probe::Host:
      return {"--kernel-trace", "--marker-trace", "--hip-trace"};
    case Probe::PcSampling: {
      const bool stochastic = settings.sampling_method == SamplingMethod::Stochastic;
      require("--pc-sampling-method", "6.4");
      // ROCm 6.4 lists the stochastic method, but the method works only from 7.0 on, which added
      // --version.
      if (stochastic && !knows("--version"))
        throw RunnerFault("stochastic PC sampling needs ROCm 7.0 or later; use host_trap");
      return {"--kernel-trace",         "--pc-sampling-beta-enabled",
              "--pc-sampling-method",   name_of(settings.sampling_method),
              "--pc-sampling-unit",     stochastic ? "cycles" : "time",
              "--pc-sampling-interval", stochastic ? "1048576" : "100"};
    }
    case Probe::ThreadTrace:
      if (!knows("--att"))
        throw RunnerFault(
            "this rocprofv3 has no --att, which needs ROCm 7.0 or later and the decoder. {}",
            kDecoderRemedy);
      flags = {"--att"};
      break;
    case Probe::Counters:
      flags = {"--pmc"};
      append(flags, settings.counters);
      if (knows("--pmc")) break;
      write_file(folder / "counters.txt", fmt::format("pmc: {}\n", join(settings.counters, " ")));
      flags = {"-i", folder / "counters.txt"};
  }
  if (knows("--kernel-include-regex") && !settings.kernel_regex.empty())
    flags.push_back("--kernel-include-regex=" + settings.kernel_regex);
  return flags;
}

std::vector<std::string> Rocprofv3::prefix(const fs::path& folder,
                                           const std::vector<std::string>& extra,
                                           bool several_hosts,
                                           const std::optional<ProbeSettings>& probe) const {
  std::vector<std::string> line{program_};
  if (probe) append(line, probe_flags(*probe, folder));
  // The stats file is not needed for its figures, but it gives away a trace that was cut short.
  for (const char* flag : {"--kernel-trace", "--marker-trace", "--memory-copy-trace", "--stats"}) {
    if (!probe && knows(flag)) line.emplace_back(flag);
  }
  append(line, extra);
  const auto sets_format = [](const std::string& argument) {
    return argument == "-f" || argument.starts_with("--output-format");
  };
  if (std::ranges::none_of(extra, sets_format)) {
    // CSV is preferred because rocpd holds a copy of the environment. Only JSON says where a PC
    // sample was taken.
    const bool needs_json = probe && probe->probe == Probe::PcSampling;
    append(line, {"--output-format", needs_json                        ? "json"
                                     : knows("rocpd") && !knows("csv") ? "rocpd"
                                                                       : "csv"});
  }
  // The %hostname% placeholder came in the same release as --runtime-trace.
  append(line, {"-d", folder, "-o",
                several_hosts && knows("--runtime-trace") ? "%hostname%@%pid%" : "%pid%", "--"});
  return line;
}

std::string rocm_version_in(const fs::path& install) {
  std::error_code ignored;
  const fs::path file = install / ".info/version";
  return fs::is_regular_file(file, ignored) ? last_lines(read_file(file), 1) : "";
}

fs::path rocm_install_of(const fs::path& rocprofv3) {
  const fs::path prefix = program_prefix(rocprofv3);
  return rocm_version_in(prefix).empty() ? pip_package_under(prefix).value_or(prefix) : prefix;
}

std::string default_rocm_version(const StringMap& environment) {
  const auto program = find_program("rocprofv3", fs::current_path(), environment);
  const auto package = program ? pip_package_under(program_prefix(*program)) : std::nullopt;
  return rocm_version_in(package.value_or(rocm_folder(environment)));
}

}  // namespace kernelgate
