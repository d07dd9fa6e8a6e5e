// Bitcode's constants, and the operations that they share with instructions.
#include "read/bitcode/bitcode_unit.h"

#include <algorithm>

namespace swell::bitcode {
namespace {

using enum Opcode;

namespace constant {
enum Code : uint8_t {
  kNull = 2,
  kUndefined = 3,
  kInteger = 4,
  kWideInteger = 5,
  kFloat = 6,
  kAggregate = 7,
  kString = 8,
  kTerminatedString = 9,
  kBinary = 10,
  kCast = 11,
  kOldOffset = 12,
  kSelect = 13,
  kExtractElement = 14,
  kInsertElement = 15,
  kShuffle = 16,
  kCompare = 17,
  kResizingShuffle = 19,
  kOldInBoundsOffset = 20,
  kBlockAddress = 21,
  kData = 22,
  kOffsetWithRangeIndex = 24,
  kNegate = 25,
  kPoison = 26,
  kLocalEquivalent = 27,
  kUnchecked = 29,
  kOffsetWithRange = 31,
  kOffset = 32,
  kByte = 35,
  kWideByte = 36,
};
} // namespace constant

/// An integer or a float, of at most 64 bits.
void setBits(Constant& constant, uint64_t bits) {
  if (!constant.type->holdsFloats()) {
    if (ConstantBuilder::isWideInteger(constant.type))
      failConstantType(constant);
    return ConstantBuilder::setInteger(constant, bits);
  }
  ConstantBuilder::beginFloat(constant);
  constant.bits = bits & lowBits(constant.type->low.bits());
}

} // namespace

uint32_t BitcodeUnit::constantIndex(uint64_t id) const {
  uint64_t index = id - file_.globals.size();
  if (index < module_.constants)
    return index;
  index -= argumentCount_;
  return index >= module_.constants && index < constants_.size() ? index : kNone;
}

Constant BitcodeUnit::constantAt(uint64_t id, SourceLocation location) {
  uint32_t index = constantIndex(id);
  MadeConstant made = index != kNone && constants_[index].constant.type
                          ? constants_[index]
                          : makeConstant(id, location, 0);
  if (made.treeSize > treeBudget_ || made.treeSize == UINT32_MAX) [[unlikely]]
    fail("the constants are too large when written out");
  treeBudget_ -= made.treeSize;
  made.constant.location = location;
  return made.constant;
}

BitcodeUnit::MadeConstant BitcodeUnit::makeConstant(uint64_t id, SourceLocation location,
                                                    unsigned depth) {
  MadeConstant made{{.location = location}, 1};
  Constant& result = made.constant;
  if (id < file_.globals.size()) {
    result.type = linker_.types.pointer(spaceOf(id));
    linker_.setAddress(result, linker_.entityOf(*this, id));
    return made;
  }
  uint32_t index = constantIndex(id);
  MadeConstant& known = entryOf(constants_, index, "a constant");
  if (depth + known.depth > kMaxNesting)
    fail("a constant is nested too deeply");
  if (known.constant.type)
    return known;
  result.type = typeOfConstant(index);
  const Record& record = file_.constants[index].record;
  switch (record.code) {
  case constant::kNull:
    if (result.type->is(TypeKind::Integer) || (result.type->holdsFloats() && !result.type->element))
      makeNumber(result, record);
    break;
  case constant::kUndefined:
  case constant::kPoison:
    result.kind = ConstantKind::Undefined;
    break;
  case constant::kInteger:
  case constant::kWideInteger:
  case constant::kByte:
  case constant::kWideByte:
  case constant::kFloat: {
    Constant number{.type = result.type->scalar(), .location = location};
    makeNumber(number, record);
    if (result.type->is(TypeKind::Vector))
      constantBuilder_.setSplat(result, number);
    else
      result = number;
    break;
  }
  case constant::kString:
  case constant::kTerminatedString:
    std::ranges::copy(
        fieldsOf(record).takeRest(),
        constantBuilder_.beginString(result, record.count + (record.code != constant::kString))
            .begin());
    break;
  default:
    makeFromOperands(made, record, depth);
  }
  return known = made;
}

void BitcodeUnit::makeNumber(Constant& result, const Record& record) {
  Fields fields = record.code == constant::kNull ? Fields() : fieldsOf(record);
  if (record.code == constant::kFloat)
    return setBits(result, fields.take());
  if (!ConstantBuilder::isWideInteger(result.type))
    return setBits(result, record.code == constant::kNull ? 0 : fields.takeSigned());
  // A wide number leaves out its high words that are zero. A narrow one is extended by its sign.
  bool isWide = record.code == constant::kWideInteger || record.code == constant::kWideByte;
  constantBuilder_.setWideInteger(result, [&](std::span<uint8_t> bytes) {
    int64_t word = 0;
    for (size_t i = 0; i < bytes.size(); ++i) {
      if (i % 8 == 0)
        word = !fields.empty() ? fields.takeSigned() : isWide ? 0 : word >> 63;
      bytes[i] = static_cast<uint8_t>(word >> i % 8 * 8);
    }
  });
}

void BitcodeUnit::makeFromOperands(MadeConstant& made, const Record& record, unsigned depth) {
  Constant& result = made.constant;
  Fields fields = fieldsOf(record);
  SmallVector<Constant, 4> operands;
  auto add = [&](uint64_t id) {
    MadeConstant operand = makeConstant(id, result.location, depth + 1);
    made.treeSize = std::min<uint64_t>(uint64_t{made.treeSize} + operand.treeSize, UINT32_MAX);
    made.depth = std::max(made.depth, operand.depth + 1);
    operands.push_back(operand.constant);
  };
  // Each constant has its own type, so only the positions of the operands' values matter.
  auto addAt = [&](std::initializer_list<unsigned> positions) -> std::span<const Constant> {
    for (unsigned position : positions)
      add(fields[position]);
    return operands;
  };
  switch (record.code) {
  case constant::kAggregate:
    operands.reserve(fields.size());
    while (!fields.empty())
      add(fields.take());
    return constantBuilder_.setAggregate(result, operands);
  case constant::kData:
    if (!result.type->is(TypeKind::Array) && !result.type->is(TypeKind::Vector))
      failConstantType(result);
    operands.resize(fields.size(), {.type = result.type->element, .location = result.location});
    for (Constant& element : operands)
      setBits(element, fields.take());
    made.treeSize += operands.size();
    return constantBuilder_.setAggregate(result, operands);
  case constant::kBinary:
    addAt({1, 2});
    return constantBuilder_.setBinary(result, binaryOpcode(fields[0], result.type), operands[0],
                                      operands[1]);
  case constant::kCast:
    return constantBuilder_.setCast(result, castOpcode(fields[0]), addAt({2})[0], result.type);
  case constant::kCompare:
    addAt({1, 2});
    return constantBuilder_.setComparison(result, predicateOf(fields[3]), operands[0], operands[1]);
  case constant::kSelect:
    return constantBuilder_.setOperation(result, G_SELECT, addAt({0, 1, 2}));
  case constant::kExtractElement:
    return constantBuilder_.setOperation(result, G_EXTRACT_VECTOR_ELT, addAt({1, 3}));
  case constant::kInsertElement:
    return constantBuilder_.setOperation(result, G_INSERT_VECTOR_ELT, addAt({0, 1, 3}));
  case constant::kShuffle:
    return constantBuilder_.setOperation(result, G_SHUFFLE_VECTOR, addAt({0, 1, 2}));
  case constant::kResizingShuffle:
    return constantBuilder_.setOperation(result, G_SHUFFLE_VECTOR, addAt({1, 2, 3}));
  case constant::kOldOffset:
  case constant::kOldInBoundsOffset:
  case constant::kOffsetWithRangeIndex:
  case constant::kOffsetWithRange:
  case constant::kOffset: {
    const IrType* element = typeAt(fields.take());
    if (record.code >= constant::kOffsetWithRangeIndex)
      fields.take();
    if (record.code == constant::kOffsetWithRange)
      fields.skipRange(fields.take());
    do
      add(fields.takeMany(2)[1]);
    while (!fields.empty());
    return constantBuilder_.setOffset(result, element, operands);
  }
  case constant::kBlockAddress:
  case constant::kNegate:
  case constant::kLocalEquivalent:
  case constant::kUnchecked:
    fail("expected a value, not '{}'", record.code == constant::kBlockAddress ? "blockaddress"
                                       : record.code == constant::kNegate     ? "fneg"
                                       : record.code == constant::kUnchecked
                                           ? "no_cfi"
                                           : "dso_local_equivalent");
  default:
    file_.failUnknown("kind of constant", record.code);
  }
}

Opcode BitcodeUnit::castOpcode(uint64_t code) const {
  constexpr Opcode kCasts[] = {G_TRUNC,    G_ZEXT,    G_SEXT,           G_FPTOUI,  G_FPTOSI,
                               G_UITOFP,   G_SITOFP,  G_FPTRUNC,        G_FPEXT,   G_PTRTOINT,
                               G_INTTOPTR, G_BITCAST, G_ADDRSPACE_CAST, G_PTRTOINT};
  if (code >= std::size(kCasts))
    file_.failUnknown("cast", code);
  return kCasts[code];
}

/// A float operation has the number of the signed integer one. Others keep their integer opcode.
Opcode BitcodeUnit::binaryOpcode(uint64_t code, const IrType* type) const {
  constexpr Opcode kOperations[][2] = {
      {G_ADD, G_FADD},  {G_SUB, G_FSUB},  {G_MUL, G_FMUL}, {G_UDIV, G_UDIV}, {G_SDIV, G_FDIV},
      {G_UREM, G_UREM}, {G_SREM, G_FREM}, {G_SHL, G_SHL},  {G_LSHR, G_LSHR}, {G_ASHR, G_ASHR},
      {G_AND, G_AND},   {G_OR, G_OR},     {G_XOR, G_XOR}};
  if (code >= std::size(kOperations))
    file_.failUnknown("binary operation", code);
  return kOperations[code][type->holdsFloats()];
}

Predicate BitcodeUnit::predicateOf(uint64_t code) {
  auto predicate = static_cast<Predicate>(std::min<uint64_t>(code, UINT8_MAX));
  if (predicate > Predicate::Sle || (predicate > Predicate::True && predicate < Predicate::Eq))
    failMissing("a predicate");
  return predicate;
}

} // namespace swell::bitcode
