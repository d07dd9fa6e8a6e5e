// Bitcode's constants, and the names of the operations that they share with instructions.
#include "read/bitcode/bitcode_unit.h"
#include "read/ir_types.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace swell::bitcode {
namespace {

enum ConstantCode : uint8_t {
  kSetType = 1,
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
  kUntypedAssembly = 28,
  kUnchecked = 29,
  kAssembly = 30,
  kOffsetWithRange = 31,
  kOffset = 32,
  kByte = 35,
  kWideByte = 36,
};

/// A float's bits as a double's. A conversion would make a signalling NaN quiet.
uint64_t widen(uint32_t bits) {
  constexpr unsigned kExtraFractionBits = 29;
  constexpr uint64_t kDoubleInfinity = uint64_t{0x7ff} << 52;
  auto value = std::bit_cast<float>(bits);
  if (!std::isnan(value))
    return std::bit_cast<uint64_t>(static_cast<double>(value));
  return uint64_t{bits >> 31} << 63 | kDoubleInfinity | (bits & lowBits(23)) << kExtraFractionBits;
}

} // namespace

void Unit::readConstants(const BlockPlace& place) {
  TypeEntry* type = nullptr;
  for (BlockReader reader(stream_, place); reader.nextRecord(operands_);) {
    if (reader.record.code == kSetType) {
      type = typeAt(fieldsOf(reader.record)[0]);
      continue;
    }
    if (!type)
      type = addType({TypeEntry::Integer, "i32", 32});
    values_.push_back({ValueEntry::Constant, type, reader.record});
  }
}

void Unit::putTypedConstant(uint64_t id, unsigned depth) {
  putType(entryOf(values_, id, "a constant").type);
  out_.put(' ');
  putConstant(id, depth);
}

void Unit::putConstant(uint64_t id, unsigned depth) {
  const ValueEntry& value = entryOf(values_, id, "a constant");
  if (value.kind == ValueEntry::Global)
    return out_.putGlobal(id);
  if (value.kind == ValueEntry::Local)
    failDamaged("a constant has an operand that is not constant");
  if (depth > kMaxNesting)
    fail("a constant is nested too deeply");
  Fields fields = fieldsOf(value.record);
  TypeEntry& type = *value.type;
  switch (value.record.code) {
  case kNull:
    if (type.kind >= TypeEntry::Half && type.kind <= TypeEntry::Integer)
      return putNumber(type, 0);
    return out_.put(type.kind == TypeEntry::Pointer ? "null" : "zeroinitializer");
  case kUndefined:
    return out_.put("undef");
  case kPoison:
    return out_.put("poison");
  case kInteger:
  case kWideInteger:
  case kByte:
  case kWideByte:
  case kFloat:
    if (type.kind == TypeEntry::Vector)
      out_.put("splat (", type.scalar().text, ' ');
    if (value.record.code == kWideInteger || value.record.code == kWideByte)
      putWideInteger(fields);
    else
      putNumber(type.scalar(), value.record.code == kFloat ? fields.take() : fields.takeSigned());
    return out_.put(type.kind == TypeEntry::Vector ? ")" : "");
  case kString:
  case kTerminatedString:
    return out_.put('c',
                    Quoted{fields.takeText().append(value.record.code == kTerminatedString, '\0')});
  case kAggregate:
  case kData:
    return putAggregate(value, depth + 1);
  case kUntypedAssembly:
  case kAssembly:
    return putAssembly(value.record);
  case kBlockAddress:
    return out_.put("blockaddress");
  case kLocalEquivalent:
    return out_.put("dso_local_equivalent");
  case kUnchecked:
    return out_.put("no_cfi");
  default:
    putExpression(value, depth + 1);
  }
}

void Unit::putNumber(const TypeEntry& type, uint64_t bits) {
  if (type.kind == TypeEntry::Half || type.kind == TypeEntry::BFloat)
    out_.put(fmt::format("0x{}{:04X}", type.kind == TypeEntry::Half ? 'H' : 'R', bits));
  else if (type.holdsFloats())
    out_.put(fmt::format("0x{:016X}", type.kind == TypeEntry::Float ? widen(bits) : bits));
  else
    out_.put(static_cast<int64_t>(bits));
}

