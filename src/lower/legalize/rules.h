// What is legal, and what becomes of the rest. A vector is split into pairs of halves or into
// elements; an odd size is widened; anything else is lowered.
#pragma once

#include "simplify/simplifier.h"

namespace swell::legalization {

class LegalBuilder;

struct Rule {
  // s1, s16, s32, s64, <2 x s16>, <2 x s32>
  enum Types : uint8_t { B = 1, H = 2, S = 4, D = 8, P = 16, Q = 32 };
  using Lowering = Results (*)(LegalBuilder&, const Operation&);
  using Forms = bool (*)(const Function&, const Inst&);

  uint8_t legal = 0; ///< The result types at which it is emitted as it is.
  /// Lowered as they are, instead of being split into elements.
  bool lowersPairs = false;
  /// If set, a size that is not a multiple of 32 is computed in the next that is. G_FPEXT applies
  /// only where there is no 16-bit arithmetic.
  Opcode widenWith = Opcode::None;
  bool takesVectors = false;
  Lowering lower = nullptr;
  /// Where a lowering may end in the operation that it began with, or the sources' types matter:
  /// all the forms that may be left, in place of `legal`.
  Forms forms = nullptr;

  bool isLegalFor(Type type) const { return (legal & classify(type)) != 0; }

  constexpr Rule widen(Opcode extension) const {
    Rule rule = *this;
    rule.widenWith = extension;
    return rule;
  }
  constexpr Rule otherwise(Lowering lowering) const {
    Rule rule = *this;
    rule.lower = lowering;
    return rule;
  }
  constexpr Rule inPairs(bool pairs) const {
    Rule rule = *this;
    rule.lowersPairs = pairs;
    return rule;
  }
  constexpr Rule leaving(Forms left) const {
    Rule rule = *this;
    rule.forms = left;
    return rule;
  }
  constexpr Rule promote() const { return widen(Opcode::G_FPEXT); }

  static unsigned classify(Type type) {
    return type == s32     ? S
           : type == s1    ? B
           : type == s64   ? D
           : type == s16   ? H
           : type == v2s16 ? P
           : type == v2s32 ? Q
                           : 0;
  }
};

/// Empty for an opcode that the walk sees to: a phi, a memory access, a call and the like.
Rule ruleFor(Opcode opcode, const Subtarget& target);

} // namespace swell::legalization
