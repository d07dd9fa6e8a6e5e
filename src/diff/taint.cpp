// The labels only steer the search, so they are approximate: a VGPR has one set for all its lanes,
// and what passes through LDS or scratch loses them.
#include "diff/taint.h"

#include "diff/input.h"
#include "emulator/wave.h"

#include <algorithm>

namespace swell::diff {

using namespace emulator;

namespace {

/// What an ALU instruction makes of its sources.
enum class Use : uint8_t {
  Other,
  Copy,
  Select,
  Sum, ///< Also the bitwise operations that put a base address into a buffer descriptor.
  SumWithThird,
  HighProduct,
  RightShift,
  ReversedRightShift,
};

Use useOf(Opcode opcode) {
  const OpcodeFacts& facts = factsOf(opcode);
  const unsigned bits = facts.types[0].bits;
  switch (facts.action) {
  case Action::Move:
  case Action::AccumulatorMove:
    return facts.elements == 1 ? Use::Copy : Use::Sum;
  case Action::Select:
    return has(opcode, OpcodeFlag::Salu) ? Use::Select : Use::Sum;
  case Action::Add:
  case Action::Subtract:
  case Action::SetBit:
    return facts.elements == 1 ? Use::Sum : Use::Other;
  case Action::And:
  case Action::Or:
    return bits == 32 ? Use::Sum : Use::Other;
  case Action::ShiftAdd:
    return bits == 64 ? Use::Sum : Use::Other;
  case Action::MultiplyAdd:
    return bits == 64 && !facts.types[0].isFloat() ? Use::SumWithThird : Use::Other;
  case Action::HighProduct:
    return Use::HighProduct;
  case Action::ShiftRight:
    return facts.has(Trait::AmountFirst) ? Use::ReversedRightShift : Use::RightShift;
  default:
    return Use::Other;
  }
}

} // namespace

Taint::Value Taint::argument(size_t dword) const {
  if (dword >= Labels().size() || (pointers_ >> 1)[dword])
    return {};
  const Labels label = Labels().set(dword);
  return {label, label, static_cast<uint8_t>(dword)};
}

void Taint::groupStarted(WorkGroup& group) {
  constexpr unsigned kUserSgprSizes[] = {4, 2, 2, 2, 2, 2, 1};
  registers_.assign(kRegisterCount, {});
  lanes_.clear();
  unsigned next = 0;
  for (size_t index = 0; index < std::size(kUserSgprSizes); ++index) {
    const auto sgpr = static_cast<UserSgpr>(index);
    if (!descriptor_.has(sgpr))
      continue;
    if (sgpr == UserSgpr::KernargPointer)
      segment_ = group.waves[0].read(Location::scalar(next, 2));
    next += kUserSgprSizes[index];
  }
  for (unsigned dword = 0; dword < descriptor_.preloadLength; ++dword)
    registers_[next + dword] = argument(descriptor_.preloadStart + dword);
}

const Taint::Value& Taint::valueOf(const Location& location, unsigned dword) const {
  static const Value kClean;
  // Every vector instruction depends on EXEC, which would spread its labels everywhere.
  if (dword >= location.dwords || !(location.isVector() || location.isScalar()) ||
      (location.isScalar() && location.index / 2 == kExec / 2))
    return kClean;
  return registers_[location.index + dword + (location.isVector() ? kFirstVgpr : 0)];
}

void Taint::write(const Location& location, const Result& result) {
  unsigned dword = 0;
  forEachRegister(location, [&](unsigned number) { registers_[number] = result[dword++ != 0]; });
}

void Taint::noteBranch(const Wave& wave, const Step& step) {
  const unsigned tested = has(step.opcode, OpcodeFlag::ReadsScc)   ? kScc
                          : has(step.opcode, OpcodeFlag::ReadsVcc) ? kVcc
                                                                   : kExec;
  // A structurizer's flag is a constant that the branch before it chose.
  if (registers_[tested].sources.any())
    lastBranch_ = registers_[tested].sources;
  else
    influence_.heirs.insert(wave.address);
  influence_.branches[wave.address] |= lastBranch_;
}

void Taint::followMemory(Wave& wave, const Step& step) {
  const Location& base = step.sources[kBase];
  const Location& address = step.sources[kAddress];
  const Location& offset = step.sources[kScalarOffset];
  if (step.unit == Unit::ScalarMemory && base.dwords == 2) {
    const uint64_t start = wave.read(base) + wave.read(offset) + step.immediate - segment_;
    if (start < 4 * Labels().size()) {
      size_t dword = start / 4;
      forEachRegister(step.result,
                      [&](unsigned number) { registers_[number] = argument(dword++); });
      return;
    }
  }
  const Location& pointer = base.dwords >= 2 ? base : address;
  const Value& upper = valueOf(pointer, 1);
  const Labels low = valueOf(base).sources | valueOf(address).sources | valueOf(offset).sources;
  influence_.lastAccess = low | upper.sources;
  Value loaded;
  if (step.unit != Unit::Lds && pointer.dwords >= 2 && wave.exec() != 0) {
    influence_.lowAddresses |= low;
    influence_.highAddresses |= upper.sources;
    loaded.sources = (upper.terms & pointers_) >> 1;
    // A buffer descriptor has other fields above its 48 bits of address.
    if (loaded.sources.none() &&
        (wave.read(pointer, std::countr_zero(wave.exec())) & lowBits(48)) < kFirstWindow)
      influence_.strayPointers |= upper.terms;
  }
  write(step.result, {loaded, loaded});
}

bool Taint::followLanes(const Wave& wave, const Step& step) {
  if (step.opcode == Opcode::V_WRITELANE_B32)
    lanes_[{step.result.index, wave.read(step.sources[1])}] = valueOf(step.sources[0]);
  else if (step.opcode == Opcode::V_READLANE_B32)
    write(step.result, {lanes_[{step.sources[0].index, wave.read(step.sources[1])}]});
  else
    return false;
  return true;
}

Taint::Result Taint::compute(const Wave& wave, const Step& step) {
  const Use use = useOf(step.opcode);
  const auto note = [&](Labels& labels, const Location& source, unsigned dword = 0) {
    if (const auto label = valueOf(source, dword).copyOf)
      labels.set(*label);
  };
  if (use == Use::Copy)
    return {valueOf(step.sources[0]), valueOf(step.sources[0], 1)};
  if (use == Use::HighProduct) {
    note(influence_.multipliers, step.sources[0]);
    note(influence_.multipliers, step.sources[1]);
  } else if (use == Use::RightShift || use == Use::ReversedRightShift) {
    note(influence_.shifts, step.sources[use == Use::RightShift ? 1 : 0]);
  }
  Result result;
  if (has(step.opcode, OpcodeFlag::ReadsScc))
    result[0].sources = registers_[kScc].sources;
  result[0].sources |= valueOf(step.maskSource).sources;
  bool readsFloats = step.matrix.side != 0;
  for (size_t index = 0; index < step.sources.size(); ++index) {
    const Location& source = step.sources[index];
    if (source.dwords == 0)
      continue;
    if (index < step.operation.sourceCount && isFloat(step.operation.sources[index])) {
      readsFloats = true;
      note(influence_.floats, source, step.operation.sources[index] == LaneType::Double ? 1 : 0);
    }
    const bool isTerm = use == Use::Sum || (use == Use::SumWithThird && index == 2) ||
                        (use == Use::Select && (index == 0) == (wave.scalars[kScc] != 0));
    for (unsigned dword = 0; dword < 2; ++dword) {
      result[dword].sources |= valueOf(source, dword).sources;
      if (isTerm)
        result[dword].terms |= valueOf(source, dword).terms;
    }
  }
  // No choice of integers steers what floats from memory decide.
  if (readsFloats)
    for (Value& half : result)
      half = {half.sources & ~(pointers_ >> 1)};
  result[1].sources |= result[0].sources;
  if (step.result.dwords < 2 || use == Use::RightShift || use == Use::ReversedRightShift)
    result[0].sources = result[1].sources;
  return result;
}

void Taint::before(Wave& wave, const Step& step) {
  influence_.lastAccess.reset();
  if (wave.index != 0)
    return;
  if (step.unit == Unit::Control) {
    if (has(step.opcode, OpcodeFlag::Branch) && !has(step.opcode, OpcodeFlag::NoFallThrough))
      noteBranch(wave, step);
    return;
  }
  if (step.unit == Unit::ScalarMemory || step.unit == Unit::VectorMemory || step.unit == Unit::Lds)
    return followMemory(wave, step);
  if (followLanes(wave, step))
    return;
  const Result result = compute(wave, step);
  if (step.partner != nullptr)
    write(step.partner->result, compute(wave, *step.partner));
  const Value condition{result[1].sources};
  write(step.result, result);
  write(step.maskResult, {condition, condition});
  if (has(step.opcode, OpcodeFlag::WritesScc))
    registers_[kScc] = condition;
  if (step.writesExec)
    registers_[kExec] = condition;
}

} // namespace swell::diff
