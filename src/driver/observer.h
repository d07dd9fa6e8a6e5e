// What a report sees of a compilation, from the first module to the last.
#pragma once

#include "elf/emit.h"
#include "read/link.h"

namespace swell {

class CompileObserver {
public:
  virtual ~CompileObserver() = default;

  /// No pass has run, so this can give the functions their logs.
  virtual void read(Module& module) = 0;
  /// All passes have run. Several threads may call it at once.
  virtual void compiled(const Function& function) = 0;
  virtual void written(const Module& module, std::span<const EmittedFunction> functions,
                       std::span<const LinkInput> inputs, const LineTable& lines) = 0;
};

} // namespace swell
