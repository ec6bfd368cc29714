#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <string>

#include "util/io/files.h"

namespace kernelgate {

/// Expects the text to be that of a file in tests/golden. With KERNELGATE_UPDATE_GOLDEN set, the
/// file is written instead, for `git diff` to show.
inline void expect_golden(const std::string& name, const std::string& text) {
  const fs::path file = fs::path(TESTS_FOLDER) / "golden" / name;
  if (std::getenv("KERNELGATE_UPDATE_GOLDEN") != nullptr) write_file(file, text);
  EXPECT_EQ(text, read_file(file)) << "If the change is meant, set KERNELGATE_UPDATE_GOLDEN=1.";
}

}  // namespace kernelgate
