#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <type_traits>
#include <utility>

namespace kernelgate {

/// Bytes that the system moves by remapping them, and provides only when they are touched.
/// `grow_pages` keeps the contents, may round `bytes` up, and throws std::bad_alloc.
std::span<std::byte> grow_pages(std::span<std::byte> pages, size_t bytes);
void free_pages(std::span<std::byte> pages);

/// A vector for millions of plain values. Growing copies nothing, so unlike std::vector it never
/// holds the values twice.
template <typename T>
  requires std::is_trivially_copyable_v<T>
class FlatVector {
 public:
  using value_type = T;

  FlatVector() = default;
  FlatVector(std::initializer_list<T> items) { append(items); }
  /// Makes `size` items without initializing them.
  explicit FlatVector(size_t size) : pages_(grow_pages({}, size * sizeof(T))), size_(size) {}
  FlatVector(const FlatVector& other) { append(other); }
  FlatVector(FlatVector&& other) noexcept
      : pages_(std::exchange(other.pages_, {})), size_(std::exchange(other.size_, 0)) {}
  FlatVector& operator=(FlatVector other) noexcept {
    std::swap(pages_, other.pages_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~FlatVector() { free_pages(pages_); }

  void append(std::span<const T> items) {
    const size_t bytes = (size_ + items.size()) * sizeof(T);
    if (bytes > pages_.size()) pages_ = grow_pages(pages_, bytes + bytes / 4);
    std::ranges::copy(items, end());
    size_ += items.size();
  }
  void push_back(const T& item) { append({&item, 1}); }

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] T* begin() { return reinterpret_cast<T*>(pages_.data()); }
  [[nodiscard]] const T* begin() const { return reinterpret_cast<const T*>(pages_.data()); }
  [[nodiscard]] T* end() { return begin() + size_; }
  [[nodiscard]] const T* end() const { return begin() + size_; }
  [[nodiscard]] T& operator[](size_t index) { return std::span(*this)[index]; }
  [[nodiscard]] const T& operator[](size_t index) const { return std::span(*this)[index]; }
  [[nodiscard]] const T& front() const { return (*this)[0]; }
  [[nodiscard]] const T& back() const { return (*this)[size_ - 1]; }

 private:
  std::span<std::byte> pages_;
  size_t size_ = 0;
};

}  // namespace kernelgate
