#include "cli/options.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>

#include "util/error.h"
#include "util/parsing/dates.h"
#include "util/parsing/numbers.h"
#include "util/text.h"

namespace kernelgate {

struct Options::Program {
  std::map<const CLI::App*, std::function<int()>> actions;
  std::map<std::string, std::vector<std::string>*> trailing;  ///< By command.
};

namespace {

const CLI::App& innermost(const CLI::App& app) {
  return app.get_subcommands().empty() ? app : innermost(*app.get_subcommands().front());
}

/// CLI11 lists what it did not expect, but gives no near spelling.
[[noreturn]] void refuse_unexpected(const CLI::App& command, const std::string& word,
                                    bool takes_command) {
  std::vector<std::string> choices;
  if (word.starts_with('-')) {
    for (const CLI::Option* option : command.get_options()) {
      for (const auto& name : option->get_lnames()) choices.push_back("--" + name);
    }
    if (std::ranges::count(choices, word) > 0)
      throw Error("{} goes after '{}'", word, command.get_name());
    const std::string name = word.substr(0, word.find('='));
    throw Error("{} has no option {}; {}", command.get_name(), name, spelling_hint(name, choices));
  }
  for (const CLI::App* other : command.get_subcommands([](const CLI::App*) { return true; }))
    choices.push_back(other->get_name());
  if (choices.empty())
    throw Error("{} does not expect '{}'; {}", command.get_name(), word,
                takes_command ? "a command goes after --" : "see --help");
  throw Error("there is no command '{}'; {}", word, spelling_hint(word, choices));
}

/// Refuses a `--set` whose value stands apart from its name, before another error can quote the
/// value. `stray` is a word that no option took, if one is known.
void refuse_split_setting(const std::vector<std::string>& arguments, const std::string& stray) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    const bool is_joined = arguments[i].starts_with("--set=");
    if (!is_joined && (arguments[i] != "--set" || i + 1 == arguments.size())) continue;
    const size_t place = is_joined ? i : i + 1;
    const std::string setting = arguments[place].substr(is_joined ? arguments[i].find('=') + 1 : 0);
    const bool goes_on = !stray.empty() && !stray.starts_with("--") &&
                         place + 1 < arguments.size() && arguments[place + 1] == stray;
    if (goes_on || !contains(setting, "="))
      throw Error("--set: expected VAR=VALUE as one argument; put a value with spaces in quotes");
  }
}

}  // namespace

int Options::run(std::vector<std::string> arguments, const std::function<void(Options&)>& declare) {
  CLI::App app(
      "A performance-regression gate for GPU workloads. Red means the change did it, and names the "
      "kernel.",
      "kernelgate");
  app.set_version_flag("--version", "kernelgate " KERNELGATE_VERSION);
  app.allow_extras()->require_subcommand(0, 1)->footer(
      "Exit codes: 0 pass, 1 fail, 2 bad usage or input, 3 inconclusive.");
  Program program;
  CommandUsage usage{app.get_name(), app.get_description()};
  Options root(app, program, usage);
  declare(root);

  const auto dashes = std::ranges::find(arguments, "--");
  if (dashes != arguments.end() && program.trailing.contains(arguments.front())) {
    if (dashes + 1 == arguments.end()) throw Error("expected a command after --");
    program.trailing.at(arguments.front())->assign(dashes + 1, arguments.end());
    arguments.erase(dashes, arguments.end());
  }
  refuse_split_setting(arguments, "");
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    throw Error("{}; see --help", error.what());
  }
  const CLI::App& chosen = innermost(app);
  auto unexpected = app.remaining(true);
  std::erase(unexpected, "--");
  if (!unexpected.empty()) {
    refuse_split_setting(arguments, unexpected.front());
    refuse_unexpected(chosen, unexpected.front(), program.trailing.contains(chosen.get_name()));
  }
  if (const auto& action = program.actions[&chosen]) return action();
  std::cerr << app.help();
  return kBadInput;
}

