// Where each global goes and how its symbol is bound, for objects and assembly text alike.
#pragma once

#include "elf/emit.h"
#include "elf/streamer.h"
#include "mir/module.h"

namespace swell {

/// Instruction prefetch runs past the last instruction, so whole cache lines of filler follow it.
struct CodeEnd {
  uint32_t word = 0;
  unsigned lineLog2 = 0;
  unsigned count = 0; ///< Zero if the processor needs none.
};
CodeEnd codeEnd(const Subtarget& target);

struct SectionChoice {
  std::string_view name;
  SectionKind kind;
};

/// The section of each global that this module defines in memory; an empty name for the rest.
IndexedVector<GlobalId, SectionChoice> chooseSections(const Module& module);

unsigned codeAlignLog2(const Global& global, const FunctionInfo& info);

/// The global and offset at the end of a chain of aliases.
Symbol resolveAlias(const Module& module, GlobalId id);

/// The globals that code and data refer to but that the module does not define.
std::vector<GlobalId> undefinedReferences(const Module& module,
                                          std::span<const EmittedFunction> functions);

} // namespace swell
