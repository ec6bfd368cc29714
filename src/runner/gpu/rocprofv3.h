#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/command.h"
#include "model/inspection.h"
#include "runner/launcher_shell.h"
#include "util/error.h"
#include "util/io/files.h"

namespace kernelgate {

/// The runner cannot do what is asked, whatever the workload is.
class RunnerFault : public Error {
 public:
  using Error::Error;
};

/// No working rocprofv3 was found. `doctor` shows the cause and the remedy apart.
class NoProfiler : public RunnerFault {
 public:
  NoProfiler(const std::string& cause, const char* remedy)
      : RunnerFault("{}. {}", cause, remedy), cause_(cause), remedy_(remedy) {}

  [[nodiscard]] const char* cause() const { return cause_.what(); }
  [[nodiscard]] const char* remedy() const { return remedy_; }

 private:
  std::runtime_error cause_;
  const char* remedy_;
};

/// What to record about the inside of a kernel.
struct ProbeSettings {
  Probe probe = Probe::Counters;
  std::string kernel_regex;
  std::vector<std::string> counters;
  SamplingMethod sampling_method = SamplingMethod::HostTrap;
};

/// An installed rocprofv3. Its abilities are read from its `--help`, because distributions mix
/// versions of rocprofv3 and ROCm.
class Rocprofv3 {
 public:
  /// Finds rocprofv3 at the configured path, else at `$ROCPROF`, else in PATH, else in the ROCm
  /// folder. Throws NoProfiler.
  static fs::path locate(const std::string& configured, const fs::path& directory,
                         const StringMap& environment);

  /// The rocprofv3 on this machine. Throws NoProfiler if the program does not answer like
  /// rocprofv3.
  static Rocprofv3 at(const fs::path& program, const StringMap& environment);
  /// The rocprofv3 behind a launcher, found in the order that `locate` uses. Throws NoProfiler.
  static Rocprofv3 behind(const LauncherShell& remote, const std::string& configured);

  [[nodiscard]] const fs::path& program() const { return program_; }
  /// The version of the ROCm that holds this rocprofv3, or empty.
  [[nodiscard]] const std::string& rocm() const { return rocm_; }
  /// The version of a local rocprofv3's SDK. Empty before ROCm 7.0, which has no `--version`.
  [[nodiscard]] std::string sdk_version(const StringMap& environment) const;

  /// The arguments that go before the workload's command to record one file per process into
  /// `folder`. Throws RunnerFault if this version lacks the probe.
  [[nodiscard]] std::vector<std::string> prefix(
      const fs::path& folder, const std::vector<std::string>& extra, bool several_hosts,
      const std::optional<ProbeSettings>& probe = std::nullopt) const;

 private:
  Rocprofv3(fs::path program, std::string rocm, const Output& help);

  /// What a local rocprofv3 prints for `--version`.
  [[nodiscard]] std::string versions(const StringMap& environment) const;
  [[nodiscard]] bool knows(const std::string& word) const;
  [[nodiscard]] std::vector<std::string> probe_flags(const ProbeSettings& settings,
                                                     const fs::path& folder) const;

  fs::path program_;
  std::string rocm_;
  std::string help_;
};

/// The folder of the Python package in which pip installs ROCm.
inline constexpr std::string_view kPipPackage = "_rocm_sdk_core";

/// The folder of the ROCm that a local rocprofv3 belongs to.
fs::path rocm_install_of(const fs::path& rocprofv3);

/// The version of the ROCm in this folder, or empty.
std::string rocm_version_in(const fs::path& install);

/// The version of the ROCm that pip put on the PATH, or else of the system's. Empty if unknown.
std::string default_rocm_version(const StringMap& environment);

}  // namespace kernelgate
