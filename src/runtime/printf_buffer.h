// The buffer in which OpenCL's printf, and HIP's with -mprintf-kind=buffered, leave records for the
// host to print when the kernel has ended.
#pragma once

#include "emulator/memory.h"
#include "runtime/printf_format.h"

namespace swell::runtime {

class PrintfBuffer {
public:
  explicit PrintfBuffer(emulator::Memory& memory);

  uint64_t address() const { return region_.address; }

  /// Prints the records and empties the buffer. `formats` are the metadata's `amdhsa.printf`.
  /// Returns false if it had to stop at a record that they do not describe.
  bool drain(std::span<const std::string> formats, const Printer& print);

private:
  emulator::Region& region_;
};

} // namespace swell::runtime
