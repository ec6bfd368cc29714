#pragma once

#include <optional>
#include <vector>

#include "gate/decide/decide.h"
#include "gate/verdict/comparable.h"
#include "gate/verdict/lost_rows.h"
#include "gate/verdict/outcomes.h"

namespace kernelgate {

/// What there was to compare the change with.
enum class Reference {
  Baseline,
  Base,
  BaseOwnDefinition,  ///< The base, as its own suite defines the workload.
  NoBaseline,         ///< No baseline is stored, and no base ran the workload.
  NotInBase,          ///< The base's results lack the workload.
  FailedOnBase,       ///< The base has only a failure, which the change has mended.
  BaseDidNotRun,      ///< The base's suite has the workload, yet the base could not run it.
  BaseRunsNewCode,    ///< The base turned out to be the change again.
};

/// Why measuring stopped.
enum class Stop {
  Finished,     ///< Nothing was left to measure.
  Interrupted,  ///< By a signal.
  OutOfRounds,
  OutOfTime,
  EnoughReds,  ///< The job is red, and the suite asks for no more.
  OutOfInput,  ///< An offline comparison has only the executions that it was given.
};

/// How a baseline is off when the base disagrees with it just as the change does.
enum class Staleness { Current, BaseIsSlower, BaseIsFaster };

/// All that is known of one workload. `check` and `compare` each collect it, and `judge` reads it.
struct Evidence {
  Outcomes timing;
  Outcomes profiling;  ///< The profiled executions, if the timed executions are others.
  Outcomes accuracy;

  Reference reference = Reference::Baseline;
  std::string base_fault;  ///< Why the base proves nothing, or empty.
  bool base_has_build_step = false;
  std::vector<Difference> differences;   ///< Forbid any comparison with the reference.
  std::vector<Difference> caveats;       ///< Leave a slowdown standing, but forbid a pass.
  std::vector<Difference> row_settings;  ///< May be the very change, so they are only told.
  Findings findings;
  std::vector<LostRow> lost_rows;
  bool only_ignored_kernels = false;  ///< The reference ran kernels that count; the change, none.
  bool did_less_work = false;  ///< The change ran fewer iterations or calls than the reference.

  Stop stop = Stop::Finished;
  bool unconfirmed = false;  ///< The decision rests on too few executions to rule out chance.
  bool accepted = false;     ///< A trailer or a baseline of the change allows a slowdown.
  Staleness staleness = Staleness::Current;
};

}  // namespace kernelgate
