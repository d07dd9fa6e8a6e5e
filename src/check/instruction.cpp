// Lists an instruction's registers, with those that the opcode table says are implicit.
#include "check/instruction.h"

#include "asm/instruction_printer.h"

#include <algorithm>

namespace swell::check {
namespace {

void addTouches(Instruction& summary, const DecodedInst& inst, const Subtarget& target) {
  const auto slots = operandInfo(inst.opcode);
  for (unsigned index = 0; index < inst.operandCount; ++index) {
    const Operand operand = inst.operands[index];
    if (!operand.isRegister() || operand.reg() == reg::kNull)
      continue;
    Touch touch{operand.reg(), operand.dwords, OperandRole::Vaddr};
    if (index < slots.size()) {
      touch.role = slots[index].role;
      touch.isWritten = index < info(inst.opcode).defCount || touch.role == OperandRole::Vdst;
      touch.isTied = slots[index].tied;
      touch.isLaneMask = slots[index].operandClass == OperandClass::LaneMask;
    } else if (!target.atLeast(Generation::Gfx10)) {
      // Only its descriptor says how many addresses an image instruction reads.
      touch.count = 1;
    }
    summary.touches.push_back(touch);
  }
  struct Implicit {
    OpcodeFlag flag;
    Register first;
    bool isWritten;
  };
  using enum OpcodeFlag;
  constexpr Implicit kImplicit[] = {{ReadsVcc, reg::kVccLo, false},
                                    {WritesVcc, reg::kVccLo, true},
                                    {ReadsExec, reg::kExecLo, false},
                                    {WritesExec, reg::kExecLo, true},
                                    {ReadsM0, reg::kM0, false}};
  const OpcodeFlags flags = opcodeFlags(inst.opcode, target);
  for (const auto& [flag, first, isWritten] : kImplicit) {
    if (!flags.has(flag))
      continue;
    const auto count = static_cast<uint8_t>(first == reg::kM0 ? 1 : target.laneMaskDwords());
    summary.touches.push_back({.first = first,
                               .count = count,
                               .isWritten = isWritten,
                               .isImplicit = true,
                               .isLaneMask = first == reg::kVccLo});
  }
}

bool shiftsItsResult(const DecodedInst& inst) {
  const OpcodeInfo& row = info(inst.opcode);
  if (!row.flags.has(OpcodeFlag::Valu) || row.defCount == 0)
    return false;
  if (row.variant == Variant::Sdwa)
    return !inst[OperandRole::SdwaResult].isNone() &&
           inst.field(OperandRole::SdwaResult) != sdwa::kDword;
  if (row.format != Format::Vop3 || !row.flags.has(OpcodeFlag::HasOpSel))
    return false;
  // A conversion to one byte takes the third source's op_sel for part of the byte's number.
  const OpcodeFacts& facts = factsOf(inst.opcode);
  const unsigned bits = facts.action == Action::Convert ? facts.types[0].bits : 0;
  return inst.operands[0].has(OperandFlag::OpSel) || bits == 4 ||
         (bits == 8 && facts.has(Trait::Stochastic) &&
          inst[OperandRole::Src2].has(OperandFlag::OpSel));
}

} // namespace

Instruction::Instruction(uint64_t at, const Decoded& decoded, const Subtarget& target)
    : address(at), base(info(decoded.first.opcode).base), opcode(decoded.first.opcode),
      format(info(opcode).format), size(decoded.size), flags(opcodeFlags(opcode, target)),
      isDual(decoded.second.has_value()), shiftsResult(shiftsItsResult(decoded.first)) {
  const DecodedInst& inst = decoded.first;
  if (!isValu()) {
    immediate = inst.field(OperandRole::Simm16) | inst.field(OperandRole::Target) |
                inst.field(OperandRole::Offset);
    usesGds = inst.field(OperandRole::Gds) != 0 || is(OpcodeFlag::AlwaysGds);
  }
  addTouches(*this, inst, target);
  if (decoded.second)
    addTouches(*this, *decoded.second, target);
}

const Touch* Instruction::source(OperandRole role) const {
  for (const Touch& touch : touches)
    if (!touch.isWritten && touch.role == role)
      return &touch;
  return nullptr;
}

const Touch* Instruction::result() const {
  for (const Touch& touch : touches)
    if (touch.isWritten)
      return &touch;
  return nullptr;
}

bool Instruction::reads(TouchFilter filter) const {
  return std::ranges::any_of(touches,
                             [&](const Touch& own) { return !own.isWritten && (own.*filter)(); });
}

bool Instruction::writes(TouchFilter filter) const {
  return std::ranges::any_of(touches,
                             [&](const Touch& own) { return own.isWritten && (own.*filter)(); });
}

bool Instruction::reads(const Touch& registers) const {
  return std::ranges::any_of(
      touches, [&](const Touch& own) { return !own.isWritten && own.meets(registers); });
}

bool Instruction::writes(const Touch& registers) const {
  return std::ranges::any_of(
      touches, [&](const Touch& own) { return own.isWritten && own.meets(registers); });
}

bool Instruction::feeds(const Instruction& later, TouchFilter filter) const {
  return std::ranges::any_of(touches, [&](const Touch& own) {
    return own.isWritten && (own.*filter)() && later.reads(own);
  });
}

bool Instruction::drains(const ImmediateField& field) const {
  return opcode == Opcode::S_WAITCNT_DEPCTR && field.get(immediate) == 0;
}

std::string nameOf(Register number) {
  std::string name;
  printRegister(name, number, 1);
  return name;
}

} // namespace swell::check
