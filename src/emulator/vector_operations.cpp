// Finds a vector instruction's operation. The compares need no rows: the opcode table
// gives the condition and the type.
#include "emulator/vector_operations.h"
#include "emulator/lane_loop.h"

#include "emulator/float_functions.h"

namespace swell::emulator {
namespace {

struct CompareType {
  DataType type;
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
    {{DataType::Float, 16}, kFloatCompare<F16>, kClassify<HalfLayout, RawF16, U16>},
    {{DataType::Float, 32}, kFloatCompare<F32>, kClassify<SingleLayout, RawF32, U32>},
    {{DataType::Float, 64}, kFloatCompare<F64>, kClassify<DoubleLayout, RawF64, U32>},
    {{DataType::Signed, 16}, kIntegerCompare<I16>},
    {{DataType::Unsigned, 16}, kIntegerCompare<U16>},
    {{DataType::Signed, 32}, kIntegerCompare<I32>},
    {{DataType::Unsigned, 32}, kIntegerCompare<U32>},
    {{DataType::Signed, 64}, kIntegerCompare<I64>},
    {{DataType::Unsigned, 64}, kIntegerCompare<U64>},
};

LaneOperation findCompare(const OpcodeFacts& facts) {
  const CompareType* type = std::ranges::find(kTypes, facts.types[0], &CompareType::type);
  if (type == std::end(kTypes))
    return {};
  if (facts.action == Action::Classify)
    return type->classify;
  LaneOperation operation = type->compare;
  operation.outcomes = facts.outcomes;
  return operation;
}

} // namespace

LaneOperation findVectorOperation(Opcode base) {
  if (does(base, Action::Compare) || does(base, Action::Classify))
    return findCompare(factsOf(base));
  const LaneOperation operation = findIntegerOperation(base);
  return operation.run ? operation : findFloatOperation(base);
}

LaneOperation findScalarFloatOperation(Opcode base) {
  const Opcode twin = factsOf(base).vectorTwin;
  return findVectorOperation(twin == Opcode::None ? base : twin);
}

} // namespace swell::emulator
