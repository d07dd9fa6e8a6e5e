// The scalar ALU as pure functions, chosen by base opcode.
#pragma once

#include "target/opcodes.h"

namespace swell::emulator {

/// Takes the sources and SCC; returns the result and updates SCC if the instruction does.
using ScalarFunction = uint64_t (*)(uint64_t first, uint64_t second, bool& scc);

enum class ScalarForm : uint8_t {
  /// The sources are the instruction's, in order.
  Plain,
  /// The second source is the old value of the result.
  Conditional,
  /// The second source is EXEC, and so is the result. The destination gets EXEC's old value.
  SaveExec,
  /// The same, but the destination gets the new value.
  WriteExec,
};

struct ScalarOperation {
  ScalarFunction function = nullptr;
  ScalarForm form = ScalarForm::Plain;
};

/// The function is null if the opcode is not arithmetic.
ScalarOperation findScalarOperation(Opcode base);

} // namespace swell::emulator
