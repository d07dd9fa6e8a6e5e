// The selector's walk: the choice of a family for each instruction, phis and branches.
#include "select/select.h"

#include "mir/buffer_access.h"
#include "mir/cfg.h"
#include "mir/dead_code.h"
#include "mir/frame.h"
#include "select/bitwise.h"
#include "select/boolean.h"
#include "select/buffer.h"
#include "select/calls.h"
#include "select/elements.h"
#include "select/float.h"
#include "select/integer.h"
#include "select/intrinsics.h"
#include "select/memory.h"
#include "select/regroup.h"
#include "select/scalar_float.h"
#include "select/scalar_memory.h"
#include "select/scratch.h"
#include "select/system.h"

#include <algorithm>

namespace swell::selection {

using enum Opcode;

static void createPhis(OperandFormer& isel, std::span<const InstId> genericPhis) {
  for (InstId id : genericPhis) {
    const Inst& phi = isel.function[id];
    Bank bank = isel.type(phi.result()) == s1 ? Bank::Vcc : isel.function.bank(phi.result());
    isel.builder.location = phi.location;
    Pieces parts;
    for (unsigned i = 0; i < isel.type(phi.result()).dwords(); ++i)
      parts.push_back(isel.builder.emit(PHI, {isel.newValue(1, bank)}, phi.uses())[0]);
    isel.defineAs(phi.result(), parts);
  }
}

/// A constant stays in the phi, and is written on the edge.
static void completePhis(OperandFormer& isel, std::span<const InstId> genericPhis) {
  for (InstId id : genericPhis) {
    const Inst& generic = isel.function[id];
    isel.builder.location = generic.location;
    for (unsigned dword = 0; dword < isel.pieceCount(generic[0]); ++dword) {
      Inst& phi = isel.function.def(isel.piece(generic[0], dword).value());
      Bank bank = isel.function.bank(phi.result());
      for (unsigned i = 1; i < phi.operandCount; i += 2) {
        phi[i] = isel.piece(generic[i], dword);
        if (bank != Bank::Vcc && !phi[i].isNone() && !phi[i].isConstant() &&
            (phi[i].isRegister() || isel.bankOf(phi[i]) != bank))
          isel.builder.atEndOf(phi[i + 1].block(), [&] { phi[i] = isel.copyPiece(phi[i], bank); });
      }
    }
  }
}

static void selectBranch(Emitter& isel, const Inst& inst) {
  Value condition = inst.source(0);
  if (isel.isScalar(condition)) {
    isel.builder.emit(setScc(isel, condition) ? S_CBRANCH_SCC1 : S_CBRANCH_SCC0, {}, {inst[1]});
    return;
  }
  isel.builder.emit(SI_NON_UNIFORM_BRCOND_PSEUDO, {}, {isel.laneMask(condition), inst[1]});
}

static void select(Emitter& isel, const Inst& inst) {
  if (isel.target.has(Feature::ScalarFloat) && selectScalarFloat(isel, inst))
    return;
  switch (inst.opcode) {
  case G_CONSTANT:
  case G_IMPLICIT_DEF:
    return selectConstant(isel, inst);
  case G_BITCAST:
  case G_PTRTOINT:
  case G_INTTOPTR:
  case G_FREEZE:
  case COPY:
  case G_ASSERT_SEXT:
  case G_ASSERT_ZEXT:
  case G_ASSERT_ALIGN:
  case G_CONSTANT_FOLD_BARRIER:
  case G_AMDGPU_READANYLANE:
  case G_AMDGPU_COPY_SCC_VCC:
  case G_AMDGPU_COPY_VCC_SCC:
    return selectCopy(isel, inst);
  case G_MERGE_VALUES:
  case G_BUILD_VECTOR:
  case G_BUILD_VECTOR_TRUNC:
  case G_CONCAT_VECTORS:
  case G_INSERT:
    return selectMerge(isel, inst);
  case G_UNMERGE_VALUES:
  case G_EXTRACT:
    return selectUnmerge(isel, inst);
  case G_TRUNC:
    return selectTruncate(isel, inst);
  case G_ANYEXT:
  case G_ZEXT:
  case G_SEXT:
  case G_SEXT_INREG:
    return selectExtend(isel, inst);
  case G_EXTRACT_VECTOR_ELT:
    return selectExtractElement(isel, inst);
  case G_INSERT_VECTOR_ELT:
    return selectInsertElement(isel, inst);

  case G_ADD:
    return selectAdd(isel, inst);
  case G_SUB:
    return selectSubtract(isel, inst);
  case G_MUL:
  case G_AMDGPU_S_MUL_U64_U32:
  case G_AMDGPU_S_MUL_I64_I32:
    return selectMultiply(isel, inst);
  case G_UMULH:
  case G_SMULH:
    return selectMultiplyHigh(isel, inst);
  case G_AMDGPU_MAD_U64_U32:
  case G_AMDGPU_MAD_I64_I32:
    return selectWideMultiplyAdd(isel, inst);
  case G_UADDO:
  case G_USUBO:
  case G_UADDE:
  case G_USUBE:
    return selectCarry(isel, inst);
  case G_SADDO:
  case G_SSUBO:
  case G_SADDE:
  case G_SSUBE:
    return selectSignedCarry(isel, inst);
  case G_PTR_ADD:
    return selectPointerAdd(isel, inst);
  case G_SMIN:
  case G_SMAX:
  case G_UMIN:
  case G_UMAX:
    return selectMinMax(isel, inst);
  case G_ABS:
    return selectAbsolute(isel, inst);
  case G_UADDSAT:
  case G_SADDSAT:
  case G_USUBSAT:
  case G_SSUBSAT:
    return selectSaturating(isel, inst);

  case G_AND:
  case G_OR:
  case G_XOR:
  case G_PTRMASK:
    return isel.type(inst.result()) == s1 ? selectMaskLogic(isel, inst) : selectLogic(isel, inst);
  case G_SHL:
  case G_LSHR:
  case G_ASHR:
    return selectShift(isel, inst);
  case G_UBFX:
  case G_SBFX:
    return selectBitfield(isel, inst);
  case G_CTPOP:
  case G_CTLZ_ZERO_UNDEF:
  case G_CTTZ_ZERO_UNDEF:
  case G_AMDGPU_FFBH_U32:
  case G_AMDGPU_FFBL_B32:
    return selectBitCount(isel, inst);
  case G_BSWAP:
  case G_BITREVERSE:
  case G_FSHR:
    return selectBitOrder(isel, inst);

  case G_ICMP:
  case G_FCMP:
    return selectCompare(isel, inst);
  case G_SELECT:
    return selectSelect(isel, inst);

  case G_FADD:
  case G_FSUB:
  case G_STRICT_FADD:
  case G_STRICT_FSUB:
    return selectFloatAdd(isel, inst);
  case G_FMINNUM:
  case G_FMAXNUM:
  case G_FMINNUM_IEEE:
  case G_FMAXNUM_IEEE:
    return selectFloatMinMax(isel, inst);
  case G_FNEG:
  case G_FABS:
    return selectFloatSign(isel, inst);
  case G_FPEXT:
  case G_FPTRUNC:
  case G_FPTOSI:
  case G_FPTOUI:
  case G_SITOFP:
  case G_UITOFP:
    return selectConversion(isel, inst);

  case G_LOAD:
  case G_ZEXTLOAD:
  case G_SEXTLOAD:
    return isel.isScalar(inst.result()) ? selectScalarLoad(isel, inst) : selectLoad(isel, inst);
  case G_STORE:
    return selectStore(isel, inst);
  case G_PREFETCH:
  case LIFETIME_START:
  case LIFETIME_END:
    return; // Only a hint.
  case G_FENCE:
    isel.builder.emit(ATOMIC_FENCE, {}, {}).memory = inst.memory;
    return;

  case G_BR:
    isel.builder.emit(S_BRANCH, {}, inst.uses());
    return;
  case G_BRCOND:
    return selectBranch(isel, inst);
  case G_SI_CALL:
    return selectCall(isel, inst);
  case INLINEASM:
    return selectInlineAssembly(isel, inst);
  case G_GLOBAL_VALUE:
    return selectGlobalAddress(isel, inst);
  case G_FRAME_INDEX:
  case G_AMDGPU_WAVE_ADDRESS:
  case G_DYN_STACKALLOC:
  case G_STACKSAVE:
  case G_STACKRESTORE:
    return selectStack(isel, inst);
  case G_TRAP:
  case G_DEBUGTRAP:
    return selectTrap(isel, inst);
  case G_READCYCLECOUNTER:
  case G_READSTEADYCOUNTER:
    return selectClock(isel, inst);
  default:
    break;
  }
  if (!inst.is(OpcodeFlag::Generic))
    return keepInstruction(isel, inst);
  if (std::optional<BufferAccess> access = bufferAccess(isel.function, inst))
    return inst.memory ? selectBuffer(isel, inst, *access) : isel.cannotSelect(inst);
  if (inst.opcode == G_INTRINSIC)
    return selectIntrinsic(isel, inst);
  inst.memory ? selectAtomic(isel, inst) : selectFloat(isel, inst);
}

} // namespace swell::selection

void swell::selectInstructions(Function& function) {
  using namespace selection;
  Emitter isel(function);
  IndexedVector<BlockId, std::vector<InstId>> genericPhis(function.blocks.size());
  layOutFrame(function);
  // The allocator alone decides what goes in AGPRs.
  for (ValueInfo& value : function.values)
    if (value.bank == Bank::Agpr)
      value.bank = Bank::Vgpr;
  for (Value value : function.pooledValues())
    if (isel.useCounts[value] > 0)
      selectConstant(isel, function.def(value));
  for (BlockId block : function.blocks.ids()) {
    std::span<const InstId> blockPhis = phis(function, block);
    genericPhis[block].assign(blockPhis.begin(), blockPhis.end());
    std::vector<InstId> insts = isel.builder.rewrite(block);
    isel.inScc = {};
    createPhis(isel, genericPhis[block]);
    if (block.index == 0)
      resetM0(isel);
    for (InstId id : std::span(insts).subspan(genericPhis[block].size())) {
      isel.builder.location = function[id].location;
      select(isel, function[id]);
      isel.lastSelected = &function[id];
    }
  }
  for (BlockId block : function.blocks.ids())
    completePhis(isel, genericPhis[block]);
  removeDeadCode(function);
}
