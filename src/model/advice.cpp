#include "model/advice.h"

#include <fmt/format.h>

#include "model/kernel_name.h"
#include "util/text.h"

namespace kernelgate {

Advice hotspot_advice(const std::string& lead, const std::string& kernel,
                      const std::string& command) {
  const std::string pattern = shell_quote(kernel_regex(kernel));
  return {
      "kernel-hotspot", Severity::Note,
      fmt::format(
          "{0} To see what limits it:\n"
          "rocprof-compute profile --name hotspot --kernel {1} -- {2}\n"
          "rocprofv3 --pmc SQ_WAVES GRBM_GUI_ACTIVE FETCH_SIZE --kernel-include-regex {1} -- {2}",
          lead, pattern, command)};
}

Advice host_advice(const std::string& command) {
  return {"host-time", Severity::Warning,
          fmt::format(
              "The kernels do not explain the slowdown, so the host or the launches are the cause. "
              "To see time by HIP call, then by host function:\n"
              "rocprofv3 --hip-trace --kernel-trace --stats --output-format csv -- {0}\n"
              "rocprof-sys-sample -- {0}",
              command)};
}

}  // namespace kernelgate
