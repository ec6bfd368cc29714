#pragma once

#include <map>
#include <set>

#include "model/command.h"
#include "runner/base/checkout.h"

namespace kernelgate {

/// Points a side that runs in another checkout at that checkout's own code. Paths to models and
/// data that only the change's checkout has stay as they are.
class Redirect {
 public:
  /// How one workload is redirected. The suite's own commands count as the workload with no id.
  struct Scope {
    bool introduced = false;               ///< The next two lists have been filled in.
    std::vector<fs::path> python_folders;  ///< These go first on PYTHONPATH.
    /// The Python environments in the change's root that this side lacks and may use.
    std::vector<std::string> lent;
    bool suspended = false;    ///< Paths stay as they are written.
    std::set<fs::path> moved;  ///< The paths that have been replaced so far, from the top.
  };

  explicit Redirect(CheckoutPair checkouts) : checkouts_(std::move(checkouts)) {}

  [[nodiscard]] const CheckoutPair& checkouts() const { return checkouts_; }
  Scope& scope(const std::string& id) { return scopes_[id]; }

  /// The text with each absolute path to the change's code replaced. `top` is the name of the other
  /// checkout's top behind a launcher, or empty.
  std::string text(const std::string& id, std::string_view text, const std::string& top = "");
  void environment(const std::string& id, StringMap& environment);

  /// Sentences on what has been redirected for the workloads.
  [[nodiscard]] std::vector<std::string> notes() const;

 private:
  struct Replacement {
    size_t length = 0;
    std::string text;
  };

  std::optional<Replacement> moved_path(Scope& scope, std::string_view text, const fs::path& top);
  [[nodiscard]] std::optional<Replacement> lent_environment(const Scope& scope,
                                                            std::string_view text) const;
  /// For a path into a CMake build outside the checkout, its like in the other checkout's build.
  [[nodiscard]] std::optional<fs::path> in_own_build(const fs::path& path) const;
  /// The path from the top of the change's checkout, if an absolute path leads to the change's
  /// files.
  std::optional<fs::path> place_in_change(std::string_view path);
  bool holds_shared_data(const fs::path& relative);

  CheckoutPair checkouts_;
  std::map<std::string, Scope> scopes_;
  std::map<fs::path, bool> data_folders_;
  /// Paths that lead to neither side. The environment has dozens, and each command inherits them.
  std::set<std::string, std::less<>> elsewhere_;
};

}  // namespace kernelgate
