// What may be left once a function is legalized. A lowering may end in the operation that it began
// with, at types that depend on the sources; those are listed here, and the rest are in the rules.
#include "lower/legalize/legalizer.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

bool isLegal(const Function& function, const Inst& inst) {
  const Subtarget& target = function.target;
  if (!std::ranges::all_of(inst.operands(), [&](Operand operand) {
        return !operand.isValue() || isRegisterType(function.type(operand.value()));
      }))
    return false;
  Type result = inst.defCount > 0 && inst[0].isValue() ? function.type(inst.result()) : Type();
  auto source = [&](unsigned position) { return function.type(inst.source(position)); };
  auto hasArithmetic = [&](Type type) {
    return !type.isVector() && (type.bits() == 32 || type.bits() == 64 ||
                                (type == s16 && target.has(Feature::Insts16Bit)));
  };
  switch (inst.opcode) {
  case G_LOAD:
  case G_ZEXTLOAD:
  case G_SEXTLOAD:
  case G_STORE: {
    const MemoryOperand& memory = function.memory(inst);
    return nextAccessBits(target, memory, inst.opcode != G_STORE, inst.location) == memory.bits;
  }
  case G_MERGE_VALUES:
  case G_UNMERGE_VALUES:
  case G_BUILD_VECTOR:
  case G_CONCAT_VECTORS:
  case G_BITCAST:
  case G_PTRTOINT:
  case G_INTTOPTR:
  case G_TRUNC:
  case G_FREEZE:
  case G_IMPLICIT_DEF:
  case G_CONSTANT:
    return true;
  case G_ANYEXT:
  case G_ZEXT:
  case G_SEXT:
  case G_FSHR:
    return result == s32;
  case G_AND:
  case G_OR:
  case G_XOR:
  case G_SELECT:
    return result.bits() <= 64;
  case G_SHL:
  case G_LSHR:
  case G_ASHR:
    return result == v2s16 ? target.has(Feature::PackedMath)
                           : hasArithmetic(result) && source(1) == (result == s16 ? s16 : s32);
  case G_ICMP:
  case G_FCMP:
    return hasArithmetic(source(1));
  case G_IS_FPCLASS:
  case G_FLDEXP:
  case G_FMAD:
    return hasArithmetic(source(0));
  case G_PTR_ADD:
    return !result.isVector() && source(1) == Type::scalar(result.bits());
  case G_CTPOP:
  case G_AMDGPU_FFBH_U32:
  case G_AMDGPU_FFBL_B32:
    return result == s32 && (source(0) == s32 || source(0) == s64);
  case G_BITREVERSE:
  case G_UBFX:
  case G_SBFX:
  case G_SADDO:
  case G_SSUBO:
  case G_SADDE:
  case G_SSUBE:
    return result == s32 || (result == s64 && inst.defCount == 1);
  case G_FPEXT:
  case G_FPTRUNC:
    return result == s32 || source(0) == s32;
  case G_FPTOSI:
  case G_FPTOUI:
    return result == s32 ? source(0).isScalar() : result == s16 && hasArithmetic(result);
  case G_SITOFP:
  case G_UITOFP:
    return source(0) == s32 || (source(0) == s16 && result == s16 && hasArithmetic(result));
  case G_EXTRACT_VECTOR_ELT:
  case G_INSERT_VECTOR_ELT:
    return source(0).elementBits() % 32 == 0;
  case G_MEMCPY:
  case G_MEMCPY_INLINE:
  case G_MEMMOVE:
  case G_MEMSET:
  case G_ATOMIC_CMPXCHG_WITH_SUCCESS:
    return false;
  default:
    return legalityByRule(inst.opcode, result, target).value_or(true);
  }
}

} // namespace

void verifyLegality(const Function& function) {
  for (const Block& block : function.blocks) {
    for (InstId id : block.insts) {
      const Inst& inst = function[id];
      if (!inst.is(OpcodeFlag::Generic) || isLegal(function, inst))
        continue;
      std::string types;
      for (Operand operand : inst.operands())
        if (operand.isValue())
          types += (types.empty() ? "" : ", ") + toString(function.type(operand.value()));
      fail(inst.location, "{} of {} is not legal on {}", opcodeName(inst.opcode), types,
           function.target.processor->name);
    }
  }
}

} // namespace swell
