// Compiles the files that it is given, and assembles their text, so that an instrumented build
// records where the time goes.
#include "driver/compile.h"
#include "elf/assembler/assemble.h"
#include "support/file.h"

int main(int argc, char** argv) {
  using namespace swell;
  for (const char* path : std::span(argv + 1, argv + argc)) {
    std::string text = readFile(path);
    unsigned compiled = 0;
    for (const char* cpu : {"gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1200"}) {
      for (OutputKind output : {OutputKind::Loadable, OutputKind::Relocatable}) {
        CompileOptions options{.output = output, .keepsAssembly = output == OutputKind::Loadable};
        options.read.cpu = cpu;
        std::string log;
        CompileDetails details{Subtarget(processors().front())};
        try {
          compile(text, options, log, options.keepsAssembly ? &details : nullptr);
          ++compiled;
          if (options.keepsAssembly)
            assemble(path, details.assembly, {.output = OutputKind::Relocatable}, log);
        } catch (const Error&) {
          // Not every processor has images, or each kind of matrix instruction.
        }
      }
    }
    if (compiled == 0)
      fail("no processor takes '{}'", path);
  }
}
