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
  if (!needs_maintainer || is_approved) return "";
  if (std::ranges::count(event.labels, settings.label) == 0)
    return fmt::format("it needs a maintainer to add the label `{}`", settings.label);
  if (event.action != "labeled")
    return fmt::format(
        "the label `{}` may be older than the last push, so a maintainer must add it again",
        settings.label);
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
  for (const auto& [commit, message] : repository.messages_with(kAcceptTrailer, base)) {
    for (const std::string& value : accept_trailers(message)) {
      const auto acceptance = parse_acceptance(value, commit);
      const auto is_covered = [&](const Workload& each) {
        return acceptance->covers(each.id, each.name);
      };
      std::string fault = refused;
      if (!acceptance) {
        fault =
            "it needs workloads, the most that they may lose and a reason, as in `resnet50 8% "
            "exact GELU`";
      } else if (std::ranges::none_of(suite.workloads, is_covered)) {
        fault = "it names no workload of the suite";
      }
      if (fault.empty()) {
        found.granted.push_back(*acceptance);
      } else {
        found.notes.push_back(fmt::format("⚠️ The {} trailer of {} does not count: {}.",
                                          kAcceptTrailer, commit.substr(0, 7), fault));
      }
    }
  }
  return found;
}

std::vector<Acceptance> recent_acceptances(const Repository& repository) {
  std::vector<Acceptance> found;
  for (const auto& [commit, message] : repository.messages_with(kAcceptTrailer)) {
    for (const std::string& value : accept_trailers(message)) {
      if (auto acceptance = parse_acceptance(value, commit))
        found.push_back(std::move(*acceptance));
    }
  }
  return found;
}

}  // namespace kernelgate
