#include "mirtext/instruction_writer.h"

#include "analysis/register_access.h"
#include "asm/assembly_syntax.h"
#include "asm/encoder.h"
#include "mir/spelling.h"
#include "mir/unroll_hint.h"
#include "mirtext/machine_syntax.h"
#include "read/intrinsic_table.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

/// Each operand's bank, then its register or the output that it is tied to, and `&` if it is
/// written early.
std::string constraintsText(const InlineAssembly& assembly) {
  std::string text = " constraints=(";
  for (const InlineAssembly::Constraint& constraint : assembly.constraints) {
    text += text.ends_with('(') ? "" : ",";
    text += kConstraintLetters[static_cast<size_t>(constraint.bank)];
    if (constraint.fixed != reg::kNone)
      text += fmt::format("@{}", constraint.fixed);
    if (constraint.tiedTo >= 0)
      text += fmt::format("={}", constraint.tiedTo);
    text += constraint.earlyClobber ? "&" : "";
  }
  return text + (assembly.clobbersMemory ? ") clobbers-memory" : ")");
}

std::string symbolText(const Module& module, const Symbol& symbol) {
  if (std::ranges::count(module.scratchSymbols, symbol.global) != 0)
    return "&" + module.globals[symbol.global].name;
  std::string text;
  if (symbol.relocation != Relocation::None)
    text = fmt::format("target-flags(amdgpu-{}) ",
                       kRelocationNames[static_cast<unsigned>(symbol.relocation)]);
  text += globalText(module.globals[symbol.global].name);
  if (symbol.offset == 0)
    return text;
  auto bits = static_cast<uint64_t>(symbol.offset);
  return symbol.offset > 0 ? fmt::format("{} + {}", text, bits)
                           : fmt::format("{} - {}", text, -bits);
}

/// LLVM writes an f32 as the f64 with the same value, or for a NaN the same leading bits.
std::string floatText(uint64_t bits, unsigned width) {
  if (width == 16)
    return fmt::format("half 0xH{:04X}", bits);
  if (width == 32 && (bits & 0x7f800000) == 0x7f800000)
    bits = bits >> 31 << 63 | uint64_t{0x7ff} << 52 | (bits & lowBits(23)) << 29;
  else if (width == 32)
    bits = std::bit_cast<uint64_t>(double{std::bit_cast<float>(static_cast<uint32_t>(bits))});
  return fmt::format("{} 0x{:016X}", width == 32 ? "float" : "double", bits);
}

std::string subregisterName(unsigned first, unsigned dwords) {
  std::string name;
  for (unsigned i = 0; i < dwords; ++i)
    name += fmt::format("{}sub{}", i == 0 ? "" : "_", first + i);
  return name;
}

std::span<const Operand> explicitUses(const Inst& inst) {
  std::span<const Operand> uses = inst.uses();
  if (const OpcodeInfo& row = info(inst.opcode);
      row.format != Format::Pseudo && row.format != Format::Mimg)
    return uses.first(row.operandCount - row.defCount);
  while (!uses.empty() && uses.back().has(OperandFlag::Implicit))
    uses = uses.first(uses.size() - 1);
  return uses;
}

/// The flags that are printed as words before the opcode.
InstFlags wordFlags(const Inst& inst) {
  InstFlags flags = inst.flags;
  flags.clear({InstFlag::DualWithNext, InstFlag::BundledWithNext});
  if (inst.is(OpcodeFlag::HasClamp))
    flags.clear(InstFlag::Clamp);
  if (inst.is(OpcodeFlag::HasOutputModifier))
    for (InstFlag flag : kOutputModifiers)
      flags.clear(flag);
  return flags;
}

} // namespace

InstructionWriter::InstructionWriter(const Function& function, Stage stage,
                                     std::span<const std::string> scopes, const Remarks& remarks)
    : function_(function), stage_(stage), scopes_(scopes), remarks_(remarks),
      exists_(function.values.size()), needsClass_(function.values.size()) {
  for (Value value : function.pooledValues())
    exists_[value] = stage < Stage::Selected;
  for (const Block& block : function.blocks) {
    for (InstId id : block.insts) {
      const Inst& inst = function[id];
      for (Operand def : inst.defs())
        if (def.isValue())
          exists_[def.value()] = true;
      bool isMachine = info(inst.opcode).format != Format::Pseudo ||
                       (inst.opcode >= SI_IF && inst.opcode <= SI_END_CF);
      for (Operand operand : inst.operands())
        if (isMachine && operand.isValue() && !operand.has(OperandFlag::Implicit))
          needsClass_[operand.value()] = function.bank(operand.value()) != Bank::None;
    }
  }
}

