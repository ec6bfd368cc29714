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

/// A command as `--help` describes it. The program itself is the outermost.
struct CommandUsage {
  std::string name;  ///< With those of the commands around it: "kernelgate history add".
  std::string summary;
  std::string example;
  std::vector<OptionUsage> options;
  std::list<CommandUsage> commands;
};

}  // namespace kernelgate
