// The libFuzzer program. $FUZZ_TARGET names the parser; scripts/fuzz.sh runs it.

#include <cstdint>
#include <cstdlib>
#include <fstream>

#include "targets.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const kernelgate::TempDir kFolder;
  const auto file = kFolder.path() / "input";
  std::ofstream(file).write(reinterpret_cast<const char*>(data),
                            static_cast<std::streamsize>(size));
  const char* target = std::getenv("FUZZ_TARGET");
  kernelgate::parse_as(target == nullptr ? "text" : target, file);
  return 0;
}