std::string InstructionWriter::registerText(Operand operand, bool isDef) const {
  Value value = operand.value();
  if (auto alias = std::ranges::find(aliases_, value, &Alias::value); alias != aliases_.end())
    return alias->text;
  const ValueInfo& info = function_.values[value];
  std::string text = fmt::format("%{}", value.index);
  if (operand.dwords != 0 && operand.dwords != function_.dwords(value))
    text += "." + subregisterName(operand.offset, operand.dwords);
  if (!isDef && !operand.has(OperandFlag::Undef))
    return text;
  if (stage_ >= Stage::Selected)
    return text + ":" + className(info.bank, function_.dwords(value), function_.target);
  if (needsClass_[value])
    return fmt::format("{}:{}({})", text,
                       className(info.bank, function_.dwords(value), function_.target),
                       toString(info.type));
  Bank bank = stage_ < Stage::Banked && info.bank == Bank::Sgpr && info.def &&
                      (function_.constantOf(value) || function_.isUndefined(value))
                  ? Bank::None
                  : info.bank;
  return fmt::format("{}:{}({})", text, kBankNames[static_cast<unsigned>(bank)],
                     toString(info.type));
}

std::string InstructionWriter::bareText(Operand operand, bool isDef) const {
  switch (operand.kind) {
  case OperandKind::None:
    break;
  case OperandKind::Value:
    return registerText(operand, isDef);
  case OperandKind::Register:
    return registerName(operand.reg(), operand.dwords);
  case OperandKind::Immediate:
    return std::to_string(operand.immediate());
  case OperandKind::HighImmediate:
    return std::to_string(static_cast<int64_t>(uint64_t{operand.payload} << 32));
  case OperandKind::Block:
    return fmt::format("%bb.{}", operand.payload);
  case OperandKind::Symbol:
    return symbolText(function_.module, function_.symbols[operand.symbol()]);
  case OperandKind::FrameSlot:
    return fmt::format("%{}stack.{}", function_.frame[operand.frameSlot()].isFixed ? "fixed-" : "",
                       operand.payload);
  case OperandKind::Intrinsic:
    return fmt::format(
        "intrinsic(@{})",
        has(operand.intrinsic(), IntrinsicFlag::Unlisted)
            ? function_.module.unlistedIntrinsics[operand.variant() & kUnlistedIndexMask]
            : intrinsicName(operand));
  case OperandKind::Predicate:
    return predicateText(operand.predicate());
  }
  return "$noreg";
}

std::string InstructionWriter::text(Operand operand, bool isDef) const {
  std::string result;
  isDef |= operand.has(OperandFlag::ImplicitDef);
  if (operand.has(OperandFlag::Implicit))
    result = isDef ? "implicit-def " : "implicit ";
  if (!isDef && operand.isRegister() && std::ranges::any_of(definedInBundle, [&](Operand def) {
        return overlaps(def.reg(), def.dwords, operand.reg(), operand.dwords);
      }))
    result += "internal ";
  if (operand.has(OperandFlag::Undef))
    result += "undef ";
  return result + withModifiers(bareText(operand, isDef), operand.flags);
}

std::string InstructionWriter::inRegister(Operand operand, Bank bank) {
  if (!operand.isConstant() && !operand.isNone())
    return text(operand);
  unsigned dwords = bank == Bank::Vcc ? function_.target.laneMaskDwords() : 1;
  std::string definition = "IMPLICIT_DEF";
  if (operand.isConstant())
    definition = bank == Bank::Vgpr ? fmt::format("V_MOV_B32_e32 {}, implicit $exec", text(operand))
                                    : fmt::format("S_MOV_B{} {}", dwords * 32, text(operand));
  std::string standIn = fmt::format("%inline{}", standIns.size());
  standIns.push_back(fmt::format("{}:{} = {} {} inline", standIn,
                                 className(bank, dwords, function_.target), definition,
                                 kNotePrefix));
  return standIn;
}

