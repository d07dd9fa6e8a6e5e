// A bump allocator. What it hands out never moves, and is freed all at once.
#pragma once

#include <stddef.h>
#include <utility>

namespace swell {

class Arena {
public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  void swap(Arena& other) noexcept {
    std::swap(last_, other.last_);
    std::swap(next_, other.next_);
    std::swap(end_, other.end_);
    std::swap(slabSize_, other.slabSize_);
  }

  /// Uninitialised room for `count` objects, which are never destroyed.
  template <class T>
  T* allocate(size_t count) {
    static_assert(alignof(T) <= kAlignment);
    size_t bytes = (count * sizeof(T) + kAlignment - 1) & ~(kAlignment - 1);
    if (bytes > static_cast<size_t>(end_ - next_))
      grow(bytes);
    return reinterpret_cast<T*>(std::exchange(next_, next_ + bytes));
  }

private:
  static constexpr size_t kAlignment = 8;
  struct Slab {
    Slab* previous;
  };
  void grow(size_t bytes);

  Slab* last_ = nullptr;
  char* next_ = nullptr;
  char* end_ = nullptr;
  size_t slabSize_ = 2048;
};

} // namespace swell
