#include "mir/printer.h"

#include "mir/dead_code.h"
#include "mir/module.h"
#include "mir/spelling.h"
#include "target/intrinsics.h"

namespace swell {
namespace {

std::string valueText(const Function& function, Operand operand, bool isDef) {
  std::string text = fmt::format("%{}", operand.payload);
  for (unsigned i = 0; i < operand.dwords; ++i)
    text += fmt::format("{}sub{}", i == 0 ? '.' : '_', operand.offset + i);
  if (isDef) {
    const ValueInfo& value = function.values[operand.value()];
    text +=
        fmt::format(":{}({})", kBankNames[static_cast<unsigned>(value.bank)], toString(value.type));
  }
  return text;
}

std::string symbolText(const Function& function, const Symbol& symbol) {
  std::string text;
  if (symbol.relocation != Relocation::None)
    text = fmt::format("target-flags(amdgpu-{}) ",
                       kRelocationNames[static_cast<unsigned>(symbol.relocation)]);
  text += "@" + function.module.globals[symbol.global].name;
  return symbol.offset ? fmt::format("{} + {}", text, symbol.offset) : text;
}

std::string bareText(const Function& function, Operand operand, bool isDef) {
  switch (operand.kind) {
  case OperandKind::None:
    return "$noreg";
  case OperandKind::Value:
    return valueText(function, operand, isDef);
  case OperandKind::Register:
    return registerName(operand.reg(), operand.dwords);
  case OperandKind::Immediate:
    return std::to_string(operand.immediate());
  case OperandKind::HighImmediate:
    return std::to_string(static_cast<int64_t>(uint64_t{operand.payload} << 32));
  case OperandKind::Block:
    return fmt::format("%bb.{}", operand.payload);
  case OperandKind::Symbol:
    return symbolText(function, function.symbols[operand.symbol()]);
  case OperandKind::FrameSlot:
    return fmt::format("%stack.{}", operand.payload);
  case OperandKind::Intrinsic:
    return fmt::format("intrinsic(@{})", info(operand.intrinsic()).name);
  case OperandKind::Predicate:
    break;
  }
  return predicateText(operand.predicate());
}

std::string operandText(const Function& function, Operand operand, bool isDef) {
  using enum OperandFlag;
  std::string text = bareText(function, operand, isDef || operand.has(ImplicitDef));
  text = withModifiers(std::move(text), operand.flags);
  if (operand.has(Undef))
    text = "undef " + text;
  if (operand.has(Implicit))
    text = (operand.has(ImplicitDef) ? "implicit-def " : "implicit ") + text;
  return text;
}

std::string memoryText(const Inst& inst, const MemoryOperand& memory) {
  std::string text = " :: (";
  text += memory.has(MemoryFlag::Volatile) ? "volatile " : "";
  text += memory.has(MemoryFlag::NonTemporal) ? "non-temporal " : "";
  text += memory.has(MemoryFlag::Invariant) ? "invariant " : "";
  text += memory.has(MemoryFlag::NoClobber) ? "\"amdgpu-noclobber\" " : "";
  text += inst.is(OpcodeFlag::MayLoad) ? "load " : "";
  text += inst.is(OpcodeFlag::MayStore) ? "store " : "";
  if (memory.isAtomic() && memory.scope != Scope::System)
    text += fmt::format("syncscope(\"{}\") ", kScopeNames[static_cast<unsigned>(memory.scope)]);
  return fmt::format("{}{}{}(s{}), align {}, addrspace {})", text,
                     kOrderingNames[static_cast<unsigned>(memory.ordering)],
                     memory.isAtomic() ? " " : "", memory.bits, memory.alignment(),
                     static_cast<unsigned>(memory.space));
}

} // namespace

std::string toString(const Function& function, const Inst& inst) {
  std::string text;
  for (unsigned i = 0; i < inst.defCount; ++i)
    text += operandText(function, inst[i], true) + (i + 1 < inst.defCount ? ", " : " = ");
  for (unsigned i = 0; i < std::size(kFlagNames); ++i)
    if (inst.has(static_cast<InstFlag>(i)) && !kFlagNames[i].empty())
      text += fmt::format("{} ", kFlagNames[i]);
  text += mirName(inst.opcode, function.target);
  if (inst.opcode == Opcode::G_CONSTANT) {
    unsigned bits = function.type(inst.result()).bits();
    return fmt::format("{} i{} {}", text, bits,
                       signExtend(inst[1].payload | uint64_t{inst[2].payload} << 32, bits));
  }
  for (unsigned i = inst.defCount; i < inst.operandCount; ++i)
    text += (i == inst.defCount ? " " : ", ") + operandText(function, inst[i], false);
  return inst.memory ? text + memoryText(inst, function.memory(inst)) : text;
}

std::string toString(const Function& function) {
  std::string text = fmt::format("---\nname: {}\nbody: |\n", function.name());
  for (BlockId block : function.blocks.ids()) {
    text += fmt::format("  bb.{}:\n", block.index);
    const auto& successors = function[block].successors;
    for (unsigned i = 0; i < successors.size(); ++i)
      text += fmt::format("{}%bb.{}{}", i == 0 ? "    successors: " : ", ", successors[i].index,
                          i + 1 == successors.size() ? "\n" : "");
    if (block.index == 0) {
      auto uses = countUses(function);
      for (Value value : function.pooledValues())
        if (uses[value] > 0)
          text += fmt::format("    {}\n", toString(function, function.def(value)));
    }
    for (InstId id : function[block].insts)
      text += fmt::format("    {}\n", toString(function, function[id]));
    text += '\n';
  }
  return text + "...\n";
}

} // namespace swell