void InstructionWriter::add(std::string_view operand) {
  operands_ += operands_.empty() ? " " : ", ";
  operands_ += operand;
}

std::string InstructionWriter::name(const Inst& inst) const {
  if (inst.has(InstFlag::Float))
    return "G_FCONSTANT";
  if (info(inst.opcode).format != Format::Pseudo)
    return machineName(function_, inst);
  std::string result(opcodeName(inst.opcode));
  if (inst.opcode == G_INTRINSIC) {
    using enum IntrinsicFlag;
    Flags<IntrinsicFlag> flags = info(inst.intrinsic()).flags;
    // LLVM lets this one move.
    flags.set(SideEffects, flags.has(SideEffects) && !inst.isIntrinsic(Intrinsic::SGetpc));
    result += flags.has(Convergent) ? "_CONVERGENT" : "";
    result += flags.hasAny({SideEffects, ReadsMemory, WritesMemory}) ? "_W_SIDE_EFFECTS" : "";
  }
  return result;
}

/// In the `_t16` form, a VGPR's name says which half is meant.
std::string InstructionWriter::machineText(const Inst& inst, unsigned position,
                                           Operand operand) const {
  bool isDef = position < inst.defCount;
  if (!isVgpr(operand) || !operandInfo(inst.opcode)[position].is16Bit() ||
      !usesTrue16(function_, inst))
    return text(operand, isDef);
  operand.flags.clear(OperandFlag::OpSel);
  return text(operand, isDef) + (inst[position].has(OperandFlag::OpSel) ? "_hi16" : "_lo16");
}

void InstructionWriter::addMachineOperands(const Inst& inst) {
  bool true16 = usesTrue16(function_, inst);
  uint8_t held = 0; // The flags that the slot before has taken.
  for (auto [kind, position] : sourceSlots(inst.opcode, function_.target, true16)) {
    unsigned number = 0;
    switch (kind) {
    case Slot::Kind::Operand: {
      Operand operand = inst[position];
      operand.flags.bits &= ~std::exchange(held, 0);
      if (operandInfo(inst.opcode)[position].role == OperandRole::CachePolicy)
        operand.payload = effectiveCachePolicy(inst.opcode, operand.payload);
      if (isDpp8Fetch(inst.opcode, position))
        operand.payload += source::kDpp8;
      // LLVM's selector leaves a buffer's scalar offset in a register.
      bool needsRegister = stage_ == Stage::Selected &&
                           operandInfo(inst.opcode)[position].role == OperandRole::Soffset;
      add(needsRegister ? inRegister(operand, Bank::Sgpr) : machineText(inst, position, operand));
      continue;
    }
    case Slot::Kind::Addresses:
      for (Operand address : listedAddresses(function_, inst))
        add(text(address));
      continue;
    case Slot::Kind::IsArray:
      number = isArrayDimension(inst[position].payload);
      break;
    case Slot::Kind::Modifiers: {
      Operand::Modifiers modifiers = inst[position].flags;
      if (holdsResultHalf(inst.opcode, position, true16))
        modifiers.set(OperandFlag::OpSelHi, inst[0].has(OperandFlag::OpSel));
      held = slotModifierBits(inst.opcode);
      number = modifiers.bits & held;
      break;
    }
    case Slot::Kind::Clamp:
      number = inst.has(InstFlag::Clamp);
      break;
    case Slot::Kind::OutputModifier:
      for (unsigned i = 0; i < std::size(kOutputModifiers); ++i)
        number = inst.has(kOutputModifiers[i]) ? i + 1 : number;
      break;
    case Slot::Kind::Zero:
      break;
    }
    add(std::to_string(number));
  }
}

/// An argument that must be a constant is an immediate in LLVM.
void InstructionWriter::addIntrinsicOperands(const Inst& inst) {
  std::span<const Operand> uses = explicitUses(inst);
  IntrinsicWords words;
  if (!has(inst.intrinsic(), IntrinsicFlag::Unlisted))
    words = intrinsicWords(uses[0], function_.target, inst.location);
  add(text(uses[0]));
  for (size_t i = 1; i < uses.size(); ++i) {
    std::optional<uint64_t> bits;
    if (i <= words.arguments.size() && words.arguments[i - 1].starts_with("#i") &&
        uses[i].isValue())
      bits = function_.constantOf(uses[i].value());
    add(bits ? std::to_string(signExtend(*bits, function_.type(uses[i].value()).bits()))
             : text(uses[i]));
  }
}

