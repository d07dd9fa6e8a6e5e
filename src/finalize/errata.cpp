// Errata of single instructions. Each instruction that the hardware would get wrong becomes one
// that it gets right, or is refused. Most can come only from inline assembly or from MIR text.
// Before: waits are in place. Hazards are fixed afterwards, so this may add any ALU instruction.
#include "finalize/passes.h"

#include "analysis/register_access.h"
#include "asm/assembly_syntax.h"
#include "finalize/wait.h"
#include "target/inline_constants.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

class ErrataAvoider {
public:
  explicit ErrataAvoider(Function& function)
      : function_(function), target_(function.target), builder_(function) {}

  void run() {
    for (BlockId block : function_.blocks.ids()) {
      // Every instruction is looked at while the block is whole.
      if (std::ranges::count_if(function_[block].insts, [&](InstId id) {
            return remedyFor(function_[id]) != nullptr;
          }) == 0)
        continue;
      for (InstId id : builder_.rewrite(block)) {
        builder_.location = function_[id].location;
        if (Rewrite rewrite = remedyFor(function_[id]))
          (this->*rewrite)(id);
        else
          builder_.append(id);
      }
    }
  }

private:
  /// Appends the instruction, changed as it must be, with whatever must surround it.
  using Rewrite = void (ErrataAvoider::*)(InstId);

  /// Null if the instruction is safe. Throws if there is no remedy.
  Rewrite remedyFor(const Inst& inst) {
    const OpcodeInfo& row = info(inst.opcode);
    if (row.flags.has(OpcodeFlag::Valu))
      return remedyForVector(inst);
    if (row.format == Format::Flat || row.format == Format::Scratch)
      refuseBadOffset(inst);
    if (row.format == Format::Mimg && hasPaddedData(inst))
      return &ErrataAvoider::dropPadding;
    if (inst.opcode == S_INST_PREFETCH && target_.has(Feature::Gfx10_1Bugs))
      refuse(inst, "can hang", "leave it out");
    constexpr unsigned kDeallocateVgprs = 3;
    if (inst.opcode == S_SENDMSG && inst[0] == imm(kDeallocateVgprs) &&
        target_.atLeast(Generation::Gfx11))
      return &ErrataAvoider::precedeWithNop;
    return nullptr;
  }

  Rewrite remedyForVector(const Inst& inst) {
    if (isDpp(info(inst.opcode).variant) && dppSource(inst.opcode, target_) != OperandRole::Src0)
      refuse(inst, "applies DPP to its second source, where the manual says the first",
             "move the lanes with v_mov_b32_dpp");
    switch (inst.opcode) {
    case V_PK_ADD_F32:
    case V_PK_MUL_F32:
    case V_PK_FMA_F32:
      if (target_.has(Feature::PackedF32OpSelBug) && !inst[1].has(OperandFlag::OpSel) &&
          inst[2].has(OperandFlag::OpSel))
        return &ErrataAvoider::commute;
      break;
    case V_LSHLREV_B64_e64:
    case V_LSHRREV_B64_e64:
    case V_ASHRREV_I64_e64:
      if (target_.has(Feature::Shift64HighRegisterBug) && mayBeLastVgpr(inst[1]))
        return &ErrataAvoider::moveShiftAmount;
      break;
    case V_MAD_U64_U32_e64:
    case V_MAD_I64_I32_e64:
      // Where only the low half of the sum is wanted, the addend's high half may be anything.
      if (target_.has(Feature::MadIntraForwardingBug) &&
          std::ranges::any_of(inst.uses(), [&](Operand use) {
            return isVgpr(use) && overlaps(use.reg(), 1, inst[0].reg(), 2);
          }))
        refuse(inst, "is unreliable when its result overlaps a source",
               "give the result other registers");
      break;
    case V_CVT_F32_FP8_e32:
    case V_CVT_F32_BF8_e32:
      if (target_.has(Feature::CvtFp8Vop1Bug))
        return &ErrataAvoider::selectByteWithSdwa;
      break;
    case V_S_EXP_F16_e64:
    case V_S_LOG_F16_e64:
    case V_S_RCP_F16_e64:
    case V_S_RSQ_F16_e64:
    case V_S_SQRT_F16_e64:
      if (inst[1].isImmediate() && isInlineConstant(inst[1].payload, OperandType::F16))
        return &ErrataAvoider::moveConstantToSgpr;
      break;
    default:
      break;
    }
    if (target_.runsInTwoPasses() && overwrittenMask(inst) != reg::kNone)
      return &ErrataAvoider::copyOverwrittenSources;
    return nullptr;
  }

