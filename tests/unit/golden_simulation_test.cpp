// The simulator's scores for fixed seeds, which move with any change to the decision.

#include <fmt/format.h>

#include "golden.h"
#include "simulation.h"

namespace kernelgate {
namespace {

TEST(GoldenSimulation, GivesTheStoredScores) {
  std::string table = "runner witness false-reds caught passed inconclusive executions\n";
  uint32_t seed = 0;
  for (const World& world : worlds()) {
    for (const Witness witness : {Witness::Base, Witness::Control, Witness::None}) {
      const Score score = score_gate(world, witness, 6, ++seed);
      table += fmt::format("{} {} {} {} {} {} {}\n", world.name, name_of(witness), score.false_reds,
                           score.caught, score.waved_through, score.inconclusive, score.executions);
    }
  }
  expect_golden("simulation.txt", table);
}

}  // namespace
}  // namespace kernelgate
