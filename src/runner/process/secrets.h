#pragma once

#include <string>
#include <vector>

#include "model/command.h"
#include "util/io/files.h"

namespace kernelgate {

/// Whether the name suggests that the variable holds a token, a key or a password.
bool is_secret(const std::string& name);

/// The values of the secret variables in an environment and in this program's own environment.
class Secrets {
 public:
  explicit Secrets(const StringMap& environment);

  /// The text with each secret replaced by "***".
  [[nodiscard]] std::string masked(std::string text) const;

  /// Copies a file of any size with secrets masked. Returns whether the file held a secret.
  bool copy_masked(const fs::path& from, const fs::path& to) const;

  /// Moves a log, and masks its secrets.
  void publish_log(const fs::path& from, const fs::path& to) const;

  /// Copies the files of a raw capture that can be cleared of secrets, and returns the names of the
  /// other files. rocprofv3 stores the whole environment in rocpd and in `_config.json`.
  [[nodiscard]] std::vector<std::string> publish_capture(const fs::path& from,
                                                         const fs::path& to) const;

 private:
  /// Returns whether the file could be made safe, and was copied.
  [[nodiscard]] bool publish_file(const fs::path& from, const fs::path& to) const;

  std::vector<std::string> values_;  ///< Longest first.
};

}  // namespace kernelgate
