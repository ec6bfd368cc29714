#include "store/json/history_json.h"

#include "store/json/change_fields.h"
#include "store/json/versioned_file.h"

namespace kernelgate {

template <typename Serializer>
void fields(Serializer& a, Bisection::Suspect& suspect) {
  a("commit", suspect.commit);
  a("subject", suspect.subject);
}

template <typename Serializer>
void fields(Serializer& a, Bisection::Tested& tested) {
  a("commit", tested.commit);
  a("status", tested.result.status);
  a("change", tested.result.change);
  a("reason", tested.result.reason);
}

std::string changes_json(const std::vector<Change>& changes,
                         const std::vector<WorkloadKey>& failing) {
  return document_json("changes", [&](JsonWriter& a) {
    a("changes", changes);
    a("new_failures", objects(failing.size(), [&](JsonWriter& row, size_t i) {
        row("workload", failing[i].id);
        row("target", failing[i].target);
      }));
  });
}

std::string bisection_json(const Bisection& bisection) {
  return document_json("bisection", [&](JsonWriter& a) {
    const bool found = bisection.suspects.size() == 1;
    a.or_null("commit", found ? bisection.suspects.front().commit : "");
    a("good", bisection.good);
    a("complete", !bisection.interrupted);
    a("suspects", bisection.suspects);
    a("steps", bisection.steps);
    a("evidence", bisection.evidence);
  });
}

}  // namespace kernelgate
