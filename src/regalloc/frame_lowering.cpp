#include "regalloc/frame_lowering.h"

#include "analysis/register_access.h"
#include "mir/cfg.h"
#include "mir/frame.h"
#include "regalloc/parallel_copy.h"
#include "regalloc/regalloc.h"
#include "regalloc/scratch_setup.h"
#include "regalloc/spill_slots.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

class FrameLowering {
public:
  FrameLowering(Function& function, const RegisterRules& rules, const FramePlan& plan)
      : function_(function), rules_(rules), plan_(plan), builder_(function),
        registers_(frameRegisters(function)) {
    FunctionInfo& info = function.info;
    for (Register vgpr : plan.laneRegisters)
      if (!rules.keptByCalls.vector.has(vgpr - reg::kVgpr0))
        exposedLanes_.push_back(vgpr);
    firstSlot_ = info.frameBytes;
    firstExposed_ = firstSlot_ + 4 * (plan.slotCounts.vector - info.agprCount);
    firstSave_ = firstExposed_ + 4 * exposedLanes_.size();
    size_ = firstSave_ +
            (info.isEntry() ? 0 : 4 * (plan.saved.vector.count() + plan.laneRegisters.size()));
    if (info.hasCalls() || info.hasDynamicAlloca)
      size_ = alignUp(size_, kStackAlignment);
    if (registers_.alignment > kStackAlignment)
      size_ = alignUp(size_, kStackAlignment) + registers_.alignment;
  }

  void run() {
    if (function_.info.scratchResource != reg::kNone)
      for (const Block& block : function_.blocks)
        for (InstId id : block.insts)
          if (info(function_[id].opcode).format == Format::Mubuf && function_[id].memory)
            accessesScratch_ |= function_.memory(function_[id]).space == AddressSpace::Private;
    for (BlockId block : function_.blocks.ids())
      for (InstId id : builder_.rewrite(block))
        lower(id);
    function_.info.frameBytes = size_ + outgoingBytes_;
  }

private:
  struct ScratchAccess {
    InstId inst;
    bool saves = false;
    Register first = 0;
    Register base = 0;
    uint32_t offset = 0;
    unsigned dwords = 0;
  };

  void lower(InstId id) {
    Inst& inst = function_[id];
    builder_.location = inst.location;
    if (inst.operandCount > info(inst.opcode).operandCount && inst.opcode != INLINEASM)
      inst.operandCount =
          std::remove(inst.operandData, inst.operandData + inst.operandCount, Operand()) -
          inst.operandData;
    switch (inst.opcode) {
    case ADJCALLSTACKUP:
      outgoingBytes_ = std::max<uint32_t>(outgoingBytes_, inst[0].immediate());
      return;
    case IMPLICIT_DEF:
    case ADJCALLSTACKDOWN:
      return;
    case ENTRY:
      return emitPrologue();
    case SPILL_SAVE:
    case SPILL_RESTORE: {
      uint32_t slot = plan_.slots[Unit(inst[1].payload)];
      if (reg::isVector(inst[0].reg()))
        return accessSlot(inst.opcode == SPILL_SAVE, inst[0].reg(), slot);
      return accessLane(inst.opcode == SPILL_SAVE, inst[0].reg(), slot);
    }
    case SI_PC_ADD_REL_OFFSET:
      return emitRelativeAddress(inst[0], function_.symbols[inst[1].symbol()]);
    case INDEXED_READ:
    case INDEXED_WRITE:
      return emitIndexedMove(inst);
    case INLINEASM:
      checkScratchResource(inst);
      break;
    case V_PK_ADD_F32:
    case V_PK_MUL_F32:
    case V_PK_FMA_F32:
      std::ranges::for_each(inst.uses(), widenBroadcast);
      break;
    case SI_CALL:
      return emitCall(id);
    case END_WAVE:
      builder_.emit(S_ENDPGM, {}, {imm(0)});
      return;
    case SI_RETURN:
      if (function_.info.isEntry() && !function_.signature.results.empty()) {
        inst.opcode = SI_RETURN_TO_EPILOG;
        break;
      }
      if (function_.info.isEntry()) {
        builder_.emit(S_ENDPGM, {}, {imm(0)});
        return;
      }
      emitEpilogue(inst);
      inst.opcode = S_SETPC_B64_return;
      break;
    default:
      if (info(inst.opcode).format == Format::Mimg)
        joinAddresses(inst);
      break;
    }
    builder_.append(id);
  }

