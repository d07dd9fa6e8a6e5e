// A launch's arguments: copies the caller's buffers and images to device memory, and back.
#pragma once

#include "emulator/launch.h"
#include "swell/swell.h"

namespace swell::api {

class BoundArguments {
public:
  BoundArguments(std::span<const swell_argument> arguments, const emulator::CodeObject& object);

  const std::vector<emulator::Argument>& values() const { return values_; }
  void copyBack() const;

private:
  /// The caller's bytes behind one argument.
  struct HostRange {
    size_t argument;
    std::span<const uint8_t> bytes;
    bool isWritable;
    emulator::Region* region = nullptr;
    uint64_t address = 0;

    uintptr_t begin() const { return reinterpret_cast<uintptr_t>(bytes.data()); }
    uintptr_t end() const { return begin() + bytes.size(); }
  };

  void bind(const swell_argument& argument);
  void placeRanges();
  emulator::Argument describedBy(emulator::Argument::Kind kind, size_t index,
                                 std::span<const uint32_t> words) const;

  const emulator::CodeObject& object_;
  std::vector<emulator::Argument> values_;
  std::vector<HostRange> ranges_;
};

} // namespace swell::api
