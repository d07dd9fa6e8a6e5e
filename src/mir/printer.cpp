#include "mir/printer.h"

#include "mir/dead_code.h"
#include "mir/module.h"
#include "target/intrinsics.h"

namespace swell {
namespace {

constexpr std::string_view kBankNames[] = {"_", "sgpr", "vgpr", "vcc", "agpr"};
constexpr std::string_view kFloatPredicates[] = {"false", "oeq", "ogt", "oge", "olt", "ole",
                                                 "one",   "ord", "uno", "ueq", "ugt", "uge",
                                                 "ult",   "ule", "une", "true"};
constexpr std::string_view kIntegerPredicates[] = {"eq",  "ne",  "ugt", "uge", "ult",
                                                   "ule", "sgt", "sge", "slt", "sle"};
constexpr std::string_view kFlagNames[] = {
    "nnan", "ninf", "nsz",      "arcp",  "contract", "afn",  "reassoc", "nuw",
    "nsw",  "nusw", "inbounds", "exact", "disjoint", "nneg", "",        "",
    "",     "",     "clamp",    "mul2",  "mul4",     "div2", "dual",    "bundled"};
constexpr std::string_view kOrderingNames[] = {"",         "unordered ", "monotonic ", "acquire ",
                                               "release ", "acq_rel ",   "seq_cst "};
constexpr std::string_view kScopeNames[] = {"singlethread", "wavefront", "workgroup", "agent", ""};
constexpr std::string_view kRelocationNames[] = {
    "", "abs32-lo", "abs32-hi", "rel32-lo", "rel32-hi", "gotprel32-lo", "gotprel32-hi"};

std::string registerName(Register first, unsigned dwords) {
  switch (first) {
  case reg::kVccLo:
    return dwords == 2 ? "$vcc" : "$vcc_lo";
  case reg::kVccHi:
    return "$vcc_hi";
  case reg::kExecLo:
    return dwords == 2 ? "$exec" : "$exec_lo";
  case reg::kExecHi:
    return "$exec_hi";
  case reg::kNull:
    return "$sgpr_null";
  case reg::kM0:
    return "$m0";
  case reg::kScc:
    return "$scc";
  case reg::kSharedBase:
    return "$src_shared_base";
  case reg::kPrivateBase:
    return "$src_private_base";
  default:
    break;
  }
  std::string name = "$";
  for (unsigned r = first; r < first + dwords; ++r) {
    char file = r >= reg::kAgpr0 ? 'a' : r >= reg::kVgpr0 ? 'v' : 's';
    name += fmt::format("{}{}gpr{}", r == first ? "" : "_", file, r % reg::kVgpr0);
  }
  return name;
}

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
  if (operand.predicate() < Predicate::Eq)
    return fmt::format("floatpred({})", kFloatPredicates[operand.payload]);
  return fmt::format("intpred({})",
                     kIntegerPredicates[operand.payload - static_cast<unsigned>(Predicate::Eq)]);
}

std::string operandText(const Function& function, Operand operand, bool isDef) {
  using enum OperandFlag;
  constexpr std::pair<OperandFlag, std::string_view> kModifiers[] = {
      {OpSel, "op_sel"}, {OpSelHi, "op_sel_hi"}, {Sext, "sext"}, {Abs, "abs"}, {Neg, "neg"}};
  std::string text = bareText(function, operand, isDef || operand.has(ImplicitDef));
  for (auto [flag, name] : kModifiers)
    if (operand.has(flag))
      text = fmt::format("{}({})", name, text);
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
  return fmt::format("{}{}(s{}), align {}, addrspace {})", text,
                     kOrderingNames[static_cast<unsigned>(memory.ordering)], memory.bits,
                     memory.alignment(), static_cast<unsigned>(memory.space));
}

} // namespace

std::string toString(const Function& function, const Inst& inst) {
  std::string text;
  for (unsigned i = 0; i < inst.defCount; ++i)
    text += operandText(function, inst[i], true) + (i + 1 < inst.defCount ? ", " : " = ");
  for (unsigned i = 0; i < std::size(kFlagNames); ++i)
    if (inst.has(static_cast<InstFlag>(i)) && !kFlagNames[i].empty())
      text += fmt::format("{} ", kFlagNames[i]);
  text += mirName(inst.opcode);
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
