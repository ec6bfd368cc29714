#pragma once

// Clang's offload bundles, which hold one code object for each architecture.

#include <functional>
#include <string_view>

namespace kernelgate {

/// Whether the bytes start with a bundle, plain or compressed.
bool is_bundle(std::string_view bytes);

/// Gets an entry's id, such as "hipv4-amdgcn-amd-amdhsa--gfx942", and its bytes. Both are valid
/// only during the call.
using EntryVisitor = std::function<void(std::string_view id, std::string_view bytes)>;

/// Visits the entries that are not empty, in bundles that follow each other with zeros between.
/// Throws Error if a bundle is damaged or expands too far.
void visit_bundles(std::string_view bytes, const EntryVisitor& visit);

}  // namespace kernelgate