/// Each operand follows a word that gives its kind, and a count of 1 in the bits above.
void InstructionWriter::addAssemblyOperands(const Inst& inst) {
  constexpr std::string_view kUse = "9";
  constexpr std::string_view kDefinition = "10";
  constexpr std::string_view kImmediate = "13";
  add("&" + quotedText(function_.module.inlineAssembly[inst[inst.defCount].immediate()].text));
  add(inst.has(InstFlag::SideEffects) ? "1" : "0");
  for (Operand def : inst.defs()) {
    add(kDefinition);
    add("def " + text(def, true));
  }
  for (Operand use : explicitUses(inst).subspan(1)) {
    add(use.isValue() || use.isRegister() ? kUse : kImmediate);
    add(text(use));
  }
}

void InstructionWriter::addPseudoOperands(const Inst& inst) {
  Bank bank = Bank::Sgpr;
  if (inst.defCount > 0 && inst[0].isValue())
    bank = function_.bank(inst.result());
  else if (inst.defCount > 0 && isVgpr(inst[0]))
    bank = Bank::Vgpr;
  switch (inst.opcode) {
  case G_INTRINSIC:
    return addIntrinsicOperands(inst);
  case INLINEASM:
    return addAssemblyOperands(inst);
  case G_CONSTANT: {
    unsigned bits = function_.type(inst.result()).bits();
    if (inst.has(InstFlag::Float))
      return add(floatText(inst[1].payload | uint64_t{inst[2].payload} << 32, bits));
    return add(fmt::format("i{} {}", bits,
                           signExtend(inst[1].payload | uint64_t{inst[2].payload} << 32, bits)));
  }
  case G_FENCE:
  case ATOMIC_FENCE: {
    const MemoryOperand& memory = function_.memory(inst);
    add(std::to_string(kOrderingNumbers[static_cast<unsigned>(memory.ordering)]));
    return add(std::to_string(std::ranges::find(scopes_, scopeName(memory)) - scopes_.begin()));
  }
  case SI_PC_ADD_REL_OFFSET: {
    Symbol high = function_.symbols[inst[1].symbol()];
    high.relocation =
        high.relocation == Relocation::Rel32Lo ? Relocation::Rel32Hi : Relocation::GotPcRel32Hi;
    add(text(inst[1]));
    return add(symbolText(function_.module, high));
  }
  case G_SHUFFLE_VECTOR: {
    std::string mask;
    for (Operand index : explicitUses(inst).subspan(2))
      mask += (mask.empty() ? "" : ", ") + (index.immediate() < 0 ? "undef" : text(index));
    add(text(inst[1]));
    add(text(inst[2]));
    return add(fmt::format("shufflemask({})", mask));
  }
  case INSERT_SUBREG:
    add(text(inst[1]));
    add(text(inst[2]));
    return add("%subreg." + subregisterName(inst[3].payload, function_.dwords(inst[2])));
  case REG_SEQUENCE: {
    unsigned first = 0;
    for (Operand part : explicitUses(inst)) {
      unsigned dwords = part.isValue() || part.isRegister() ? function_.dwords(part) : 1;
      add(inRegister(part, bank));
      add("%subreg." + subregisterName(std::exchange(first, first + dwords), dwords));
    }
    return;
  }
  default:
    break;
  }
  for (Operand use : explicitUses(inst))
    add(inst.opcode == PHI || inst.opcode == COPY ? inRegister(use, bank) : text(use));
  if (inst.is(OpcodeFlag::Call))
    add(preservedMask(function_, inst));
  else if (inst.opcode == ADJCALLSTACKUP || inst.opcode == ADJCALLSTACKDOWN)
    add("0");
}

void InstructionWriter::addImplicitOperands(const Inst& inst, OpcodeFlags implied) {
  for (Operand operand : inst.uses().subspan(explicitUses(inst).size()))
    if (!isImplied(implied, operand) &&
        text(implicitUse(operand)) != extraImplicitOperand(inst.opcode))
      add(text(implicitUse(operand)));
}

