#include <gmock/gmock.h>

#include "model/command.h"

namespace kernelgate {
namespace {

TEST(Command, ValuesStayOneWordInAScript) {
  const StringMap values{{"v", "a b'c"}};
  EXPECT_THAT((Command{{"x={v}", "${v}", "{{v}}", "{1}"}}).arguments(values),
              testing::ElementsAre("x=a b'c", "${v}", "{v}", "{1}"));
  EXPECT_EQ((Command{{"echo {v}"}, true}).arguments(values).back(), R"(echo 'a b'\''c')");
}

}  // namespace
}  // namespace kernelgate
