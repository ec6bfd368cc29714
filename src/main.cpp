#include <exception>

#include "cli/output.h"
#include "cli/program.h"
#include "runner/process/environment.h"
#include "util/secrets.h"

int main(int argc, char** argv) {
  using namespace kernelgate;
  try {
    declare_public(environment_value("GITHUB_SHA"));
    for (const auto& [name, value] : own_environment()) hide_variable(name, value);
    hide_arguments({argv + 1, argv + argc});
    return Options::run({argv + 1, argv + argc}, [](Options& program) {
      add_init_command(program);
      add_check_command(program);
      add_run_command(program);
      add_baseline_command(program);
      add_summarize_command(program);
      add_compare_command(program);
      add_code_command(program);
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
