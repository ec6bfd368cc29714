#include "gate/check/skipping.h"

#include <algorithm>

#include "util/text.h"

namespace kernelgate {
namespace {

std::vector<std::string> names_in(std::string_view path) {
  std::vector<std::string> names;
  for (const auto name : split(path, '/')) {
    if (name.empty() || name == ".") continue;
    // `**.md` is `**/*.md`.
    const bool spans = name.starts_with("**") && name != "**";
    if (spans) names.emplace_back("**");
    names.emplace_back(name.substr(spans ? 1 : 0));
  }
  return names;
}

}  // namespace

bool path_matches(std::string_view glob, std::string_view path) {
  const auto names = names_in(path);
  // Whether the glob's names so far match that many of the path's names.
  std::vector<bool> reached(names.size() + 1);
  reached[0] = true;
  for (const std::string& pattern : names_in(glob)) {
    std::vector<bool> next(reached.size());
    for (size_t i = 0; i < next.size(); ++i) {
      if (pattern == "**") {
        next[i] = reached[i] || (i > 0 && next[i - 1]);
      } else {
        next[i] = i > 0 && reached[i - 1] &&
                  (names[i - 1] == ".." ? pattern == ".." : glob_matches(pattern, names[i - 1]));
      }
    }
    reached = std::move(next);
  }
  return std::ranges::count(reached, true) > 0;
}

bool is_touched(const Workload& workload, const std::vector<std::string>& changed) {
  return std::ranges::any_of(changed, [&](const std::string& file) {
    const auto matches = [&](const std::string& glob) { return path_matches(glob, file); };
    return (workload.paths.empty() || std::ranges::any_of(workload.paths, matches)) &&
           std::ranges::none_of(workload.paths_ignore, matches);
  });
}

std::set<std::string> unmatched_globs(const std::vector<Workload>& workloads,
                                      const std::vector<std::string>& files) {
  std::set<std::string> globs;
  for (const Workload& workload : workloads)
    globs.insert(workload.paths.begin(), workload.paths.end());
  std::erase_if(globs, [&](const std::string& glob) {
    return std::ranges::any_of(files,
                               [&](const std::string& file) { return path_matches(glob, file); });
  });
  return globs;
}

WorkloadResult skipped_result(const Workload& workload, const std::string& target) {
  return {.id = workload.id,
          .name = workload.name,
          .params = workload.params,
          .batch = workload.batch,
          .target = target,
          .gate = workload.gate,
          .status = Status::Skipped,
          .reason = "the change touches none of its paths"};
}

}  // namespace kernelgate
