#include "gate/code/code_gate.h"

#include <fmt/format.h>

#include "gate/code/code_pairs.h"
#include "gate/rules.h"
#include "model/kernel_name.h"
#include "util/parallel.h"
#include "util/parsing/json_document.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// The figure that a limit is on, such that more is worse.
std::optional<int64_t> need_of(const CodeResources& resources, Growth growth) {
  switch (growth) {
    case Growth::Calls:
      return 0;
    case Growth::Scratch:
      return resources.scratch_need();
    case Growth::Vgprs:
      return resources.vgprs;
    case Growth::Sgprs:
      return resources.sgprs;
    case Growth::Lds:
      return resources.lds;
    case Growth::Occupancy:
      break;
  }
  return resources.waves ? std::optional(-int64_t{*resources.waves}) : std::nullopt;
}

bool is_kin(const KernelCode& one, const KernelCode& other) {
  return kernel_stem(one.name) == kernel_stem(other.name);
}

/// The suite's targets that run an architecture's code, or else a target named after the processor.
std::vector<std::string> targets_for(const Suite& suite, const std::string& arch) {
  std::vector<std::string> targets;
  for (const Target& target : suite.targets) {
    if (target.arch == processor_of(arch)) targets.push_back(target.name);
  }
  return targets.empty() ? std::vector{processor_of(arch)} : targets;
}

struct CodeRuling {
  std::vector<Growth> broken;
  std::optional<Growth> unchecked;  ///< A limit on a figure that a side lacks.
  std::string rule;
};

/// The rules for the machine code of one architecture.
class CodeRules {
 public:
  CodeRules(const Suite& suite, const std::string& arch) {
    for (const std::string& target : targets_for(suite, arch))
      by_target_.emplace_back(suite.policy, Identity{}, target);
  }

  /// Targets that share an architecture share its code, so the limits of each must hold.
  [[nodiscard]] CodeRuling ruling(const CodePair& pair) const {
    CodeRuling ruling;
    for (const Rules& rules : by_target_) {
      const Tolerance tolerance = rules.for_kernel(pair.now->name);
      if (ruling.broken.empty() && !tolerance.ignore) apply(tolerance, pair, ruling);
    }
    return ruling;
  }

 private:
  static void apply(const Tolerance& tolerance, const CodePair& pair, CodeRuling& ruling) {
    const KernelCode* before = pair.base == nullptr ? pair.predecessor : pair.base;
    std::set limits(tolerance.no_more.begin(), tolerance.no_more.end());
    // Scratch in a kernel that replaces none has not grown, unless a rule says so.
    if (before != nullptr && !tolerance.has_no_limits) limits.insert(Growth::Scratch);
    // Every new kernel needs registers and LDS.
    if (pair.base == nullptr && (before == nullptr || !is_kin(*before, *pair.now)))
      std::erase_if(limits, [](Growth growth) { return growth != Growth::Scratch; });
    const CodeResources base = before == nullptr ? CodeResources{} : before->resources;
    const CodeResources& now = pair.now->resources;
    for (const Growth growth : limits) {
      const auto [from, to] = std::pair(need_of(base, growth), need_of(now, growth));
      if (!from || !to) {
        ruling.unchecked = growth;
      } else if (*to > *from) {
        ruling.broken.push_back(growth);
        if (std::ranges::count(tolerance.no_more, growth) > 0) ruling.rule = tolerance.rule;
      }
    }
  }

  std::vector<Rules> by_target_;
};

WorkloadResult arch_row(const std::string& arch, Status status, std::string reason) {
  return {.id = arch,
          .name = arch,
          .target = std::string(kCodeTarget),
          .status = status,
          .reason = std::move(reason)};
}

/// The base's files whose kernels may still be in the new build, where they were not read: in the
/// same file, or in a file that is newly unread and may be this one under another name.
std::set<uint64_t> unfollowed_places(const BuiltCode& base, const BuiltCode& now) {
  std::set<uint64_t> places;
  if (std::ranges::any_of(now.unread, [&](const UnreadCode& code) {
        return !base.unclear_places.contains(code.place);
      })) {
    for (const KernelCode& kernel : base.kernels) places.insert(kernel.place);
    for (const KernelCode& kernel : now.kernels) places.erase(kernel.place);
  }
  places.insert(now.unclear_places.begin(), now.unclear_places.end());
  return places;
}

