#include "store/archive.h"

namespace kernelgate {

Json number_json(double value, int digits) {
  constexpr double kLargestExact = 9e15;
  if (!std::isfinite(value)) return {};
  const bool long_enough = std::abs(value) >= std::pow(10, digits - 1);
  const double rounded = long_enough
                             ? std::round(value)
                             : parse_number(fmt::format("{:.{}g}", value, digits)).value_or(value);
  if (rounded == std::floor(rounded) && std::abs(rounded) < kLargestExact)
    return static_cast<int64_t>(rounded);
  return rounded;
}

std::string JsonReader::text() const {
  check(node_.is_primitive(), "expected text");
  return node_.is_string() ? node_.get<std::string>() : node_.dump();
}

double JsonReader::number() const {
  if (node_.is_number()) return node_.get<double>();
  const auto value = node_.is_string() ? parse_number(text()) : std::nullopt;
  if (!value)
    fail(node_.is_primitive() ? fmt::format("expected a number, not '{}'", text())
                              : "expected a number");
  return *value;
}

bool JsonReader::boolean() const {
  check(node_.is_primitive() && (text() == "true" || text() == "false"), "expected true or false");
  return text() == "true";
}

void prune(Json& node) {
  if (!node.is_structured()) return;
  for (Json& child : node) prune(child);
  if (!node.is_object()) return;
  Json kept = Json::object();
  for (const auto& item : node.items()) {
    if (!item.value().empty()) kept[item.key()] = std::move(item.value());
  }
  node = std::move(kept);
}

std::string json_text(const Json& node, int indent) {
  // "##[" anywhere in a line of an Actions log is a command to the runner.
  return replace_all(node.dump(indent, ' ', false, Json::error_handler_t::replace), "##[",
                     R"(#\u0023[)") +
         "\n";
}

}  // namespace kernelgate
