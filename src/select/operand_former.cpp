#include "select/operand_former.h"

#include "target/inline_constants.h"

#include <algorithm>

namespace swell::selection {

using enum Opcode;

namespace {

/// A 64-bit constant as one operand, if it can be. An integer literal is extended with its sign by
/// some instructions and with zeros by others; a float one is the high half.
Operand wideConstant(Operand low, Operand high, OperandType type, const Subtarget& target) {
  uint64_t bits = low.payload | uint64_t{high.payload} << 32;
  bool isInline = isInlineConstant(bits, type, target);
  if (fitsSigned(bits, 32) && (isInline || (high.payload == 0 && type != OperandType::F64)))
    return imm(low.payload);
  if (low.payload == 0 && (isInline || type == OperandType::F64))
    return {OperandKind::HighImmediate, high.payload};
  return {};
}

} // namespace

void OperandFormer::defineFromVector(Value generic, Operand source) {
  if (!isScalar(generic))
    return define(generic, source);
  Pieces parts = pieces(source);
  for (Operand& part : parts) {
    Operand original = std::exchange(part, copyPiece(part, Bank::Sgpr));
    auto detail = static_cast<uint64_t>(Bank::Vgpr);
    memoFor(part, detail) = {part, detail, original, builder.block, function.instCount()};
  }
  defineAs(generic, parts);
}

OperandFormer::Memo& OperandFormer::memoFor(Operand key, uint64_t detail) {
  uint64_t hash = (std::bit_cast<uint64_t>(key) ^ std::rotl(detail, 20)) * 0x9e3779b97f4a7c15;
  return memos_[hash >> std::countl_zero(memos_.size() - 1)];
}

/// Keeping a copy for long would cost a register where making it again costs one instruction.
bool OperandFormer::isRecent(const Memo& memo, Operand key, uint64_t detail) const {
  constexpr uint32_t kLifetime = 400;
  return memo.key == key && memo.detail == detail && memo.block == builder.block &&
         function.instCount() - memo.time < kLifetime;
}

/// Constants in SGPRs are made outside all loops. The allocator makes them again if it must.
Operand OperandFormer::scalarConstant(Operand key, std::span<const Operand> parts) {
  constexpr uint64_t kDetail = ~uint64_t{0};
  Memo& memo = memoFor(key, kDetail);
  if (memo.key == key && memo.detail == kDetail && dominators_.dominates(memo.block, builder.block))
    return memo.value;
  auto build = [&] {
    Operand value = parts.size() == 1 ? copyPiece(parts[0], Bank::Sgpr) : tuple(parts, Bank::Sgpr);
    memo = {key, kDetail, value, builder.block};
  };
  if (LoopId loop = loops.outermostLeft(builder.block, BlockId(0)))
    builder.atEndOf(dominators_.idom(loops[loop].header), build);
  else
    build();
  return memo.value;
}

/// A constant in a VGPR, or a dword and a zero in two, that are written before the loop. A loop has
/// only a few, so there may be none.
Operand OperandFormer::heldThroughLoop(Operand piece) {
  constexpr size_t kMostPerLoop = 3;
  LoopId loop = loops.loopOf(builder.block);
  if (!loop || !function.optimizing() ||
      (piece.isValue() && function.def(piece.value()).block >= loops[loop].header))
    return {};
  loopInvariants_.resize(loops.size());
  SmallVector<std::array<Operand, 2>, 2>& made = loopInvariants_[loop];
  for (auto [known, value] : made)
    if (known == piece)
      return value;
  if (made.size() == kMostPerLoop)
    return {};
  builder.atEndOf(dominators_.idom(loops[loop].header), [&] {
    Operand copy = copyPiece(piece, Bank::Vgpr);
    made.push_back({piece, piece.isValue() ? tuple(OperandList{copy, imm(0)}, Bank::Vgpr) : copy});
  });
  return made.back()[1];
}

Operand OperandFormer::copyPiece(Operand piece, Bank bank) {
  Opcode opcode = piece.isNone()                ? IMPLICIT_DEF
                  : bank == Bank::Vgpr          ? V_MOV_B32_e32
                  : bankOf(piece) == Bank::Vgpr ? V_READFIRSTLANE_B32
                                                : S_MOV_B32;
  return builder.emit(opcode, {newValue(1, bank)}, OperandList(&piece, piece.isNone() ? 0 : 1))[0];
}

/// A descriptor that is put together, or a pair that is not aligned, gets SGPRs of its own, outside
/// the loops that it does not change in. Otherwise each access would copy the parts that live in
/// other tuples.
Operand OperandFormer::descriptor(std::span<const Operand> parts) {
  constexpr size_t kRemembered = 16;
  for (const Descriptor& known : descriptors_)
    if (std::ranges::equal(known.parts, parts) &&
        dominators_.dominates(function.def(known.value.value()).block, builder.block))
      return known.value;
  BlockId latest(0);
  for (Operand part : parts)
    latest = std::max(latest, part.isValue()      ? function.def(part.value()).block
                              : part.isRegister() ? builder.block
                                                  : latest);
  Operand value;
  auto build = [&] {
    Pieces own(parts);
    for (Operand& part : own)
      if (part.isValue() && part.dwords != 0)
        part = copyPiece(part, Bank::Sgpr);
    value = tuple(own, Bank::Sgpr);
  };
  LoopId loop = loops.outermostLeft(builder.block, latest);
  if (loop && std::ranges::none_of(parts, [&](Operand part) { return bankOf(part) == Bank::Vgpr; }))
    builder.atEndOf(dominators_.idom(loops[loop].header), build);
  else
    build();
  if (descriptors_.size() == kRemembered)
    descriptors_.erase(descriptors_.begin());
  if (std::ranges::all_of(
          parts, [&](Operand part) { return !part.isRegister() && bankOf(part) == Bank::Sgpr; }))
    descriptors_.push_back({SmallVector<Operand, 4>(parts), value});
  return value;
}

Operand OperandFormer::tuple(std::span<const Operand> parts, Bank bank) {
  if (Operand first = parts[0]; isWhole(parts, bank))
    return function.dwords(first.value()) == parts.size() ? first.value()
                                                          : first.part(0, parts.size());

  Pieces sources(parts);
  for (Operand& source : sources)
    if (!source.isValue() || bankOf(source) != bank)
      source = copyPiece(source, bank);
  return sources.size() == 1
             ? sources[0]
             : builder.emit(REG_SEQUENCE, {newValue(parts.size(), bank)}, sources)[0];
}

Operand OperandFormer::inBank(Operand operand, Bank bank) {
  Operand::Modifiers modifiers = operand.flags;
  Operand key = pieceCount(operand) == 1 ? piece(operand) : operand.withoutModifiers();
  if (!isGeneric(key) &&
      (key.isValue() ? bankOf(key) == bank : key.isRegister() && bank == Bank::Sgpr))
    return key.with(modifiers);
  // To share an undefined register would cost a copy wherever it is tied to a result.
  if (key.isNone() && bank == Bank::Vgpr)
    return copyPiece(key, bank).with(modifiers);
  Pieces parts = pieces(key);
  if (bank == Bank::Sgpr && std::none_of(parts.begin(), parts.end(),
                                         [](Operand p) { return p.isValue() || p.isRegister(); }))
    return scalarConstant(key, parts).with(modifiers);
  bool isOddPair = parts.size() == 2 && parts[0].isValue() && parts[1] == parts[0].part(1);
  if (bank == Bank::Sgpr && (parts.size() == 4 || isOddPair) && function.optimizing() &&
      !isWhole(parts, bank))
    return descriptor(parts).with(modifiers);
  auto detail = static_cast<uint64_t>(bank);
  Memo& memo = memoFor(key, detail);
  if (!isRecent(memo, key, detail))
    memo = {key, detail, tuple(parts, bank), builder.block};
  memo.time = function.instCount();
  return memo.value.with(modifiers);
}

bool OperandFormer::wasJustReadBack(Operand source) {
  auto detail = static_cast<uint64_t>(Bank::Vgpr);
  Operand key = source.withoutModifiers();
  return source.isValue() && function.def(source.value()).opcode == V_READFIRSTLANE_B32 &&
         isRecent(memoFor(key, detail), key, detail);
}

/// The cheapest form of a source that may be a constant or in either bank.
Operand OperandFormer::registerOrConstant(Operand operand, const OperandInfo& wanted) {
  Operand::Modifiers modifiers = operand.flags;
  Operand low = piece(operand);
  if (wanted.dwords == 1 || (operand.isValue() && type(operand.value()) == s1)) {
    if (low.isNone())
      low = imm(0);
    if (low.isImmediate() && wanted.is16Bit())
      low.payload &= 0xffff;
    return low.with(modifiers);
  }
  if (operand.isRegister() || wanted.type == OperandType::V2F32)
    return operand;
  Operand high = piece(operand, 1);
  if (wanted.dwords == 2 && low.isImmediate() && high.isImmediate()) {
    if (Operand constant = wideConstant(low, high, wanted.type, target); !constant.isNone())
      return constant.with(modifiers);
    if (operand.isConstant())
      return tuple(OperandList{low, high}, Bank::Sgpr).with(modifiers);
  }
  Bank bank = Bank::Sgpr;
  for (Operand part : pieces(operand))
    bank = std::max(bank, bankOf(part));
  return inBank(operand, bank);
}

} // namespace swell::selection
