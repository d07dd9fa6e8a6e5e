// Fuzzes the reader of LLVM IR text, alone and behind the linker.
#include "read/link.h"
#include "translate.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace swell;
  std::string_view text = fuzz::asText(data, size);
  std::string processor = fuzz::processorFor(text);
  fuzz::mayRefuse(text, [&] { fuzz::translate(text, processor); });
  // The linker scans text by itself. This is the slower way, so it gets one input in four.
  if (size % 4 == 0)
    fuzz::mayRefuse(text, [&] {
      const LinkInput inputs[] = {{"input", text}, {"library", text, true}};
      fuzz::translate(LinkedModule(inputs).text(), processor);
    });
  return 0;
}
