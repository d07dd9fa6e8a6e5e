// Typed 32-bit indices, and vectors that only such an index can subscript.
#pragma once

#include <cassert>
#include <compare>
#include <cstdint>
#include <stddef.h>
#include <vector>

namespace swell {

/// An index into the dense array of one kind of thing. The default one names nothing.
template <class Tag>
struct Index {
  static constexpr uint32_t kNone = UINT32_MAX;
  uint32_t index = kNone;

  constexpr Index() = default;
  constexpr explicit Index(size_t position) : index(static_cast<uint32_t>(position)) {}
  constexpr explicit operator bool() const { return index != kNone; }
  constexpr auto operator<=>(const Index&) const = default;
};

/// The indices from 0 up to a count, for range-based loops.
template <class Id>
struct IndexRange {
  struct Iterator {
    uint32_t position;
    Id operator*() const { return Id(position); }
    void operator++() { ++position; }
    bool operator!=(Iterator other) const { return position != other.position; }
  };
  uint32_t count;
  Iterator begin() const { return {0}; }
  Iterator end() const { return {count}; }
};

template <class Id, class T>
class IndexedVector : public std::vector<T> {
public:
  using std::vector<T>::vector;
  decltype(auto) operator[](Id id) { return std::vector<T>::operator[](id.index); }
  decltype(auto) operator[](Id id) const { return std::vector<T>::operator[](id.index); }
  IndexRange<Id> ids() const { return {static_cast<uint32_t>(this->size())}; }
  Id add(T element) {
    this->push_back(std::move(element));
    return Id(this->size() - 1);
  }
};

} // namespace swell
