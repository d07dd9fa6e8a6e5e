// Calls of functions and intrinsics.
#include "read/translator.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

/// A call need not repeat the attributes that decide how an argument is passed.
ParameterAttributes combine(ParameterAttributes given, const ParameterAttributes& declared) {
  given.signExtend |= declared.signExtend;
  given.zeroExtend |= declared.zeroExtend;
  given.inRegister |= declared.inRegister;
  if (declared.byValue) {
    given.byValue = true;
    given.pointee = declared.pointee;
    given.alignLog2 = declared.alignLog2;
  }
  return given;
}

bool fusesQuickly(const Subtarget& target, Type type) {
  return type.elementBits() == 64 ||
         target.has(type.elementBits() == 32 ? Feature::FastFmaF32 : Feature::Insts16Bit);
}

} // namespace

IrValue Translator::emitWithResults(Opcode opcode, const IrType* type, OperandList uses,
                                    InstFlags flags) {
  if (type->low)
    return {type, build(opcode, type->low, uses, flags)};
  IrValue result;
  SmallVector<Operand> defs;
  if (!type->is(TypeKind::Void)) {
    result = freshValue(type);
    for (Value leaf : leaves(result))
      defs.push_back(leaf);
  }
  emit(opcode, defs, uses, flags);
  return result;
}

IrValue Translator::emitCall(Operand callee, const IrPrototype* declared, const IrCall& call) {
  Signature site{.convention = declared ? declared->convention : call.convention};
  if (declared && declared->parameters.size() != call.arguments.size())
    declared = nullptr;
  SmallVector<Operand, 16> uses = {imm(function.callSites.size()), callee};
  site.parameters.reserve(call.arguments.size());
  for (unsigned i = 0; i < call.arguments.size(); ++i) {
    IrValue argument = call.arguments[i];
    appendLeaves(site.parameters, argument.type,
                 declared ? combine(call.attributes[i], declared->parameters[i].attributes)
                          : call.attributes[i],
                 i, location);
    if (argument.type->low)
      uses.push_back(argument.value);
    else
      for (Value leaf : leaves(argument))
        uses.push_back(leaf);
  }
  if (!call.resultType->is(TypeKind::Void))
    appendLeaves(site.results, call.resultType, call.resultAttributes, 0, location);
  function.callSites.push_back(std::move(site));
  return emitWithResults(G_CALL, call.resultType, uses, {});
}

IrValue Translator::callFunction(GlobalId callee, const IrPrototype& prototype,
                                 const IrCall& call) {
  const std::string& name = module_.globals[callee].name;
  if (prototype.convention >= CallingConvention::Kernel)
    fail(location, "'{}' is a {}, which cannot be called", name,
         prototype.convention == CallingConvention::Kernel ? "kernel" : "shader");
  if (prototype.isVariadic)
    fail(location, "'{}' takes a variable number of arguments, which is not supported", name);
  return emitCall(function.symbols.add({callee}), &prototype, call);
}

IrValue Translator::callPointer(IrValue callee, const IrCall& call) {
  require(callee.type->low.bits() == 64, "a 64-bit pointer to a function", callee.type);
  return emitCall(callee.value, nullptr, call);
}