std::string InstructionWriter::memoryText(const Inst& inst) const {
  if (!inst.memory || inst.opcode == G_FENCE || inst.opcode == ATOMIC_FENCE)
    return {};
  MemoryOperand memory = function_.memory(inst);
  // llc takes all unnamed addresses for one, and makes a store wait for a scalar load of the same.
  // So a load of constant memory says that it is invariant, and a store that no scalar load can see
  // gets a name.
  if (stage_ == Stage::Allocated && info(inst.opcode).format == Format::Smem &&
      (memory.space == AddressSpace::Constant || memory.space == AddressSpace::Constant32Bit))
    memory.flags.set(MemoryFlag::Invariant);
  if (copiesMemory(inst.opcode))
    return fmt::format(
        " :: {}, {}", accessText(memory, false, true),
        accessText(function_.memoryOperands[MemoryId(inst.memory.index + 1)], true, false));
  bool loads = inst.is(OpcodeFlag::MayLoad);
  bool stores = inst.is(OpcodeFlag::MayStore);
  if (inst.opcode == G_INTRINSIC) {
    bool isUnlisted = has(inst.intrinsic(), IntrinsicFlag::Unlisted);
    unsigned variant = isUnlisted ? inst[inst.defCount].variant() : 0;
    loads = has(inst.intrinsic(), IntrinsicFlag::ReadsMemory) || (variant & kUnlistedLoads) != 0;
    stores = has(inst.intrinsic(), IntrinsicFlag::WritesMemory) || (variant & kUnlistedStores) != 0;
  }
  return loads || stores ? " :: " + accessText(memory, loads, stores) : "";
}

std::string InstructionWriter::accessText(const MemoryOperand& memory, bool loads,
                                          bool stores) const {
  std::string result = "(";
  for (auto [flag, word] : kMemoryFlags)
    if (memory.has(flag))
      result += fmt::format("{} ", word);
  result += !stores ? "load " : loads ? "load store " : "store ";
  if (std::string scope = scopeName(memory); !scope.empty())
    result += fmt::format("syncscope(\"{}\") ", scope);
  for (Ordering ordering : {memory.ordering, memory.failureOrdering})
    if (ordering != Ordering::NotAtomic)
      result += fmt::format("{} ", kOrderingNames[static_cast<unsigned>(ordering)]);
  result += memory.bits == 0 ? "unknown-size" : fmt::format("(s{})", memory.bits);
  if (stage_ == Stage::Allocated && stores &&
      (memory.space == AddressSpace::Local || memory.space == AddressSpace::Private))
    result += fmt::format(" {} `ptr addrspace({}) poison`", loads ? "on" : "into",
                          static_cast<unsigned>(memory.space));
  if (memory.alignment() != memory.bytes())
    result += fmt::format(", align {}", memory.alignment());
  if (memory.space != AddressSpace::Flat)
    result += fmt::format(", addrspace {}", static_cast<unsigned>(memory.space));
  return result + ")";
}

std::string InstructionWriter::note(const Inst& inst) const {
  std::string words;
  for (auto [flag, word] : kNotedFlags)
    if (inst.has(flag))
      words += fmt::format(" {}", word);
  if (inst.memory) {
    const MemoryOperand& memory = function_.memory(inst);
    for (auto [flag, word] : kNotedMemoryFlags)
      if (memory.has(flag))
        words += fmt::format(" {}", word);
    if (memory.object != 0)
      words += fmt::format(" object={}", memory.object);
    if (memory.scopes.inside != 0)
      words += fmt::format(" scopes={}", memory.scopes.inside);
    if (memory.scopes.outside != 0)
      words += fmt::format(" noalias={}", memory.scopes.outside);
    if (memory.typeTag.code != 0)
      words += fmt::format(" tbaa={}", memory.typeTag.code);
  }
  if (UnrollHint hint = inst.opcode == G_BR ? function_[inst.block].unrollHint : UnrollHint::None;
      hint != UnrollHint::None) {
    const auto* named =
        std::ranges::find(kUnrollHintNames, hint, &std::pair<std::string_view, UnrollHint>::second);
    words += named != std::end(kUnrollHintNames) ? fmt::format(" unroll={}", named->first)
                                                 : fmt::format(" unroll={}", unsigned(hint));
  }
  if (inst.opcode == SI_NON_UNIFORM_BRCOND_PSEUDO)
    words += " divergent";
  if (inst.opcode == INLINEASM)
    words += constraintsText(function_.module.inlineAssembly[inst[inst.defCount].immediate()]);
  return words.empty() ? words : fmt::format(" {}{}", kNotePrefix, words);
}

