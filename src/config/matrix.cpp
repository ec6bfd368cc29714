#include <fmt/format.h>

#include <algorithm>

#include "config/sections.h"

namespace kernelgate {
namespace {

constexpr size_t kMostCells = 10'000;

/// `include` and `exclude` may stand inside the matrix, as in GitHub Actions, or beside the matrix.
std::span<const Yaml> adjustments(const Yaml& workload, const char* key) {
  const Yaml* matrix = workload.find("matrix");
  const Yaml* inside = matrix == nullptr ? nullptr : matrix->find(key);
  if (inside != nullptr && workload.find(key) != nullptr)
    inside->fail("given both in the matrix and beside the matrix");
  return items_of(inside == nullptr ? workload.find(key) : inside);
}

/// `work` counts the bytes of all the products so far.
std::vector<MatrixCell> with_axis(const std::vector<MatrixCell>& cells, const Yaml& axis,
                                  size_t& work) {
  check_variable_name(axis);
  const auto values = axis.texts();
  if (values.empty()) axis.fail("the list of values is empty");
  if (cells.size() * values.size() > kMostCells)
    axis.fail(fmt::format("the matrix has over {} cells", kMostCells));
  size_t bytes = cells.size() * axis.bytes();
  for (const MatrixCell& cell : cells)
    bytes += values.size() * (cell_id("", cell).size() + cell.size() * sizeof(std::string));
  work += bytes;
  if (work > kMostExpandedBytes)
    axis.fail(
        fmt::format("the matrix expands beyond the limit of {} MB", kMostExpandedBytes >> 20U));
  std::vector<MatrixCell> product;
  for (const MatrixCell& cell : cells) {
    for (const auto& value : values) product.emplace_back(cell).emplace_back(axis.key(), value);
  }
  return product;
}

}  // namespace

std::vector<MatrixCell> read_matrix(const Yaml& workload) {
  std::vector<std::string> axes;
  std::vector<MatrixCell> cells(1);
  size_t work = 0;
  for (const Yaml& axis : entries_of(workload.find("matrix"))) {
    if (axis.key() == "include" || axis.key() == "exclude") continue;
    cells = with_axis(cells, axis, work);
    axes.push_back(axis.key());
  }
  for (const Yaml& excluded : adjustments(workload, "exclude")) {
    excluded.allow_keys(axes);
    const size_t removed = std::erase_if(cells, [&](const MatrixCell& cell) {
      return std::ranges::all_of(excluded.entries(), [&](const Yaml& entry) {
        return std::ranges::count(cell, std::pair(entry.key(), entry.text())) > 0;
      });
    });
    if (removed == 0) excluded.fail("matches no cell of the matrix");
  }
  const auto included = adjustments(workload, "include");
  if (axes.empty() && !included.empty()) cells.clear();
  for (const Yaml& extra : included) {
    MatrixCell& cell = cells.emplace_back();
    for (const Yaml& entry : extra.entries()) {
      check_variable_name(entry);
      cell.emplace_back(entry.key(), entry.text());
    }
    std::ranges::stable_sort(
        cell, {}, [&](const auto& param) { return std::ranges::find(axes, param.first); });
  }
  if (cells.empty()) workload.fail("every cell of the matrix is excluded");
  return cells;
}

std::string cell_id(const std::string& name, const MatrixCell& cell) {
  std::string id = name;
  for (const auto& [key, value] : cell) id += fmt::format("/{}={}", key, value);
  return id;
}

}  // namespace kernelgate
