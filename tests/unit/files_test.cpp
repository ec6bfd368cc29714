#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "util/io/files.h"
#include "util/io/input.h"

namespace kernelgate {
namespace {

RC_GTEST_PROP(Files, ANameNeverLeavesItsFolderOrMeetsAnother, ()) {
  const auto names = rc::gen::container<std::string>(rc::gen::elementOf(std::string("./%2Ea\n")));
  const std::string name = *names;
  const std::string other = *names;
  const fs::path path = safe_relative_path(name);
  RC_ASSERT(path.is_relative() && path == path.lexically_normal() && *path.begin() != "..");
  RC_ASSERT((name == other) == (path == safe_relative_path(other)));
}

TEST(Files, HeadAndTailAreTheTwoEnds) {
  const TempDir folder;
  const fs::path file = folder.path() / "log";
  write_file(file, "0123456789");
  EXPECT_EQ(read_head(file, 3), "012");
  EXPECT_EQ(read_tail(file, 3), "789");
  EXPECT_EQ(read_tail(file, 30), "0123456789");
}

}  // namespace
}  // namespace kernelgate