Options Options::command(const std::string& name, const std::string& summary,
                         const std::string& example, std::function<int()> action) {
  CLI::App* command = app_->add_subcommand(name, summary);
  command->footer(example.empty() ? "" : "Example:\n  " + replace_all(example, "\n", "\n  "));
  program_->actions[command] = std::move(action);
  return {*command, *program_,
          usage_->commands.emplace_back(CommandUsage{usage_->name + " " + name, summary, example})};
}

CLI::Option* Options::add_value(const OptionUsage& option, const Setter& set) {
  const std::string& usage = option.usage;
  usage_->options.push_back(option);
  const bool operand = !usage.starts_with('-');
  const size_t space = usage.find(' ');
  const std::string name = operand ? std::string(words(usage).front()) : usage.substr(0, space);
  const auto take = [set](const CLI::results_t& values) {
    std::ranges::for_each(values, set);
    return true;
  };
  return app_->add_option(name, take, option.help)
      ->type_name(operand ? "" : usage.substr(space + 1))
      ->required(operand && !usage.starts_with('['));
}

void Options::flag(const std::string& usage, bool& value, const std::string& help) {
  usage_->options.push_back({usage, help});
  app_->add_flag(usage, value, help);
}

void Options::option(const std::string& usage, std::string& value, const std::string& help) {
  add_value({usage, value.empty() ? help : fmt::format("{} (default: {})", help, value)},
            [&value](const std::string& text) { value = text; });
}

void Options::option(const std::string& usage, std::optional<std::string>& value,
                     const std::string& help) {
  add_value({usage, help}, [&value](const std::string& text) { value = text; });
}

void Options::option(const std::string& usage, std::vector<std::string>& values,
                     const std::string& help) {
  CLI::Option* option =
      add_value({usage, help}, [&values](const std::string& text) { values.push_back(text); });
  option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  if (!usage.starts_with('-')) option->expected(-1)->allow_extra_args();
}

int whole_number(const std::string& usage, const std::string& text, int least) {
  const auto number = parse_unsigned(text);
  if (!number || *number > INT32_MAX || static_cast<int>(*number) < least)
    throw Error("{}: expected a whole number from {} up, not '{}'", usage, least, text);
  return static_cast<int>(*number);
}

void Options::parsed(const std::string& usage, const std::string& help, const Setter& parse) {
  add_value({usage, help}, parse);
}

void Options::number(const std::string& usage, std::optional<int>& value, int least,
                     const std::string& help) {
  parsed(usage, help, [&value, usage, least](const std::string& text) {
    value = whole_number(usage, text, least);
  });
}

void Options::seconds(const std::string& usage, std::optional<double>& value,
                      const std::string& help) {
  parsed(usage, help, [&value, usage](const std::string& text) {
    value = parse_duration(text);
    if (!value)
      throw Error("{} {}: expected a duration with its unit, such as 90s or 20m",
                  split(usage, ' ').front(), text);
  });
}

void Options::date(const std::string& usage, std::optional<int64_t>& value,
                   const std::string& help) {
  parsed(usage, help, [&value, usage](const std::string& text) {
    value = parse_iso_date(text);
    if (!value)
      throw Error("{} {}: expected a date such as 2026-01-31", split(usage, ' ').front(), text);
  });
}

void Options::add_choice(const std::string& usage, const std::vector<std::string>& choices,
                         const std::string& preset, const std::string& help, const Setter& set) {
  const std::string all = fmt::format("{}: {}{}", help, join(choices, ", "),
                                      preset.empty() ? "" : " (default: " + preset + ")");
  add_value({usage, all, choices}, [set, usage, choices](const std::string& text) {
    if (std::ranges::count(choices, text) == 0)
      throw Error("{}: unknown value '{}'; {}", usage, text, spelling_hint(text, choices));
    set(text);
  });
}

void Options::choice(const std::string& usage, std::string& value,
                     const std::vector<std::string>& choices, const std::string& help) {
  add_choice(usage, choices, value, help, [&value](const std::string& text) { value = text; });
}

void Options::trailing(std::vector<std::string>& words) {
  program_->trailing[app_->get_name()] = &words;
}

}  // namespace kernelgate
