// The legalizer's walk, phis, and the instructions that only need their operands in registers.
#include "lower/legalize/legalize.h"

#include "lower/legalize/intrinsics.h"
#include "lower/legalize/memory.h"
#include "mir/cfg.h"
#include "mir/dead_code.h"

#include <algorithm>

namespace swell {
namespace legalization {
namespace {

using enum Opcode;

class Legalizer {
public:
  explicit Legalizer(Function& function)
      : function_(function), mir_(function), replacements_(function.values.size()) {}
  void run();

private:
  void visit(InstId id);
  void legalizeLoad(InstId id);
  void legalizeIntrinsic(InstId id);
  void useBooleans(Inst& inst);
  void keepWithLegalOperands(InstId id);
  void splitWideImplicitUses(Inst& inst);
  void splitPhi(const Inst& phi);
  void fillPhis(const Inst& phi, std::span<const Value> parts, bool backEdges);
  SmallVector<Type, 8> phiParts(Type type) const {
    return function_.optimizing() || type.elementBits() == 1 ? partsOf(type) : tuplesOf(type);
  }
  Value resolve(Value value) const {
    return value.index < replacements_.size() && replacements_[value] ? replacements_[value]
                                                                      : value;
  }
  void replace(const Inst& inst, Results results) {
    if (inst.defCount > 0)
      replacements_[inst.result()] = results.first;
    if (inst.defCount > 1)
      replacements_[inst.result(1)] = results.second;
  }

