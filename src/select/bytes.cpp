#include "select/bytes.h"

namespace swell::selection {
namespace {

using enum Opcode;

/// Where one byte of a value comes from. It is zero if `source` is that constant, and does not
/// matter if there is no source.
struct Byte {
  Operand source;
  unsigned position = 0;
};
using Bytes = std::array<Byte, 4>;
constexpr Byte kZero = {imm(0)};

bool isEmpty(const Byte& byte) {
  return byte.source.isNone() || byte.source == kZero.source;
}

bool isByteMask(uint64_t mask) {
  return (mask & 0x01010101) * 0xff == mask;
}

class ByteTracer {
public:
  explicit ByteTracer(const PieceMap& isel) : isel_(isel) {}

  /// The instructions that the permute would make needless.
  unsigned saved = 0;

  std::optional<Bytes> combine(const Inst& inst, unsigned depth) {
    Bytes low = trace(inst.source(0), depth);
    Bytes high = trace(inst.source(1), depth);
    if (inst.opcode != G_OR)
      return Bytes{low[0], low[1], high[0], high[1]};
    for (unsigned i = 0; i < low.size(); ++i) {
      if (!isEmpty(low[i]) && !isEmpty(high[i]))
        return std::nullopt;
      low[i] = isEmpty(low[i]) && !high[i].source.isNone() ? high[i] : low[i];
    }
    return low;
  }

private:
  Bytes trace(Value value, unsigned depth) {
    constexpr unsigned kMaxDepth = 4;
    unsigned before = saved;
    if (depth < kMaxDepth && !isel_.isScalar(value))
      if (std::optional<Bytes> bytes = lookThrough(value, depth + 1))
        return *bytes;
    saved = before;
    Bytes bytes;
    Type type = isel_.type(value);
    uint64_t zeros = type.isScalar() ? isel_.known[value].zero : 0;
    for (unsigned i = 0; i < type.bytes(); ++i)
      bytes[i] = (zeros >> 8 * i & 0xff) == 0xff ? kZero : Byte{isel_.piece(value), i};
    return bytes;
  }

  std::optional<Bytes> lookThrough(Value value, unsigned depth) {
    const Inst& def = isel_.function.def(value);
    if (def.block != isel_.builder.block || def.defCount != 1 || def.operandCount < 2 ||
        !def[1].isValue())
      return std::nullopt;
    Type from = isel_.type(def.source(0));
    unsigned count = isel_.type(value).bytes();
    if ((from != s16 && from != s32) || isel_.type(value).bits() % 16 != 0)
      return std::nullopt;
    bool isOnlyUse = isel_.useCounts[value] == 1;
    saved += isOnlyUse && def.opcode != G_TRUNC && def.opcode != G_ANYEXT;
    if (def.opcode == G_OR)
      return isOnlyUse ? combine(def, depth) : std::nullopt;
    bool isShift = def.opcode == G_SHL || def.opcode == G_LSHR;
    uint64_t operand =
        isShift || def.opcode == G_AND ? isel_.constantOf(def.source(1)).value_or(1) : 0;
    bool isCast = def.opcode == G_TRUNC || def.opcode == G_ANYEXT || def.opcode == G_ZEXT;
    if (isShift ? operand % 8 != 0 || operand >= from.bits()
                : !isCast && (def.opcode != G_AND || !isByteMask(operand)))
      return std::nullopt;

    Bytes source = trace(def.source(0), depth);
    Bytes bytes;
    for (unsigned i = 0; i < count; ++i) {
      unsigned position = def.opcode == G_SHL ? i - operand / 8 : isShift ? i + operand / 8 : i;
      bool isMasked = def.opcode == G_AND && (operand >> 8 * i & 1) == 0;
      if (position < from.bytes() && !isMasked)
        bytes[i] = source[position];
      else if (def.opcode != G_ANYEXT)
        bytes[i] = kZero;
    }
    return bytes;
  }

  const PieceMap& isel_;
};

} // namespace

/// For a G_OR, or the merge of two halves.
Operand matchPermute(Emitter& isel, const Inst& inst) {
  constexpr uint32_t kSelectZero = 0x0c;
  if (!isel.can(V_PERM_B32_e64) || !isel.function.optimizing() || isel.isScalar(inst.result()))
    return {};
  auto movesBytes = [&](Value value) {
    const Inst& def = isel.function.def(value);
    return def.opcode == G_ZEXT || def.opcode == G_TRUNC ||
           ((def.opcode == G_SHL || def.opcode == G_LSHR || def.opcode == G_AND) &&
            isel.constantOf(def.source(1)).has_value());
  };
  if (!movesBytes(inst.source(0)) && !movesBytes(inst.source(1)))
    return {};
  ByteTracer tracer(isel);
  std::optional<Bytes> bytes = tracer.combine(inst, 0);
  // An or can absorb one shift or mask as it is.
  if (!bytes || tracer.saved < (inst.opcode == G_OR ? 2 : 1))
    return {};
  // A permute numbers the bytes of its second source from 0, and those of its first from 4.
  std::array<Operand, 2> sources;
  uint32_t selectors = 0;
  for (unsigned i = 0; i < bytes->size(); ++i) {
    auto [source, position] = (*bytes)[i];
    if (isEmpty((*bytes)[i])) {
      selectors |= kSelectZero << 8 * i;
      continue;
    }
    unsigned slot = sources[0].isNone() || sources[0] == source ? 0 : 1;
    if (!source.isValue() || (!sources[slot].isNone() && sources[slot] != source))
      return {};
    sources[slot] = source;
    selectors |= (4 * slot + position) << 8 * i;
  }
  bool isIdentity = isel.bankOf(sources[0]) == Bank::Vgpr;
  for (unsigned i = 0; i < bytes->size(); ++i)
    isIdentity &= (*bytes)[i].source.isNone() || (selectors >> 8 * i & 0xff) == i;
  return isIdentity ? sources[0]
                    : isel.emit(V_PERM_B32_e64, {sources[1], sources[0], imm(selectors)});
}

} // namespace swell::selection
