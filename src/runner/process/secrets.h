#pragma once

#include <string>
#include <vector>

#include "model/command.h"
#include "util/io/files.h"

namespace kernelgate {

/// Whether the name suggests that the variable holds a token, a key or a password.
bool is_secret(const std::string& name);

/// The values of the secret variables of an environment, and of our own.
class Secrets {
 public:
  explicit Secrets(const StringMap& environment);

  /// With each as "***".
  [[nodiscard]] std::string masked(std::string text) const;

  /// Copies a file of any size, masked. Returns whether it held a secret.
  bool copy_masked(const fs::path& from, const fs::path& to) const;

  /// Renames a log, masked.
  void publish_log(const fs::path& from, const fs::path& to) const;

  /// Copies what can be made safe of a raw capture, and returns the names of the other files.
  /// rocprofv3 stores the whole environment in rocpd and in its `_config.json`.
  [[nodiscard]] std::vector<std::string> publish_capture(const fs::path& from,
                                                         const fs::path& to) const;

 private:
  /// Returns whether the file could be made safe, and was copied.
  [[nodiscard]] bool publish_file(const fs::path& from, const fs::path& to) const;

  std::vector<std::string> values_;  ///< Longest first.
};

}  // namespace kernelgate
