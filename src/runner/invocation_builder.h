#pragma once

#include <map>
#include <memory>

#include "model/run.h"
#include "runner/base/redirect.h"
#include "runner/gpu/gpu.h"
#include "runner/gpu/rocprofv3.h"
#include "runner/launcher_shell.h"

namespace kernelgate {

struct SuiteContext {
  fs::path root;  ///< The new side's checkout.
  StringMap vars;
  Target target;
  StringMap base_env;
  /// When workloads run side by side, the index of this runner's GPU among the visible GPUs.
  std::optional<size_t> only_gpu;
  Checkout checkout{root};
};

/// What is to be recorded of one command.
struct CaptureSettings {
  fs::path folder;
  fs::path spool;  ///< For the profiler's temporary files.
  std::optional<ProbeSettings> probe;
};

/// Turns a suite's commands into what is executed: placeholders, environment, GPUs, profiler and
/// launcher.
class InvocationBuilder {
 public:
  /// Scratch folders go below `work`.
  InvocationBuilder(SuiteContext context, fs::path work);

  /// Call this before asking for any invocation of the base side.
  void set_base(const fs::path& root);
  /// Makes another commit's worktree the new side. That worktree was built like a base, and runs
  /// with the base's environment.
  void set_built_new(const fs::path& root);
  void set_port(int port) { port_ = port; }

  /// The placeholders' values for a workload, or for the suite if `workload` is null.
  [[nodiscard]] StringMap values(Side side, const Workload* workload) const;
  /// A command that runs on this machine, whether or not the workload has a launcher.
  [[nodiscard]] Invocation local(const Command& command, Side side,
                                 const Workload* workload = nullptr) const;
  /// What `local` gives for the base, with the placeholders of its folders left in.
  [[nodiscard]] Invocation for_any_base(const Command& command) const;
  /// One of a workload's commands, behind the launcher if the launcher runs this stage. Throws
  /// RunnerFault.
  Invocation staged(Stage stage, const Workload& workload, Side side,
                    const CaptureSettings* capturing = nullptr);

  /// The GPUs that the workload runs on, as far as this machine has them.
  [[nodiscard]] std::vector<Gpu> gpus(Side side, const Workload* workload) const;
  /// The rocprofv3 at the place where the workload's profiled command runs. Throws NoProfiler.
  const Rocprofv3& profiler(const Workload& workload);
  [[nodiscard]] std::optional<LauncherShell> launcher_shell(Stage stage, const Workload& workload,
                                                            Side side) const;
  [[nodiscard]] const Target& target() const { return context_.target; }
  [[nodiscard]] const Checkout& checkout() const { return context_.checkout; }
  /// Null for a side that runs in the change's checkout.
  [[nodiscard]] Redirect* redirect(Side side) const;

 private:
  void place(Side side, const fs::path& root);
  /// The text as the side is to get it. `remote` is the launcher that the text goes through.
  [[nodiscard]] std::string redirected(const std::string& text, Side side, const Workload* workload,
                                       const LauncherShell* remote = nullptr) const;
  /// The suite's settings of the environment, in the order in which they apply.
  [[nodiscard]] std::vector<StringMap> settings(Side side, const Workload* workload) const;
  [[nodiscard]] StringMap remote_values(const LauncherShell& remote, Side side,
                                        const Workload& workload) const;

  SuiteContext context_;
  fs::path work_;
  fs::path new_root_ = context_.root;
  fs::path base_root_;
  std::map<Side, std::unique_ptr<Redirect>> redirects_;
  int port_ = 0;
  std::vector<Gpu> gpus_;
  std::map<std::string, Rocprofv3> profilers_;
};

/// The architecture of the GPU that a program started from here would use; empty if there is none.
std::string detected_arch();

}  // namespace kernelgate
