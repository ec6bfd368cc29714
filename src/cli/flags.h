#pragma once

// The flags that several commands share.

#include "cli/options.h"
#include "cli/output.h"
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

/// The most rows of a table. A page holds all unless `--top` says otherwise.
struct Top {
  size_t rows = 20;
  size_t rows_on_page = kEverything;

  [[nodiscard]] size_t of(OutputFormat format) const {
    return format == OutputFormat::Html ? rows_on_page : rows;
  }
};
void declare(Options& options, Top& top);

}  // namespace kernelgate
