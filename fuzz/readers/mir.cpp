// Fuzzes the MIR reader. What it accepts goes on to the verifier and the printer.
#include "harness.h"
#include "mirtext/mir_file.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace swell;
  std::string_view text = fuzz::asText(data, size);
  fuzz::mayRefuse(text, [&] {
    MirFile file = readMirFile(text, {.cpu = fuzz::processorFor(text)});
    printMirFile(file, size % 2 == 0);
    for (GlobalId id : file.module->globals.ids())
      if (const auto& function = file.module->globals[id].function)
        verify(*function, file.documents[id].stage);
  });
  return 0;
}
