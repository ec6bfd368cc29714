#include "runner/suite_hooks.h"

namespace kernelgate {

SuiteHooks::SuiteHooks(const Suite& suite, Runner& runner, fs::path out, Announce announce)
    : out_(std::move(out)), announce_(std::move(announce)) {
  const auto invocation = [&](const Command& command) {
    constexpr double kTimeoutSeconds = 60 * 60;
    Invocation result = runner.invocations().local(command, Side::New);
    result.timeout_s = kTimeoutSeconds;
    return result;
  };
  if (!suite.teardown.empty()) teardown_.emplace(invocation(suite.teardown)).interruptible = false;
  if (!suite.setup.empty()) fault_ = run("setup", invocation(suite.setup), setup_);
  if (!fault_.empty()) runner.give_up(fault_);
}

SuiteHooks::~SuiteHooks() {
  Started teardown;
  if (const std::string fault = teardown_ ? run("teardown", *teardown_, teardown) : "";
      !fault.empty())
    announce_("warning: " + fault);
  try {
    // Background processes may have written more.
    if (setup_.log) setup_.log->publish();
  } catch (const std::runtime_error& error) {
    announce_(std::string("warning: ") + error.what());
  }
}

std::string SuiteHooks::run(const std::string& name, Invocation invocation,
                            Started& started) const {
  try {
    announce_("running " + name);
    const fs::path log = out_ / (name + ".log");
    invocation.output = started.log.emplace(log).path();
    const Exit exit = started.child.emplace(std::move(invocation)).wait();
    started.log->publish();
    return exit.ok() ? ""
                     : fmt::format("{} {}: {}", name, exit.description,
                                   last_lines(read_tail(log, 4096), 1));
  } catch (const std::runtime_error& error) {
    return fmt::format("{}: {}", name, error.what());
  }
}

}  // namespace kernelgate
