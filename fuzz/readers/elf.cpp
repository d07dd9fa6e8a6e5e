// Fuzzes all that reads a code object: the loader, the metadata, the descriptors, the line table
// and the decoder, and the more lenient reader that `swell check` has.
#include "asm/decoder.h"
#include "check/code_file.h"
#include "emulator/code_object.h"
#include "harness.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace swell;
  fuzz::mayRefuse({}, [&] {
    LoadableElf elf = readLoadableElf({data, size});
    // Zeroing a large segment is valid work, and would take all of the time.
    constexpr uint64_t kLargeSegment = 1 << 20;
    constexpr uint64_t kAddressSpace = uint64_t{1} << 32;
    for (const LoadSegment& segment : elf.segments)
      if (segment.memorySize > kLargeSegment && segment.memorySize <= kAddressSpace)
        return;
    emulator::Memory memory;
    emulator::CodeObject object({data, size}, memory);
    for (const LoadSegment& segment : elf.segments)
      for (size_t offset = 0; segment.executable && offset < segment.contents.size();) {
        std::optional<Decoded> decoded = decode(segment.contents.subspan(offset), object.target());
        offset += decoded ? decoded->size : sizeof(uint32_t);
      }
    for (const KernelMetadata& kernel : object.kernels())
      object.describeCode(object.kernel(kernel.name).descriptor.entry + size % 64);
  });
  fuzz::mayRefuse({}, [&] {
    check::CodeFile file(fuzz::asText(data, size));
    for (const check::CodeSymbol& function : file.functions()) {
      decode(file.codeAt(function.address), file.target());
      file.describe(function.address);
    }
  });
  return 0;
}
