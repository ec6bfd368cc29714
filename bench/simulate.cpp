// Prints the table of docs/verdicts.md.
// usage: simulate [JOBS [SEED [WORLD]]]

#include <fmt/format.h>

#include <exception>

#include "report/render/document.h"
#include "simulation.h"
#include "util/parsing/numbers.h"
#include "util/text.h"

namespace kernelgate {
namespace {

void simulate(const std::vector<std::string>& arguments) {
  const int jobs = std::max(2, !arguments.empty() ? std::stoi(arguments[0]) : 2000);
  const auto seed = static_cast<uint32_t>(arguments.size() > 1 ? std::stoul(arguments[1]) : 1);
  Table table{
      {"Runner", "Gate", "False red", "Caught", "Called a pass", "Inconclusive", "Executions"},
      "llrrrrr"};
  for (const World& world : worlds()) {
    if (arguments.size() > 2 && !glob_matches(arguments[2], world.name)) continue;
    std::string label = world.name;
    const auto add = [&](const std::string& gate, const Score& score) {
      const auto share = [](int count, int total) {
        return fmt::format("{:.1f}%", 100.0 * count / total);
      };
      table.rows.push_back({std::exchange(label, ""), gate, share(score.false_reds, score.jobs),
                            share(score.caught, score.regressions),
                            share(score.waved_through, score.regressions),
                            share(score.inconclusive, score.clean_jobs()),
                            format_grouped(score.executions_per_workload(), 2)});
    };
    add("with a base", score_gate(world, Witness::Base, jobs, seed));
    add("with a control", score_gate(world, Witness::Control, jobs, seed));
    add("with no witness", score_gate(world, Witness::None, jobs, seed));
    add("5% rule", score_five_percent_rule(world, jobs, seed));
    add("t rule", score_t_rule(world, jobs, seed));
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
    static_cast<void>(std::fputs("usage: simulate [JOBS [SEED [WORLD]]]\n", stderr));
    return 2;
  }
}
