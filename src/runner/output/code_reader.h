#pragma once

#include <map>

#include "model/code.h"
#include "runner/invocation_builder.h"

namespace kernelgate {

/// Where a side has the files that `code` names.
std::vector<fs::path> code_paths(const InvocationBuilder& invocations, const Workload& workload,
                                 Side side);

/// Adds the machine code of the kernels that ran to samples. Files are read again only when they
/// have changed, as a JIT's cache does.
class CodeReader {
 public:
  explicit CodeReader(const InvocationBuilder& invocations) : invocations_(invocations) {}

  /// Does nothing unless the workload has `code` and the sample has kernels. Files that cannot be
  /// read fail no execution, and leave a `code_fault`.
  void add_code(Sample& sample, const Workload& workload, Side side);

 private:
  struct Reading {
    std::vector<std::pair<fs::path, int64_t>> stamps;
    std::multimap<std::string, KernelCode> kernels;  ///< By their names without spaces.
  };

  const Reading& reading_of(const std::vector<fs::path>& paths);

  const InvocationBuilder& invocations_;
  std::map<std::vector<fs::path>, Reading> readings_;
};

}  // namespace kernelgate