  /// The move names the tuple too, for the waits and the hazards. GFX9 has no v_movrel, but a mode
  /// in which each VALU instruction adds M0 to some of its operands.
  void emitIndexedMove(const Inst& inst) {
    constexpr unsigned kIndexesSource = 1;
    constexpr unsigned kIndexesResult = 8;
    bool isRead = inst.opcode == INDEXED_READ;
    Operand base = inst[1].part(inst[2].payload);
    SmallVector<Operand, 5> operands = {isRead ? inst[0] : base, isRead ? base : inst[3],
                                        implicitUse(inst[1])};
    if (!isRead)
      operands.push_back(implicitDef(inst[0]));
    std::span<const Operand> all = operands;
    if (function_.target.has(Feature::MoveRelative)) {
      builder_.emit(isRead ? V_MOVRELS_B32_e32 : V_MOVRELD_B32_e32, all.first(isRead),
                    all.subspan(isRead));
      return;
    }
    Operand m0 = physical(reg::kM0);
    builder_.emit(S_SET_GPR_IDX_ON, {},
                  {m0, imm(isRead ? kIndexesSource : kIndexesResult), implicitDef(m0)},
                  InstFlag::BundledWithNext);
    builder_.emit(V_MOV_B32_e32, all.first(1), all.subspan(1), InstFlag::BundledWithNext);
    builder_.emit(S_SET_GPR_IDX_OFF, {}, {});
  }

  /// Names the pair that the dword is in, and picks it out for both lanes.
  static void widenBroadcast(Operand& source) {
    if (!isVgpr(source) || source.dwords != 1)
      return;
    bool isHigh = source.reg() % 2 != 0;
    source = physical(source.reg() - isHigh, 2).with(source.flags);
    source.flags.set(OperandFlag::OpSel, isHigh);
    source.flags.set(OperandFlag::OpSelHi, isHigh);
  }

  /// An image's addresses that turn out to be consecutive need no NSA dword.
  static void joinAddresses(Inst& inst) {
    std::span<Operand> addresses = inst.operands().subspan(info(inst.opcode).operandCount);
    unsigned dwords = 0;
    for (Operand address : addresses) {
      if (address.reg() != addresses[0].reg() + dwords)
        return;
      dwords += address.dwords;
    }
    addresses[0].dwords = dwords;
    inst.operandCount -= addresses.size() - 1;
  }

  /// The relocations count from their own literals, 4 and 12 bytes past the first addition.
  void emitRelativeAddress(Operand result, Symbol symbol) {
    Relocation high =
        symbol.relocation == Relocation::Rel32Lo ? Relocation::Rel32Hi : Relocation::GotPcRel32Hi;
    builder_.emit(S_GETPC_B64, {result}, {}, InstFlag::BundledWithNext);
    // GFX12 reads 48 bits of the program counter, and does not extend their sign.
    if (function_.target.atLeast(Generation::Gfx12)) {
      builder_.emit(S_SEXT_I32_I16, {result.part(1)}, {result.part(1)}, InstFlag::BundledWithNext);
      symbol.offset += 4;
    }
    builder_.emit(S_ADD_U32, {result.part(0)},
                  {result.part(0),
                   function_.symbols.add({symbol.global, symbol.relocation, symbol.offset + 4})},
                  InstFlag::BundledWithNext);
    builder_.emit(
        S_ADDC_U32, {result.part(1)},
        {result.part(1), function_.symbols.add({symbol.global, high, symbol.offset + 12})});
  }

  /// A callee finds the descriptor of buffer scratch in s[0:3].
  void emitCall(InstId id) {
    accessWholeVgprs(true, exposedLanes_, registers_.base, firstExposed_);
    Register resource = function_.info.scratchResource;
    for (unsigned i = 0; resource != reg::kNone && resource != reg::sgpr(0) && i < 4; i += 2)
      builder_.emit(S_MOV_B64, {physical(reg::sgpr(i), 2)}, {physical(resource + i, 2)});
    builder_.append(id);
    accessWholeVgprs(false, exposedLanes_, registers_.base, firstExposed_);
  }

  /// The first slots are AGPRs.
  void accessSlot(bool saves, Register r, unsigned slot) {
    unsigned agprs = function_.info.agprCount;
    auto move = [&](Register home, Register other) {
      Operand to = physical(saves ? home : other);
      Operand from = physical(saves ? other : home);
      builder_.emit(vectorMove(to, from), {to}, {from});
    };
    if (r >= reg::kAgpr0 && !function_.target.has(Feature::Gfx90aInsts)) {
      if (saves)
        move(plan_.spareVgpr, r);
      accessSlot(saves, plan_.spareVgpr, slot);
      if (!saves)
        move(plan_.spareVgpr, r);
    } else if (slot < agprs) {
      move(reg::agpr(plan_.firstSlotAgpr + slot), r);
    } else {
      accessScratch(saves, r, registers_.base, firstSlot_ + 4 * (slot - agprs));
    }
  }

