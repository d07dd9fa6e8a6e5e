// Holds a run to what its generic instructions claim: poison-generating flags, alignment, and that
// nothing has written the memory of an invariant or unclobbered load.
#pragma once

#include "emulator/lane_access.h"
#include "interpreter/arithmetic.h"
#include "mir/instruction.h"

#include <unordered_map>

namespace swell::interpreter {

class Claims {
public:
  /// Whether an integer operation has given poison, for a false flag or for its operands.
  bool madePoison = false;

  /// Faults if the access is less aligned than it says, or if it is a load that says that nothing
  /// wrote what this wave has written.
  void check(const emulator::Wave& wave, const emulator::Place& place, const MemoryOperand& memory,
             bool stores);
  /// The next work-group reuses the waves.
  void forgetStores() { writers_.clear(); }

private:
  /// By the byte's global address.
  std::unordered_map<uint64_t, const emulator::Wave*> writers_;
};

/// Are `nuw`, `nsw`, `exact`, `disjoint` and `nneg` true of an operation that has been computed?
bool flagsHold(const ElementOperation& operation, InstFlags flags);

} // namespace swell::interpreter
