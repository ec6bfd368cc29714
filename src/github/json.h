#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

namespace kernelgate {

/// JSON from GitHub, in which any field may be null or absent. Fields are named by JSON pointer.
class LaxJson {
 public:
  /// Text that is not JSON has no fields.
  explicit LaxJson(const std::string& text);

  [[nodiscard]] bool is_list() const;
  [[nodiscard]] std::vector<LaxJson> items(const std::string& pointer = "") const;
  /// Empty unless it is a string.
  [[nodiscard]] std::string text(const std::string& pointer) const;
  [[nodiscard]] std::optional<uint64_t> integer(const std::string& pointer) const;

 private:
  explicit LaxJson(std::shared_ptr<const nlohmann::json> node) : node_(std::move(node)) {}
  [[nodiscard]] const nlohmann::json& at(const std::string& pointer) const;

  std::shared_ptr<const nlohmann::json> node_;
};

std::string json_object(const std::map<std::string, std::string>& fields);

}  // namespace kernelgate
