#pragma once

#include <span>
#include <type_traits>
#include <vector>

#include "util/io/files.h"

namespace kernelgate {

/// A nameless temporary file. Failures throw Error.
class SpillFile {
 public:
  void write(std::span<const std::byte> bytes, size_t offset);
  void read(std::span<std::byte> bytes, size_t offset) const;

 private:
  Descriptor file_;
};

/// A list of plain values that are only read in order. All but the latest batch lie on disk.
template <typename T>
  requires std::is_trivially_copyable_v<T>
class SpillList {
 public:
  SpillList() = default;
  SpillList(const SpillList& other) {
    other.for_each([this](const T& item) { push_back(item); });
  }
  SpillList(SpillList&&) noexcept = default;
  SpillList& operator=(SpillList&&) noexcept = default;
  ~SpillList() = default;

  void push_back(const T& item) {
    if (latest_.size() == kBatch) {
      file_.write(std::as_bytes(std::span(latest_)), batches_++ * kBatch * sizeof(T));
      latest_.clear();
    }
    latest_.push_back(item);
  }

  [[nodiscard]] bool empty() const { return latest_.empty(); }

  template <typename Visit>
  void for_each(Visit visit) const {
    std::vector<T> batch(batches_ > 0 ? kBatch : 0);
    for (size_t i = 0; i < batches_; ++i) {
      file_.read(std::as_writable_bytes(std::span(batch)), i * kBatch * sizeof(T));
      for (const T& item : batch) visit(item);
    }
    for (const T& item : latest_) visit(item);
  }

 private:
  static constexpr size_t kBatch = size_t{1} << 15U;

  SpillFile file_;
  size_t batches_ = 0;
  std::vector<T> latest_;
};

}  // namespace kernelgate
