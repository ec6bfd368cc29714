#include "jobs/baseline_age.h"

#include <fmt/format.h>

#include "runner/base/code_files.h"
#include "util/text.h"

namespace kernelgate {

std::set<std::string> outdated_baselines(const Baselines& baselines, const fs::path& folder,
                                         const Repository& repository, const std::string& base) {
  const fs::path from_top = (repository.prefix() / fs::proximate(folder)).lexically_normal();
  const auto is_baseline = [&](const fs::path& file) { return is_within(file, from_top); };
  std::map<std::string, bool> has_same_code;
  std::set<std::string> outdated;
  for (const auto& [id, baseline] : baselines) {
    const auto [known, is_new] = has_same_code.try_emplace(baseline.origin.commit);
    if (is_new) {
      const auto changed = repository.changed_between(baseline.origin.commit, base);
      known->second = changed && std::ranges::all_of(*changed, is_baseline);
    }
    if (!known->second || baseline.origin.dirty) outdated.insert(id);
  }
  return outdated;
}

std::string orphans_note(const std::vector<fs::path>& orphans) {
  return fmt::format(
      "No workload of the suite has the baseline {}{}. Unless another suite shares the folder, "
      "`kernelgate baseline prune` "
      "removes such files.",
      backticked(orphans.front()),
      orphans.size() > 1 ? " or " + count_of(orphans.size() - 1, "other") : "");
}

void add_baseline_age(Report& report, const Baselines& baselines, const fs::path& folder,
                      const Repository& repository, const std::string& base) {
  std::set<std::string> commits;
  for (const auto& [id, baseline] : baselines) commits.insert(baseline.origin.commit);
  std::optional<size_t> most;
  bool is_exact = true;
  for (const std::string& commit : commits) {
    auto count = repository.count_since(commit, base);
    is_exact = is_exact && count;
    // A squashed or rebased branch leaves no commit behind, but the files were committed since.
    if (!count) count = repository.count_since(repository.last_commit_to(folder, base), base);
    most = std::max(most, count);
  }
  if (!is_exact && most == 0U) most.reset();
  if (most) report.baselines_behind = static_cast<int>(*most);
  if (most > 0U) {
    report.notes.push_back(fmt::format("The {} {}{} behind the base.",
                                       commits.size() > 1 ? "oldest baseline is" : "baselines are",
                                       is_exact ? "" : "at least ", count_of(*most, "commit")));
  } else if (!is_exact && repository.is_shallow()) {
    report.notes.emplace_back(
        "This shallow clone cannot tell how many commits the baselines are behind the base; check "
        "out with fetch-depth: 0.");
  }
}

}  // namespace kernelgate
