#include "gate/check/bisection.h"

#include <set>

namespace kernelgate {
namespace {

/// The untested commit nearest the middle of [first, bad). Broken commits come in stretches, so
/// their neighbours come last.
std::optional<size_t> next_to_test(size_t first, size_t bad, const std::set<size_t>& skipped) {
  std::optional<size_t> best;
  double best_score = 0;
  for (size_t i = first; i < bad; ++i) {
    if (skipped.contains(i)) continue;
    size_t room = std::min(i - first + 1, bad - i);
    for (const size_t other : skipped)
      room = std::min(room, std::max(i, other) - std::min(i, other));
    const auto score = static_cast<double>(room * std::min(i - first + 1, bad - i));
    if (score <= best_score) continue;
    best = i;
    best_score = score;
  }
  return best;
}

/// A commit that does not build has no executions, and shows nothing.
bool shows(const WorkloadResult& result, Sought sought) {
  if (sought == Sought::Crash) return result.has_new_failure() && result.executions > 0;
  return sought == Sought::Accuracy ? result.is_inaccurate() : result.status == Status::Regressed;
}

bool is_free_of(const WorkloadResult& result, Sought sought) {
  if (sought == Sought::Crash) return result.change.has_value();
  return sought == Sought::Accuracy ? result.accuracy == Accuracy::Pass : result.passed();
}

}  // namespace

Bisection bisect(const std::string& good, const std::vector<std::string>& commits,
                 const TestCommit& test, std::optional<Sought> sought) {
  Bisection found{.good = good};
  size_t first = 0;
  size_t bad = commits.size();
  std::set<size_t> skipped;
  for (std::optional next = commits.size() - 1; next; next = next_to_test(first, bad, skipped)) {
    const auto result = test(commits[*next], sought.value_or(Sought::Accuracy) == Sought::Accuracy);
    found.interrupted = !result;
    if (!result) break;
    found.steps.push_back({commits[*next], *result});
    for (const Sought kind : {Sought::Slowdown, Sought::Crash, Sought::Accuracy}) {
      if (!sought && shows(*result, kind)) sought = kind;
    }
    found.sought = sought.value_or(Sought::Slowdown);
    if (shows(*result, found.sought)) {
      bad = *next;
      found.evidence = result;
    } else if (!found.evidence) {
      break;
    } else if (is_free_of(*result, found.sought)) {
      first = *next + 1;
    } else {
      skipped.insert(*next);
    }
  }
  for (size_t i = first; found.evidence && i <= bad; ++i) found.suspects.push_back({commits[i]});
  return found;
}

}  // namespace kernelgate