/// Judges the kernels of one architecture.
class ArchGate {
 public:
  ArchGate(const std::string& arch, const BuiltCode& now, const std::set<uint64_t>& unfollowed,
           bool has_base, const Suite& suite, const std::optional<Suite>& earlier)
      : arch_(arch), now_(now), unfollowed_(unfollowed), has_base_(has_base), rules_(suite, arch) {
    if (earlier) earlier_rules_.emplace(*earlier, arch);
  }

  void add(const CodePair& pair, Report& report) {
    CodeResult& result = report.kernels.emplace_back(pair.result());
    ++counts_[name_of(result.code)];
    has_new_ = has_new_ || pair.now != nullptr;
    if (pair.now == nullptr && unfollowed_.contains(pair.base->place)) lost_ = pair.base;
    if (pair.now == nullptr || !has_base_) return;
    has_common_ = has_common_ || pair.base != nullptr ||
                  (pair.predecessor != nullptr && is_kin(*pair.predecessor, *pair.now));
    if (result.is_identical()) return;
    CodeRuling ruling = rules_.ruling(pair);
    if (ruling.unchecked) unchecked_ = ruling.unchecked;
    if (ruling.broken.empty()) return note_exemption(pair, report);
    result.broken = std::move(ruling.broken);
    result.rule = std::move(ruling.rule);
    if (++counts_[name_of(Status::Regressed)] == 1 || is_more_notable(result, worst_))
      worst_ = result;
  }

  [[nodiscard]] WorkloadResult row() const {
    const auto [status, reason] = judgement();
    WorkloadResult row = arch_row(arch_, status, reason);
    row.kernel_counts = counts_;
    return row;
  }

 private:
  void note_exemption(const CodePair& pair, Report& report) const {
    if (!earlier_rules_) return;
    for (const Growth growth : earlier_rules_->ruling(pair).broken)
      report.gate_changes.push_back(
          {arch_, fmt::format("{} of kernel {}", name_of(growth), kernel_stem(pair.now->name)),
           "limited", "allowed"});
  }

  [[nodiscard]] std::pair<Status, std::string> judgement() const {
    if (!has_new_)
      return {Status::Missing,
              "the new build has no code for it. If that is intended, choose the other "
              "architectures with --arch"};
    if (!has_base_) return {Status::New, "the old build has no code for it"};
    if (!worst_.broken.empty()) {
      const size_t others = counts_.at(name_of(Status::Regressed)) - 1;
      return {Status::Regressed,
              fmt::format("{}: {}{}", backticked(short_kernel_names({worst_.name}).at(worst_.name)),
                          code_phrase(worst_),
                          others > 0 ? "; and " + count_of(others, "more kernel") : "")};
    }
    if (lost_ != nullptr)
      return {Status::Inconclusive,
              fmt::format("{} has kernels, and its counterpart in the new build could not be read",
                          backticked(lost_->file))};
    if (now_.unknown_archs.contains(arch_))
      return {Status::Inconclusive,
              "this kernelgate does not know that GPU, so it cannot follow its code or tell its "
              "occupancy. Upgrade kernelgate, or choose the other architectures with --arch"};
    if (unchecked_)
      return {Status::Inconclusive,
              fmt::format("the rule `no_more: [{}]` could not be checked, because that figure is "
                          "not known for some kernel",
                          name_of(*unchecked_))};
    if (!has_common_)
      return {Status::Inconclusive,
              "the two builds have no kernel in common. If the kernels were renamed and edited, "
              "list them under `renames`"};
    return {Status::Pass, ""};
  }

  std::string arch_;
  const BuiltCode& now_;
  const std::set<uint64_t>& unfollowed_;
  bool has_base_;
  CodeRules rules_;
  std::optional<CodeRules> earlier_rules_;
  std::map<std::string, size_t> counts_;
  CodeResult worst_;
  const KernelCode* lost_ = nullptr;  ///< One that only seems to be removed.
  std::optional<Growth> unchecked_;
  bool has_new_ = false;
  bool has_common_ = false;
};

/// Of a large library's unchanged kernels, only as many are put in order as anyone will read.
void put_notable_first(std::vector<CodeResult>& kernels) {
  const auto same = std::ranges::count(kernels, CodeChange::Same, &CodeResult::code);
  std::ranges::partial_sort(kernels,
                            kernels.end() - std::max<ptrdiff_t>(same - ptrdiff_t{kMostLabelled}, 0),
                            is_more_notable);
}

