#include "runner/process/shell.h"

#include "runner/process/environment.h"

namespace kernelgate {

bool shell_parses(const std::string& script) {
  static std::map<std::string, bool> answers;
  if (const auto known = answers.find(script); known != answers.end()) return known->second;
  // Some versions of dash ignore -n for a script that is given with -c.
  const TempDir folder;
  write_derived_file(folder.path() / "script", script);
  return answers[script] =
             run_process({.arguments = {"sh", "-n", "script"},
                          .directory = folder.path(),
                          .environment = {{"PATH", environment_value("PATH", "/bin")}},
                          .output = "/dev/null",
                          .interruptible = false})
                 .ok();
}

}  // namespace kernelgate
