// memcpy, memmove and memset, as wide accesses or loops of them, and masked vector accesses.
#include "read/translator.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

constexpr Type kWidestPiece = Type::vector(4, s32);
constexpr uint64_t kMaxStraightBytes = 1024;
/// A memmove without a loop holds everything in registers at once.
constexpr uint64_t kMaxStraightMoveBytes = 256;

bool isSegment(AddressSpace space) {
  return pointerBits(space) == 32 && space != AddressSpace::Constant32Bit;
}

bool mayOverlap(AddressSpace a, AddressSpace b) {
  return a == b || a == AddressSpace::Flat || b == AddressSpace::Flat ||
         (!isSegment(a) && !isSegment(b));
}

} // namespace

struct Translator::Bytes {
  Value to;
  Value from; ///< A pointer, or the byte to fill with.
  MemoryOperand written;
  MemoryOperand read;
  bool fills;
  bool mayOverlap;
};

Value Translator::fillValue(Value byte, Type piece) {
  constexpr uint32_t kEveryByte = 0x01010101;
  if (piece == s8)
    return byte;
  auto known = function.constantOf(byte);
  Value word = known ? function.constant(s32, *known * kEveryByte)
                     : apply(G_MUL, resize(byte, s32), kEveryByte);
  return join(piece, ValueList(piece.count(), resize(word, piece.element())));
}

void Translator::transferStraight(const Bytes& bytes, uint64_t begin, uint64_t end) {
  if (begin == end)
    return;
  if (!bytes.fills) {
    Value to = offsetPointer(bytes.to, begin);
    return copyBytes(to, bytes.written.part(begin, 0), offsetPointer(bytes.from, begin),
                     bytes.read.part(begin, 0), end - begin, bytes.mayOverlap);
  }
  Value piece;
  for (uint64_t offset = begin; offset < end; offset += type(piece).bytes()) {
    if (!piece || type(piece) != pieceType(end - offset))
      piece = fillValue(bytes.from, pieceType(end - offset));
    store(piece, offsetPointer(bytes.to, offset), bytes.written.part(offset, type(piece).bits()));
  }
}

/// Moves the bytes from `begin` to `end`, which are multiples of the piece's size.
void Translator::transferLoop(const Bytes& bytes, Value begin, Value end, Type piece,
                              bool backward) {
  if (begin == end)
    return;
  Value fill = bytes.fills ? fillValue(bytes.from, piece) : Value();
  BlockId before = block;
  BlockId loop = addInnerBlock();
  BlockId after = addInnerBlock();
  if (function.constantOf(begin) && function.constantOf(end))
    emitJump(loop);
  else
    emitBranch(compare(Predicate::Ne, begin, end), loop, after);

  block = loop;
  Value position = build(G_PHI, type(end), {backward ? end : begin, before, begin, loop});
  Value next = apply(backward ? G_SUB : G_ADD, position, piece.bytes(), InstFlag::NoUnsignedWrap);
  function.def(position)[3] = next;
  auto address = [&](Value base) {
    Value offset = resize(backward ? next : position, indexType(type(base)));
    return apply(G_PTR_ADD, base, offset, kWithinObject);
  };
  Value data = bytes.fills
                   ? fill
                   : load(piece, address(bytes.from), bytes.read.part(piece.bytes(), piece.bits()));
  store(data, address(bytes.to), bytes.written.part(piece.bytes(), piece.bits()));
  emitBranch(compare(Predicate::Ne, next, backward ? begin : end), loop, after);
  block = after;
}

void Translator::transferAll(const Bytes& bytes, Value length, bool backward) {
  uint64_t wholePieces = ~uint64_t{kWidestPiece.bytes() - 1};
  auto known = function.constantOf(length);
  Value zero = function.constant(type(length), 0);
  Value middle = known ? function.constant(type(length), *known & wholePieces)
                       : apply(G_AND, length, wholePieces);
  if (!backward)
    transferLoop(bytes, zero, middle, kWidestPiece, false);
  if (known)
    transferStraight(bytes, *known & wholePieces, *known);
  else
    transferLoop(bytes, middle, length, s8, backward);
  if (backward)
    transferLoop(bytes, zero, middle, kWidestPiece, true);
}