void Unit::putWideInteger(Fields words) {
  if (words.size() * 64 > alignUp(Type::kMaxScalarBits, 64))
    fail("a constant of {} bits is too wide", words.size() * 64);
  std::vector<uint32_t> limbs;
  while (!words.empty()) {
    auto word = static_cast<uint64_t>(words.takeSigned());
    limbs.insert(limbs.end(), {static_cast<uint32_t>(word), static_cast<uint32_t>(word >> 32)});
  }
  std::string digits;
  do {
    uint64_t rest = 0;
    for (size_t i = limbs.size(); i-- > 0;) {
      rest = rest << 32 | limbs[i];
      limbs[i] = rest / 10;
      rest %= 10;
    }
    digits += static_cast<char>('0' + rest);
    while (!limbs.empty() && limbs.back() == 0)
      limbs.pop_back();
  } while (!limbs.empty());
  std::ranges::reverse(digits);
  out_.put(digits);
}

void Unit::putAggregate(const ValueEntry& value, unsigned depth) {
  const TypeEntry& type = *value.type;
  bool isSequence = type.kind == TypeEntry::Vector || type.kind == TypeEntry::Array;
  if (!isSequence && (type.kind != TypeEntry::Struct || value.record.code == kData))
    failDamaged("a list of constants has a scalar's type");
  bool isAngled = type.kind == TypeEntry::Vector || type.isPacked;
  out_.put(isAngled ? "<" : "", !isSequence ? "{" : isAngled ? "" : "[");
  for (Fields parts = fieldsOf(value.record); !parts.empty();) {
    if (value.record.code == kData) {
      putType(type.parts[0]);
      out_.put(' ');
      putNumber(*type.parts[0], parts.take());
    } else {
      putTypedConstant(parts.take(), depth);
    }
    out_.put(parts.empty() ? "" : ", ");
  }
  out_.put(!isSequence ? "}" : isAngled ? "" : "]", isAngled ? ">" : "");
}

void Unit::putExpression(const ValueEntry& value, unsigned depth) {
  Fields fields = fieldsOf(value.record);
  // Each constant has its own type, so only the positions of the operands' values matter.
  auto putOperands = [&](std::string_view name, std::initializer_list<unsigned> positions) {
    out_.put(name);
    const char* separator = " (";
    for (unsigned position : positions) {
      out_.put(std::exchange(separator, ", "));
      putTypedConstant(fields[position], depth);
    }
  };
  switch (value.record.code) {
  case kBinary:
    putBinaryName(fields[0], *value.type, fields.orZero(3));
    putOperands("", {1, 2});
    break;
  case kCast:
    putCastName(fields[0]);
    putOperands("", {2});
    out_.put(" to ");
    putType(value.type);
    break;
  case kCompare:
    putComparisonName(fields[3], 0);
    putOperands("", {1, 2});
    break;
  case kNegate:
    putOperands("fneg", {1});
    break;
  case kSelect:
    putOperands("select", {0, 1, 2});
    break;
  case kExtractElement:
    putOperands("extractelement", {1, 3});
    break;
  case kInsertElement:
    putOperands("insertelement", {0, 1, 3});
    break;
  case kShuffle:
    putOperands("shufflevector", {0, 1, 2});
    break;
  case kResizingShuffle:
    putOperands("shufflevector", {1, 2, 3});
    break;
  case kOldOffset:
  case kOldInBoundsOffset:
  case kOffsetWithRangeIndex:
  case kOffsetWithRange:
  case kOffset:
    putConstantOffset(value.record, depth);
    break;
  default:
    failUnknown("kind of constant", value.record.code);
  }
  out_.put(')');
}

