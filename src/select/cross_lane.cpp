#include "select/cross_lane.h"

#include "mir/lane_moves.h"
#include "select/boolean.h"
#include "select/lane_shuffles.h"
#include "select/regroup.h"
#include "select/system.h"
#include "target/inline_constants.h"
#include "target/intrinsics.h"

namespace swell::selection {

using enum Opcode;

void selectBallot(Emitter& isel, const Inst& inst) {
  Value result = inst.result();
  unsigned dwords = isel.target.laneMaskDwords();
  if (isel.type(inst.isIntrinsic(Intrinsic::InverseBallot) ? inst.source(1) : result).dwords() <
      dwords)
    fail(inst.location, "{} needs a mask of {} bits at this wave size", info(inst.intrinsic()).name,
         32 * dwords);
  if (inst.isIntrinsic(Intrinsic::InverseBallot)) {
    Operand bits = isel.inBank(inst[2].part(0, dwords), Bank::Sgpr);
    return isel.define(result, isel.builder.emit(isel.forWave(S_MOV_B32, S_MOV_B64),
                                                 {isel.newValue(1, Bank::Vcc)}, {bits})[0]);
  }
  Operand mask;
  if (inst.isIntrinsic(Intrinsic::Ballot)) {
    mask = activeLanes(isel, inst.source(1));
  } else {
    auto predicate = static_cast<Predicate>(isel.constantArgument(inst, 2));
    bool isInteger = predicate >= Predicate::Eq && predicate <= Predicate::Sle;
    if (inst.isIntrinsic(Intrinsic::Icmp) ? !isInteger : predicate > Predicate::True)
      fail(inst.location, "{} has no predicate {}", info(inst.intrinsic()).name,
           isel.constantArgument(inst, 2));
    Type compared = isel.type(inst.source(1));
    Operand sources[] = {inst[2], inst[3]};
    if (compared.bits() < 32 && compared != s16) {
      bool isSigned = predicate >= Predicate::Sgt;
      for (Operand& source : sources)
        source = compared == s1
                     ? isel.emit(V_CNDMASK_B32_e64, {imm(0), imm(isSigned ? -1 : 1), source})
                     : extended(isel, source.value(), isSigned);
      compared = s32;
    }
    mask = vectorCompare(isel, predicate, sources[0], sources[1], compared);
  }
  Value bits = isel.builder.emit(COPY, {isel.newValue(dwords, Bank::Sgpr)}, {mask}).result();
  isel.defineAs(result, {bits, imm(0)});
}

/// Wider values move a dword at a time.
void selectLaneMove(Emitter& isel, const Inst& inst) {
  Value result = inst.result();
  if (isel.type(result) == s1)
    isel.cannotSelect(inst);
  auto constant = [&](unsigned position) { return imm(isel.constantArgument(inst, position)); };
  // The lane select has no room for a literal, and only its low bits count.
  auto lane = [&](unsigned position) {
    Operand index = isel.piece(inst.source(position + 1));
    return index.isImmediate() ? imm(index.payload % isel.target.waveSize()) : index;
  };
  Pieces parts;
  for (unsigned i = 0; i < isel.type(result).dwords(); ++i) {
    auto dword = [&](unsigned position) { return isel.piece(inst.source(position + 1), i); };
    Operand source = dword(0);
    switch (inst.intrinsic()) {
    case Intrinsic::Readfirstlane:
      parts.push_back(isel.bankOf(source) == Bank::Sgpr ? source
                                                        : isel.emit(V_READFIRSTLANE_B32, {source}));
      break;
    case Intrinsic::Readlane:
      parts.push_back(isel.bankOf(source) == Bank::Sgpr
                          ? source
                          : isel.emit(V_READLANE_B32, {source, lane(1)}));
      break;
    case Intrinsic::Writelane: {
      // With one slot on the constant bus, a second SGPR can only be M0.
      Operand index = lane(1);
      if (!source.isImmediate() || !isInlineConstant(source.payload, OperandType::I32, isel.target))
        source = isel.inBank(source, Bank::Sgpr);
      if (isel.target.constantBusLimit() > 1 || source.isImmediate() || index.isImmediate()) {
        parts.push_back(isel.emit(V_WRITELANE_B32, {source, index, dword(2)}));
        break;
      }
      Operand old = isel.inBank(dword(2), Bank::Vgpr);
      isel.emitInto(S_MOV_B32, {physical(reg::kM0)}, {index});
      parts.push_back(isel.builder.emit(V_WRITELANE_B32, {isel.newValue(1, Bank::Vgpr)},
                                        {source, physical(reg::kM0), old})[0]);
      resetM0(isel);
    } break;
    case Intrinsic::MovDpp:
      parts.push_back(isel.emit(
          V_MOV_B32_dpp, {source, source, constant(1), constant(2), constant(3), constant(4)}));
      break;
    case Intrinsic::UpdateDpp:
      if (isel.function.optimizing() && dppWritesAllLanes(isel.function, inst))
        source = {};
      parts.push_back(isel.emit(
          V_MOV_B32_dpp, {source, dword(1), constant(2), constant(3), constant(4), constant(5)}));
      break;
    case Intrinsic::MovDpp8:
      parts.push_back(isel.emit(V_MOV_B32_dpp8, {source, source, constant(1), imm(0)}));
      break;
    case Intrinsic::Permlane16:
    case Intrinsic::Permlanex16: {
      // The first two op_sel bits are `fi` and `bound_ctrl`.
      Operand data = isel.inBank(dword(1), Bank::Vgpr);
      Operand low = isel.piece(inst.source(3));
      data.flags.set(OperandFlag::OpSel, isel.constantArgument(inst, 4));
      low.flags.set(OperandFlag::OpSel, isel.constantArgument(inst, 5));
      parts.push_back(isel.emit(inst.isIntrinsic(Intrinsic::Permlane16) ? V_PERMLANE16_B32_e64
                                                                        : V_PERMLANEX16_B32_e64,
                                {data, low, inst.source(4), source}));
      break;
    }
    case Intrinsic::Permlane64:
      parts.push_back(isel.target.waveSize() == 32 ? source
                                                   : isel.emit(V_PERMLANE64_B32, {source}));
      break;
    case Intrinsic::SetInactive:
      parts.push_back(isel.builder.emit(
          SET_INACTIVE, {isel.newValue(1, Bank::Vgpr)},
          {isel.inBank(source, Bank::Vgpr), isel.inBank(dword(1), Bank::Vgpr)})[0]);
      break;
    case Intrinsic::StrictWwm:
    case Intrinsic::Wwm:
      parts.push_back(isel.builder.emit(STRICT_WWM, {isel.newValue(1, Bank::Vgpr)},
                                        {isel.inBank(source, Bank::Vgpr)})[0]);
      break;
    case Intrinsic::DsSwizzle:
      parts.push_back(isel.emit(DS_SWIZZLE_B32,
                                {source, imm(isel.constantArgument(inst, 1) & 0xffff), imm(0)}));
      break;
    case Intrinsic::DsPermute:
      parts.push_back(isel.emit(DS_PERMUTE_B32, {inst[2], dword(1), imm(0)}));
      break;
    default: {
      Value moved = matchButterfly(isel, inst.source(1), dword(1));
      parts.push_back(moved ? moved : isel.emit(DS_BPERMUTE_B32, {inst[2], dword(1), imm(0)}));
    } break;
    }
  }
  isel.defineAs(result, parts);
}

} // namespace swell::selection
