#pragma once

#include <string>
#include <utility>
#include <vector>

#include "util/parsing/yaml.h"

namespace kernelgate {

/// One combination of a matrix's values, in the order of the matrix's keys.
using MatrixCell = std::vector<std::pair<std::string, std::string>>;

/// All combinations of a workload's `matrix`, minus `exclude`, plus `include`. A workload without a
/// matrix has one empty cell.
std::vector<MatrixCell> read_matrix(const Yaml& workload);

/// A workload's id, such as "name/batch=1/precision=fp16".
std::string cell_id(const std::string& name, const MatrixCell& cell);

}  // namespace kernelgate
