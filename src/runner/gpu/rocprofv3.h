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

/// One look inside a kernel.
struct ProbeSettings {
  Probe probe = Probe::Counters;
  std::string kernel_regex;
  std::vector<std::string> counters;
  std::string sampling_method = "host_trap";
};

/// An installed rocprofv3. Distributions mix its versions with ROCm's, so what it can do is taken
/// from its `--help`.
class Rocprofv3 {
 public:
  /// The configured path, else `$ROCPROF`, else PATH, else the ROCm folder. Throws RunnerFault.
  static fs::path locate(const std::string& configured, const fs::path& directory,
                         const StringMap& environment);

  /// Both throw RunnerFault if the program does not answer like rocprofv3.
  static Rocprofv3 at(const fs::path& program, const StringMap& environment);
  /// Located there in the same way.
  static Rocprofv3 behind(const LauncherShell& remote, const std::string& configured);

  [[nodiscard]] const fs::path& program() const { return program_; }
  /// The version of the ROCm that holds it, or empty.
  [[nodiscard]] const std::string& rocm() const { return rocm_; }
  /// For one on this machine. Empty before ROCm 7.0, which cannot tell.
  [[nodiscard]] std::string sdk_version(const StringMap& environment) const;

  /// What goes before the workload's command to record into `folder`, a file per process.
  /// Throws RunnerFault if this version lacks the probe.
  [[nodiscard]] std::vector<std::string> prefix(
      const fs::path& folder, const std::vector<std::string>& extra, bool several_hosts,
      const std::optional<ProbeSettings>& probe = std::nullopt) const;

 private:
  Rocprofv3(fs::path program, std::string rocm, const Output& help);

  [[nodiscard]] bool knows(const std::string& word) const;
  [[nodiscard]] std::vector<std::string> probe_flags(const ProbeSettings& settings,
                                                     const fs::path& folder) const;

  fs::path program_;
  std::string rocm_;
  std::string help_;
};

/// The version of the ROCm that holds this rocprofv3, or of the default one. Empty if there is
/// none.
std::string rocm_version(const std::optional<fs::path>& rocprofv3, const StringMap& environment);

}  // namespace kernelgate
