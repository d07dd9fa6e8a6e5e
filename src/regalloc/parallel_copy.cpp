#include "regalloc/parallel_copy.h"

#include <algorithm>

namespace swell {

using enum Opcode;

namespace {

bool isSlot(Operand operand) {
  return operand.kind == OperandKind::FrameSlot;
}

bool isRead(const Copies& copies, Operand place) {
  return std::any_of(copies.begin(), copies.end(),
                     [&](const Copy& copy) { return copy.source == place; });
}

} // namespace

bool CopyEmitter::widenLastMove(Operand destination, Operand source) {
  const Subtarget& target = builder_.function.target;
  if (!lastMove_ || (lastMove_->opcode != S_MOV_B32 && lastMove_->opcode != V_MOV_B32_e32) ||
      !source.isRegister() || destination.reg() % 2 == 0 || source.reg() % 2 == 0)
    return false;
  Inst& last = *lastMove_;
  Opcode wide = last.opcode == S_MOV_B32             ? S_MOV_B64
                : isAvailable(V_MOV_B64_e32, target) ? V_MOV_B64_e32
                                                     : V_PK_MOV_B32;
  if (last[0] != physical(destination.reg() - 1) || last[1] != physical(source.reg() - 1) ||
      !isAvailable(wide, target))
    return false;
  last.opcode = wide;
  last[0].dwords = last[1].dwords = 2;
  // The packed move takes its low half from the first source, and its high half from the second.
  if (Operand pair = last[1].with(OperandFlag::OpSelHi); wide == V_PK_MOV_B32)
    builder_.function.setOperands(last, OperandList{last[0], pair, pair.with(OperandFlag::OpSel)});
  return true;
}

void CopyEmitter::exchange(Operand a, Operand b) {
  lastMove_ = nullptr;
  if (isAvailable(V_SWAP_B32, builder_.function.target)) {
    builder_.emit(V_SWAP_B32, {a, b}, {b, a});
    return;
  }
  for (Operand result : {a, b, a})
    builder_.emit(V_XOR_B32_e32, {result}, {a, b});
}

void CopyEmitter::move(Operand destination, Operand source) {
  if (isSlot(destination)) {
    SWELL_CHECK(source.isRegister() || spares_ != reg::kNone);
    if (!source.isRegister())
      move(physical(spares_ + 1), source);
    lastMove_ = &builder_.emit(SPILL_SAVE, {},
                               {source.isRegister() ? source : physical(spares_ + 1), destination});
  } else if (!widenLastMove(destination, source)) {
    lastMove_ = &builder_.emit(isSlot(source)                  ? SPILL_RESTORE
                               : file_ == RegisterFile::Vector ? V_MOV_B32_e32
                                                               : S_MOV_B32,
                               {destination}, {source});
  }
}

void CopyEmitter::breakCycle(Copies& copies) {
  Copy& copy = copies.front();
  auto isRegisterCopy = [](const Copy& c) { return !isSlot(c.destination); };
  if (file_ == RegisterFile::Scalar || !std::all_of(copies.begin(), copies.end(), isRegisterCopy)) {
    SWELL_CHECK(spares_ != reg::kNone);
    move(physical(spares_), copy.source);
    copy.source = physical(spares_);
    return;
  }
  // Only cycles are left, so each register is read once.
  Copy done = copy;
  exchange(done.destination, done.source);
  copies.erase(copies.begin());
  for (Copy& other : copies)
    if (other.source == done.destination)
      other.source = done.source;
  copies.erase(std::remove_if(copies.begin(), copies.end(),
                              [](const Copy& c) { return c.destination == c.source; }),
               copies.end());
}

void CopyEmitter::emit(Copies copies) {
  lastMove_ = nullptr;
  while (!copies.empty()) {
    std::array<uint16_t, RegisterSet::kSize> readers{};
    for (const Copy& copy : copies)
      if (copy.source.isRegister())
        ++readers[copy.source.reg() % reg::kVgpr0];
    Copies blocked;
    for (Copy& copy : copies) {
      if (isSlot(copy.destination) ? isRead(copies, copy.destination)
                                   : readers[copy.destination.reg() % reg::kVgpr0] > 0) {
        blocked.push_back(copy);
        continue;
      }
      move(copy.destination, copy.source);
      if (copy.source.isRegister())
        --readers[copy.source.reg() % reg::kVgpr0];
      copy.source = {};
    }
    if (blocked.size() == copies.size())
      breakCycle(blocked);
    copies = std::move(blocked);
  }
}

void CopyEmitter::emitForLanes(Copies copies, Operand mask, bool whenSet) {
  const Subtarget& target = builder_.function.target;
  auto isSelectable = [&](const Copy& copy) {
    return !isSlot(copy.destination) && !isSlot(copy.source) && !isRead(copies, copy.destination) &&
           (copy.source.isRegister() || target.has(Feature::Vop3Literal));
  };
  if (std::all_of(copies.begin(), copies.end(), isSelectable)) {
    for (auto [destination, source] : copies)
      builder_.emit(V_CNDMASK_B32_e64, {destination},
                    {whenSet ? destination : source, whenSet ? source : destination, mask});
    return;
  }
  unsigned dwords = target.laneMaskDwords();
  Operand exec = physical(reg::kExecLo, dwords);
  Operand saved = physical(rules_.sparePair, dwords);
  constexpr Opcode kRestrict[2][2] = {{S_ANDN1_SAVEEXEC_B32, S_AND_SAVEEXEC_B32},
                                      {S_ANDN1_SAVEEXEC_B64, S_AND_SAVEEXEC_B64}};
  if (Opcode restrict = kRestrict[dwords - 1][whenSet]; isAvailable(restrict, target)) {
    builder_.emit(restrict, {saved}, {mask});
  } else {
    builder_.emit(S_MOV_B64, {saved}, {exec});
    builder_.emit(S_ANDN2_B64, {exec}, {exec, mask});
  }
  emit(std::move(copies));
  builder_.emit(dwords == 1 ? S_MOV_B32 : S_MOV_B64, {exec}, {saved});
}

} // namespace swell
