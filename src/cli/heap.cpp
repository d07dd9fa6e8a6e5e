// The program's operator new. A compile takes a few milliseconds, of which page faults and malloc
// would take a quarter, so the heap starts on huge pages and small blocks come from free lists.
// The library leaves allocation to its host, and builds with sanitizers leave this file out.
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <malloc.h>
#include <new>
#include <sys/mman.h>
#include <unistd.h>
#include <utility>

namespace {

constexpr size_t kStep = 16;
/// Sizes go up in steps to here, and then by quarters of a power of two.
constexpr size_t kEvenSteps = 64;
constexpr size_t kLargestPooled = (size_t{16} << 10) - kStep;
constexpr size_t kChunkBytes = size_t{128} << 10;

/// Of a size in steps, which is rounded up to the largest in its class.
constexpr size_t classOf(size_t& steps) {
  if (steps <= kEvenSteps)
    return steps;
  size_t shift = std::bit_width(steps - 1) - 3;
  size_t quarters = ((steps - 1) >> shift) + 1;
  steps = quarters << shift;
  return kEvenSteps + 4 * (shift + 3 - std::bit_width(kEvenSteps)) + quarters - 4;
}

constexpr size_t stepsFor(size_t bytes) {
  return (bytes + 2 * kStep - 1) / kStep;
}

constexpr size_t kSizeClasses = [] {
  size_t steps = stepsFor(kLargestPooled);
  return classOf(steps) + 1;
}();

/// It comes before each block.
struct alignas(kStep) Header {
  size_t sizeClass; ///< 0 for a block from malloc.
  Header* nextFree;
};

struct Pool {
  Header* freeLists[kSizeClasses];
  Header* next;
  size_t left;
  char* heapEnd;
};
thread_local Pool pool;

void* allocateOrThrow(size_t bytes) {
  void* block = std::malloc(bytes);
  // On small pages, each byte of a large input would cost more than one of a small input.
  char* end = static_cast<char*>(sbrk(0));
  if (char* old = std::exchange(pool.heapEnd, end); old && old < end)
    madvise(old, end - old, MADV_HUGEPAGE);
  return block ? block : throw std::bad_alloc();
}

/// Grows malloc's heap once, marks it, and uses up the part below its first huge page.
[[gnu::constructor(101)]] void startOnHugePages() {
  constexpr size_t kHugePage = size_t{2} << 20;
  constexpr int kReserve = 30 << 20;
  mallopt(M_MMAP_THRESHOLD, kReserve + kHugePage);
  mallopt(M_TRIM_THRESHOLD, 4 * kReserve);
  char* reserve = static_cast<char*>(std::malloc(kReserve));
  if (!reserve)
    return;
  size_t below = kHugePage - reinterpret_cast<uintptr_t>(reserve) % kHugePage;
  mallopt(M_TOP_PAD, 4 * kHugePage);
  madvise(reserve + below, kReserve - kHugePage, MADV_HUGEPAGE);
  [[maybe_unused]] static void* volatile unused = std::realloc(reserve, below);
}

Header* takeFree(size_t sizeClass) {
  return std::exchange(pool.freeLists[sizeClass], pool.freeLists[sizeClass]->nextFree);
}

[[gnu::noinline]] Header* allocateSlowly(size_t bytes) {
  if (bytes > kLargestPooled) {
    size_t total = bytes > SIZE_MAX - kStep ? SIZE_MAX : bytes + kStep;
    return new (allocateOrThrow(total)) Header{};
  }
  size_t steps = stepsFor(bytes);
  size_t sizeClass = classOf(steps);
  if (pool.freeLists[sizeClass])
    return takeFree(sizeClass);
  if (pool.left < steps) {
    pool.next = static_cast<Header*>(allocateOrThrow(kChunkBytes));
    pool.left = kChunkBytes / kStep;
  }
  pool.left -= steps;
  return new (std::exchange(pool.next, pool.next + steps)) Header{sizeClass};
}

} // namespace

void* operator new(size_t bytes) {
  if (bytes >= (kEvenSteps - 1) * kStep || !pool.freeLists[stepsFor(bytes)])
    return allocateSlowly(bytes) + 1;
  return takeFree(stepsFor(bytes)) + 1;
}

void operator delete(void* block) noexcept {
  if (!block)
    return;
  Header* header = static_cast<Header*>(block) - 1;
  if (header->sizeClass == 0)
    std::free(header);
  else
    header->nextFree = std::exchange(pool.freeLists[header->sizeClass], header);
}

void operator delete(void* block, size_t) noexcept {
  operator delete(block);
}
