#pragma once

// Kernels' machine code, as built files hold it. docs/code.md explains the comparison.

#include "model/suite.h"

namespace kernelgate {

/// Before version 5 of code objects, the compiler adds this much scratch for a dynamic stack.
inline constexpr uint32_t kAssumedStack = 16384;

/// What the compiler gave a kernel. A figure that the code object does not state is absent.
struct CodeResources {
  std::optional<uint32_t> vgprs;  ///< With the AGPRs.
  std::optional<uint32_t> sgprs;
  std::optional<uint32_t> vgpr_spills;
  std::optional<uint32_t> sgpr_spills;
  uint32_t scratch = 0;               ///< Bytes per work-item.
  bool dynamic_stack = false;         ///< The kernel may need any amount of scratch on top of that.
  uint32_t lds = 0;                   ///< Bytes per workgroup.
  std::optional<uint32_t> waves;      ///< The occupancy: the most waves that a SIMD can hold.
  std::optional<uint32_t> workgroup;  ///< The most work-items in a workgroup.

  /// The scratch, with a dynamic stack at the size that the compiler assumes for one.
  [[nodiscard]] int64_t scratch_need() const {
    return int64_t{scratch} + (dynamic_stack ? kAssumedStack : 0);
  }
  bool operator==(const CodeResources&) const = default;
};

/// What a kernel depends on besides its own instructions and those of its callees. Of several,
/// the last counts.
enum class Reach {
  Nothing,
  Data,       ///< The constants and variables of its code object.
  Pointer,    ///< Any function of the build, because it may call through a pointer.
  Anywhere,   ///< An address in its code object that cannot be followed.
  OtherFile,  ///< A symbol that the loader provides.
};
constexpr auto names(Reach) {
  return std::array{"nothing", "data", "pointer", "anywhere", "other-file"};
}

/// Tells whether two kernels are the same code, wherever each lies in its file.
struct CodeHash {
  uint64_t instructions = 0;  ///< Of the descriptor, the kernel and its callees, without addresses.
  Reach reach = Reach::Nothing;
  uint64_t context = 0;  ///< Of all that is within that reach.

  auto operator<=>(const CodeHash&) const = default;
};

/// One variant of a kernel for one architecture. A build can have several under one name.
struct KernelCode {
  std::string name;
  std::string arch;  ///< With its features, as in "gfx90a:xnack-".
  CodeHash hash;
  CodeResources resources;
  std::string file;
  /// A hash of the file's path within the build, which is equal for its counterpart in another
  /// build.
  uint64_t place = 0;
};

/// "gfx90a" for "gfx90a:xnack-".
std::string processor_of(const std::string& arch);

/// GPU code that was passed over.
struct UnreadCode {
  uint64_t place = 0;
  std::string message;  ///< Names the file and the reason.
};

/// The kernels of some built files.
struct BuiltCode {
  std::vector<KernelCode> kernels;
  std::set<std::string> unknown_archs;
  std::vector<UnreadCode> unread;
  std::set<uint64_t> unclear_places;  ///< Of unread code, and of files of no known kind.
};

/// In the order in which reports list kernels.
enum class CodeChange { Changed, Unknown, Added, Removed, Renamed, Same };
constexpr auto names(CodeChange) {
  return std::array{"changed", "unknown", "added", "removed", "renamed", "same"};
}

/// What happened to one variant of a kernel.
struct CodeResult {
  std::string name;
  std::string arch;
  CodeChange code = CodeChange::Unknown;
  std::optional<std::string> renamed_from;
  std::optional<CodeResources> base;
  std::optional<CodeResources> now;
  std::optional<Reach> doubt;  ///< Why the code is unknown.
  std::string file;            ///< The new side's, or the base's if the kernel was removed.
  /// For an added kernel, the base's kernel that the rules hold it against.
  std::optional<std::string> in_place_of;
  std::vector<Growth> broken;  ///< The limits that the kernel breaks.
  std::string rule;            ///< Where these limits come from.

  [[nodiscard]] bool is_identical() const {
    return code == CodeChange::Same || code == CodeChange::Renamed;
  }
};

/// Orders the results that most need a reader's attention first.
bool is_more_notable(const CodeResult& a, const CodeResult& b);

/// "460 B", or "16 B and a dynamic stack".
std::string scratch_text(const CodeResources& resources);

/// What happened to the code, as in "128 → 256 VGPRs, occupancy 4 → 2, new scratch (460 B)".
std::string code_phrase(const CodeResult& result);

}  // namespace kernelgate
