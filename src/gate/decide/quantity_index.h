#pragma once

#include <string_view>
#include <unordered_map>

#include "gate/decide/quantity.h"

namespace kernelgate {

/// Finds a quantity among those of another comparison, which must outlive the index.
class QuantityIndex {
 public:
  void add(const Quantity& quantity) { by_name_.emplace(quantity.name, &quantity); }

  /// The quantity that measures the same thing, or null.
  [[nodiscard]] const Quantity* same_as(const Quantity& quantity) const {
    for (auto [each, end] = by_name_.equal_range(quantity.name); each != end; ++each) {
      if (each->second->same_as(quantity)) return each->second;
    }
    return nullptr;
  }

 private:
  std::unordered_multimap<std::string_view, const Quantity*> by_name_;
};

}  // namespace kernelgate
