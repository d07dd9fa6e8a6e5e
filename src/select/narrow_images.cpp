#include "select/narrow_images.h"

namespace swell {
namespace {

/// Does each dword of its result hold the channel of one bit of the dmask?
bool readsWholeChannels(const Inst& inst) {
  if (info(inst.opcode).format != Format::Mimg || inst.defCount != 1 || !inst[0].isValue() ||
      info(inst.opcode).flags.hasAny({OpcodeFlag::MayStore, OpcodeFlag::Gather}))
    return false;
  int d16 = operandIndex(inst.opcode, OperandRole::D16);
  return d16 < 0 || inst[d16] == imm(0);
}

template <class Visit>
void forEachValueRead(Function& function, Visit visit) {
  for (const Block& block : function.blocks)
    for (InstId id : block.insts)
      for (Operand& use : function[id].uses())
        if (use.isValue())
          visit(use);
}

} // namespace

void narrowImageReads(Function& function) {
  constexpr unsigned kChannels = 4;
  std::vector<Inst*> reads;
  for (const Block& block : function.blocks)
    for (InstId id : block.insts)
      if (readsWholeChannels(function[id]))
        reads.push_back(&function[id]);
  if (reads.empty())
    return;
  IndexedVector<Value, uint8_t> used(function.values.size());
  forEachValueRead(function, [&](Operand use) {
    used[use.value()] |= use.dwords == 1 ? 1 << use.offset % kChannels : lowBits(kChannels);
  });
  IndexedVector<Value, uint8_t> kept(function.values.size());
  bool narrows = false;
  for (Inst* inst : reads) {
    Value result = inst->result();
    unsigned dwords = used[result] & lowBits(function.dwords(result));
    uint32_t& dmask = (*inst)[operandIndex(inst->opcode, OperandRole::Dmask)].payload;
    if (dwords == 0 || std::popcount(dwords) >= std::popcount(dmask))
      continue;
    for (uint32_t rest = dmask, dword = 0; rest != 0; rest &= rest - 1, ++dword)
      if ((dwords >> dword & 1) == 0)
        dmask ^= rest & -rest;
    function.values[result].type = Type::scalar(32 * std::popcount(dwords));
    kept[result] = dwords;
    narrows = true;
  }
  if (narrows)
    forEachValueRead(function, [&](Operand& use) {
      if (unsigned dwords = kept[use.value()]) {
        use.offset = std::popcount(dwords & lowBits(use.offset));
        use.dwords = !std::has_single_bit(dwords);
      }
    });
}

} // namespace swell
