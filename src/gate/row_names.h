#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/sample.h"

namespace kernelgate {

/// Gives each of a workload's rows one name and one unit in all its executions, on both sides:
/// those that the row was first seen with. A benchmark names a row by the settings that it sweeps,
/// so the name changes when the sweep does.
class RowNames {
 public:
  void expect(const std::vector<Metric>& rows);

  /// Renames and converts the sample's rows. A row whose unit cannot be converted loses its value.
  void align(Sample& sample);

 private:
  /// For each row, the known row that it stands for, or null. No known row is used twice.
  [[nodiscard]] std::vector<const Metric*> matches_of(const std::vector<Metric>& rows) const;

  std::map<std::string, Metric> known_;
  std::multimap<std::string, const Metric*> by_stem_;
};

}  // namespace kernelgate
