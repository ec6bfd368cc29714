#include <memory>

#include "cli/output.h"
#include "cli/program.h"
#include "report/generated/usage_files.h"

namespace kernelgate {

void add_generate_command(Options& program) {
  const auto file = std::make_shared<std::string>();
  Options options = program.command(
      "generate", "Print the man page, or the completion script for bash and zsh",
      "source <(kernelgate generate completion)", [file, &usage = program.usage()] {
        print(*file == "man" ? man_page(usage, KERNELGATE_VERSION) : completion_script(usage));
        return kPassed;
      });
  options.choice("WHAT", *file, {"man", "completion"}, "One of");
}

}  // namespace kernelgate
