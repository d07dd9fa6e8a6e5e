#include "select/dot_products.h"

#include <algorithm>

namespace swell::selection {

using enum Opcode;

namespace {

class DotMatcher {
public:
  explicit DotMatcher(Emitter& isel) : isel_(isel) {}

  /// Reads a term of the sum. It fails at the second one that is no such product.
  bool add(Value term, unsigned depth = 0) {
    constexpr unsigned kMaxDepth = 3;
    if (const Inst* product = isel_.matchOnlyUse(term, G_MUL); product && addProduct(*product))
      return true;
    if (const Inst* sum = depth < kMaxDepth ? isel_.matchOnlyUse(term, G_ADD) : nullptr) {
      State before = state_;
      if (add(sum->source(0), depth + 1) && add(sum->source(1), depth + 1) &&
          state_.lanes != before.lanes)
        return true;
      state_ = before;
    }
    return !std::exchange(state_.addend, term);
  }

  Value emit() {
    const auto& [a, b, addend, lanes] = state_;
    if (lanes == 0 || lanes != lowBits(32 / a.width))
      return {};
    bool isMixed = a.width == 8 && (a.isSigned || b.isSigned) && isel_.can(V_DOT4_I32_IU8);
    Opcode opcode = isMixed        ? V_DOT4_I32_IU8
                    : a.width == 8 ? (a.isSigned ? V_DOT4_I32_I8 : V_DOT4_U32_U8)
                                   : (a.isSigned ? V_DOT2_I32_I16 : V_DOT2_U32_U16);
    if (!isel_.can(opcode) || (!isMixed && a.isSigned != b.isSigned))
      return {};
    auto source = [&](const Field& field) {
      return isMixed && field.isSigned ? field.dword.with(OperandFlag::Neg) : field.dword;
    };
    return isel_.emit(opcode, {source(a), source(b), addend ? Operand(addend) : imm(0)});
  }

private:
  struct Field {
    Operand dword;
    unsigned width = 0;
    bool isSigned = false;
    unsigned offset = 0;

    bool isBeside(const Field& other) const {
      return dword == other.dword && width == other.width && isSigned == other.isSigned;
    }
  };
  struct State {
    Field a, b;
    Value addend;
    unsigned lanes = 0;
  };

  std::optional<Field> fieldOf(Value value) const {
    const Inst& def = isel_.function.def(value);
    auto constant = [&](const Inst& inst) { return isel_.constantOf(inst.source(1)).value_or(0); };
    uint64_t width = 0;
    uint64_t offset = 0;
    if (def.opcode == G_LSHR || def.opcode == G_ASHR) {
      offset = constant(def);
      width = 32 - offset;
    } else if (def.opcode == G_SEXT_INREG) {
      width = def[2].payload;
    } else if (def.opcode == G_AND && std::has_single_bit(constant(def) + 1)) {
      width = std::bit_width(constant(def));
    }
    if (width != 8 && width != 16)
      return std::nullopt;
    Value whole = def.source(0);
    if (const Inst* shift = offset == 0 ? isel_.match(whole, G_LSHR) : nullptr;
        shift && constant(*shift) != 0) {
      offset = constant(*shift);
      whole = shift->source(0);
    }
    if (offset % width != 0 || offset >= 32 || !isel_.piece(whole).isValue())
      return std::nullopt;
    return Field{isel_.piece(whole), static_cast<unsigned>(width),
                 def.opcode == G_ASHR || def.opcode == G_SEXT_INREG, static_cast<unsigned>(offset)};
  }

  bool addProduct(const Inst& product) {
    std::optional<Field> a = fieldOf(product.source(0));
    std::optional<Field> b = a ? fieldOf(product.source(1)) : std::nullopt;
    if (!b || a->width != b->width || a->offset != b->offset)
      return false;
    unsigned lane = 1u << a->offset / a->width;
    if (state_.lanes != 0 && !a->isBeside(state_.a))
      std::swap(a, b);
    if (state_.lanes != 0 &&
        (!a->isBeside(state_.a) || !b->isBeside(state_.b) || (state_.lanes & lane) != 0))
      return false;
    state_ = {*a, *b, state_.addend, state_.lanes | lane};
    return true;
  }

  Emitter& isel_;
  State state_;
};

} // namespace

Value matchDotProduct(Emitter& isel, Value first, Value second) {
  if (isel.type(first) != s32 || !isel.can(V_DOT4_U32_U8))
    return {};
  DotMatcher matcher(isel);
  return matcher.add(first) && matcher.add(second) ? matcher.emit() : Value();
}

} // namespace swell::selection
