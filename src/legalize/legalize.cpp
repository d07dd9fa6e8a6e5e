// The legalizer's walk, phis, and the instructions that only need their operands in registers.
#include "legalize/legalize.h"

#include "legalize/legalizer.h"
#include "mir/cfg.h"
#include "mir/dead_code.h"

#include <algorithm>

namespace swell {

using enum Opcode;

Legalizer::Legalizer(Function& function)
    : function_(function), builder_(function), dominators_(function), known_(function),
      replacements_(function.values.size()),
      numbers_(std::clamp<size_t>(std::bit_ceil(function.values.size() * 2), 256, 16384)) {}

void Legalizer::run() {
  for (BlockId block : function_.blocks.ids()) {
    for (InstId id : builder_.rewrite(block)) {
      builder_.location = function_[id].location;
      visit(id);
    }
    // A phi's parts may need putting together, but only after the last phi.
    if (std::exchange(hasCodeAmongPhis_, false)) {
      std::vector<InstId> mixed = builder_.rewrite(block);
      for (bool wantsPhis : {true, false})
        for (InstId id : mixed)
          if (function_[id].isPhi() == wantsPhis)
            builder_.append(id);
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
  switch (inst.opcode) {
  case G_LOAD:
  case G_ZEXTLOAD:
  case G_SEXTLOAD:
    return legalizeLoad(id);
  case G_STORE:
    return legalizeStore(id);
  case G_UNMERGE_VALUES:
    for (unsigned i = 0; i < inst.defCount; ++i)
      replacements_[inst.result(i)] =
          extract(inst.source(0), i * bitsOf(inst.result()), type(inst.result()));
    return;
  case G_INTRINSIC:
    if (inst.isIntrinsic(Intrinsic::IsShared) || inst.isIntrinsic(Intrinsic::IsPrivate)) {
      Value base = aperture(inst.isIntrinsic(Intrinsic::IsShared) ? AddressSpace::Local
                                                                  : AddressSpace::Private);
      replacements_[inst.result()] = compare(Predicate::Eq, dwords(inst.source(1))[1], base);
      return;
    }
    if (inst.isIntrinsic(Intrinsic::MakeBufferRsrc)) {
      replacements_[inst.result()] = makeBufferDescriptor(inst);
      return;
    }
    if (!inst.memory &&
        (has(inst.intrinsic(), IntrinsicFlag::Buffer) || inst.isIntrinsic(Intrinsic::SBufferLoad)))
      describeBufferAccess(inst);
    if (inst.isIntrinsic(Intrinsic::RsqClamp)) {
      Value root = intrinsic(Intrinsic::Rsq, inst.source(1));
      Value largest = constantLike(root, type(root) == s32 ? 0x7f7fffff : 0x7fefffffffffffff);
      replacements_[inst.result()] =
          binary(G_FMAXNUM, binary(G_FMINNUM, root, largest), fneg(largest));
      return;
    }
    return keepWithLegalOperands(id);
  case COPY:
    if (inst[0].isRegister() || inst[1].isRegister())
      return keepWithLegalOperands(id);
    break;
  case G_DYN_STACKALLOC:
    inst[1] = zext(inst.source(0), s32);
    return keepWithLegalOperands(id);
  case G_FRAME_INDEX:
  case G_GLOBAL_VALUE:
    return builder_.append(id);
  default:
    if (inst.defCount == 0 || inst.memory || !inst.is(OpcodeFlag::Generic) ||
        inst.is(OpcodeFlag::SideEffects))
      return keepWithLegalOperands(id);
    break;
  }
  reusable_ = id;
  Results results = build({inst.opcode, type(inst.result()), inst.uses(), inst.flags,
                           inst.defCount > 1 ? type(inst.result(1)) : Type()});
  reusable_ = {};
  replacements_[inst.result()] = results.first;
  if (inst.defCount > 1)
    replacements_[inst.result(1)] = results.second;
}

void Legalizer::keepWithLegalOperands(InstId id) {
  Inst& inst = function_[id];
  // A boolean that moves between lanes, or that is compared, travels as a number.
  bool isLaneMove = inst.opcode == G_INTRINSIC &&
                    has(inst.intrinsic(), IntrinsicFlag::Convergent) && inst.defCount == 1 &&
                    type(inst.result()) == s1 && !inst.isIntrinsic(Intrinsic::InverseBallot);
  for (unsigned i = inst.defCount; i < inst.operandCount; ++i) {
    if (!inst[i].isValue())
      continue;
    Value value = inst[i].value();
    if (inst.isIntrinsic(Intrinsic::Icmp) && !isRegisterType(type(value)))
      value = resize(constantOf(inst.source(3)) >= static_cast<unsigned>(Predicate::Sgt) ? G_SEXT
                                                                                         : G_ZEXT,
                     value, containerOf(type(value)));
    else if (type(value) == s1 &&
             (isLaneMove || (inst.opcode == COPY && reg::isVector(inst[0].reg()))))
      value = zext(value, s32);
    inst[i].payload = legal(value).index;
  }
  builder_.append(id);
  for (Operand& def : inst.defs()) {
    if (!def.isValue())
      continue;
    Value original = def.value();
    bool isBit = type(original) == s1 &&
                 (isLaneMove || (inst.opcode == COPY && reg::isVector(inst[1].reg())));
    if (isRegisterType(type(original)) && !isBit)
      continue;
    def = function_.values.add({isBit ? s32 : containerOf(type(original)), id});
    replacements_[original] = cast(def.value(), type(original));
  }
}

void Legalizer::splitPhi(const Inst& phi) {
  Type phiType = type(phi.result());
  Values parts;
  for (Type part : partsOf(phiType)) {
    Inst& split = builder_.emit(G_PHI, {function_.addValue(containerOf(part))}, phi.uses());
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
  for (uint32_t i = 0; Type part : partsOf(phiType))
    append(bits, parts[i++], 0, part.bits());
  replacements_[phi.result()] = fromBits(phiType, bits);
  hasCodeAmongPhis_ |= !function_[function_[phi.block].insts.back()].isPhi();
}

void Legalizer::fillPhis(const Inst& phi, std::span<const Value> parts, bool backEdges) {
  SmallVector<Type, 8> types = partsOf(type(phi.result()));
  for (unsigned i = 1; i < phi.operandCount; i += 2) {
    if ((phi[i + 1].block() >= phi.block) != backEdges)
      continue;
    builder_.atEndOf(phi[i + 1].block(), [&] {
      Value input = resolve(phi[i].value());
      for (unsigned part = 0, offset = 0; part < parts.size(); offset += types[part++].bits())
        function_.def(parts[part])[i] = legal(extract(input, offset, types[part]));
    });
  }
}

void Legalizer::unsupported(const Operation& operation) const {
  fail(builder_.location, "{} has no way to compute {} on {}", function_.target.processor->name,
       opcodeName(operation.opcode), toString(operation.type));
}

void legalize(Function& function) {
  expandToLoops(function);
  Legalizer(function).run();
}

} // namespace swell
