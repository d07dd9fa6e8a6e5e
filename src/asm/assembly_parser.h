// Parses inline assembly into instructions that later passes can see and move. It has the whole
// language of assembly_reader.h, but no sections, data or addresses.
#pragma once

#include "asm/assembly_matcher.h"

#include <vector>

namespace swell {

/// A branch's target is a Block operand, whose index is that of the label's statement. An
/// instruction that must keep its encoding has the flag SideEffects.
///
/// The text may use the macros and constants of `moduleAssembly`. Throws an Error, with no
/// location, that quotes the line at fault.
std::vector<AssemblyStatement> parseAssembly(std::string_view text, const Subtarget& target,
                                             std::string_view moduleAssembly = {});

} // namespace swell