std::string InstructionWriter::write(const Inst& inst) {
  std::string line;
  for (unsigned i = 0; i < inst.defCount && inst.opcode != INLINEASM; ++i) {
    Operand def = inst[i];
    if (int source = operandIndex(inst.opcode, OperandRole::Src0);
        i == 0 && source >= 0 && operandInfo(inst.opcode)[source].hasModifierSlot &&
        holdsResultHalf(inst.opcode, source, false))
      def.flags.clear(OperandFlag::OpSel);
    line +=
        info(inst.opcode).format == Format::Pseudo ? text(def, true) : machineText(inst, i, def);
    line += i + 1 < inst.defCount ? ", " : " = ";
  }
  InstFlags flags = wordFlags(inst);
  for (unsigned i = 0; i < std::size(kFlagNames); ++i)
    if (flags.has(static_cast<InstFlag>(i)) && !kFlagNames[i].empty())
      line += fmt::format("{} ", kFlagNames[i]);

  operands_.clear();
  Format format = info(inst.opcode).format;
  if (inst.opcode == SI_RETURN && function_.info.isEntry() &&
      !function_.signature.results.empty()) {
    line += opcodeName(SI_RETURN_TO_EPILOG);
  } else if (inst.opcode == SI_RETURN && function_.info.isEntry()) {
    line += mirName(S_ENDPGM, function_.target);
    add("0");
  } else if (inst.opcode == SI_NON_UNIFORM_BRCOND_PSEUDO) {
    line += mirName(S_CBRANCH_VCCNZ, function_.target);
    add(text(inst[1]));
    add("implicit undef $vcc");
    add("implicit " + inRegister(inst[0], Bank::Vcc));
  } else {
    line += name(inst);
    format == Format::Pseudo ? addPseudoOperands(inst) : addMachineOperands(inst);
  }
  OpcodeFlags implied = impliedFlags(inst.opcode, function_.target);
  for (const ImpliedRegister& row : kImpliedRegisters) {
    if (!implied.has(row.flag))
      continue;
    add(row.first == reg::kScc && !row.isWritten ? text(implicitUse(physical(reg::kScc)))
                                                 : std::string(row.text));
  }
  if (std::string_view extra = extraImplicitOperand(inst.opcode); !extra.empty())
    add(extra);
  addImplicitOperands(inst, implied);
  addDebugLocation(inst);
  return line + operands_ + memoryText(inst) + note(inst);
}

void InstructionWriter::addDebugLocation(const Inst& inst) {
  if (auto found = remarks_.debugLocations.find(inst.location.offset);
      found != remarks_.debugLocations.end())
    add("debug-location !" + found->second);
}

std::string InstructionWriter::write(const Remark& remark) const {
  std::string line = remark.text[0];
  for (size_t i = 0; i < remark.registers.size(); ++i) {
    Operand named = remark.registers[i];
    line += bareText(named.isValue() && !exists_[named.value()] ? Operand() : named, false);
    line += remark.text[i + 1];
  }
  return line;
}

std::string InstructionWriter::writePair(const Inst& x, const Inst& y) {
  constexpr size_t kPrefix = sizeof "V_" - 1;
  operands_.clear();
  addMachineOperands(x);
  addMachineOperands(y);
  OpcodeFlags implied =
      impliedFlags(x.opcode, function_.target) | impliedFlags(y.opcode, function_.target);
  for (const ImpliedRegister& row : kImpliedRegisters)
    if (implied.has(row.flag))
      add(row.text);
  addImplicitOperands(x, implied);
  addImplicitOperands(y, implied);
  addDebugLocation(x);
  return fmt::format("{}, {} = V_DUAL_{}_X_{}_gfx{}{}{}", text(x[0], true), text(y[0], true),
                     mirName(x.opcode, function_.target).substr(kPrefix),
                     mirName(y.opcode, function_.target).substr(kPrefix),
                     function_.target.atLeast(Generation::Gfx12) ? 12 : 11, operands_, note(x));
}

} // namespace swell
