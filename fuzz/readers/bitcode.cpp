// Fuzzes the bitcode reader.
#include "translate.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace swell;
  std::string_view contents = fuzz::asText(data, size);
  if (!isBitcode(contents))
    return -1;
  const LinkInput inputs[] = {{"input", contents}};
  fuzz::mayRefuse(contents, [&] { fuzz::translate(inputs, "gfx1100"); });
  return 0;
}
