// The front end's promise: whatever IR it accepts becomes functions that pass the verifier.
#pragma once

#include "harness.h"
#include "mirtext/mir_file.h"
#include "support/line_table.h"

namespace swell::fuzz {

inline void translate(std::string_view text, const std::string& processor) {
  LineTable lines;
  MirFile file = translateToMir(text, {.cpu = processor, .lines = &lines});
  mustSucceed([&] {
    for (const Global& global : file.module->globals)
      if (global.function)
        verify(*global.function, Stage::Generic);
  });
}

} // namespace swell::fuzz