IrValue Translator::targetIntrinsic(const IntrinsicUse& intrinsic, const IrCall& call) {
  Intrinsic id = intrinsic.target.intrinsic();
  SmallVector<Operand, 16> uses = {intrinsic.target};
  for (IrValue argument : call.arguments)
    uses.push_back(argument.value);
  if (has(id, IntrinsicFlag::Image) && !has(id, IntrinsicFlag::WritesMemory))
    require(!call.resultType->is(TypeKind::Void), "a result", call.resultType);
  if (has(id, IntrinsicFlag::Image)) {
    const IrType* texel =
        has(id, IntrinsicFlag::WritesMemory) ? call.arguments[0].type : call.resultType;
    require(texel->scalarKind != TypeKind::BFloat, "a type that an image's format converts to",
            texel);
  }
  // The device libraries ask for the low half of a wide wave's mask in this way.
  if (id == Intrinsic::Ballot && call.resultType->low == s32 && function.target.waveSize() == 64)
    return {call.resultType, resize(build(G_INTRINSIC, s64, uses), s32)};
  InstFlags flags = call.flags;
  flags.set(InstFlag::SideEffects,
            has(id, IntrinsicFlag::SideEffects) || has(id, IntrinsicFlag::WritesMemory));
  IrValue result = emitWithResults(G_INTRINSIC, call.resultType, uses, flags);
  if (has(id, IntrinsicFlag::Buffer) && has(id, IntrinsicFlag::WritesMemory) &&
      call.resultType->scalarKind == TypeKind::BFloat)
    function.def(result.value).memory =
        function.memoryOperands.add({.bits = call.resultType->low.bits(),
                                     .space = AddressSpace::BufferResource,
                                     .flags = MemoryFlag::BFloat});
  // Each lane writes its own place beyond the address, so the size is unknown.
  if (has(id, IntrinsicFlag::ToLds))
    function[function[block].insts.back()].memory =
        function.memoryOperands.add({.space = AddressSpace::Local});
  if (id == Intrinsic::LoadingInstruction)
    function.def(result.value).memory =
        function.memoryOperands.add({.bits = call.resultType->low.bits(),
                                     .space = call.arguments[0].type->low.addressSpace(),
                                     .alignLog2 = 2});
  return result;
}

IrValue Translator::readRegister(const IrCall& call) {
  std::string_view name = call.metadataString;
  if (name != "exec" && name != "exec_lo" && name != "exec_hi")
    fail(location, "reading the register '{}' is not supported", name);
  require(call.resultType->low == (name == "exec" ? s64 : s32), "the register's size",
          call.resultType);
  Value mask = build(G_INTRINSIC, Type::scalar(function.target.waveSize()),
                     {Intrinsic::Ballot, function.constant(s1, 1)});
  if (name == "exec_hi")
    mask = apply(G_LSHR, resize(mask, s64), 32);
  return {call.resultType, resize(mask, call.resultType->low)};
}

/// The float intrinsics whose results are not simply one float.
IrValue Translator::floatIntrinsic(const IntrinsicRule& rule, const IrCall& call) {
  const IrType* result = call.resultType;
  const IrType* sourceType = call.arguments[0].type;
  Value source = promote(call.arguments[0]);
  auto unary = [&](Opcode opcode) { return build(opcode, type(source), {source}, call.flags); };
  auto pair = [&](Value first, IrValue second) {
    return fromLeaves(layOut(result, location),
                      std::array{demote(sourceType, first).value, second.value});
  };
  switch (rule.action) {
  case IntrinsicAction::RoundToInteger:
    return {result, build(G_FPTOSI, result->low, {unary(rule.opcode)})};
  case IntrinsicAction::Saturate:
    return {result, build(rule.opcode, result->low, {source})};
  case IntrinsicAction::Classify:
    return {result, build(G_IS_FPCLASS, result->low,
                          {source, imm(*function.constantOf(call.arguments[1].value))})};
  case IntrinsicAction::Frexp: {
    Value fraction = function.addValue(type(source));
    IrValue exponent = freshValue(result->members[1].type);
    emit(G_FFREXP, {fraction, exponent.value}, {source}, call.flags);
    return pair(fraction, exponent);
  }
  case IntrinsicAction::SinCos: {
    Value sine = unary(G_FSIN);
    return pair(sine, demote(sourceType, unary(G_FCOS)));
  }
  default: {
    // modf. An infinity has no fraction, and the fraction always has the source's sign.
    constexpr unsigned kInfinities = 0x204;
    Value whole = unary(G_INTRINSIC_TRUNC);
    Value isInfinite =
        build(G_IS_FPCLASS, type(source).withElement(s1), {source, imm(kInfinities)});
    Value difference = apply(G_FSUB, source, whole);
    Value fraction =
        apply(G_FCOPYSIGN, choose(isInfinite, splat(type(source), 0), difference), source);
    return pair(fraction, demote(sourceType, whole));
  }
  }
}

