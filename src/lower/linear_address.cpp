#include "lower/linear_address.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

constexpr unsigned kMaxSteps = 20;

/// How a value's bits are read as a number.
enum class Reading : uint8_t { Modular, Signed, Unsigned, NonNegative };

class Expansion {
public:
  Expansion(const Function& function, ValueFacts& facts, std::optional<unsigned> keptOutside)
      : function_(function), facts_(facts), keptOutside_(keptOutside) {}

  LinearAddress run(Value pointer) {
    while (function_.def(pointer).opcode == G_PTR_ADD && opens(pointer)) {
      add(function_.def(pointer).source(1), 1, Reading::Modular);
      pointer = function_.def(pointer).source(0);
    }
    address_.base = pointer;
    std::sort(address_.terms.begin(), address_.terms.end(), [](const auto& a, const auto& b) {
      return std::pair(a.value, a.isSigned) < std::pair(b.value, b.isSigned);
    });
    return std::move(address_);
  }

private:
  bool opens(Value value) {
    if (steps_++ >= kMaxSteps)
      return false;
    if (!keptOutside_)
      return true;
    const Inst& def = function_.def(value);
    bool adds = def.opcode == G_ADD || def.opcode == G_OR || def.opcode == G_PTR_ADD;
    if (adds && function_.constantOf(def.source(1)))
      return true;
    Facts facts = facts_[value];
    bool widens = def.opcode == G_SEXT || def.opcode == G_ZEXT;
    bool isWide = function_.type(value).bits() == 64;
    if (facts.depth > 0 && facts.depth >= *keptOutside_)
      return true;
    if (widens || isWide)
      return !facts.isUniform || facts_.bound(value);
    return !facts.isUniform && !facts_.bound(value);
  }

  /// How to read the sources of a sum or product, if it equals what they make as numbers.
  std::optional<Reading> readingOfSources(const Inst& def, Reading reading) {
    if (def.opcode == G_OR)
      return def.has(InstFlag::Disjoint) ? std::optional(reading) : std::nullopt;
    if (reading == Reading::Modular)
      return reading;
    if (facts_.staysBounded(def))
      return Reading::NonNegative;
    if (reading != Reading::Unsigned && def.has(InstFlag::NoSignedWrap))
      return Reading::Signed;
    if (reading != Reading::Signed && def.has(InstFlag::NoUnsignedWrap))
      return Reading::Unsigned;
    return std::nullopt;
  }

  uint64_t number(uint64_t bits, Value value, Reading reading) const {
    return reading == Reading::Signed ? signExtend(bits, function_.type(value).bits()) : bits;
  }

  bool addParts(const Inst& def, uint64_t scale, Reading reading) {
    if (def.opcode == G_ZEXT) {
      add(def.source(0), scale,
          def.has(InstFlag::NonNegative) ? Reading::NonNegative : Reading::Unsigned);
      return true;
    }
    if (def.opcode == G_SEXT && reading != Reading::Unsigned) {
      add(def.source(0), scale, Reading::Signed);
      return true;
    }
    bool sums = def.opcode == G_ADD || def.opcode == G_OR || def.opcode == G_SUB;
    bool scales = def.opcode == G_SHL || def.opcode == G_MUL;
    std::optional<Reading> inner = sums || scales ? readingOfSources(def, reading) : std::nullopt;
    if (!inner)
      return false;
    if (sums) {
      add(def.source(0), scale, *inner);
      add(def.source(1), def.opcode == G_SUB ? -scale : scale, *inner);
      return true;
    }
    std::optional<uint64_t> factor = function_.constantOf(def.source(1));
    if (!factor || (def.opcode == G_SHL && *factor >= function_.type(def.result()).bits()))
      return false;
    add(def.source(0),
        def.opcode == G_SHL ? scale << *factor : scale * number(*factor, def.result(), *inner),
        *inner);
    return true;
  }

  void add(Value value, uint64_t scale, Reading reading) {
    if (std::optional<uint64_t> bits = function_.constantOf(value)) {
      address_.constant += scale * number(*bits, value, reading);
      return;
    }
    if (opens(value) && addParts(function_.def(value), scale, reading))
      return;
    bool isSigned =
        reading != Reading::Unsigned && reading != Reading::Modular && !facts_.bound(value);
    for (LinearAddress::Term& term : address_.terms) {
      if (term.value == value && term.isSigned == isSigned) {
        term.scale += scale;
        return;
      }
    }
    address_.terms.push_back({value, isSigned, scale});
  }

  const Function& function_;
  ValueFacts& facts_;
  std::optional<unsigned> keptOutside_;
  LinearAddress address_;
  unsigned steps_ = 0;
};

} // namespace

LinearAddress expandAddress(const Function& function, ValueFacts& facts, Value pointer) {
  return Expansion(function, facts, std::nullopt).run(pointer);
}

LinearAddress splitAddress(const Function& function, ValueFacts& facts, Value pointer,
                           unsigned depth) {
  return Expansion(function, facts, depth).run(pointer);
}

} // namespace swell
