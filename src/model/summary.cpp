#include "model/summary.h"

namespace kernelgate {

std::optional<Window> Window::parse(std::string_view text) {
  const size_t colon = text.find(':');
  const std::string name(colon == std::string_view::npos ? "" : text.substr(colon + 1));
  for (const Window& window : {Window{Kind::All}, Window{Kind::Steady}, Window{Kind::Region, name},
                               Window{Kind::PerUnit, name}}) {
    if (window.text() == text && colon != text.size() - 1) return window;
  }
  return std::nullopt;
}

std::string Window::text() const {
  if (kind == Kind::Region) return "region:" + name;
  if (kind == Kind::PerUnit) return "per:" + name;
  return kind == Kind::Steady ? "steady" : "all";
}

}  // namespace kernelgate
