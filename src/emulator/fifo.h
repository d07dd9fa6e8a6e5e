// A queue that allocates nothing while it is empty, and keeps its storage.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

namespace swell::emulator {

template <class T>
class Fifo {
public:
  bool empty() const { return head_ == end_; }
  T& front() { return items_[head_]; }
  T& back() { return items_[end_ - 1]; }
  /// Oldest first.
  std::span<T> items() { return {items_.data() + head_, end_ - head_}; }
  std::span<const T> items() const { return {items_.data() + head_, end_ - head_}; }

  /// The new item holds whatever an earlier one left.
  T& push() {
    if (end_ == capacity_) [[unlikely]]
      makeRoom();
    return items_[end_++];
  }
  void pop() {
    if (++head_ == end_)
      clear();
  }
  void clear() { head_ = end_ = 0; }

private:
  [[gnu::noinline]] void makeRoom() {
    constexpr size_t kSpare = 8;
    items_.erase(items_.begin(), items_.begin() + head_);
    end_ -= head_;
    head_ = 0;
    capacity_ = std::max(capacity_, 2 * end_ + kSpare);
    items_.resize(capacity_);
  }

  std::vector<T> items_;
  size_t head_ = 0;
  size_t end_ = 0;
  size_t capacity_ = 0;
};

} // namespace swell::emulator