void Unit::putConstantOffset(const Record& record, unsigned depth) {
  Fields fields = fieldsOf(record);
  TypeEntry* type = typeAt(fields.take());
  uint64_t flags = record.code == kOldInBoundsOffset;
  if (record.code >= kOffsetWithRangeIndex)
    flags = record.code == kOffsetWithRangeIndex ? fields.take() & 1 : fields.take();
  if (record.code == kOffsetWithRange)
    fields.skipRange(fields.take());
  out_.put("getelementptr");
  putOffsetFlags(flags);
  out_.put(" (");
  putType(type);
  while (!fields.empty()) {
    out_.put(", ");
    putTypedConstant(fields.takeMany(2)[1], depth);
  }
}

void Unit::putAssembly(const Record& record) {
  Fields fields = fieldsOf(record);
  if (record.code == kAssembly)
    fields.take();
  uint64_t flags = fields.take();
  out_.put("asm");
  for (std::string_view word : {" sideeffect", " alignstack", " inteldialect", " unwind"})
    out_.put(std::exchange(flags, flags >> 1) & 1 ? word : "");
  out_.put(' ', Quoted{fields.takeText(fields.take())});
  out_.put(", ", Quoted{fields.takeText(fields.take())});
}

void Unit::putCastName(uint64_t opcode) {
  constexpr std::string_view kNames[] = {
      "trunc",   "zext",  "sext",     "fptoui",   "fptosi",  "uitofp",        "sitofp",
      "fptrunc", "fpext", "ptrtoint", "inttoptr", "bitcast", "addrspacecast", "ptrtoaddr"};
  if (opcode >= std::size(kNames))
    failUnknown("cast", opcode);
  out_.put(kNames[opcode]);
}

void Unit::putBinaryName(uint64_t opcode, const TypeEntry& type, uint64_t flags) {
  struct Operation {
    std::string_view name;
    std::string_view floatName;
    std::string_view flags[2]; ///< By bit.
  };
  constexpr Operation kOperations[] = {{"add", "fadd", {" nuw", " nsw"}},
                                       {"sub", "fsub", {" nuw", " nsw"}},
                                       {"mul", "fmul", {" nuw", " nsw"}},
                                       {"udiv", "udiv", {" exact"}},
                                       {"sdiv", "fdiv", {" exact"}},
                                       {"urem", "urem"},
                                       {"srem", "frem"},
                                       {"shl", "shl", {" nuw", " nsw"}},
                                       {"lshr", "lshr", {" exact"}},
                                       {"ashr", "ashr", {" exact"}},
                                       {"and", "and"},
                                       {"or", "or", {" disjoint"}},
                                       {"xor", "xor"}};
  if (opcode >= std::size(kOperations))
    failUnknown("binary operation", opcode);
  const Operation& operation = kOperations[opcode];
  if (type.holdsFloats()) {
    out_.put(operation.floatName);
    return putFastMath(flags);
  }
  out_.put(operation.name, flags & 1 ? operation.flags[0] : "",
           flags & 2 ? operation.flags[1] : "");
}

void Unit::putComparisonName(uint64_t predicate, uint64_t flags) {
  constexpr std::string_view kFloat[] = {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                         "uno",   "ueq", "ugt", "uge", "ult", "ule", "une", "true"};
  constexpr std::string_view kInteger[] = {"eq",  "ne",  "ugt", "uge", "ult",
                                           "ule", "sgt", "sge", "slt", "sle"};
  constexpr uint64_t kFirstInteger = 32;
  if (predicate >= kFirstInteger)
    return out_.put("icmp ", entryOf(kInteger, predicate - kFirstInteger, "a predicate"));
  out_.put("fcmp");
  putFastMath(flags);
  out_.put(' ', entryOf(kFloat, predicate, "a predicate"));
}

void Unit::putFastMath(uint64_t flags) {
  constexpr std::string_view kNames[] = {" fast", " nnan",     " ninf", " nsz",
                                         " arcp", " contract", " afn",  " reassoc"};
  for (flags &= lowBits(std::size(kNames)); flags != 0; flags &= flags - 1)
    out_.put(kNames[std::countr_zero(flags)]);
}

void Unit::putOffsetFlags(uint64_t flags) {
  out_.put(flags & 1 ? " inbounds" : flags & 2 ? " nusw" : "", flags & 4 ? " nuw" : "");
}

} // namespace swell::bitcode
