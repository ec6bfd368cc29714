#pragma once

#include "runner/base/python.h"
#include "runner/invocation_builder.h"

namespace kernelgate {

/// Sees to it that each side runs its own code, or else that the sample says otherwise.
class SideGuard {
 public:
  explicit SideGuard(InvocationBuilder& invocations) : invocations_(invocations) {}

  /// Calls `execute` for the request's sample. The first execution of each kind on the base is
  /// watched, and may be repeated after `start_over`, which has to undo the preparation.
  Sample supervise(const Request& request, const std::function<Sample()>& execute,
                   const std::function<void()>& start_over);

  /// A command in the surroundings that the workload gets on a side.
  Invocation command_like(const Workload& workload, const Command& command, Side side);

  /// Cause and remedy if the workloads on the new side would import a package from below `folder`.
  /// With `in_any_command`, also if only these workloads' own settings keep them from doing so.
  [[nodiscard]] std::optional<std::string> foreign_import(std::span<const Workload> workloads,
                                                          const fs::path& folder,
                                                          bool in_any_command = false) const;

  /// The Python environments in the change's root that the workloads' scripts reach by a relative
  /// path. Empty if a command may install into them.
  [[nodiscard]] std::vector<fs::path> environments_in_scripts(
      std::span<const Workload> workloads) const;

  /// What a report should say of the guard's work.
  [[nodiscard]] std::vector<std::string> notes() const;

 private:
  struct BaseRecord {
    std::map<fs::path, fs::path> copies;  ///< As BorrowingWatch takes them.
    std::set<Purpose> cleared;
    std::set<Purpose> tried_as_written;
    std::string borrowed;
  };

  [[nodiscard]] std::vector<Invocation> commands_of(const Workload& workload, Side side) const;
  /// Sets a redirect up for the workload's Python, once.
  void introduce(const Request& request, Redirect& redirect);
  Sample watched(const Request& request, const std::function<Sample()>& execute,
                 const std::function<void()>& start_over);
  Sample supervise_base(const Request& request, const std::function<Sample()>& execute,
                        const std::function<void()>& start_over);

  InvocationBuilder& invocations_;
  std::map<std::string, BaseRecord> records_;  ///< By the workload's id.
  bool saw_everything_ = true;
};

}  // namespace kernelgate