  Function& function_;
  LegalBuilder mir_;
  IndexedVector<Value, Value> replacements_;
  std::vector<std::pair<const Inst*, Values>> loopPhis_;
  bool hasCodeAmongPhis_ = false;
};

void Legalizer::run() {
  for (BlockId block : function_.blocks.ids()) {
    for (InstId id : mir_.builder.rewrite(block)) {
      mir_.builder.location = function_[id].location;
      visit(id);
    }
    // A phi's parts may need putting together, but only after the last phi.
    if (std::exchange(hasCodeAmongPhis_, false)) {
      std::vector<InstId> mixed = mir_.builder.rewrite(block);
      for (bool wantsPhis : {true, false})
        for (InstId id : mixed)
          if (function_[id].isPhi() == wantsPhis)
            mir_.builder.append(id);
    }
  }
  for (const auto& [phi, parts] : loopPhis_)
    fillPhis(*phi, parts, true);
  removeDeadCode(function_);
}

void Legalizer::visit(InstId id) {
  Inst& inst = function_[id];
  if (inst.isPhi())
    return splitPhi(inst);
  for (Operand& use : inst.uses())
    if (use.isValue())
      use.payload = resolve(use.value()).index;
  useBooleans(inst);
  switch (inst.opcode) {
  case G_LOAD:
  case G_ZEXTLOAD:
  case G_SEXTLOAD:
    return legalizeLoad(id);
  case G_STORE:
    return store(mir_, inst.source(0), inst.source(1), function_.memory(inst));
  case G_UNMERGE_VALUES:
    for (unsigned i = 0; i < inst.defCount; ++i)
      replacements_[inst.result(i)] = mir_.extract(inst.source(0), i * mir_.bitsOf(inst.result()),
                                                   function_.type(inst.result()));
    return;
  case G_INTRINSIC:
    return legalizeIntrinsic(id);
  case G_ATOMIC_CMPXCHG:
  case G_ATOMIC_CMPXCHG_WITH_SUCCESS:
    return replace(inst, lowerCompareSwap(mir_, inst));
  case G_MEMCPY:
  case G_MEMCPY_INLINE:
  case G_MEMMOVE:
  case G_MEMSET:
    return lowerMemoryCopy(mir_, inst);
  case G_AMDGPU_WAVE_ADDRESS:
    return keepWithLegalOperands(id);
  case COPY:
    if (inst[0].isRegister() || inst[1].isRegister())
      return keepWithLegalOperands(id);
    break;
  case G_DYN_STACKALLOC:
    inst[1] = mir_.zext(inst.source(0), s32);
    return keepWithLegalOperands(id);
  case G_FRAME_INDEX:
  case G_GLOBAL_VALUE:
    return mir_.builder.append(id);
  default:
    if (inst.defCount == 0 || inst.memory || !inst.is(OpcodeFlag::Generic) ||
        inst.is(OpcodeFlag::SideEffects))
      return keepWithLegalOperands(id);
    break;
  }
  // LLVM's own bank selection leaves uniform booleans as numbers.
  bool hasFlag = inst.defCount > 1 && inst.opcode != G_SDIVREM && inst.opcode != G_UDIVREM &&
                 inst.opcode != G_FFREXP && inst.opcode != G_FMODF;
  Type first = function_.type(inst.result());
  Type second = inst.defCount > 1 ? function_.type(inst.result(1)) : Type();
  bool compares = inst.opcode == G_ICMP || inst.opcode == G_FCMP;
  InstId reusable = (compares && first == s32) || (hasFlag && second == s32) ? InstId() : id;
  Results results =
      mir_.rebuild(reusable, {inst.opcode, compares && first == s32 ? s1 : first, inst.uses(),
                              inst.flags, hasFlag && second == s32 ? s1 : second});
  replacements_[inst.result()] = compares ? mir_.zext(results.first, first) : results.first;
  if (inst.defCount > 1)
    replacements_[inst.result(1)] = mir_.zext(results.second, second);
}

void Legalizer::legalizeLoad(InstId id) {
  Inst& inst = function_[id];
  Value result = inst.result();
  MemoryOperand memory = function_.memory(inst);
  if (memory.bits >= 32 && memory.bits == mir_.bitsOf(result) &&
      isRegisterType(function_.type(result)) &&
      nextAccessBits(mir_.target, memory, true, mir_.builder.location) == memory.bits) {
    inst[1] = legalPointer(mir_, inst.source(0));
    return mir_.builder.append(id);
  }
  replacements_[result] = load(mir_, inst.opcode, function_.type(result), inst.source(0), memory);
}

void Legalizer::legalizeIntrinsic(InstId id) {
  Inst& inst = function_[id];
  if (std::optional<BufferAccess> access = bufferAccess(function_, inst)) {
    if (std::optional<Results> results = lowerBufferAccess(mir_, inst, *access))
      return replace(inst, *results);
  } else if (Value result = lowerIntrinsic(mir_, inst)) {
    return replace(inst, result);
  }
  keepWithLegalOperands(id);
}

/// Turns a condition or a carry that is a number into a boolean.
void Legalizer::useBooleans(Inst& inst) {
  bool takesCarry = inst.opcode == G_UADDE || inst.opcode == G_USUBE || inst.opcode == G_SADDE ||
                    inst.opcode == G_SSUBE;
  if (inst.opcode != G_SELECT && inst.opcode != G_BRCOND && !takesCarry)
    return;
  if (Operand& condition = inst[inst.defCount + (takesCarry ? 2 : 0)];
      function_.type(condition.value()) == s32)
    condition = mir_.compare(Predicate::Ne, condition.value(), mir_.constant(s32, 0));
}

void Legalizer::keepWithLegalOperands(InstId id) {
  Inst& inst = function_[id];
  if (!inst.is(OpcodeFlag::Generic))
    splitWideImplicitUses(inst);
  // A boolean that moves between lanes, or that is compared, travels as a number.
  bool isLaneMove = inst.opcode == G_INTRINSIC &&
                    has(inst.intrinsic(), IntrinsicFlag::Convergent) && inst.defCount == 1 &&
                    function_.type(inst.result()) == s1 &&
                    !inst.isIntrinsic(Intrinsic::InverseBallot) &&
                    !has(inst.intrinsic(), IntrinsicFlag::Unlisted);
  for (unsigned i = inst.defCount; i < inst.operandCount; ++i) {
    if (!inst[i].isValue())
      continue;
    Value value = inst[i].value();
    if (inst.isIntrinsic(Intrinsic::Icmp) && !isRegisterType(function_.type(value)))
      value = mir_.resize(mir_.constantOf(inst.source(3)) >= static_cast<unsigned>(Predicate::Sgt)
                              ? G_SEXT
                              : G_ZEXT,
                          value, containerOf(function_.type(value)));
    else if (function_.type(value) == s1 &&
             (isLaneMove || (inst.opcode == COPY && reg::isVector(inst[0].reg()))))
      value = mir_.zext(value, s32);
    inst[i].payload = mir_.legal(value).index;
  }
  mir_.builder.append(id);
  for (Operand& def : inst.defs()) {
    if (!def.isValue())
      continue;
    Value original = def.value();
    bool isBit = function_.type(original) == s1 &&
                 (isLaneMove || (inst.opcode == COPY && reg::isVector(inst[1].reg())));
    if (isRegisterType(function_.type(original)) && !isBit)
      continue;
    def = function_.values.add({isBit ? s32 : containerOf(function_.type(original)), id});
    replacements_[original] = mir_.cast(def.value(), function_.type(original));
  }
}

void Legalizer::splitWideImplicitUses(Inst& inst) {
  auto isWide = [&](Operand use) {
    return use.isValue() && use.has(OperandFlag::Implicit) &&
           mir_.bitsOf(use.value()) > kWidestTupleBits;
  };
  if (std::ranges::none_of(inst.uses(), isWide))
    return;
  SmallVector<Operand> operands;
  for (Operand operand : inst.operands()) {
    if (!isWide(operand)) {
      operands.push_back(operand);
      continue;
    }
    for (unsigned offset = 0; Type part : tuplesOf(function_.type(operand.value()))) {
      operands.push_back(implicitUse(mir_.extract(operand.value(), offset, part)));
      offset += part.bits();
    }
  }
  function_.setOperands(inst, operands);
}

void Legalizer::splitPhi(const Inst& phi) {
  Type phiType = function_.type(phi.result());
  Values parts;
  for (Type part : phiParts(phiType)) {
    Inst& split = mir_.builder.emit(G_PHI, {function_.addValue(containerOf(part))}, phi.uses());
    for (unsigned i = 1; i < split.operandCount; i += 2)
      split[i] = function_.undefined(containerOf(part));
    parts.push_back(split.result());
  }
  fillPhis(phi, parts, false);
  for (unsigned i = 2; i < phi.operandCount; i += 2) {
    if (phi[i].block() >= phi.block) {
      loopPhis_.emplace_back(&phi, parts);
      break;
    }
  }
  Bits bits;
  for (uint32_t i = 0; Type part : phiParts(phiType))
    mir_.append(bits, parts[i++], 0, part.bits());
  replacements_[phi.result()] = mir_.fromBits(phiType, bits);
  hasCodeAmongPhis_ |= !function_[function_[phi.block].insts.back()].isPhi();
}

void Legalizer::fillPhis(const Inst& phi, std::span<const Value> parts, bool backEdges) {
  SmallVector<Type, 8> types = phiParts(function_.type(phi.result()));
  for (unsigned i = 1; i < phi.operandCount; i += 2) {
    if ((phi[i + 1].block() >= phi.block) != backEdges)
      continue;
    mir_.builder.atEndOf(phi[i + 1].block(), [&] {
      Value input = resolve(phi[i].value());
      for (unsigned part = 0, offset = 0; part < parts.size(); offset += types[part++].bits())
        function_.def(parts[part])[i] = mir_.legal(mir_.extract(input, offset, types[part]));
    });
  }
}

} // namespace
} // namespace legalization

void legalize(Function& function) {
  defineFrozenInputs(function);
  expandToLoops(function);
  legalization::Legalizer(function).run();
}

} // namespace swell
