#include "cli/program.h"

#include <exception>

#include "cli/output.h"

namespace kernelgate {

int run_command_line(const std::vector<std::string>& arguments) {
  try {
    return Options::run(arguments, [](Options& program) {
      add_init_command(program);
      add_check_command(program);
      add_run_command(program);
      add_baseline_command(program);
      add_summarize_command(program);
      add_compare_command(program);
      add_inspect_command(program);
      add_comment_command(program);
      add_merge_command(program);
      add_history_command(program);
      add_dashboard_command(program);
      add_bisect_command(program);
      add_doctor_command(program);
      add_list_command(program);
      add_generate_command(program);
    });
  } catch (const std::bad_alloc&) {
    tell("error: out of memory");
    return kBadInput;
  } catch (const std::exception& error) {
    tell(std::string("error: ") + error.what());
    return kBadInput;
  }
}

}  // namespace kernelgate
