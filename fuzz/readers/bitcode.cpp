// Fuzzes the bitcode reader, and the parser with the text that it decodes.
#include "read/link.h"
#include "translate.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace swell;
  std::string_view contents = fuzz::asText(data, size);
  if (!isBitcode(contents))
    return -1;
  fuzz::mayRefuse(contents, [&] {
    const LinkInput inputs[] = {{"input", contents}};
    LinkedModule linked(inputs);
    try {
      fuzz::translate(linked.text(), "gfx1100");
    } catch (const Error& error) {
      throw linked.trace(error);
    }
  });
  return 0;
}
