// Fuzzes the assembler. What it makes must be readable, and its code must survive the disassembler.
#include "elf/assembler/assemble.h"
#include "elf/disassembler/disassemble.h"
#include "elf/elf_reader.h"
#include "harness.h"

namespace {

using namespace swell;

std::string codeOf(std::string_view object) {
  std::string code;
  for (const ElfSection& section : readSections(asBytes(object)))
    if (section.loaded && section.executable)
      code += asText(section.contents);
  return code;
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::string_view text = fuzz::asText(data, size);
  // Large expansions are valid work, and would take all of the time.
  constexpr uint64_t kMostBytes = 1 << 16;
  AssembleOptions options{.cpu = text.find(".amdgcn_target") == text.npos ? fuzz::processorFor(text)
                                                                          : "",
                          .output = size % 2 != 0 ? OutputKind::Loadable : OutputKind::Relocatable,
                          .describesLines = size % 3 == 0,
                          .reader = {.errorLimit = 5, .mostExpandedBytes = kMostBytes},
                          .mostObjectBytes = kMostBytes};
  std::string log;
  std::string object;
  if (!fuzz::mayRefuse({}, [&] { object = assemble("input", text, options, log); }))
    return 0;
  std::string printed;
  std::string again;
  if (fuzz::mayRefuse({}, [&] { printed = disassemble(object); }) &&
      fuzz::mayRefuse(
          {}, [&] { again = assemble("again", printed, {.output = options.output}, log); }) &&
      options.output == OutputKind::Relocatable)
    fuzz::mustSucceed([&] { SWELL_CHECK(codeOf(again) == codeOf(object)); });
  return 0;
}
