#include <gtest/gtest.h>

#include "runner/gpu/rocprofv3.h"

namespace kernelgate {
namespace {

TEST(Rocprofv3, AFullStopInItsPathStaysInTheCause) {
  const TempDir folder;
  try {
    Rocprofv3::locate("v. 7/rocprofv3", folder.path(), {});
    FAIL() << "rocprofv3 was found";
  } catch (const NoProfiler& fault) {
    EXPECT_STREQ(fault.cause(),
                 "rocprofv3 not found: profiler_path names v. 7/rocprofv3, which does not exist");
    EXPECT_STREQ(fault.remedy(), "Install ROCm's rocprofiler-sdk, 6.2 or later");
  }
}

}  // namespace
}  // namespace kernelgate
