// Finds a vector instruction's operation. The compares need no rows: a name such as
// V_CMPX_NLT_F32 gives the condition and the type.
#include "emulator/vector_operations.h"

#include "emulator/float_functions.h"

namespace swell::emulator {
namespace {

struct Condition {
  std::string_view name;
  uint8_t outcomes;
};

constexpr uint8_t kOrdered = kLess | kEqual | kGreater;
constexpr uint8_t kAlways = kOrdered | kUnordered;

/// With an N in front, a condition is true for all the other outcomes.
constexpr Condition kConditions[] = {
    {"F", 0},
    {"LT", kLess},
    {"EQ", kEqual},
    {"LE", kLess | kEqual},
    {"GT", kGreater},
    {"LG", kLess | kGreater},
    {"NE", kLess | kGreater},
    {"GE", kGreater | kEqual},
    {"O", kOrdered},
    {"U", kUnordered},
    {"T", kAlways},
    {"TRU", kAlways},
};

struct CompareType {
  std::string_view name;
  LaneOperation compare;
  LaneOperation classify;
};

template <class Tag>
constexpr LaneOperation kIntegerCompare =
    kPlain<integer::compare<typename Tag::Value>, NoResult, Tag, Tag>;
template <class Tag>
constexpr LaneOperation kFloatCompare =
    kPlain<real::compare<typename Tag::Value>, NoResult, Tag, Tag>;
template <class Layout, class Raw, class Classes>
constexpr LaneOperation kClassify =
    kFlagged<real::isInClass<Layout>, kKeepsInput, NoResult, Raw, Classes>;

constexpr CompareType kTypes[] = {
    {"F16", kFloatCompare<F16>, kClassify<HalfLayout, RawF16, U16>},
    {"F32", kFloatCompare<F32>, kClassify<SingleLayout, RawF32, U32>},
    {"F64", kFloatCompare<F64>, kClassify<DoubleLayout, RawF64, U32>},
    {"I16", kIntegerCompare<I16>},
    {"U16", kIntegerCompare<U16>},
    {"I32", kIntegerCompare<I32>},
    {"U32", kIntegerCompare<U32>},
    {"I64", kIntegerCompare<I64>},
    {"U64", kIntegerCompare<U64>},
};

LaneOperation findCompare(std::string_view name) {
  const size_t start = name.find('_', 2) + 1;
  const size_t end = name.find('_', start);
  std::string_view condition = name.substr(start, end - start);
  const CompareType* type = std::ranges::find(kTypes, name.substr(end + 1, 3), &CompareType::name);
  if (type == std::end(kTypes))
    return {};
  if (condition == "CLASS")
    return type->classify;
  const bool negated = condition.starts_with('N') && condition != "NE";
  condition.remove_prefix(negated ? 1 : 0);
  const Condition* found = std::ranges::find(kConditions, condition, &Condition::name);
  if (found == std::end(kConditions))
    return {};
  LaneOperation operation = type->compare;
  operation.outcomes = found->outcomes ^ (negated ? kAlways : 0);
  return operation;
}

} // namespace

LaneOperation findVectorOperation(Opcode base) {
  if (opcodeName(base).starts_with("V_CMP"))
    return findCompare(opcodeName(base));
  const LaneOperation operation = findIntegerOperation(base);
  return operation.run != nullptr ? operation : findFloatOperation(base);
}

LaneOperation findScalarFloatOperation(Opcode base, const Subtarget& target) {
  using enum Opcode;
  constexpr std::pair<Opcode, Opcode> kRenamed[] = {
      {S_CVT_HI_F32_F16, V_CVT_F32_F16_e64}, {S_CVT_PK_RTZ_F16_F32, V_CVT_PKRTZ_F16_F32_e64}};
  for (const auto& [scalar, vector] : kRenamed)
    if (scalar == base)
      return findVectorOperation(vector);
  if (opcodeName(base).starts_with("S_CMP"))
    return findCompare(opcodeName(base));
  const std::string_view name = mnemonic(base, target);
  const Opcode vector =
      findMnemonic(std::string("v").append(name.substr(name.find("s_") + 1)), target);
  return vector == Opcode::None ? LaneOperation{} : findVectorOperation(vector);
}

} // namespace swell::emulator
