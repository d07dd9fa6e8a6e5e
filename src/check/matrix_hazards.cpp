// The wait states around CDNA's matrix unit, from "Dependency Resolution" in each manual's chapter
// on matrix arithmetic. Most depend on the passes that the first product takes.
#include "check/rules.h"

#include <algorithm>

namespace swell::check {
namespace {

constexpr unsigned kSmallDoublePasses = 4;

bool isProduct(const Instruction& inst) {
  return inst.is(OpcodeFlag::Mfma);
}

bool isDoubleProduct(const Instruction& inst) {
  return isProduct(inst) && isDoubleMatrix(inst.opcode);
}

const Touch* accumulatorOf(const Instruction& inst) {
  const auto* touch =
      std::ranges::find_if(inst.touches, [](const Touch& each) { return each.isTied; });
  return touch != inst.touches.end() ? touch : nullptr;
}

/// Whether it reads one of the registers other than as its accumulator.
bool readsAsFactor(const Instruction& inst, const Touch& registers) {
  return std::ranges::any_of(inst.touches, [&](const Touch& touch) {
    return !touch.isWritten && !touch.isTied && touch.meets(registers);
  });
}

bool isSameTuple(const Touch& first, const Touch& second) {
  return first.first == second.first && first.count == second.count;
}

constexpr std::string_view kReadsResult = "a matrix product's result is read";
constexpr std::string_view kAccumulates = "a matrix product accumulates onto another's result";
constexpr std::string_view kOverwritesResult = "a matrix product's result is overwritten";
constexpr std::string_view kOverwritesInput = "a matrix product's accumulator is overwritten";

void separateOnGfx908(const Instruction& first, const Instruction& second, const Subtarget& target,
                      Separation& need) {
  const bool reads = second.base == Opcode::V_ACCVGPR_READ_B32_e64;
  const bool writes = second.base == Opcode::V_ACCVGPR_WRITE_B32_e64;
  const Touch* accumulator = isProduct(second) ? accumulatorOf(second) : nullptr;
  if (isProduct(second) || writes) {
    need.require(first.writes(&Touch::isExec), 4,
                 "the matrix unit follows a write of EXEC by the VALU");
    need.require(first.feeds(second, &Touch::isVgpr), 2,
                 "the matrix unit reads a VGPR that the VALU wrote");
  }
  const Touch* result = first.result();
  if (result == nullptr)
    return;
  if (first.base == Opcode::V_ACCVGPR_READ_B32_e64) {
    need.require((second.isVmem() || second.isLds()) && second.reads(*result), 2,
                 "a memory instruction reads the result of v_accvgpr_read");
  } else if (first.base == Opcode::V_ACCVGPR_WRITE_B32_e64) {
    constexpr std::string_view kReason = "the result of v_accvgpr_write is read";
    need.require(accumulator != nullptr && accumulator->meets(*result), 1, kReason);
    need.require((reads || isProduct(second)) && readsAsFactor(second, *result), 3, kReason);
  } else if (isProduct(first)) {
    const unsigned passes = matrixPasses(first.opcode, target);
    const Touch* input = accumulatorOf(first);
    need.require(isProduct(second) && readsAsFactor(second, *result), 4, kReadsResult);
    need.require(accumulator != nullptr && accumulator->meets(*result) &&
                     !isSameTuple(*accumulator, *result),
                 2, kAccumulates);
    need.require(reads && second.reads(*result), passes + 2, kReadsResult);
    need.require(writes && second.writes(*result), passes - 1, kOverwritesResult);
    need.require(writes && passes > 2 && input != nullptr && second.writes(*input), passes - 3,
                 kOverwritesInput);
  }
}

/// From gfx90a: the wait states for a second product to accumulate onto the first's result.
unsigned accumulationStates(const Instruction& first, const Instruction& second, bool isWhole,
                            const Subtarget& target) {
  const unsigned passes = matrixPasses(first.opcode, target);
  const bool isGfx940 = target.has(Feature::Gfx940Insts);
  const bool isGfx950 = target.has(Feature::Gfx950Hazards);
  const bool secondIsXdl = isGfx940 ? second.is(OpcodeFlag::Xdl) : !isDoubleProduct(second);
  if (isDoubleProduct(first) && isWhole)
    return passes == kSmallDoublePasses && first.base == second.base ? passes : 0;
  if (isDoubleProduct(first))
    return secondIsXdl ? 0 : passes == kSmallDoublePasses ? passes : passes + 1;
  if (isWhole)
    return isGfx940 && passes == 2 ? 2 : 0;
  if (!isGfx940)
    return passes + (isDoubleProduct(second) ? 1 : 0);
  if (!first.is(OpcodeFlag::Xdl))
    return secondIsXdl ? 0 : passes;
  return passes + 1 + (isGfx950 && (secondIsXdl || passes != 2) ? 1 : 0);
}

/// The same for any other use of the result.
unsigned resultStates(const Instruction& product, const Subtarget& target) {
  const unsigned passes = matrixPasses(product.opcode, target);
  if (isDoubleProduct(product))
    return passes == kSmallDoublePasses ? passes + 2 : passes + 3;
  if (target.has(Feature::Gfx940Insts) && !product.is(OpcodeFlag::Xdl))
    return passes + 2;
  return passes + 3 + (target.has(Feature::Gfx950Hazards) && passes != 2 ? 1 : 0);
}

void separateFromProduct(const Instruction& first, const Instruction& second,
                         const Subtarget& target, Separation& need) {
  const Touch& result = *first.result();
  const unsigned states = resultStates(first, target);
  if (isProduct(second)) {
    need.require(readsAsFactor(second, result), states, kReadsResult);
    if (const Touch* input = accumulatorOf(second); input != nullptr && input->meets(result))
      need.require(true, accumulationStates(first, second, isSameTuple(*input, result), target),
                   kAccumulates);
    return;
  }
  const unsigned passes = matrixPasses(first.opcode, target);
  if (isDoubleProduct(first)) {
    const bool isSmall = passes == kSmallDoublePasses;
    need.require(second.reads(result), second.isValu() ? states : isSmall ? 9 : 18, kReadsResult);
    need.require(second.writes(result), isSmall ? 6 : 11, kOverwritesResult);
    need.require(second.base == Opcode::V_FMA_F64_e64 || second.base == Opcode::V_FMAC_F64_e64, 2,
                 "v_fma_f64 follows a matrix product of doubles");
    return;
  }
  need.require(second.reads(result), states, kReadsResult);
  need.require(second.writes(result), states, kOverwritesResult);
  const Touch* input = accumulatorOf(first);
  need.require((!target.has(Feature::Gfx940Insts) || first.is(OpcodeFlag::Xdl)) &&
                   input != nullptr && second.writes(*input),
               passes - 1, kOverwritesInput);
}

} // namespace

void separateMatrixWork(const Instruction& first, const Instruction& second,
                        const Subtarget& target, Separation& need) {
  if (!first.isValu() || (!second.isValu() && !second.isVmem() && !second.isLds()))
    return;
  if (!target.has(Feature::Gfx90aInsts))
    return separateOnGfx908(first, second, target, need);
  const Touch* result = first.result();
  if (result == nullptr)
    return;
  if (isProduct(first))
    return separateFromProduct(first, second, target, need);
  if (isProduct(second)) {
    need.require(first.writes(&Touch::isExec), 4,
                 "a matrix product follows a write of EXEC by the VALU");
    need.require(!first.is(OpcodeFlag::Dot) && first.feeds(second, &Touch::isVector), 2,
                 "a matrix product reads a register that the VALU wrote");
  } else if (first.is(OpcodeFlag::Dot)) {
    const auto isFactor = [&](const Touch& touch) {
      return !touch.isWritten && touch.role != OperandRole::Src2 && touch.meets(*result);
    };
    need.require(first.base == second.base ? std::ranges::any_of(second.touches, isFactor)
                                           : second.reads(*result) || second.writes(*result),
                 3, "a dot product's result is touched by another kind of instruction");
  }
}

} // namespace swell::check
