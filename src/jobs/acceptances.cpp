#include "jobs/acceptances.h"

#include <fmt/format.h>

#include <algorithm>

#include "util/text.h"

namespace kernelgate {
namespace {

/// Why no trailer of this change counts, or empty.
std::string refusal(const AcceptSettings& settings, const ActionsEvent& event,
                    bool needs_maintainer) {
  if (!settings.trailer)
    return fmt::format("the {}suite does not have `accept: {{trailer: true}}`",
                       needs_maintainer ? "base's " : "");
  const bool is_approved = event.name == "push" || event.name == "merge_group";
  if (!needs_maintainer || is_approved || event.added_label == settings.label) return "";
  return fmt::format("a maintainer must add the label `{}` after the last push", settings.label);
}

/// The commits after `base` that may have a trailer and were not reverted, the newest first.
std::vector<std::pair<std::string, std::string>> standing_messages(const Repository& repository,
                                                                   const std::string& base) {
  const std::string revert = "This reverts commit ";
  const auto reverts = repository.messages_with(revert, base);
  auto messages = repository.messages_with(kAcceptTrailer, base);
  std::erase_if(messages, [&](const auto& entry) {
    return std::ranges::any_of(
        reverts, [&](const auto& other) { return contains(other.second, revert + entry.first); });
  });
  return messages;
}

/// What is wrong with a trailer itself, or empty.
std::string fault_of(const std::optional<Acceptance>& acceptance, const Suite& suite) {
  if (!acceptance || acceptance->reason == kReasonPlaceholder)
    return "it needs workloads, the most that they may lose and a reason, as in `resnet50 8% exact "
           "GELU`";
  for (const std::string& glob : acceptance->workloads) {
    const Acceptance alone{{glob}};
    if (std::ranges::none_of(suite.workloads, [&](const Workload& each) {
          return alone.covers(each.id, each.name);
        }))
      return backticked(glob) + " names no workload of the suite; `kernelgate list` shows them";
  }
  return "";
}

}  // namespace

ChangeAcceptances acceptances_of_change(const Suite& suite, const Repository& repository,
                                        const std::string& base, const ActionsEvent& event,
                                        bool needs_maintainer) {
  const AcceptSettings& settings = suite.policy.accept;
  if (settings.trailer && !repository.deepen_to(base))
    return {.notes = {"This shallow clone lacks the change's commits, so no trailer accepts a "
                      "slowdown. Check out with fetch-depth: 0."}};
  const std::string refused = refusal(settings, event, needs_maintainer);
  ChangeAcceptances found;
  for (const auto& [commit, message] : standing_messages(repository, base)) {
    for (const std::string& value : accept_trailers(message)) {
      const auto acceptance = parse_acceptance(value, commit);
      std::string fault = fault_of(acceptance, suite);
      if (fault.empty()) fault = refused;
      if (acceptance && fault.empty()) {
        found.granted.push_back(*acceptance);
      } else {
        found.notes.push_back(fmt::format("⚠️ The {} trailer of {} does not count: {}.",
                                          kAcceptTrailer, short_commit(commit), fault));
      }
    }
  }
  return found;
}

std::vector<Acceptance> recent_acceptances(const Repository& repository) {
  std::vector<Acceptance> found;
  for (const auto& [commit, message] : standing_messages(repository, "")) {
    for (const std::string& value : accept_trailers(message)) {
      if (auto acceptance = parse_acceptance(value, commit))
        found.push_back(std::move(*acceptance));
    }
  }
  return found;
}

}  // namespace kernelgate
