// What the libFuzzer programs share. A reader may refuse its input; a crash, a hang, a sanitizer's
// report, an internal error or any other exception is a finding.
#pragma once

#include "support/error.h"
#include "target/processor.h"

#include <cstdio>
#include <cstdlib>

namespace swell::fuzz {

inline std::string_view asText(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

[[noreturn]] inline void report(const Error& error) {
  std::fprintf(stderr, "finding: %s\n", error.what());
  std::abort();
}

/// Returns false if `read` refuses the input.
template <class Read>
bool mayRefuse(std::string_view input, Read read) {
  try {
    read();
    return true;
  } catch (const Error& error) {
    if (std::string_view(error.what()).starts_with("internal error at"))
      report(error);
    describe(error, "input", input);
    return false;
  }
}

template <class Step>
void mustSucceed(Step step) {
  try {
    step();
  } catch (const Error& error) {
    report(error);
  }
}

/// The processor that the first line names, in a comment, or else gfx1100.
inline std::string processorFor(std::string_view text) {
  std::string_view line = text.substr(0, text.find('\n'));
  for (const Processor& processor : processors())
    if (line.ends_with(processor.name))
      return std::string(processor.name);
  return "gfx1100";
}

} // namespace swell::fuzz
