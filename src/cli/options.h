#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

namespace CLI {
class App;
class Option;
}  // namespace CLI

#include "model/usage.h"
#include "util/enum_names.h"

namespace kernelgate {

inline constexpr int kPassed = 0;
inline constexpr int kFailed = 1;
inline constexpr int kBadInput = 2;
inline constexpr int kInconclusive = 3;

/// Reads a whole number from `least` up. Throws Error, naming the option's `usage`.
int whole_number(const std::string& usage, const std::string& text, int least);

/// Declares the options of one command, and keeps CLI11, which is slow to compile, in one file.
///
/// `usage` is the option with its value, as in "--out DIR"; without dashes it is an operand, which
/// is required unless it is in brackets. The variables must outlive the command's action.
class Options {
 public:
  using Setter = std::function<void(const std::string&)>;

  /// Parses the arguments against what `declare` adds, and returns what the chosen action does.
  static int run(std::vector<std::string> arguments, const std::function<void(Options&)>& declare);

  /// A command without an action is a group of commands.
  Options command(const std::string& name, const std::string& summary,
                  const std::string& example = "", std::function<int()> action = {});

  /// A command whose action takes the values of its options. Returns the options, and the values
  /// to bind them to.
  template <typename Values>
  auto command(const std::string& name, const std::string& summary, const std::string& example,
               int (*action)(Values&)) {
    const auto values = std::make_shared<std::remove_const_t<Values>>();
    return std::pair<Options, decltype(*values)>(
        command(name, summary, example, [action, values] { return action(*values); }), *values);
  }

  void flag(const std::string& usage, bool& value, const std::string& help);
  void option(const std::string& usage, std::string& value, const std::string& help);
  void option(const std::string& usage, std::optional<std::string>& value, const std::string& help);
  /// An option can be repeated; an operand takes all that are left.
  void option(const std::string& usage, std::vector<std::string>& values, const std::string& help);
  void number(const std::string& usage, std::optional<int>& value, int least,
              const std::string& help);
  void choice(const std::string& usage, std::string& value, const std::vector<std::string>& choices,
              const std::string& help);
  template <NamedEnum Enum>
  void choice(const std::string& usage, Enum& value, const std::vector<Enum>& choices,
              const std::string& help) {
    std::vector<std::string> spelled;
    for (const Enum each : choices) spelled.push_back(name_of(each));
    add_choice(usage, spelled, name_of(value), help,
               [&value](const std::string& text) { value = *enum_named<Enum>(text); });
  }
  template <NamedEnum Enum>
  void choice(const std::string& usage, std::optional<Enum>& value, const std::string& help) {
    add_choice(usage, names_of<Enum>(), "", help,
               [&value](const std::string& text) { value = enum_named<Enum>(text); });
  }
  /// Takes a duration such as "90s".
  void seconds(const std::string& usage, std::optional<double>& value, const std::string& help);
  /// Takes a date such as "2026-01-31".
  void date(const std::string& usage, std::optional<int64_t>& value, const std::string& help);
  /// Hands the option's text to `parse`, which throws Error if the text is malformed.
  void parsed(const std::string& usage, const std::string& help, const Setter& parse);
  /// Takes whatever follows `--`.
  void trailing(std::vector<std::string>& words);

  /// The usage grows as more is declared, and outlives every action.
  [[nodiscard]] const CommandUsage& usage() const { return *usage_; }

 private:
  struct Program;
  Options(CLI::App& app, Program& program, CommandUsage& usage)
      : app_(&app), program_(&program), usage_(&usage) {}

  CLI::Option* add_value(const OptionUsage& option, const Setter& set);
  void add_choice(const std::string& usage, const std::vector<std::string>& choices,
                  const std::string& preset, const std::string& help, const Setter& set);

  CLI::App* app_;
  Program* program_;
  CommandUsage* usage_;
};

}  // namespace kernelgate