void Translator::memoryIntrinsic(IntrinsicAction action, const IrCall& call) {
  auto describe = [&](unsigned index) {
    MemoryOperand memory{.space = call.arguments[index].type->low.addressSpace(),
                         .alignLog2 = call.attributes[index].alignLog2.value_or(0)};
    memory.flags.set(MemoryFlag::Volatile, function.isConstant(call.arguments[3].value, 1));
    return memory;
  };
  Bytes bytes{call.arguments[0].value, call.arguments[1].value, describe(0)};
  bytes.fills = action == IntrinsicAction::Fill;
  if (!bytes.fills) {
    bytes.read = describe(1);
    bytes.read.flags.set(MemoryFlag::Invariant,
                         bytes.read.space == AddressSpace::Constant && bytes.read.isSimple());
    bytes.mayOverlap =
        action == IntrinsicAction::Move && mayOverlap(bytes.written.space, bytes.read.space);
  }
  require(call.arguments[2].type->is(TypeKind::Integer), "a length", call.arguments[2].type);
  Value length = call.arguments[2].value;
  auto known = function.constantOf(length);
  if (known && *known <= (bytes.mayOverlap ? kMaxStraightMoveBytes : kMaxStraightBytes))
    return transferStraight(bytes, 0, *known);

  bool isShort = type(length).bits() <= 32 || (known && *known <= UINT32_MAX) ||
                 isSegment(bytes.written.space) || isSegment(bytes.read.space);
  length = resize(length, isShort ? s32 : s64);
  if (!bytes.mayOverlap)
    return transferAll(bytes, length, false);

  Type common = type(bytes.to);
  if (common != type(bytes.from))
    common = Type::pointer(AddressSpace::Flat);
  Value from = castAddressSpace(bytes.from, common);
  BlockId directions[] = {addInnerBlock(), addInnerBlock()};
  BlockId after = addInnerBlock();
  emitBranch(compare(Predicate::Ult, from, castAddressSpace(bytes.to, common)), directions[true],
             directions[false]);
  for (bool backward : {false, true}) {
    block = directions[backward];
    transferAll(bytes, length, backward);
    emitJump(after);
  }
  block = after;
}

/// llvm.masked.load and gather take (address, mask, other); store and scatter (data, address,
/// mask).
IrValue Translator::maskedAccess(IntrinsicAction action, const IrCall& call) {
  bool stores = action == IntrinsicAction::MaskedStore;
  IrValue address = call.arguments[stores];
  IrValue data = call.arguments[stores ? 0 : 2];
  ValueList parts = elementsOf(data);
  ValueList mask = elementsOf(call.arguments[stores + 1]);
  Type element = data.type->low.element();
  bool gathers = address.type->is(TypeKind::Vector);
  require(address.type->holdsPointers() && (!gathers || address.type->hasShapeOf(data.type)),
          "a pointer, or one for each element", address.type);
  require(gathers || element.bits() % 8 == 0, "elements of whole bytes", data.type);
  ValueList pointers = elements(address.value);
  MemoryOperand whole{.space = address.type->low.addressSpace(),
                      .alignLog2 = call.attributes[stores].alignLog2.value_or(0)};
  for (unsigned i = 0; i < parts.size(); ++i) {
    BlockId before = block;
    BlockId active = addInnerBlock();
    BlockId after = addInnerBlock();
    emitBranch(mask[i], active, after);
    block = active;
    unsigned offset = gathers ? 0 : i * element.bytes();
    Value pointer = offsetPointer(pointers[gathers ? i : 0], offset, {});
    Value loaded;
    if (stores)
      store(parts[i], pointer, whole.part(offset, element.bits()));
    else
      loaded = load(element, pointer, whole.part(offset, element.bits()));
    emitJump(after);
    block = after;
    if (loaded)
      parts[i] = build(G_PHI, element, {parts[i], before, loaded, active});
  }
  return stores ? IrValue() : IrValue{data.type, join(data.type->low, parts)};
}

} // namespace swell
