#include "optimize/known_loads.h"

#include "analysis/pointers.h"
#include "mir/module.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

// Offsets of the first dimension's field, in the hidden arguments from code object version 5, and
// in the dispatch packet.
constexpr int64_t kBlockCountOffset = 0;
constexpr int64_t kGroupSizeOffset = 12;
constexpr int64_t kRemainderOffset = 18;
constexpr int64_t kPacketGroupSizeOffset = 4;
constexpr unsigned kDimensions = 3;

/// The dimension whose field of so many bytes a pointer addresses, if it does.
std::optional<unsigned> dimensionAt(const Function& function, Value pointer, Intrinsic base,
                                    int64_t first, unsigned bytes) {
  SplitPointer split = splitPointer(function, pointer);
  int64_t distance = split.offset - first;
  if (!split.base || !function.def(split.base).isIntrinsic(base) || distance < 0 ||
      distance % bytes != 0 || distance / bytes >= kDimensions || !function.info.isKernel() ||
      (base == Intrinsic::ImplicitargPtr && function.module.codeObjectVersion < 5))
    return std::nullopt;
  return distance / bytes;
}

Value foldLaunchSize(Function& function, Value pointer) {
  const FunctionInfo& info = function.info;
  if (info.uniformWorkGroupSize &&
      dimensionAt(function, pointer, Intrinsic::ImplicitargPtr, kRemainderOffset, 2))
    return function.constant(s16, 0);
  std::optional<unsigned> dimension =
      dimensionAt(function, pointer, Intrinsic::ImplicitargPtr, kGroupSizeOffset, 2);
  if (!dimension)
    dimension = dimensionAt(function, pointer, Intrinsic::DispatchPtr, kPacketGroupSizeOffset, 2);
  return dimension && info.requiredWorkGroupSize[*dimension] != 0
             ? function.constant(s16, info.requiredWorkGroupSize[*dimension])
             : Value();
}

Value foldVariable(Simplifier& builder, Type type, const Global& variable, uint64_t offset) {
  constexpr size_t kMaxRelocations = 64;
  Type element = type.element();
  if (!variable.isConstant || !variable.isDefined || variable.isInterposable ||
      variable.kind != GlobalKind::Variable || variable.space == AddressSpace::Local ||
      element.bits() > 64 || element.bits() % 8 != 0 || offset > variable.size ||
      type.bytes() > variable.size - offset || variable.relocations.size() > kMaxRelocations ||
      std::ranges::any_of(variable.relocations, [&](const DataRelocation& relocation) {
        return relocation.offset < offset + type.bytes() &&
               offset < relocation.offset + relocation.bytes;
      }))
    return {};
  SmallVector<Operand, 16> elements;
  for (unsigned i = 0; i < type.count(); ++i) {
    uint64_t bits = 0;
    for (unsigned byte = 0; byte < element.bytes(); ++byte, ++offset)
      if (offset < variable.data.size())
        bits |= uint64_t{static_cast<uint8_t>(variable.data[offset])} << 8 * byte;
    elements.push_back(builder.function.constant(element, bits));
  }
  return type.isVector() ? builder.make(G_BUILD_VECTOR, type, elements) : elements[0].value();
}

} // namespace

Value foldKnownLoad(Simplifier& builder, Type type, Value pointer, const MemoryOperand& memory) {
  Function& function = builder.function;
  if (type.bits() != memory.bits || memory.space == AddressSpace::Local)
    return {};
  ObjectAddress address = objectAddressOf(function, pointer);
  if (address.object && address.object->opcode == G_GLOBAL_VALUE)
    return foldVariable(
        builder, type,
        function.module.globals[function.symbols[(*address.object)[1].symbol()].global],
        address.offset);
  return type == s16 && memory.space == AddressSpace::Constant ? foldLaunchSize(function, pointer)
                                                               : Value();
}

bool isFullGroupTest(const Function& function, const Operation& comparison) {
  constexpr Intrinsic kGroupIds[] = {Intrinsic::WorkgroupIdX, Intrinsic::WorkgroupIdY,
                                     Intrinsic::WorkgroupIdZ};
  if (!function.info.uniformWorkGroupSize || comparison.sources[0].predicate() != Predicate::Ult)
    return false;
  const Inst& count = function.def(comparison[2]);
  std::optional<unsigned> dimension =
      count.opcode == G_LOAD
          ? dimensionAt(function, count.source(0), Intrinsic::ImplicitargPtr, kBlockCountOffset, 4)
          : std::nullopt;
  return dimension && function.def(comparison[1]).isIntrinsic(kGroupIds[*dimension]);
}

bool canLoadBoth(const Function& function, const Inst& select, const MemoryOperand& memory) {
  return std::ranges::all_of(select.uses().subspan(1), [&](Operand pointer) {
    ObjectAddress address = objectAddressOf(function, pointer.value());
    return address.isInStackObject(function, memory.bytes()) &&
           address.offset % static_cast<int64_t>(memory.alignment()) == 0 &&
           function.frame[(*address.object)[1].frameSlot()].alignLog2 >= memory.alignLog2;
  });
}

} // namespace swell
