// HSA's virtual memory: addresses and storage that the program gets apart, and maps together.
#pragma once

#include "emulator/memory.h"

#include <mutex>

namespace swell::exec {

class VirtualMemory {
public:
  enum class Access : uint32_t { None, Read, Write, ReadWrite };
  /// A file in memory, whose address is HSA's handle. Its mappings outlive it.
  struct Storage {
    int file;
    uint64_t size;
  };

  explicit VirtualMemory(emulator::Memory& memory) : memory_(memory) {}

  /// The address is only a wish.
  void* reserve(uint64_t size, uint64_t address, uint64_t alignment);
  void free(void* start, uint64_t size);

  static Storage* create(uint64_t size);
  /// It keeps a descriptor of its own.
  static Storage* import(int file);
  static void release(Storage* storage);

  /// The device cannot reach it until it is given access.
  void map(void* start, uint64_t size, const Storage& storage, uint64_t offset);
  /// These take one or more whole mappings.
  void unmap(void* start, uint64_t size);
  void setAccess(void* start, uint64_t size, Access access);
  Access access(const void* address) const;

private:
  struct Mapping {
    uint64_t size;
    Access access = Access::None;
  };
  using Mappings = std::map<uintptr_t, Mapping>;

  std::pair<Mappings::iterator, Mappings::iterator> covering(void* start, uint64_t size);

  emulator::Memory& memory_;
  mutable std::mutex mutex_;
  std::map<uintptr_t, uint64_t> reservations_;
  Mappings mappings_;
};

} // namespace swell::exec
