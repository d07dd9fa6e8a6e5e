// Fuzzes the readers of archives, host files and bundles, and the disassembler on what they find.
#include "elf/fat_binary.h"
#include "elf/disassembler/disassemble.h"
#include "elf/open_objects.h"
#include "harness.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace swell;
  std::string_view contents = fuzz::asText(data, size);
  if (!looksLikeBinary(contents))
    return 0;
  ObjectChoice choice{.budget = {.bundleBytes = 1 << 18, .totalBytes = 1 << 20}};
  if (size % 4 == 0)
    choice.functions = {"k"};
  fuzz::mayRefuse({}, [&] {
    std::string log;
    for (const FoundObject& object : findCodeObjects("input", contents, choice, log))
      disassemble(object.bytes, {.function = size % 8 == 0 ? "k" : ""});
  });
  return 0;
}
