#include <gmock/gmock.h>

#include "fuzz/targets.h"
#include "util/io/files.h"

namespace kernelgate {
namespace {

TEST(Fuzzing, SeedsAndFindingsAreReadOrRefused) {
  size_t files = 0;
  for (const auto& target : fs::directory_iterator(fs::path(TESTS_FOLDER) / "fuzz/seeds")) {
    for (const auto& seed : fs::directory_iterator(target)) {
      const TempDir alone;
      fs::copy(seed, alone.path() / "input");
      EXPECT_NO_THROW(parse_as(target.path().filename().string(), alone.path() / "input")) << seed;
      ++files;
    }
  }
  EXPECT_GT(files, 0);
}

}  // namespace
}  // namespace kernelgate
