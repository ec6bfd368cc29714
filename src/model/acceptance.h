#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kernelgate {

inline constexpr std::string_view kAcceptTrailer = "Kernelgate-Accept";
/// Stands for the reason in the trailer that a report suggests.
inline constexpr std::string_view kReasonPlaceholder = "REASON";

/// A slowdown that a commit message declares to be intended.
struct Acceptance {
  std::vector<std::string> workloads;  ///< Globs of ids or names.
  double most = 0;                     ///< The share of their speed that they may lose.
  std::string reason;
  std::string commit;

  [[nodiscard]] bool covers(const std::string& id, const std::string& name) const;
  bool operator==(const Acceptance&) const = default;
};

/// The values of the message's trailers. They may stand anywhere, since squashing joins messages.
std::vector<std::string> accept_trailers(std::string_view message);

/// Reads "resnet50 'bert/*' 8% exact GELU". Nothing unless it has all three parts.
std::optional<Acceptance> parse_acceptance(std::string_view value, const std::string& commit);

}  // namespace kernelgate
