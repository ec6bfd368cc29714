#include "report/generated/usage_files.h"

#include <fmt/format.h>

#include "util/text.h"

namespace kernelgate {
namespace {

constexpr std::string_view kManPage = R"(.TH KERNELGATE 1 "" "kernelgate {}" "User Commands"
.SH NAME
kernelgate \- performance-regression gate for GPU workloads
.SH SYNOPSIS
.B kernelgate
.I COMMAND
.RI [ OPTIONS ]
.SH DESCRIPTION
{}
Results go to standard output, progress and errors to standard error.
.SH COMMANDS
{}.SH EXIT STATUS
.TP
0
Pass, or a command that gives no verdict.
.TP
1
Fail: a workload regressed, or fails in a way that the base does not.
.TP
2
Bad usage, configuration or input.
.TP
3
Inconclusive: something could not be measured or compared.
.SH FILES
.TP
.I kernelgate.yaml
The suite.
.TP
.I baselines/TARGET/ID.yaml
The accepted results.
.TP
.I kernelgate\-out/
Reports and logs of the last job.
.SH SEE ALSO
The manual in
.IR share/doc/kernelgate/docs ,
below the installation's prefix.
)";

// What is not a command, an option or a choice is completed as a file.
constexpr std::string_view kCompletion = R"(_kernelgate() {{
  local word command=kernelgate words=
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case "$command $word" in
      *" --") return ;;
      {}) command="$command $word" ;;
    esac
  done
  word=${{COMP_WORDS[COMP_CWORD]}}
  case "$command:${{COMP_WORDS[COMP_CWORD-1]}}:$word" in
{}  esac
  # shellcheck disable=SC2207 # None of the words has a space.
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _kernelgate kernelgate
)";

std::vector<const CommandUsage*> all_commands(const CommandUsage& outer) {
  std::vector all{&outer};
  for (const CommandUsage& command : outer.commands)
    std::ranges::copy(all_commands(command), std::back_inserter(all));
  return all;
}

std::string roff(const std::string& text) {
  return "\\&" + replace_all(replace_all(replace_all(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq");
}

std::string completion_cases(const CommandUsage& command) {
  std::string cases;
  std::vector<std::string> flags{"--help"};
  std::vector<std::string> operands;
  const auto add = [&](const std::string& pattern, const std::vector<std::string>& words) {
    if (!words.empty())
      cases += fmt::format("    '{}:'{}) words='{}' ;;\n", command.name, pattern, join(words, " "));
  };
  for (const auto& [usage, help, choices] : command.options) {
    if (!usage.starts_with('-')) {
      operands = choices;
      continue;
    }
    const std::string names = usage.substr(0, usage.find(' '));
    add(flags.emplace_back(split(names, ',').back()) + ":*", choices);
  }
  for (const CommandUsage& inner : command.commands)
    operands.push_back(inner.name.substr(command.name.size() + 1));
  add("*:-*", flags);
  add("*", operands);
  return cases;
}

}  // namespace

std::string man_page(const CommandUsage& program, const std::string& version) {
  std::string text;
  for (const CommandUsage* command : all_commands(program)) {
    if (!command->commands.empty()) continue;
    text += fmt::format(".SS {}\n{}.\n", command->name, roff(command->summary));
    for (const OptionUsage& option : command->options)
      text += fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(option.usage), roff(option.help));
    text += fmt::format(".PP\nExample:\n.RS\n.nf\n{}\n.fi\n.RE\n", roff(command->example));
  }
  return fmt::format(kManPage, version, roff(program.summary), text);
}

std::string completion_script(const CommandUsage& program) {
  std::vector<std::string> names;
  std::string cases;
  for (const CommandUsage* command : all_commands(program)) {
    if (command != &program) names.push_back("'" + command->name + "'");
    cases += completion_cases(*command);
  }
  return fmt::format(kCompletion, join(names, "|"), cases);
}

}  // namespace kernelgate
