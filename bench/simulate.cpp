// Prints the table of docs/verdicts.md.
// usage: simulate [JOBS [SEED [WORLD [base|control|none]]]]

#include <fmt/format.h>

#include <exception>

#include "report/render/document.h"
#include "simulation.h"
#include "util/parsing/numbers.h"
#include "util/text.h"

namespace kernelgate {
namespace {

void simulate(const std::vector<std::string>& arguments) {
  const int jobs = std::max(2, !arguments.empty() ? std::stoi(arguments[0]) : 1000);
  const auto seed = static_cast<uint32_t>(arguments.size() > 1 ? std::stoul(arguments[1]) : 1);
  const Witness witness = enum_named<Witness>(arguments.size() > 3 ? arguments[3] : "base").value();
  Table table{{"Runner", "False red", "Caught", "Called a pass", "Culprit", "Inconclusive",
               "Executions", "5% rule"},
              "lrrrrrrr"};
  const auto share = [](int count, int total) {
    return fmt::format("{:.1f}%", 100.0 * count / total);
  };
  for (const World& world : worlds()) {
    if (arguments.size() > 2 && !glob_matches(arguments[2], world.name)) continue;
    const Score score = score_gate(world, witness, jobs, seed);
    table.rows.push_back({world.name, share(score.false_reds, jobs),
                          share(score.caught, score.regressions),
                          share(score.waved_through, score.regressions),
                          format_grouped(score.culprit_executions / score.regressions, 1),
                          share(score.inconclusive, score.clean_jobs()),
                          format_grouped(score.executions_per_workload(), 2),
                          share(score_five_percent_rule(world, jobs, seed).false_reds, jobs)});
  }
  fmt::print("{}", render_markdown({table}));
}

}  // namespace
}  // namespace kernelgate

int main(int argc, char** argv) {
  try {
    kernelgate::simulate({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception&) {
    static_cast<void>(
        std::fputs("usage: simulate [JOBS [SEED [WORLD [base|control|none]]]]\n", stderr));
    return 2;
  }
}
