#include "code/metadata.h"

#include <msgpack.h>

#include <span>

#include "code/bytes.h"

namespace kernelgate {
namespace {

constexpr uint32_t kMetadataNote = 32;

/// A value of a MessagePack tree. A value of another type than is asked for counts as absent.
class PackedValue {
 public:
  explicit PackedValue(msgpack_object value = {}) : value_(value) {}

  PackedValue operator[](std::string_view key) const {
    if (value_.type != MSGPACK_OBJECT_MAP) return PackedValue();
    for (const msgpack_object_kv& entry : std::span(value_.via.map.ptr, value_.via.map.size)) {
      if (PackedValue(entry.key).text() == key) return PackedValue(entry.val);
    }
    return PackedValue();
  }
  [[nodiscard]] std::span<const msgpack_object> items() const {
    if (value_.type != MSGPACK_OBJECT_ARRAY) return {};
    return {value_.via.array.ptr, value_.via.array.size};
  }
  [[nodiscard]] std::string_view text() const {
    if (value_.type != MSGPACK_OBJECT_STR) return {};
    return {value_.via.str.ptr, value_.via.str.size};
  }
  [[nodiscard]] std::optional<uint32_t> count() const {
    if (value_.type != MSGPACK_OBJECT_POSITIVE_INTEGER || value_.via.u64 > UINT32_MAX) return {};
    return value_.via.u64;
  }
  [[nodiscard]] bool is_true() const {
    return value_.type == MSGPACK_OBJECT_BOOLEAN && value_.via.boolean;
  }

 private:
  msgpack_object value_;
};

KernelMetadata kernel_metadata(const PackedValue& kernel) {
  return {.symbol = kernel[".symbol"].text(),
          .vgprs = kernel[".vgpr_count"].count(),
          .sgprs = kernel[".sgpr_count"].count(),
          .vgpr_spills = kernel[".vgpr_spill_count"].count(),
          .sgpr_spills = kernel[".sgpr_spill_count"].count(),
          .most_work_items = kernel[".max_flat_workgroup_size"].count(),
          .uses_dynamic_stack = kernel[".uses_dynamic_stack"].is_true()};
}

}  // namespace

ObjectMetadata read_metadata(const ElfFile& elf) {
  ObjectMetadata metadata;
  for (const std::string_view note : elf.notes("AMDGPU", kMetadataNote)) {
    msgpack_unpacked tree{};
    const std::unique_ptr<msgpack_unpacked, void (*)(msgpack_unpacked*)> owner(
        &tree, msgpack_unpacked_destroy);
    if (msgpack_unpack_next(&tree, note.data(), note.size(), nullptr) != MSGPACK_UNPACK_SUCCESS)
      fail_as_damaged("the kernels' metadata is not MessagePack");
    const PackedValue root(tree.data);
    metadata.target = root["amdhsa.target"].text();
    for (const msgpack_object& kernel : root["amdhsa.kernels"].items())
      metadata.kernels.push_back(kernel_metadata(PackedValue(kernel)));
  }
  return metadata;
}

}  // namespace kernelgate
