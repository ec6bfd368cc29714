#pragma once

#include <list>
#include <string>
#include <vector>

namespace kernelgate {

struct OptionUsage {
  std::string usage;  ///< "--out DIR", "-v,--verbose", "CAPTURE" or "[RUN]".
  std::string help;
  std::vector<std::string> choices;
};

/// A command as `--help` describes it. The outermost command is the program itself.
struct CommandUsage {
  std::string name;  ///< The full name, as in "kernelgate history add".
  std::string summary;
  std::string example;
  std::vector<OptionUsage> options;
  std::list<CommandUsage> commands;
};

}  // namespace kernelgate