  /// A size as the stack registers count it.
  Operand scaled(int64_t bytes) const { return imm(bytes * (1 << registers_.scaleLog2)); }

  /// Neighbouring slots are in different VGPRs, since each write waits for the last to its own.
  void accessLane(bool saves, Register sgpr, unsigned slot) {
    unsigned count = plan_.laneRegisters.size() - plan_.wholeWaveVgprs;
    Operand vgpr = physical(plan_.laneRegisters[slot % count]);
    if (saves)
      builder_.emit(V_WRITELANE_B32, {vgpr}, {physical(sgpr), imm(slot / count), vgpr});
    else
      builder_.emit(V_READLANE_B32, {physical(sgpr)}, {vgpr, imm(slot / count)});
  }

  void accessScratch(bool saves, Register vgpr, Register base, uint32_t offset) {
    if (uint32_t far = offset & ~maxScratchOffset(function_.target)) {
      Operand spare = physical(rules_.spareOffset);
      if (base == reg::kNone) {
        builder_.emit(S_MOV_B32, {spare}, {scaled(far)});
      } else {
        // SCC may be live. The sum is even, so it carries SCC in its lowest bit for a moment.
        builder_.emit(S_ADDC_U32, {spare}, {physical(base), scaled(far)});
        builder_.emit(S_BITCMP1_B32, {}, {spare, imm(0)});
        builder_.emit(S_BITSET0_B32, {spare}, {imm(0), spare});
      }
      base = rules_.spareOffset;
      offset -= far;
    }
    if (widenLastAccess(saves, vgpr, base, offset))
      return;
    SmallVector<Operand, 6> sources;
    if (saves)
      sources.push_back(physical(vgpr));
    Opcode opcode = saves ? BUFFER_STORE_DWORD_OFFSET : BUFFER_LOAD_DWORD_OFFSET;
    if (function_.target.has(Feature::FlatScratch)) {
      opcode = withVariant(saves ? SCRATCH_STORE_DWORD : SCRATCH_LOAD_DWORD,
                           base == reg::kNone ? Variant::St : Variant::Saddr);
      if (base != reg::kNone)
        sources.push_back(physical(base));
      sources.append(OperandList{imm(offset), imm(0)});
    } else {
      sources.append(OperandList{physical(function_.info.scratchResource, 4),
                                 base == reg::kNone ? imm(0) : physical(base), imm(offset), imm(0),
                                 imm(0)});
    }
    Operand result = physical(vgpr);
    builder_.emit(opcode, OperandList(&result, saves ? 0 : 1), sources).memory =
        function_.memoryOperands.add({.bits = 32, .space = AddressSpace::Private, .alignLog2 = 2});
    lastAccess_ = {function_[builder_.block].insts.back(), saves, vgpr, base, offset, 1};
  }

  /// Joins a dword to the access just before it, if it is the next in registers and in memory.
  bool widenLastAccess(bool saves, Register vgpr, Register base, uint32_t offset) {
    constexpr Opcode kLoads[] = {SCRATCH_LOAD_DWORDX2, SCRATCH_LOAD_DWORDX3, SCRATCH_LOAD_DWORDX4};
    constexpr Opcode kStores[] = {SCRATCH_STORE_DWORDX2, SCRATCH_STORE_DWORDX3,
                                  SCRATCH_STORE_DWORDX4};
    ScratchAccess& last = lastAccess_;
    const std::vector<InstId>& insts = function_[builder_.block].insts;
    if (insts.empty() || insts.back() != last.inst || last.saves != saves || last.base != base ||
        last.dwords == widestSpill(function_.target) || last.first + last.dwords != vgpr ||
        vgpr == reg::kAgpr0 || last.offset + 4 * last.dwords != offset ||
        last.first % rules_.alignment(RegisterFile::Vector, 2) != 0)
      return false;
    Inst& inst = function_[last.inst];
    inst.opcode = withVariant((saves ? kStores : kLoads)[last.dwords - 1],
                              base == reg::kNone ? Variant::St : Variant::Saddr);
    inst[0].dwords = ++last.dwords;
    function_.memoryOperands[inst.memory].bits += 32;
    return true;
  }

  void accessSavedVgprs(bool saves, Register base) {
    uint32_t offset = firstSave_;
    plan_.saved.vector.forEach([&](unsigned r) {
      accessScratch(saves, reg::vgpr(r), base, std::exchange(offset, offset + 4));
    });
    accessWholeVgprs(saves, plan_.laneRegisters, base, offset);
  }