/// The rules that allow every kernel which breaks a limit, as narrowly as a few lines can.
std::string rules_that_allow(const std::vector<CodeResult>& kernels) {
  std::array<std::set<std::string>, 3> globs;
  for (const CodeResult& kernel : kernels) {
    if (kernel.broken.empty()) continue;
    globs[0].insert(literal_glob(kernel.name));
    globs[1].insert(literal_glob(kernel_stem(kernel.name)));
    globs[2].insert("*");
  }
  std::vector<std::string> lines;
  for (const std::string& glob : *std::ranges::find_if(
           globs, [](const auto& each) { return each.size() <= kMostAcceptRules; }))
    lines.push_back(fmt::format("- {{match: {{kernel: {}}}, no_more: []}}", json_quote(glob)));
  return join(lines, "\n");
}

/// A limit that does nothing must not look as if it held.
void add_idle_limits(Report& report, const Suite& suite) {
  std::vector<std::string> targets;
  for (const WorkloadResult& row : report.workloads)
    std::ranges::copy(targets_for(suite, row.id), std::back_inserter(targets));
  for (const ToleranceRule& rule : suite.policy.tolerances) {
    if (!rule.no_more) continue;
    const std::string& glob = rule.match.target;
    if (!glob_matches(rule.match.workload, "")) {
      report.notes.push_back(fmt::format(
          "⚠️ {} selects a workload, so it does not hold for machine code.", rule.origin));
    } else if (!glob.empty() && std::ranges::none_of(targets, [&](const std::string& target) {
                 return glob_matches(glob, target);
               })) {
      report.notes.push_back(fmt::format("⚠️ {}: {} matches no target of this code; {}", rule.origin,
                                         backticked(glob), spelling_hint(glob, targets)));
    }
  }
}

void add_unread_note(Report& report, const BuiltCode& code, const char* side) {
  if (code.unread.empty()) return;
  report.notes.push_back(
      fmt::format("⚠️ Some GPU code of the {} build was not read{}: {}.", side,
                  code.unread.size() > 1 ? fmt::format(" ({} places)", code.unread.size()) : "",
                  code.unread.front().message));
}

}  // namespace

Report compare_code(const BuiltCode& base, const BuiltCode& now, const Suite& suite,
                    const std::optional<Suite>& earlier) {
  std::map<std::string, std::pair<KernelCodes, KernelCodes>> archs;
  for (const KernelCode& kernel : base.kernels) archs[kernel.arch].first.push_back(&kernel);
  for (const KernelCode& kernel : now.kernels) archs[kernel.arch].second.push_back(&kernel);
  std::vector<std::vector<CodePair>> pairs(archs.size());
  for_each_index(archs.size(), [&](size_t i) {
    const auto& sides = std::next(archs.begin(), static_cast<ptrdiff_t>(i))->second;
    pairs[i] = pair_code(sides.first, sides.second, suite.policy.renames);
  });
  Report report{.origin = {.target = std::string(kCodeTarget)}};
  report.kernels.reserve(now.kernels.size());
  const std::set<uint64_t> unfollowed = unfollowed_places(base, now);
  for (size_t i = 0; const auto& [arch, sides] : archs) {
    ArchGate gate(arch, now, unfollowed, !sides.first.empty(), suite, earlier);
    for (const CodePair& pair : pairs[i++]) gate.add(pair, report);
    report.workloads.push_back(gate.row());
  }
  put_notable_first(report.kernels);
  report.accept_rule = rules_that_allow(report.kernels);
  add_unread_note(report, base, "old");
  add_unread_note(report, now, "new");
  add_idle_limits(report, suite);
  report.verdict = verdict_of(report.workloads);
  return report;
}

Report uncompared_code(const BuiltCode& now, const std::string& reason) {
  std::set<std::string> archs;
  for (const KernelCode& kernel : now.kernels) archs.insert(kernel.arch);
  Report report{.origin = {.target = std::string(kCodeTarget)}};
  for (const std::string& arch : archs)
    report.workloads.push_back(arch_row(arch, Status::Inconclusive, reason));
  return report;
}

}  // namespace kernelgate
