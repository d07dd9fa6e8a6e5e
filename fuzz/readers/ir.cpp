// Fuzzes the reader of LLVM IR text, alone and with a library.
#include "translate.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace swell;
  std::string_view text = fuzz::asText(data, size);
  const LinkInput inputs[] = {{"input", text}, {"library", text, true}};
  // One input in four is also its own library.
  fuzz::mayRefuse(text, [&] {
    fuzz::translate(std::span(inputs).first(size % 4 == 0 ? 2 : 1), fuzz::processorFor(text));
  });
  return 0;
}
