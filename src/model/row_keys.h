#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/report.h"

namespace kernelgate {

/// The keys of a row, as its name spells them: "M=16 N=64", "BM_gemm/16/threads:2" or
/// "test_gemm[16-fp8]". What stands before the keys has the key kRowKind.
std::vector<std::pair<std::string, std::string>> row_keys(std::string_view name);
inline constexpr std::string_view kRowKind = "name";

/// The rows in which a key has one value.
struct KeyValue {
  std::string value;
  std::vector<const MetricResult*> rows;
};

/// A key that has several values. Numbers come in their order.
struct SweptKey {
  std::string key;
  std::vector<KeyValue> values;
  bool is_numeric = true;
};

/// The reported metrics that both sides have.
std::vector<const MetricResult*> compared_rows(const WorkloadResult& workload);

std::vector<SweptKey> swept_keys(std::span<const MetricResult* const> rows);

}  // namespace kernelgate
