#include "config/select.h"

#include <algorithm>
#include <set>

#include "util/error.h"
#include "util/text.h"

namespace kernelgate {

bool matches_any(const std::vector<std::string>& globs, const Identity& workload) {
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    return glob_matches(glob, workload.id) || glob_matches(glob, workload.name);
  });
}

std::vector<Workload> select_workloads(const Suite& suite, const WorkloadFilter& filter) {
  if (suite.workloads.empty()) throw Error("the suite has no workloads");
  std::vector<std::string> ids;
  std::set<std::string> tags;
  for (const Workload& workload : suite.workloads) {
    ids.push_back(workload.id);
    tags.insert(workload.tags.begin(), workload.tags.end());
  }
  for (const auto& glob : filter.globs) {
    if (std::ranges::none_of(suite.workloads, [&](const Workload& workload) {
          return matches_any({glob}, workload);
        })) {
      throw Error("--only {}: matches no workload; {}", glob, spelling_hint(glob, ids));
    }
  }
  for (const auto& tag : filter.tags) {
    if (!tags.contains(tag))
      throw Error("--tag {}: no workload has this tag; {}", tag,
                  spelling_hint(tag, {tags.begin(), tags.end()}));
  }

  auto selected = suite.workloads;
  std::erase_if(selected, [&](const Workload& workload) {
    const bool tagged =
        std::ranges::find_first_of(workload.tags, filter.tags) != workload.tags.end();
    return (!filter.globs.empty() && !matches_any(filter.globs, workload)) ||
           (!filter.tags.empty() && !tagged);
  });
  if (selected.empty()) throw Error("no workload matches both --only and --tag");
  return selected;
}

Target select_target(const Suite& suite, const std::optional<std::string>& name,
                     const std::string& arch) {
  std::vector<std::string> declared;
  std::vector<Target> fitting;
  for (const Target& target : suite.targets) {
    declared.push_back(target.name);
    if (name ? target.name == *name : target.arch.empty() || target.arch == arch)
      fitting.push_back(target);
  }
  if (fitting.size() == 1) return fitting[0];
  if (fitting.size() > 1)
    throw Error("several targets fit this machine; choose with --target from: {}",
                join(declared, ", "));
  const std::string detected = arch.empty() ? "cpu" : arch;
  if (name && !declared.empty() && *name != detected) {
    throw Error("--target {}: the suite has no such target; {}", *name,
                spelling_hint(*name, declared));
  }
  return {name.value_or(detected), "", {}};
}

}  // namespace kernelgate
