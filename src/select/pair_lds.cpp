#include "select/pair_lds.h"

#include "mir/builder.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

struct Form {
  Opcode single, pair, stridedPair;
  unsigned bytes;
};
constexpr Form kForms[] = {{DS_READ_B32, DS_READ2_B32, DS_READ2ST64_B32, 4},
                           {DS_READ_B64, DS_READ2_B64, DS_READ2ST64_B64, 8},
                           {DS_WRITE_B32, DS_WRITE2_B32, DS_WRITE2ST64_B32, 4},
                           {DS_WRITE_B64, DS_WRITE2_B64, DS_WRITE2ST64_B64, 8}};

constexpr unsigned kMaxOffset = 255;
constexpr unsigned kStride = 64;
constexpr unsigned kMaxCandidates = 16;
/// Further apart than this, a pair would hold a register for too long.
constexpr unsigned kMaxDistance = 96;

struct Candidate {
  const Form* form;
  Operand address;
  uint32_t offset;
  uint32_t position;
  bool stores;
};

class Pairer {
public:
  explicit Pairer(Function& function) : function_(function), builder_(function) {}

  void run(BlockId block) {
    auto isLds = [&](InstId id) { return info(function_[id].opcode).format == Format::Ds; };
    if (std::ranges::count_if(function_[block].insts, isLds) < 2)
      return;
    open_.clear();
    for (InstId id : builder_.rewrite(block))
      visit(id);
    std::erase(function_[block].insts, InstId());
  }

private:
  void visit(InstId id) {
    const Inst& inst = function_[id];
    const Form* form = std::ranges::find(kForms, inst.opcode, &Form::single);
    const MemoryOperand* memory = inst.memory ? &function_.memory(inst) : nullptr;
    bool stores = inst.is(OpcodeFlag::MayStore);
    if (form == std::end(kForms) || !memory || memory->space != AddressSpace::Local ||
        !memory->isSimple() || memory->alignment() < form->bytes) {
      bool touchesLds =
          memory && (memory->space == AddressSpace::Local || memory->space == AddressSpace::Flat);
      if (inst.is(OpcodeFlag::SideEffects) || inst.opcode == INLINEASM ||
          (inst.defCount > 0 && inst[0] == physical(reg::kM0)) || (memory && !memory->isSimple()) ||
          (touchesLds && stores))
        open_.clear();
      else if (touchesLds)
        std::erase_if(open_, [](const Candidate& earlier) { return earlier.stores; });
      return builder_.append(id);
    }
    auto position = static_cast<uint32_t>(function_[builder_.block].insts.size());
    Candidate access{form, inst[stores ? 0 : 1], inst[2].payload, position, stores};
    // A store ends the search for earlier loads, whose partners could not pass it. An earlier store
    // can pass only what it is known not to overlap.
    std::erase_if(open_, [&](const Candidate& earlier) {
      bool isApart = earlier.address == access.address &&
                     (earlier.offset + earlier.form->bytes <= access.offset ||
                      access.offset + form->bytes <= earlier.offset);
      return position - earlier.position > kMaxDistance || (earlier.stores ? !isApart : stores);
    });
    for (auto earlier = open_.begin(); earlier != open_.end(); ++earlier) {
      if (earlier->form == form && earlier->address == access.address &&
          join(*earlier, access, inst)) {
        open_.erase(earlier);
        return;
      }
    }
    if (open_.size() == kMaxCandidates)
      open_.erase(open_.begin());
    open_.push_back(access);
    builder_.append(id);
  }

  /// It keeps the implicit use of M0 that older processors need.
  void emitPair(Opcode opcode, OperandList defs, OperandList sources, const Inst& single,
                const MemoryOperand& memory) {
    SmallVector<Operand> uses(sources);
    uses.append(single.operands().subspan(info(single.opcode).operandCount));
    builder_.emit(opcode, defs, uses).memory = function_.memoryOperands.add(memory);
  }

  bool join(const Candidate& first, const Candidate& second, const Inst& later) {
    unsigned unit = first.form->bytes;
    if (std::max(first.offset, second.offset) > kMaxOffset * unit)
      unit *= kStride;
    if ((first.offset | second.offset) % unit != 0 ||
        std::max(first.offset, second.offset) > kMaxOffset * unit)
      return false;
    Opcode opcode = unit == first.form->bytes ? first.form->pair : first.form->stridedPair;
    Operand offsets[] = {imm(first.offset / unit), imm(second.offset / unit)};
    std::vector<InstId>& insts = function_[builder_.block].insts;
    const Inst& earlier = function_[insts[first.position]];
    MemoryOperand memory = function_.memory(earlier);
    memory.bits *= 2;
    memory.object = memory.object == function_.memory(later).object ? memory.object : 0;
    builder_.location = earlier.location;
    if (first.stores) {
      emitPair(opcode, {}, {first.address, earlier[1], later[1], offsets[0], offsets[1], imm(0)},
               later, memory);
      insts[first.position] = {};
      return true;
    }
    Operand both = function_.addValue(Type::scalar(memory.bits), Bank::Vgpr);
    emitPair(opcode, {both}, {first.address, offsets[0], offsets[1], imm(0)}, later, memory);
    insts[first.position] = insts.back();
    insts.pop_back();
    unsigned dwords = first.form->bytes / 4;
    builder_.emit(COPY, {earlier[0]}, {both.part(0, dwords)});
    std::rotate(insts.begin() + first.position + 1, insts.end() - 1, insts.end());
    for (Candidate& other : open_)
      other.position += other.position > first.position;
    builder_.emit(COPY, {later[0]}, {both.part(dwords, dwords)});
    return true;
  }

  Function& function_;
  Builder builder_;
  std::vector<Candidate> open_;
};

} // namespace

void pairLdsAccesses(Function& function) {
  Pairer pairer(function);
  for (BlockId block : function.blocks.ids())
    pairer.run(block);
}

} // namespace swell
