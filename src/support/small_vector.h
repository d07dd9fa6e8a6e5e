// A vector of trivially copyable elements that holds its first few without allocating.
#pragma once

#include <cassert>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <new>
#include <span>
#include <type_traits>

namespace swell {

template <class T, unsigned InlineCapacity = 8>
class SmallVector {
  static_assert(std::is_trivially_copyable_v<T>);

public:
  using value_type = T;

  SmallVector() {}
  explicit SmallVector(size_t count, T value = T()) { resize(count, value); }
  SmallVector(std::initializer_list<T> elements) { append({elements.begin(), elements.size()}); }
  explicit SmallVector(std::span<const T> elements) { append(elements); }
  SmallVector(const SmallVector& other) { append(other); }
  SmallVector(SmallVector&& other) noexcept { take(other); }
  ~SmallVector() { release(); }
  SmallVector& operator=(const SmallVector& other) {
    if (this != &other) {
      clear();
      append(other);
    }
    return *this;
  }
  SmallVector& operator=(SmallVector&& other) noexcept {
    if (this != &other) {
      release();
      take(other);
    }
    return *this;
  }

  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  uint32_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T& operator[](size_t position) {
    assert(position < size_);
    return data_[position];
  }
  const T& operator[](size_t position) const {
    assert(position < size_);
    return data_[position];
  }
  T& front() { return (*this)[0]; }
  T& back() { return (*this)[size_ - 1]; }
  const T& front() const { return (*this)[0]; }
  const T& back() const { return (*this)[size_ - 1]; }
  bool contains(const T& wanted) const {
    for (const T& element : *this)
      if (element == wanted)
        return true;
    return false;
  }

  void clear() { size_ = 0; }
  void pop_back() { --size_; }
  void push_back(T element) {
    reserve(size_ + 1);
    new (data_ + size_++) T(element);
  }
  template <class... Fields>
  T& emplace_back(Fields... fields) {
    reserve(size_ + 1);
    return *new (data_ + size_++) T{fields...};
  }
  void append(std::span<const T> elements) {
    reserve(size_ + elements.size());
    for (const T& element : elements)
      new (data_ + size_++) T(element);
  }
  void resize(size_t count, T value = T()) {
    reserve(count);
    for (size_t i = size_; i < count; ++i)
      new (data_ + i) T(value);
    size_ = count;
  }
  T* erase(T* first, T* last) {
    std::memmove(static_cast<void*>(first), last, (end() - last) * sizeof(T));
    size_ -= last - first;
    return first;
  }
  T* erase(T* position) { return erase(position, position + 1); }
  void reserve(size_t count) {
    if (count > capacity_) [[unlikely]]
      grow(count * 2);
  }

private:
  T* inlineData() { return reinterpret_cast<T*>(storage_); }
  void release() {
    if (capacity_ > InlineCapacity)
      ::operator delete(data_);
  }
  [[gnu::noinline]] void grow(size_t capacity) {
    void* larger = ::operator new(capacity * sizeof(T));
    std::memcpy(larger, data_, size_ * sizeof(T));
    release();
    data_ = static_cast<T*>(larger);
    capacity_ = capacity;
  }
  void take(SmallVector& other) {
    size_ = other.size_;
    capacity_ = other.capacity_;
    data_ = capacity_ > InlineCapacity ? other.data_ : inlineData();
    if (capacity_ <= InlineCapacity)
      std::memcpy(storage_, other.storage_, size_ * sizeof(T));
    other.data_ = other.inlineData();
    other.size_ = 0;
    other.capacity_ = InlineCapacity;
  }

  T* data_ = inlineData();
  uint32_t size_ = 0;
  uint32_t capacity_ = InlineCapacity;
  alignas(T) char storage_[InlineCapacity * sizeof(T)];
};

} // namespace swell
