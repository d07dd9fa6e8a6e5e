// Where each global goes and how its symbol is bound, for objects and assembly text alike.
#pragma once

#include "mir/module.h"
#include "object/emit.h"
#include "object/object_file.h"

namespace swell {

constexpr uint32_t kNopWord = 0xbf800000;
/// Instruction prefetch runs up to three cache lines past the last instruction, so the code ends
/// with that many lines of s_code_end.
constexpr uint32_t kCodeEndWord = 0xbf9f0000;
constexpr unsigned kInstructionCacheLineLog2 = 7;
constexpr unsigned kCodeEndWords = 96;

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
