// The translator's values, labels and constants.
#include "read/translator.h"

#include "mir/cfg.h"

namespace swell {

Translator::Translator(Module& module, TypeTable& types, Function& function,
                       const IrPrototype& prototype)
    : GenericBuilder(function, function.addBlock()), module_(module), types_(types),
      resultType_(prototype.result.type), boolean_(types.integer(1)) {
  origins_.add({block, block});
  location = module.globals[function.global].location;
  function.signature = flatten(prototype, location);
  unsigned index = 0;
  arguments_.reserve(prototype.parameters.size());
  for (const IrParameter& parameter : prototype.parameters) {
    arguments_.push_back(freshValue(parameter.type));
    for (Value leaf : leaves(arguments_.back()))
      emit(Opcode::G_ARGUMENT, {leaf}, {imm(index++)});
  }
}

void Translator::reserve(size_t instructionCount) {
  size_t count = instructionCount + arguments_.size() + 1;
  locals_.reserve(count);
  function.values.reserve(function.values.size() + count);
  function.memoryOperands.reserve(count / 2);
}

void Translator::failType(std::string_view wanted, const IrType* found) const {
  fail(location, "expected {}, not '{}'", wanted, toString(found));
}

ValueList Translator::leaves(IrValue value) const {
  if (value.type->low)
    return {value.value};
  return leaves_.list(value, 0, value.type->leafCount);
}

IrValue Translator::fromLeaves(const IrType* type, std::span<const Value> leaves) {
  if (type->low)
    return {type, leaves[0]};
  return leaves_.add(type, leaves);
}

IrValue Translator::freshValue(const IrType* type) {
  if (type->low)
    return {type, function.addValue(type->low)};
  checkValueType(type, location);
  ValueList fresh;
  forEachLeaf(type, 0,
              [&](const IrType* leaf, uint64_t) { fresh.push_back(function.addValue(leaf->low)); });
  return fromLeaves(type, fresh);
}

void Translator::define(uint32_t slot, IrValue value) {
  LocalValues::Slot& local = locals_[slot];
  if (local.isDefined || local.isLabel)
    fail(location, "this name is already in use");
  if (local.value.type) {
    if (local.value.type != value.type)
      fail(local.firstUse, "this value is used as '{}' but defined as '{}'",
           toString(local.value.type), toString(value.type));
    ValueList standIns = leaves(local.value);
    ValueList actual = leaves(value);
    for (unsigned i = 0; i < actual.size(); ++i)
      standIns_.replace(standIns[i], actual[i]);
  }
  local.value = value;
  local.block = block;
  local.isDefined = true;
}

IrValue Translator::useFromElsewhere(uint32_t slot, const IrType* type, BlockId user,
                                     SourceLocation where, bool inOrder) {
  LocalValues::Slot& local = locals_[slot];
  if (local.isLabel)
    fail(where, "expected a value, not a label");
  if (!local.value.type) {
    local.value = freshValue(type);
    local.firstUse = where;
  }
  if (local.value.type != type)
    fail(where, "this value has type '{}', not '{}'", toString(local.value.type), toString(type));
  locals_.recordUse(slot, user, where, inOrder && !local.isDefined);
  return local.value;
}

BlockId Translator::label(uint32_t slot, SourceLocation where) {
  LocalValues::Slot& local = locals_[slot];
  if (local.value.type)
    fail(where, "expected a label, not a value");
  if (!std::exchange(local.isLabel, true)) {
    local.firstUse = where;
    local.block = head_ ? function.addBlock() : BlockId(0);
    if (head_)
      origins_.add({local.block, local.block});
  }
  return local.block;
}

void Translator::beginBlock(uint32_t slot) {
  head_ = block = label(slot, location);
  constexpr size_t kUsualBlockSize = 8;
  function[block].insts.reserve(kUsualBlockSize);
  if (std::exchange(locals_[slot].isDefined, true))
    fail(location, "this label is already defined");
}

/// Any block of a cycle, reducible or not, lies within the span of a backward edge.
void Translator::findScopesInLoops(const IndexedVector<BlockId, BlockId>& numbers) {
  IndexedVector<BlockId, uint8_t> isSpanned(function.blocks.size());
  uint32_t end = 0;
  for (BlockId each : function.blocks.ids()) {
    for (BlockId from : function[each].predecessors)
      end = std::max(end, from.index + 1);
    isSpanned[each] = each.index < end;
  }
  for (auto [declaring, list] : scopeDeclarations_)
    if (numbers[declaring] && isSpanned[numbers[declaring]])
      scopesInLoops_.push_back(list);
}

void Translator::finish() {
  locals_.checkAllDefined();
  computeEdges(function);
  completePhis();
  std::vector<BlockId> order = reversePostOrder(function);
  IndexedVector<BlockId, BlockId> numbers(function.blocks.size());
  for (size_t i = 0; i < order.size(); ++i)
    numbers[order[i]] = BlockId(i);
  reorderBlocks(function, order);
  locals_.checkDominance(function, numbers);
  if (!scopeDeclarations_.empty())
    findScopesInLoops(numbers);
  // A cast that needs no code can resolve one stand-in to another. Only unreachable code, which
  // has gone by now, can make a cycle of them.
  standIns_.apply(function);
  if (readsSettings_)
    applySettings();
}

IrValue Translator::constant(const Constant& constant) {
  if (constant.type->low)
    return {constant.type, leafConstant(constant)};
  checkValueType(constant.type, constant.location);
  ValueList parts;
  appendConstant(parts, constant);
  return fromLeaves(constant.type, parts);
}

void Translator::appendConstant(ValueList& leaves, const Constant& constant) {
  if (constant.type->low)
    return leaves.push_back(leafConstant(constant));
  for (uint64_t i = 0; constant.type->leafCount > 0 && i < constant.type->partCount(); ++i)
    appendConstant(leaves, constant.part(i));
}

Value Translator::wideInteger(const Constant& constant) {
  Type wanted = constant.type->low;
  ValueList words;
  for (unsigned first = 0; first < wanted.bytes(); first += 4) {
    uint32_t word = 0;
    for (unsigned i = first; i < first + 4 && i < wanted.bytes(); ++i)
      word |= uint32_t{constant.bytes[i]} << (i - first) * 8;
    words.push_back(function.constant(s32, word));
  }
  if (words.size() * 32 > Type::kMaxScalarBits)
    fail(constant.location, "a constant of {} bits is too wide", wanted.bits());
  return resize(join(Type::scalar(words.size() * 32), words), wanted);
}

Value Translator::leafConstant(const Constant& constant) {
  Type wanted = constant.type->low;
  auto operand = [&](unsigned index) { return this->constant(constant.operands[index]); };
  switch (constant.kind) {
  case ConstantKind::Zero:
  case ConstantKind::Bits:
    return splat(wanted, constant.bits);
  case ConstantKind::Undefined:
    return function.undefined(wanted);
  case ConstantKind::Bytes:
    return wideInteger(constant);
  case ConstantKind::Splat:
    return join(wanted, ValueList(wanted.count(), operand(0).value));
  case ConstantKind::Aggregate: {
    ValueList parts;
    for (unsigned i = 0; i < wanted.count(); ++i)
      parts.push_back(operand(i).value);
    return join(wanted, parts);
  }
  case ConstantKind::Address:
    return build(Opcode::G_GLOBAL_VALUE, wanted, {function.symbols.add({GlobalId(constant.bits)})});
  case ConstantKind::Offset:
    return offsetPointer(operand(0).value, constant.bits, {});
  case ConstantKind::Cast:
    return cast(constant.opcode, operand(0), constant.type, {}).value;
  case ConstantKind::Lanes: {
    IrValue first = operand(0);
    IrValue second = operand(1);
    IrValue result = constant.opcode == Opcode::G_EXTRACT_VECTOR_ELT ? extractElement(first, second)
                     : constant.opcode == Opcode::G_INSERT_VECTOR_ELT
                         ? insertElement(first, second, operand(2))
                         : shuffle(first, second, constant.operands[2]);
    require(result.type == constant.type, "the constant's own type", result.type);
    return result.value;
  }
  case ConstantKind::Choice: {
    IrValue first = operand(0);
    IrValue second = operand(1);
    IrValue result = constant.opcode == Opcode::G_SELECT
                         ? select(first, second, operand(2), {})
                         : comparison(static_cast<Predicate>(constant.bits), first, second, {});
    require(result.type == constant.type, "the constant's own type", result.type);
    return result.value;
  }
  case ConstantKind::Binary:
    break;
  }
  IrValue first = operand(0);
  return integerBinary(constant.opcode, first, operand(1), {}).value;
}

} // namespace swell
