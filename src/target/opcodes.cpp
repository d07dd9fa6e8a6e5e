#include "target/opcodes.h"

namespace swell {

using enum OpcodeFlag;

constexpr OpcodeInfo kOpcodeInfo[] = {
#define SWELL_OPCODE(name, ...) {OpcodeFlags(__VA_ARGS__), 0, 0},
#include "target/generic_opcodes.def"
};

std::string_view mirName(Opcode opcode) {
  static constexpr std::string_view kNames[] = {
#define SWELL_OPCODE(name, ...) #name,
#include "target/generic_opcodes.def"
  };
  return kNames[static_cast<unsigned>(opcode)];
}

std::span<const OperandInfo> operandInfo(Opcode) {
  return {};
}

} // namespace swell
