#include "util/secrets.h"

#include <gtest/gtest.h>

#include "runner/process/publish.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

TEST(Secrets, SomeAreKnownByTheirShape) {
  EXPECT_EQ(masked("https://me:p@ss@host/a@b"), "https://me:***@host/a@b");
  EXPECT_EQ(masked("GET /m?x=1&access_token=abcdef&y=2"), "GET /m?x=1&access_token=***&y=2");
  EXPECT_EQ(masked("Authorization: Bearer abcdef"), "Authorization: Bearer ***");
  EXPECT_EQ(masked("FAR_TOKEN=abcdef, hf_" + std::string(34, 'x')), "FAR_TOKEN=***, ***");
  for (const char* text : {"http://host:80/a@b", "ssh://git@host", "MAX_TOKEN=131072", "hf_gemm"})
    EXPECT_EQ(masked(text), text);
}

TEST(Secrets, QuotedAssignmentsAndFlagsAreKnownByTheirShape) {
  for (const std::string form :
       {R"(HF_TOKEN="***")", "Namespace(hf_token='***', n=1)", R"({"password": "***"})",
        R"({"api_key":"***"})", "serve --api-key *** -v", "['--hf-token', '***']"})
    EXPECT_EQ(masked(replace_all(form, "***", "ZZm111111")), form);
  EXPECT_EQ(masked(R"({"password": "1 b\"c!d", "n": "x"})"), R"({"password": "***", "n": "x"})");
  for (const char* text :
       {R"("max_tokens": 128)", "tokens: 5000", R"("ms_per_token": "12.34567")",
        "eos_token='<|endoftext|>'", "--max-token 131072", R"(PASSWORD="$FROM_ENV")",
        R"(["password:", 123456, "x"])", "--tokenizer llama-3"})
    EXPECT_EQ(masked(text), text);
}

TEST(Secrets, OrdinaryArgumentsAreNone) {
  hide_arguments({"--max-token", "262144", "--key", "mi325x-a", "--apply-pass", "fuse_all",
                  "--token", "--quietly"});
  hide_variable("TOKEN_FILE", "/run/some/file");
  const std::string text = "262144 mi325x-a fuse_all --quietly /run/some/file";
  EXPECT_EQ(masked(text), text);
}

TEST(Secrets, NeitherACutNorAColourShowsAPart) {
  hide_arguments({"sh", "-c", "run --password='qwzx-unit-one' --token 'qwzx three'"});
  EXPECT_EQ(masked("qwzx three"), "***");
  EXPECT_EQ(shorten("a qwzx-unit-one b", 9), "a *** b");
  EXPECT_EQ(printable("qwzx\x1b[0m-unit-one"), "***");
}

TEST(Secrets, ALogIsMaskedAcrossBlocksOfAnEndlessLine) {
  hide_variable("UNIT_TOKEN", "qwzx-unit-two");
  const TempDir folder;
  const RawLog log(folder.path() / "log");
  std::string raw;
  std::string expected;
  for (int i = 0; i < 60'000; ++i) {
    raw += "qwzx-unit-two";
    expected += "***";
  }
  append_file(log.path(), raw);
  EXPECT_TRUE(fs::is_empty(folder.path()));
  log.publish();
  EXPECT_TRUE(read_file(log.published()) == expected);
}

TEST(Secrets, AMaskStandsForAnyText) {
  EXPECT_TRUE(equal_but_for_masks("run [a] *** -x", "run [a] word -x"));
  EXPECT_FALSE(equal_but_for_masks("run *** -x", "run word -y"));
  EXPECT_FALSE(equal_but_for_masks("run * ***", "run a b"));
}

}  // namespace
}  // namespace kernelgate
