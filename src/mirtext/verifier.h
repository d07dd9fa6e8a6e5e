// Checks of what passes rely on. Each throws an Error at the instruction that is wrong.
#pragma once

#include "mir/function.h"

namespace swell {

/// How far a function has come.
enum class Stage : uint8_t { Generic, Legal, Banked, Selected, Allocated };

/// Operands, types, encodings, the graph and SSA form: without these no pass is safe to run.
void verifyStructure(const Function& function, Stage stage);

/// The structure, and what the stage promises: lowered operations, banks and the constant bus.
/// LLVM lets a copy take a VGPR to an SGPR, which `isOurs` forbids.
void verify(const Function& function, Stage stage, bool isOurs = true);

/// The operands and types of a generic or pseudo instruction.
void verifyShape(const Function& function, const Inst& inst);

} // namespace swell
