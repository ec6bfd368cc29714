#include <gmock/gmock.h>

#include "model/command.h"
#include "runner/process/environment.h"
#include "runner/process/shell.h"
#include "util/text.h"

namespace kernelgate {
namespace {

TEST(Command, OnlyPlaceholdersAreFilled) {
  EXPECT_THAT((Command{{"x={v}", "${v}", "{{v}}", "{1}"}}).arguments({{"v", "a b'c"}}),
              testing::ElementsAre("x=a b'c", "${v}", "{v}", "{1}"));
  EXPECT_EQ((Command{{"echo {v}"}, true}).arguments({{"v", "a/b"}}).back(), "echo a/b");
}

/// Runs a script with `{v}` filled in, and expects that the value's commands leave no file.
std::string script_output(const std::string& script, const std::string& value) {
  const TempDir folder;
  const Output output =
      run_for_output({Command{{script}, true}.arguments({{"v", value}}, shell_parses),
                      folder.path(), own_environment()});
  EXPECT_TRUE(fs::is_empty(folder.path())) << script << " ran " << value;
  return output.text;
}

const std::vector<std::string> kAwkwardValues{"a  b",
                                              "",
                                              "*",
                                              "$(touch ran)",
                                              "`touch ran`",
                                              "'; touch ran; '",
                                              R"("; touch ran; "\)",
                                              "a\ntouch ran\n#"};

TEST(Command, AValueArrivesAsItIsAnywhereInAScript) {
  std::vector<std::string> scripts{R"(printf '[%s]\n' {v})",
                                   R"(printf '%s\n' "[{v}]")",
                                   R"(printf '%s\n' '[{v}]' # It's {v})",
                                   R"sh(printf '%s\n' "$(printf '[%s]' {v})")sh",
                                   R"sh(printf '%s\n' "$(printf '[%s]' "{v}")")sh",
                                   R"sh(printf '%s\n' "$(printf %s '[{v}]')")sh",
                                   R"(printf '%s\n' "`printf '[%s]' {v}`")",
                                   R"(f() { printf '[%s]\n' "${none:-{v}}"; }; set -u -- x; f)",
                                   "cat <<E\n[{v}]\nE",
                                   ": <<E\nit's\nE\nprintf '[%s]\\n' {v}",
                                   "sh <<E\nprintf '[%s]\\n' {v}\nE",
                                   "sh <<E\nif :; then printf '%s\\n' \"[{v}]\"; fi\nE",
                                   "cat <<E | /bin/sh\n: $((1<<2))\nprintf '%s\\n' '[{v}]'\nE",
                                   "sh <<E\nprintf '%s\\n' \"\\$(printf '[%s]' {v})\"\nE",
                                   "x=$(sh <<E\nprintf %s \"[{v}]\"\nE\n); printf '%s\\n' \"$x\"",
                                   "cat >params.sh <<E\n[{v}]\nE\ncat params.sh; rm params.sh",
                                   "sh <<E\n:\nE\ncat <<E\n[{v}]\nE"};
  if (!shell_parses(": <<E\n$(;;)\nE\n")) {  // Bash does not tell the two kinds apart.
    scripts.emplace_back("cat <<'E'\n[{v}]\nE");
    scripts.emplace_back("sh <<'E'\nprintf '%s\\n' \"[{v}]\"\nE");
    scripts.emplace_back("sh <<'E'\nprintf '[%s]\\n' {v}\nE");
  }
  for (const std::string& script : scripts) {
    for (const std::string& value : kAwkwardValues)
      EXPECT_EQ(script_output(script, value), "[" + value + "]\n") << script;
  }
}

TEST(Command, AValueCannotLeaveItsPlace) {
  for (const char* script :
       {"cat <<'E'\n{v}\nE", R"(echo "\{v}")", ": <<E\nE\n# {v}", "echo `cat <<'E'\n{v}\nE\n`"}) {
    for (const char* value : {"E\ntouch ran\ncat <<'E'", "$(touch ran)", "`touch ran`"})
      EXPECT_NE(script_output(script + std::string("\necho end"), value), "") << script;
  }
}

}  // namespace
}  // namespace kernelgate
