#include "github/json.h"

#include <nlohmann/json.hpp>

namespace kernelgate {

LaxJson::LaxJson(const std::string& text)
    : node_(std::make_shared<nlohmann::json>(nlohmann::json::parse(text, nullptr, false))) {}

const nlohmann::json& LaxJson::at(const std::string& pointer) const {
  static const nlohmann::json kNull;
  const nlohmann::json::json_pointer path(pointer);
  return node_->contains(path) ? node_->at(path) : kNull;
}

bool LaxJson::is_list() const {
  return node_->is_array();
}

std::vector<LaxJson> LaxJson::items(const std::string& pointer) const {
  std::vector<LaxJson> items;
  if (!at(pointer).is_array()) return items;
  for (const auto& item : at(pointer))
    items.push_back(LaxJson(std::shared_ptr<const nlohmann::json>(node_, &item)));
  return items;
}

std::string LaxJson::text(const std::string& pointer) const {
  return at(pointer).is_string() ? at(pointer).get<std::string>() : "";
}

std::optional<uint64_t> LaxJson::integer(const std::string& pointer) const {
  return at(pointer).is_number_unsigned() ? std::optional(at(pointer).get<uint64_t>())
                                          : std::nullopt;
}

std::string json_object(const std::map<std::string, std::string>& fields) {
  return nlohmann::json(fields).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace kernelgate
