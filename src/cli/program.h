#pragma once

#include "cli/options.h"

namespace kernelgate {

void add_baseline_command(Options& program);
void add_bisect_command(Options& program);
void add_check_command(Options& program);
void add_code_command(Options& program);
void add_comment_command(Options& program);
void add_compare_command(Options& program);
void add_dashboard_command(Options& program);
void add_doctor_command(Options& program);
void add_generate_command(Options& program);
void add_init_command(Options& program);
void add_history_command(Options& program);
void add_inspect_command(Options& program);
void add_list_command(Options& program);
void add_merge_command(Options& program);
void add_run_command(Options& program);
void add_summarize_command(Options& program);

}  // namespace kernelgate
