#include "model/summary.h"

namespace kernelgate {

std::optional<Window> Window::parse(std::string_view text) {
  constexpr std::string_view kPrefix = "region:";
  if (text == "all") return Window{Kind::All};
  if (text == "steady") return Window{Kind::Steady};
  if (!text.starts_with(kPrefix) || text == kPrefix) return std::nullopt;
  return Window{Kind::Region, std::string(text.substr(kPrefix.size()))};
}

std::string Window::text() const {
  if (kind == Kind::Region) return "region:" + region;
  return kind == Kind::Steady ? "steady" : "all";
}

}  // namespace kernelgate
