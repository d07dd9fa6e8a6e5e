// The front end's promise: whatever IR it accepts becomes functions that pass the verifier,
// and the IR that a MIR file would hold for them can be read.
#pragma once

#include "harness.h"
#include "mirtext/mir_file.h"
#include "support/line_table.h"

namespace swell::fuzz {

inline void translate(std::span<const LinkInput> inputs, const std::string& processor) {
  LineTable lines;
  MirFile file;
  try {
    file = translateToMir(inputs, {.cpu = processor, .lines = &lines}, true);
  } catch (const Error& error) {
    throw traceError(inputs, error);
  }
  mustSucceed([&] {
    for (const Global& global : file.module->globals)
      if (global.function)
        verify(*global.function, Stage::Generic);
    readModule(file.ir, {.cpu = processor, .bodies = Bodies::None});
  });
}

} // namespace swell::fuzz
