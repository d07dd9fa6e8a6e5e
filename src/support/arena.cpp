#include "support/arena.h"

#include <algorithm>
#include <new>

namespace swell {

Arena::~Arena() {
  while (last_)
    ::operator delete(std::exchange(last_, last_->previous));
}

void Arena::grow(size_t bytes) {
  // Slabs stay small enough for malloc to reuse them rather than map fresh pages.
#if defined(__SANITIZE_ADDRESS__)
  constexpr size_t kLargestSlab = 0; // A block for each allocation, so that an overrun shows.
#else
  constexpr size_t kLargestSlab = 32768;
#endif
  slabSize_ = std::min(slabSize_ * 2, kLargestSlab);
  size_t size = std::max(slabSize_, bytes + sizeof(Slab));
  last_ = new (::operator new(size)) Slab{last_};
  next_ = reinterpret_cast<char*>(last_ + 1);
  end_ = reinterpret_cast<char*>(last_) + size;
}

} // namespace swell
