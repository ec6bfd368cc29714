#include "runner/base/checkout.h"

#include <algorithm>

namespace kernelgate {

bool Checkout::owns(const fs::path& path) const {
  return is_within(path, top) && std::ranges::none_of(foreign, [&](const fs::path& folder) {
           return !folder.empty() && !is_within(top, folder) && is_within(path, folder);
         });
}

std::optional<fs::path> Checkout::locate(const fs::path& path) const {
  // Links are resolved only on the way in, since a link in the checkout may lead out again.
  fs::path reached;
  for (const fs::path& part : path.lexically_normal()) {
    const bool is_inside = is_within(reached, top);
    if (!part.empty()) reached /= part;
    std::error_code absent;
    if (!is_inside) reached = fs::canonical(reached, absent);
    if (absent) return std::nullopt;
  }
  return owns(reached) ? std::optional(reached.lexically_relative(top)) : std::nullopt;
}

void Checkout::walk(const std::function<bool(const fs::directory_entry&)>& visit) const {
  walk_folder(top, [&](const fs::directory_entry& entry) { return owns(entry) && visit(entry); });
}

CheckoutPair::CheckoutPair(Checkout checkout, const fs::path& other_root)
    : change(std::move(checkout)), other{fs::weakly_canonical(other_root)} {
  for (fs::path here = change.root; here != change.top; here = here.parent_path()) {
    // A copy of the root alone has nothing that corresponds to the folders above the root.
    if (here.filename() != other.top.filename()) {
      change.top = here;
      break;
    }
    other.top = other.top.parent_path();
  }
  other.foreign = change.foreign;
  other.foreign.push_back(change.top);
  change.foreign.push_back(other.top);
}

std::optional<fs::path> CheckoutPair::counterpart(const fs::path& relative) const {
  const fs::path path = relative == "." ? other.top : other.top / relative;
  std::error_code absent;
  const fs::path real = fs::canonical(path, absent);
  return absent || change.owns(real) || is_lfs_placeholder(real) ? std::nullopt
                                                                 : std::optional(path);
}

}  // namespace kernelgate