  [[noreturn]] void refuse(const Inst& inst, std::string_view fault,
                           std::string_view remedy) const {
    fail(inst.location, "on {}, {} {}; {}", target_.processor->name, mnemonic(inst.opcode, target_),
         fault, remedy);
  }

  Register spareSgprs(const Inst& inst) const {
    if (function_.info.spareSgprPair == reg::kNone)
      refuse(inst, "needs a source copied, and the function has no spare SGPRs",
             "copy the source to an SGPR that the instruction does not write");
    return function_.info.spareSgprPair;
  }

  static uint32_t field(const Inst& inst, OperandRole role) {
    int index = operandIndex(inst.opcode, role);
    return index < 0 ? 0 : inst[index].payload;
  }

  void refuseBadOffset(const Inst& inst) const {
    auto offset = static_cast<int32_t>(field(inst, OperandRole::Offset));
    auto has = [&](OperandRole role) { return operandIndex(inst.opcode, role) >= 0; };
    constexpr std::string_view kRemedy = "add the offset to the address";
    if (info(inst.opcode).format == Format::Flat) {
      if (offset != 0 && target_.has(Feature::Gfx10_1Bugs))
        refuse(inst, "ignores its offset in global memory", kRemedy);
    } else if (offset < 0) {
      if (target_.has(Feature::NegativeScratchOffsetBug) && has(OperandRole::Saddr))
        refuse(inst, "faults on a negative offset from an SGPR", kRemedy);
      if (target_.has(Feature::Gfx10_1Bugs) && has(OperandRole::Vaddr) && offset % 4 != 0)
        refuse(inst, "mishandles a negative offset that is not a multiple of 4", kRemedy);
    }
  }

  unsigned encodedDataDwords(const Inst& inst) const {
    return imageDataDwords(inst.opcode, field(inst, OperandRole::Dmask), true, target_);
  }

  /// Was its data given all the VGPRs that the hardware takes it to have? See `imageDataSpan`.
  bool hasPaddedData(const Inst& inst) const {
    return field(inst, OperandRole::D16) != 0 && field(inst, OperandRole::Tfe) == 0 &&
           inst[0].dwords > encodedDataDwords(inst) &&
           inst[0].dwords == imageDataSpan(inst.opcode, field(inst, OperandRole::Dmask), target_);
  }

  void dropPadding(InstId id) {
    function_[id][0].dwords = encodedDataDwords(function_[id]);
    builder_.append(id);
  }

  void precedeWithNop(InstId id) {
    const std::vector<InstId>& done = function_[builder_.block].insts;
    if (done.empty() || function_[done.back()].opcode != S_NOP)
      builder_.emit(S_NOP, {}, {imm(0)});
    builder_.append(id);
  }

  /// op_sel:[0,1] becomes op_sel:[1,0]. Each source takes its modifiers with it.
  void commute(InstId id) {
    std::swap(function_[id][1], function_[id][2]);
    builder_.append(id);
  }

  void selectByteWithSdwa(InstId id) {
    const Inst& inst = function_[id];
    if (!inst[1].isRegister())
      refuse(inst, "is unreliable in its 32-bit encoding", "put the source in a register");
    builder_.emit(withVariant(inst.opcode, Variant::Sdwa), inst.defs(),
                  {inst[1], imm(sdwa::kByte0)}, inst.flags);
  }

  /// These take a literal but no inline constant, and the encoder would choose the latter.
  void moveConstantToSgpr(InstId id) {
    Operand& source = function_[id][1];
    Operand spare = physical(spareSgprs(function_[id]));
    builder_.emit(S_MOV_B32, {spare}, {source.withoutModifiers()});
    source = spare.with(source.flags);
    builder_.append(id);
  }

