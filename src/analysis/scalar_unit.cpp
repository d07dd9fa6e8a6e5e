#include "analysis/scalar_unit.h"

#include "target/intrinsics.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

/// The scalar cache is not coherent with vector stores, and a load rounds its address down to its
/// size: a dword, or from GFX12 a byte or two.
bool isScalarLoad(const Subtarget& target, const MemoryOperand& memory) {
  bool isConstant =
      memory.space == AddressSpace::Constant || memory.space == AddressSpace::Constant32Bit;
  unsigned alignment = target.atLeast(Generation::Gfx12) ? std::min(memory.bytes(), 4u) : 4;
  if (memory.isAtomic() || memory.alignment() < alignment)
    return false;
  return isConstant || (memory.space == AddressSpace::Global && memory.isSimple() &&
                        memory.flags.hasAny({MemoryFlag::Invariant, MemoryFlag::NoClobber}));
}

} // namespace

bool hasScalarForm(const Function& function, const Inst& inst) {
  const Subtarget& target = function.target;
  Type type = function.type(inst.result());
  switch (inst.opcode) {
  case COPY:
  case G_CONSTANT:
  case G_IMPLICIT_DEF:
  case G_PHI:
  case G_FREEZE:
  case G_ASSERT_SEXT:
  case G_ASSERT_ZEXT:
  case G_ASSERT_ALIGN:
  case G_CONSTANT_FOLD_BARRIER:
  case G_AMDGPU_WAVE_ADDRESS:
  case G_AMDGPU_READANYLANE:
  case G_AMDGPU_COPY_SCC_VCC:
  case G_AMDGPU_S_MUL_U64_U32:
  case G_AMDGPU_S_MUL_I64_I32:
  case G_AMDGPU_S_BUFFER_LOAD:
  case G_FRAME_INDEX:
  case G_GLOBAL_VALUE:
  case G_MERGE_VALUES:
  case G_UNMERGE_VALUES:
  case G_BUILD_VECTOR:
  case G_BUILD_VECTOR_TRUNC:
  case G_CONCAT_VECTORS:
  case G_EXTRACT:
  case G_INSERT:
  case G_BITCAST:
  case G_PTRTOINT:
  case G_INTTOPTR:
  case G_TRUNC:
  case G_ANYEXT:
  case G_ZEXT:
  case G_SEXT:
  case G_SEXT_INREG:
  case G_EXTRACT_VECTOR_ELT:
  case G_INSERT_VECTOR_ELT:
  case G_AND:
  case G_OR:
  case G_XOR:
  case G_SELECT:
  case G_PTR_ADD:
  case G_PTRMASK:
  case G_FNEG:
  case G_FABS:
  case G_UADDO:
  case G_USUBO:
  case G_UADDE:
  case G_USUBE:
  case G_SADDO:
  case G_SSUBO:
  case G_SADDE:
  case G_SSUBE:
  case G_UMULH:
  case G_SMULH:
  case G_AMDGPU_MAD_U64_U32:
  case G_AMDGPU_MAD_I64_I32:
  case G_CTPOP:
  case G_CTLZ_ZERO_UNDEF:
  case G_CTTZ_ZERO_UNDEF:
  case G_AMDGPU_FFBH_U32:
  case G_AMDGPU_FFBL_B32:
  case G_BITREVERSE:
  case G_UBFX:
  case G_SBFX:
  case G_DYN_STACKALLOC:
  case G_STACKSAVE:
  case G_READCYCLECOUNTER:
  case G_READSTEADYCOUNTER:
    return true;
  // These are not legal, but what they are lowered to ends on the scalar unit.
  case G_ADDRSPACE_CAST:
  case G_UDIV:
  case G_SDIV:
  case G_UREM:
  case G_SREM:
  case G_UDIVREM:
  case G_SDIVREM:
  case G_CTLZ:
  case G_CTTZ:
    return true;
  case G_ADD:
  case G_SUB:
  case G_MUL:
  case G_SHL:
  case G_LSHR:
  case G_ASHR:
  case G_ABS:
  case G_SMIN:
  case G_SMAX:
  case G_UMIN:
  case G_UMAX:
    return !type.isVector();
  case G_FPTOSI:
  case G_FPTOUI:
    // The vector unit converts, but reading the result back keeps the integer work that follows
    // scalar, which is most of a division.
    return true;
  case G_ICMP:
    return function.type(inst.source(1)).bits() <= 32 || target.atLeast(Generation::Gfx8) ||
           (inst[1].predicate() != Predicate::Eq && inst[1].predicate() != Predicate::Ne);
  case G_FADD:
  case G_FSUB:
  case G_FMUL:
  case G_FMA:
  case G_FMINNUM_IEEE:
  case G_FMAXNUM_IEEE:
  case G_FMINIMUM:
  case G_FMAXIMUM:
  case G_FCANONICALIZE:
  case G_FCEIL:
  case G_FFLOOR:
  case G_INTRINSIC_TRUNC:
  case G_INTRINSIC_ROUNDEVEN:
  case G_FPEXT:
  case G_FPTRUNC:
  case G_FCMP:
    return target.has(Feature::ScalarFloat) && type.isScalar() && type.bits() <= 32 &&
           function.type(inst.uses().back().value()).bits() <= 32;
  case G_SITOFP:
  case G_UITOFP:
    return target.has(Feature::ScalarFloat) && type == s32;
  case G_AMDGPU_S_BUFFER_LOAD_UBYTE:
  case G_AMDGPU_S_BUFFER_LOAD_SBYTE:
  case G_AMDGPU_S_BUFFER_LOAD_USHORT:
  case G_AMDGPU_S_BUFFER_LOAD_SSHORT:
    return target.atLeast(Generation::Gfx12);
  case G_LOAD:
  case G_ZEXTLOAD:
  case G_SEXTLOAD:
    return isScalarLoad(target, function.memory(inst));
  case G_INTRINSIC:
    return has(inst.intrinsic(), IntrinsicFlag::Uniform) ||
           inst.isIntrinsic(Intrinsic::SBufferLoad);
  default:
    return false;
  }
}

} // namespace swell