IrValue Translator::callIntrinsic(IntrinsicUse& intrinsic, const IrCall& call) {
  const IrType* result = call.resultType;
  checkIntrinsic(intrinsic, function.target, result, call.arguments, location);
  for (uint32_t rest = intrinsic.immediates; rest != 0; rest &= rest - 1)
    if (!function.constantOf(call.arguments[std::countr_zero(rest)].value))
      fail(location, "argument {} of '{}' must be a constant", std::countr_zero(rest) + 1,
           intrinsic.name);

  const IntrinsicRule& rule = *intrinsic.rule;
  using enum IntrinsicAction;
  switch (rule.action) {
  case Target:
    return targetIntrinsic(intrinsic, call);
  case Generic: {
    if (rule.opcode == G_BSWAP)
      require(result->low.elementBits() % 16 == 0, "an even number of bytes", result);
    SmallVector<Operand> uses;
    for (unsigned i = 0; i < call.arguments.size(); ++i)
      if (!(intrinsic.immediates >> i & 1))
        uses.push_back(call.arguments[i].value);
    return emitWithResults(rule.opcode, result, uses, call.flags);
  }
  case CountZeros: {
    Opcode opcode = rule.opcode;
    if (function.isConstant(call.arguments[1].value, 1))
      opcode = opcode == G_CTLZ ? G_CTLZ_ZERO_UNDEF : G_CTTZ_ZERO_UNDEF;
    return {result, build(opcode, result->low, {call.arguments[0].value})};
  }
  case MultiplyAdd:
    if (result->scalarKind == TypeKind::BFloat || !fusesQuickly(function.target, result->low)) {
      IrValue product = floatOperation(G_FMUL, {call.arguments.data(), 2}, call.flags);
      return floatOperation(G_FADD, std::array{product, call.arguments[2]}, call.flags);
    }
    [[fallthrough]];
  case Float:
    return floatOperation(rule.opcode, call.arguments, call.flags);
  case RoundToInteger:
  case Saturate:
  case Frexp:
  case Modf:
  case SinCos:
  case Classify:
    return floatIntrinsic(rule, call);
  case Reduce:
    return reduce(rule.opcode, call);
  case Subvector:
    return subvector(call);
  case FirstElementSet: {
    ValueList parts = elementsOf(call.arguments[0]);
    Value first = function.constant(result->low, parts.size());
    for (size_t i = parts.size(); i-- > 0;)
      first =
          build(G_SELECT, result->low,
                {compare(Predicate::Ne, parts[i], 0), function.constant(result->low, i), first});
    return {result, first};
  }
  case Reverse: {
    ValueList parts = elementsOf(call.arguments[0]);
    std::reverse(parts.begin(), parts.end());
    return {result, join(result->low, parts)};
  }
  case Steps: {
    ValueList parts;
    for (uint64_t i = 0; i < result->count; ++i)
      parts.push_back(splat(result->low.element(), i));
    return {result, join(result->low, parts)};
  }
  case Copy:
  case Move:
  case Fill:
    memoryIntrinsic(rule.action, call);
    return {};
  case MaskedLoad:
  case MaskedStore:
    return maskedAccess(rule.action, call);
  case Identity:
    return call.arguments[0];
  case IsConstant:
    return {result, splat(s1, function.constantOf(call.arguments[0].value).has_value())};
  case ObjectSize:
    // The size is unknown: the least it can be is 0, and the most is all ones.
    return {result, splat(result->low, function.isConstant(call.arguments[1].value, 1) ? 0 : -1)};
  case ReadRegister:
    return readRegister(call);
  case Lifetime:
    if (!call.arguments.empty() && call.arguments.back().type->is(TypeKind::Pointer))
      markLifetime(rule.opcode, call.arguments.back().value);
    break;
  case Ignore:
    break;
  }
  if (result->is(TypeKind::Void))
    return {};
  return constant({result, ConstantKind::Undefined, {}, location});
}

} // namespace swell
