#pragma once

#include "runner/runner.h"

namespace kernelgate {

/// Runs a suite's `setup` on construction, and always runs its `teardown` on destruction.
/// Background processes of `setup` run until the destruction. If `setup` fails, the runner gives
/// up.
class SuiteHooks {
 public:
  SuiteHooks(const Suite& suite, Runner& runner, fs::path out, Announce announce);
  SuiteHooks(const SuiteHooks&) = delete;
  SuiteHooks& operator=(const SuiteHooks&) = delete;
  ~SuiteHooks();

  /// Why `setup` failed, or empty.
  [[nodiscard]] const std::string& fault() const { return fault_; }

 private:
  struct Started {
    std::optional<RawLog> log;
    std::optional<Child> child;
  };

  /// Runs a hook. Returns why the hook failed, or empty.
  std::string run(const std::string& name, Invocation invocation, Started& started) const;

  fs::path out_;
  Announce announce_;
  Started setup_;
  std::optional<Invocation> teardown_;
  std::string fault_;
};

}  // namespace kernelgate
