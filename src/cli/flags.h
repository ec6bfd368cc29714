#pragma once

// The flags that several commands share.

#include "cli/options.h"
#include "jobs/ad_hoc.h"
#include "jobs/base_side.h"
#include "jobs/change_finder.h"
#include "jobs/window_options.h"

namespace kernelgate {

/// Declares the flags that choose a suite, its workloads and a target, without tags or baselines.
void declare_config(Options& options, SuiteOptions& suite);

void declare(Options& options, SuiteOptions& suite);
void declare(Options& options, JobOptions& job);
void declare(Options& options, BaseOptions& base);
void declare(Options& options, AdHocOptions& ad_hoc);
void declare(Options& options, ChangeFinderOptions& finder);
void declare(Options& options, WindowOptions& window, const std::string& default_window);

void declare_database(Options& options, std::string& database);

/// Declares `--top`. Zero becomes "every row".
void declare_top(Options& options, size_t& most_rows);
inline constexpr size_t kUsualTop = 20;

}  // namespace kernelgate