  /// VGPRs are allocated in eights, so it is the last of eight, and the function names none higher.
  bool mayBeLastVgpr(Operand operand) {
    constexpr unsigned kGranule = 8;
    if (!isVgpr(operand) || (operand.reg() - reg::kVgpr0) % kGranule != kGranule - 1)
      return false;
    if (endOfVgprs_ == 0)
      findEndOfVgprs();
    return operand.reg() + 1u >= endOfVgprs_;
  }

  void findEndOfVgprs() {
    for (const Block& block : function_.blocks)
      for (InstId id : block.insts)
        for (Operand operand : function_[id].operands())
          if (isVgpr(operand) && operand.reg() < reg::kAgpr0)
            endOfVgprs_ = std::max<unsigned>(endOfVgprs_, operand.reg() + operand.dwords);
  }

  void moveShiftAmount(InstId id) {
    Inst& shift = function_[id];
    Register result = shift[0].reg();
    Register amount = shift[1].reg();
    if (!shift[2].isRegister() || shift[2].reg() != result) {
      builder_.emit(V_MOV_B32_e32, {physical(result)}, {shift[1]});
      shift[1] = physical(result);
      return builder_.append(id);
    }
    // A shift in place borrows a low register, or a pair if the amount is half of what is shifted.
    bool isInside = amount == result + 1;
    Register borrowed = reg::vgpr(result == reg::kVgpr0 ? 2 : 0);
    auto exchange = [&] {
      for (unsigned i = isInside ? 0 : 1; i < 2; ++i) {
        Operand low = physical(borrowed + i);
        Operand high = physical(amount - 1 + i);
        builder_.emit(V_SWAP_B32, {low, high}, {high, low});
      }
    };
    // A load may be on its way to what is borrowed.
    Wait loads;
    loads.need(Loads, 0);
    loads.need(Lds, 0);
    emitWait(builder_, loads);
    exchange();
    shift[1] = physical(borrowed + 1);
    if (isInside)
      shift[0] = shift[2] = physical(borrowed, 2);
    builder_.append(id);
    exchange();
  }

  /// The sources that both passes read whole: all but a lane mask, of which each reads its own
  /// half.
  template <class Visit>
  static void forEachScalarData(const Inst& inst, Visit visit) {
    std::span<const OperandInfo> table = operandInfo(inst.opcode);
    for (size_t i = inst.defCount; i < table.size(); ++i)
      if (inst[i].isRegister() && inst[i].reg() <= reg::kExecHi && inst[i].reg() != reg::kNull &&
          table[i].operandClass != OperandClass::LaneMask)
        visit(inst[i]);
  }

  /// The lane mask that the instruction writes over one of its own sources, if any.
  static Register overwrittenMask(const Inst& inst) {
    Register found = reg::kNone;
    forEachScalarData(inst, [&](Operand source) {
      forEachWrite(inst, [&](Register first, unsigned dwords) {
        if (dwords == 2 && overlaps(first, dwords, source.reg(), source.dwords))
          found = first;
      });
    });
    return found;
  }

  void copyOverwrittenSources(InstId id) {
    Inst& inst = function_[id];
    Register mask = overwrittenMask(inst);
    Register spare = spareSgprs(inst);
    if (reads(inst, spare, 2) || writes(inst, spare, 2))
      refuse(inst, "must not overwrite a scalar source in wave64", "give the result other SGPRs");
    builder_.emit(S_MOV_B64, {physical(spare, 2)}, {physical(mask, 2)});
    // The carry in moves too, so that the constant bus has no more to carry than before.
    for (Operand& source : inst.uses())
      if (source.isRegister() && !source.has(OperandFlag::Implicit) &&
          !source.has(OperandFlag::ImplicitDef) && overlaps(mask, 2, source.reg(), source.dwords))
        source.payload += spare - mask;
    builder_.append(id);
  }

  Function& function_;
  const Subtarget& target_;
  Builder builder_;
  unsigned endOfVgprs_ = 0; ///< Found when it is first wanted.
};

} // namespace

void avoidErrata(Function& function) {
  ErrataAvoider(function).run();
}

} // namespace swell
