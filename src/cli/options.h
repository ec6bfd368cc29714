#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
class Option;
}  // namespace CLI

#include "model/usage.h"

namespace kernelgate {

inline constexpr int kPassed = 0;
inline constexpr int kFailed = 1;
inline constexpr int kBadInput = 2;
inline constexpr int kInconclusive = 3;

/// Declares the options of one command. It keeps CLI11, which is slow to compile, in one file.
///
/// `usage` is the option with its value, as in "--out DIR"; without dashes it is an operand, which
/// is required unless it is in brackets. The variables must outlive the command's action.
class Options {
 public:
  /// Parses the arguments against what `declare` adds, and returns what the chosen action does.
  static int run(std::vector<std::string> arguments, const std::function<void(Options&)>& declare);

  /// Without an action, it is a group of commands.
  Options command(const std::string& name, const std::string& summary,
                  const std::string& example = "", std::function<int()> action = {});

  void flag(const std::string& usage, bool& value, const std::string& help);
  void option(const std::string& usage, std::string& value, const std::string& help);
  void option(const std::string& usage, std::optional<std::string>& value, const std::string& help);
  /// An option can be repeated; an operand takes all that are left.
  void option(const std::string& usage, std::vector<std::string>& values, const std::string& help);
  void number(const std::string& usage, std::optional<int>& value, int least,
              const std::string& help);
  void choice(const std::string& usage, std::string& value, const std::vector<std::string>& choices,
              const std::string& help);
  /// Whatever follows `--`.
  void trailing(std::vector<std::string>& words);

  /// Grows as more is declared, and outlives every action.
  [[nodiscard]] const CommandUsage& usage() const { return *usage_; }

 private:
  struct Program;
  Options(CLI::App& app, Program& program, CommandUsage& usage)
      : app_(&app), program_(&program), usage_(&usage) {}

  CLI::Option* add_value(const OptionUsage& option,
                         const std::function<void(const std::string&)>& set);

  CLI::App* app_;
  Program* program_;
  CommandUsage* usage_;
};

}  // namespace kernelgate
