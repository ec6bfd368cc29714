#include "capture/read.h"

#include <algorithm>
#include <set>

#include "capture/file_groups.h"
#include "util/parsing/numbers.h"
#include "util/text.h"

namespace kernelgate {
namespace {

void read_role(const FileGroup& group, Role role, TraceBuilder& builder) {
  for (const CaptureFile& file : group) {
    if (file.format->role == role) file.format->read(file.path, builder);
  }
}

[[noreturn]] void refuse_unfinished(const std::string& sign) {
  throw Error("{}; the profiler did not finish writing, or the file was trimmed", sign);
}

size_t dispatches_since(size_t first_process, const Trace& trace) {
  size_t count = 0;
  for (const ProcessTrace& process : std::span(trace.processes).subspan(first_process))
    count += process.dispatches.size();
  return count;
}

/// A trace that was cut at the end of a row still parses, but its stats file shows the loss.
void check_against_stats(const FileGroup& group, size_t rows) {
  TraceBuilder stats;
  stats.begin_process();
  try {
    read_role(group, Role::KernelStats, stats);
  } catch (const Error& error) {
    refuse_unfinished(error.what());
  }
  size_t calls = 0;
  for (const KernelTotals& totals : stats.trace().totals)
    calls += static_cast<size_t>(totals.calls);
  if (rows < calls) {
    refuse_unfinished(fmt::format("{} has {} of the {} dispatches that its stats file counts",
                                  group.front().path.string(), rows, calls));
  }
}

/// The host that a file's path suggests. rocprofv3 writes "HOST/PID_*" by default, and "HOST@PID_*"
/// for the runner behind a launcher. A folder that is named by a number is a process's.
std::string host_in(const fs::path& file) {
  const std::string name = file.filename();
  if (contains(name, "@")) return name.substr(0, name.rfind('@'));
  fs::path folder = file.parent_path();
  if (parse_unsigned(folder.filename().string())) folder = folder.parent_path();
  return folder.filename();
}

void read_process(const FileGroup& group, TraceBuilder& builder) {
  const CaptureFile& source = group.front();
  const Role role = source.format->role;
  builder.set_host(host_in(source.path));
  const size_t first_process = builder.trace().processes.size();
  builder.begin_process();
  if (is_one_of(role, {Role::Database, Role::Json, Role::Timeline, Role::Results})) {
    source.format->read(source.path, builder);
    // The legacy rocprof's timeline may hold only the host's side.
    if (role == Role::Timeline && dispatches_since(first_process, builder.trace()) == 0)
      read_role(group, Role::KernelStats, builder);
    return;
  }
  read_role(group, Role::Agents, builder);
  source.format->read(source.path, builder);
  read_role(group, role == Role::KernelStats ? Role::CopyStats : Role::Companion, builder);
  if (role == Role::KernelTrace)
    check_against_stats(group, dispatches_since(first_process, builder.trace()));
  if (role == Role::Counters) {
    builder.trace().notes.push_back(source.path.string() +
                                    " is a counter run, whose kernels ran one at a time");
  }
}

bool processes_overlap(const Trace& trace) {
  if (trace.processes.size() < 2) return true;
  std::vector<Interval> lives;
  for (const ProcessTrace& process : trace.processes) {
    if (process.dispatches.empty()) continue;
    Interval& life = lives.emplace_back(process.dispatches.front().time);
    for (const Dispatch& dispatch : process.dispatches) {
      life = {std::min(life.start, dispatch.time.start), std::max(life.end, dispatch.time.end)};
    }
  }
  std::ranges::sort(lives);
  for (size_t i = 1; i < lives.size(); ++i) {
    if (lives[i].start > lives[i - 1].end) return false;
    lives[i].end = std::max(lives[i].end, lives[i - 1].end);
  }
  return true;
}

bool looks_rounded(const Trace& trace) {
  constexpr int64_t kEighteenDigits = 100'000'000'000'000'000;
  const auto is_round = [](const Dispatch& dispatch) {
    const int64_t unit = dispatch.time.start < 10 * kEighteenDigits ? 1000 : 10'000;
    return dispatch.time.start >= kEighteenDigits && dispatch.time.start % unit == 0 &&
           dispatch.time.end % unit == 0;
  };
  const auto& dispatches = trace.processes.front().dispatches;
  return dispatches.size() > 3 && std::ranges::all_of(dispatches, is_round);
}

bool has_profilers_name(const fs::path& file) {
  // A workload may well write its own results.json.
  const std::string name = file.filename();
  const auto prefix = process_prefix(file);
  return contains(name, ".trace.json") ||
         (prefix && !(prefix->ends_with('/') && contains(name, "results")));
}

/// Whether the `rocpd` tool made the file from databases.
bool is_converted(const FileGroup& group) {
  const auto& [path, format] = group.front();
  return path.parent_path().filename() == "rocpd-output-data" ||
         (format->role == Role::KernelTrace && FileHead(path).has_columns({"Guid"}));
}

/// Removes the groups that only repeat a database in the capture, and returns their files.
std::vector<fs::path> drop_conversions(std::vector<FileGroup>& groups) {
  const auto is_original = [](const FileGroup& group) {
    return group.front().format->role == Role::Database && !is_converted(group);
  };
  std::vector<fs::path> dropped;
  if (std::ranges::none_of(groups, is_original)) return dropped;
  for (const FileGroup& group : groups) {
    if (is_converted(group)) dropped.push_back(group.front().path);
  }
  std::erase_if(groups, is_converted);
  return dropped;
}

/// A capture in which only some times are unset has a flaw, and is read.
void refuse_unset_times(const fs::path& capture, const Trace& trace) {
  constexpr int64_t kMinuteNs = 60'000'000'000;
  if (!trace.totals.empty() || !trace.has_kernels()) return;
  const Dispatch* unstarted = nullptr;
  for (const ProcessTrace& process : trace.processes) {
    for (const Dispatch& dispatch : process.dispatches) {
      if (dispatch.time.start == 0 && dispatch.time.end > kMinuteNs) {
        unstarted = &dispatch;
      } else if (dispatch.time.length() > 0) {
        return;
      }
    }
  }
  if (unstarted != nullptr)
    throw Error("{}: dispatch {} has no start time; record it again", capture.string(),
                unstarted->id);
  throw Error("{}: no kernel takes any time, so the timestamps are not real", capture.string());
}

std::string file_list(const std::vector<fs::path>& files) {
  constexpr size_t kMostNamed = 5;
  std::vector<std::string> names;
  for (const auto& file : files) {
    if (names.size() < kMostNamed) names.push_back(file.filename());
  }
  return join(names, ", ") + (files.size() > kMostNamed ? ", ..." : "");
}

[[noreturn]] void refuse_empty(const fs::path& capture, const CaptureFiles& files) {
  std::set<std::string> contents;
  for (const FileGroup& group : files.groups) {
    const Format& format = *group.front().format;
    contents.insert(fmt::format("{}{}", format.description,
                                holds_kernels(format.role)     ? " with no dispatches"
                                : format.role == Role::Results ? " with no rows"
                                                               : ""));
  }
  if (!files.unknown.empty())
    contents.insert("files of unknown format (" + file_list(files.unknown) + ")");
  throw NoKernels("{}: no kernel times: it holds {}. {}", capture.string(),
                  contents.empty() ? "no files" : join({contents.begin(), contents.end()}, "; "),
                  (files.groups.empty() ? Format{} : *files.groups.front().front().format).remedy);
}

}  // namespace

Trace read_capture(const fs::path& capture, const ReadSettings& settings) {
  CaptureFiles files = find_capture_files(capture);
  const auto converted = drop_conversions(files.groups);
  // Counters make kernels run one at a time, so their times serve only if there are no others.
  const bool has_better_times = std::ranges::any_of(files.groups, [](const FileGroup& group) {
    return holds_kernels(group.front().format->role) &&
           group.front().format->role != Role::Counters;
  });

  TraceBuilder builder(settings);
  size_t processes = 0;
  for (const FileGroup& group : files.groups) {
    const Role role = group.front().format->role;
    if (role == Role::Counters ? !has_better_times : holds_kernels(role) || role == Role::Results) {
      read_process(group, builder);
      ++processes;
    }
  }
  Trace trace = builder.finish();
  if (!trace.has_kernels() && trace.rows.empty()) refuse_empty(capture, files);
  refuse_unset_times(capture, trace);
  if (!converted.empty())
    trace.notes.push_back("skipped what the rocpd tool made from the databases: " +
                          file_list(converted));

  for (const fs::path& file : files.unknown) {
    if (has_profilers_name(file))
      refuse_unfinished(file.string() + " is empty or cut off in its header");
  }
  if (!files.unknown.empty()) {
    trace.notes.push_back(fmt::format("skipped {} of unknown format: {}",
                                      count_of(files.unknown.size(), "file"),
                                      file_list(files.unknown)));
  }
  const bool added_up = processes > 1 && (!trace.totals.empty() || !trace.has_kernels());
  trace.several_executions = added_up || !processes_overlap(trace);
  if (looks_rounded(trace))
    trace.notes.emplace_back(
        "the timestamps have 15 digits and then zeros, as a spreadsheet leaves them; use the "
        "original file");
  if (!processes_overlap(trace)) {
    trace.notes.emplace_back(
        "the processes don't overlap in time, so this probably holds several executions; name the "
        "files of one execution");
  } else if (added_up) {
    trace.notes.push_back(fmt::format(
        "added up {} processes; if they are several executions, name the files of one execution",
        processes));
  }
  return trace;
}

}  // namespace kernelgate