  /// Lane registers are saved for every lane, since writing a lane ignores EXEC.
  void accessWholeVgprs(bool saves, std::span<const Register> vgprs, Register base,
                        uint32_t offset) {
    if (vgprs.empty())
      return;
    unsigned dwords = function_.target.laneMaskDwords();
    builder_.emit(dwords == 1 ? S_OR_SAVEEXEC_B32 : S_OR_SAVEEXEC_B64,
                  {physical(rules_.sparePair, dwords)}, {imm(-1)});
    for (Register vgpr : vgprs)
      accessScratch(saves, vgpr, base, std::exchange(offset, offset + 4));
    builder_.emit(dwords == 1 ? S_MOV_B32 : S_MOV_B64, {physical(reg::kExecLo, dwords)},
                  {physical(rules_.sparePair, dwords)});
  }

  void accessSavedSgprs(bool saves) {
    unsigned slot = plan_.slotCounts.scalar;
    plan_.saved.scalar.forEach([&](unsigned r) { accessLane(saves, reg::sgpr(r), slot++); });
  }

  bool usesBufferScratch() const {
    const FunctionInfo& info = function_.info;
    if (info.scratchResource == reg::kNone)
      return false;
    return size_ > 0 || info.hasCalls() || info.hasDynamicAlloca || accessesScratch_;
  }

  void checkScratchResource(const Inst& assembly) const {
    Register first = function_.info.scratchResource;
    if (first != reg::kNone && (!function_.info.isEntry() || usesBufferScratch()) &&
        (reads(assembly, first, 4) || writes(assembly, first, 4)))
      fail(assembly.location, "s[{}:{}] describe scratch memory, so assembly cannot name them",
           first, first + 3);
  }

  /// The saved VGPRs are found from the incoming stack pointer. In an over-aligned frame they go
  /// past the room for realignment, where no slot can be.
  void emitPrologue() {
    Operand stackPointer = physical(reg::kStackPointer);
    if (function_.info.isEntry()) {
      if (usesBufferScratch())
        setUpScratch(builder_);
      if (function_.info.hasCalls() || function_.info.hasDynamicAlloca)
        builder_.emit(S_MOV_B32, {stackPointer}, {scaled(size_)});
      return;
    }
    if (registers_.alignment > kStackAlignment)
      firstSave_ += registers_.alignment;
    accessSavedVgprs(true, reg::kStackPointer);
    accessSavedSgprs(true);
    if (registers_.base == reg::kStackPointer)
      return;
    builder_.emit(S_MOV_B32, {physical(registers_.arguments)}, {stackPointer});
    if (Operand base = physical(registers_.base); registers_.base != registers_.arguments) {
      builder_.emit(S_ADD_I32, {base}, {stackPointer, scaled(registers_.alignment - 1)});
      builder_.emit(S_AND_B32, {base}, {base, scaled(-int64_t{registers_.alignment})});
    }
    builder_.emit(S_ADD_I32, {stackPointer}, {stackPointer, scaled(size_)});
  }

  void emitEpilogue(Inst& exit) {
    if (registers_.base != reg::kStackPointer)
      builder_.emit(S_MOV_B32, {physical(reg::kStackPointer)}, {physical(registers_.arguments)});
    if (plan_.saved.scalar.has(exit[0].reg()) || plan_.saved.scalar.has(exit[0].reg() + 1)) {
      builder_.emit(S_MOV_B64, {physical(reg::kReturnAddress, 2)}, {exit[0]});
      exit[0] = physical(reg::kReturnAddress, 2);
    }
    accessSavedSgprs(false);
    accessSavedVgprs(false, reg::kStackPointer);
  }

  Function& function_;
  const RegisterRules& rules_;
  const FramePlan& plan_;
  Builder builder_;
  FrameRegisters registers_;
  uint32_t firstSlot_ = 0;
  /// Lane registers that a callee may overwrite, which are saved round each call.
  SmallVector<Register, 4> exposedLanes_;
  ScratchAccess lastAccess_;
  bool accessesScratch_ = false;
  uint32_t firstExposed_ = 0;
  uint32_t firstSave_ = 0;
  uint32_t size_ = 0;
  uint32_t outgoingBytes_ = 0;
};

} // namespace

void lowerFrame(Function& function, const RegisterRules& rules, const FramePlan& plan) {
  FrameLowering(function, rules, plan).run();
}

void moveEpilogueLast(Function& function) {
  if (!function.info.isShader())
    return;
  BlockId last;
  for (BlockId block : function.blocks.ids()) {
    const std::vector<InstId>& insts = function[block].insts;
    if (insts.empty() || function[insts.back()].opcode != SI_RETURN_TO_EPILOG ||
        block.index + 1 == function.blocks.size())
      continue;
    InstId exit = insts.back();
    function[block].insts.pop_back();
    if (!last) {
      last = function.addBlock();
      Builder(function, last).append(exit);
    }
    Builder(function, block).emit(S_BRANCH, {}, {last});
    addEdge(function, block, last);
  }
}

} // namespace swell
