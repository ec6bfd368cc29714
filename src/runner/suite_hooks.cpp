#include "runner/suite_hooks.h"

#include "runner/process/secrets.h"

namespace kernelgate {

SuiteHooks::SuiteHooks(const Suite& suite, Runner& runner, fs::path out, Announce announce)
    : out_(std::move(out)), announce_(std::move(announce)) {
  const auto invocation = [&](const Command& command, const char* log) {
    constexpr double kTimeoutSeconds = 60 * 60;
    Invocation result = runner.invocations().local(command, Side::New);
    result.timeout_s = kTimeoutSeconds;
    result.output = out_ / log;
    return result;
  };
  if (!suite.teardown.empty())
    teardown_.emplace(invocation(suite.teardown, "teardown.running")).interruptible = false;
  if (!suite.setup.empty()) fault_ = run(invocation(suite.setup, "setup.running"), setup_);
  if (!fault_.empty()) runner.give_up(fault_);
}

SuiteHooks::~SuiteHooks() {
  std::optional<Child> teardown;
  if (const std::string fault = teardown_ ? run(*teardown_, teardown) : ""; !fault.empty())
    announce_("warning: " + fault);
}

std::string SuiteHooks::run(const Invocation& invocation, std::optional<Child>& child) const {
  const std::string name = invocation.output.stem();
  try {
    announce_("running " + name);
    const Exit exit = child.emplace(invocation).wait();
    const fs::path log = out_ / (name + ".log");
    Secrets(invocation.environment).publish_log(invocation.output, log);
    return exit.ok() ? ""
                     : fmt::format("{} {}: {}", name, exit.description,
                                   last_lines(read_tail(log, 4096), 1));
  } catch (const std::runtime_error& error) {
    return fmt::format("{}: {}", name, error.what());
  }
}

}  // namespace kernelgate
