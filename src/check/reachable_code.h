// The instructions of a code object that can be reached from given entries, with their branches
// resolved. Data among the code is never decoded.
#pragma once

#include "emulator/code_object.h"
#include "object/decoder.h"

#include <map>

namespace swell::check {

enum class Flow : uint8_t {
  Next,
  Branch, ///< To the target, or on.
  Jump,
  Call,
  Return, ///< Any jump through a register whose value is not known.
  End,
  Invalid, ///< The bytes are not an instruction.
};

struct CodePoint {
  Opcode opcode = Opcode::None;
  Flow flow = Flow::Invalid;
  uint8_t size = 0;
  uint64_t target = 0;

  bool goesOn() const { return flow == Flow::Next || flow == Flow::Branch || flow == Flow::Call; }
};

class ReachableCode {
public:
  ReachableCode(const emulator::CodeObject& object, const Subtarget& target)
      : object_(object), target_(target) {}

  /// Adds what can be reached from there, and every function whose address that code takes.
  void add(uint64_t entry);

  const std::map<uint64_t, CodePoint>& points() const { return points_; }
  /// The entries of the functions that were found on the way, perhaps more than once.
  const std::vector<uint64_t>& functions() const { return functions_; }

private:
  void addRun(uint64_t address, std::vector<uint64_t>& pending);

  const emulator::CodeObject& object_;
  Subtarget target_;
  std::map<uint64_t, CodePoint> points_;
  std::vector<uint64_t> functions_;
};

} // namespace swell::check
