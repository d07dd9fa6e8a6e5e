// Builds the scalar instructions that work on lane masks, at either wave size.
#pragma once

#include "mir/builder.h"

namespace swell {

class MaskBuilder : public Builder {
public:
  using Builder::Builder;

  Operand exec() const { return physical(reg::kExecLo, function.target.laneMaskDwords()); }
  Value newMask() { return function.addValue(s1, Bank::Vcc); }
  /// A mask that is written in several places.
  Value newVariable();

  void move(Operand result, Operand source);
  /// result = lanes & condition, or with `!whenSet`, lanes & ~condition.
  void restrict(Operand result, Operand lanes, Operand condition, bool whenSet);
  /// The same, for EXEC, leaving its earlier value in `saved`.
  void restrictExec(Value saved, Operand condition, bool whenSet);
  /// The active lanes for which a condition is `whenSet`.
  Operand activeLanes(Operand condition, bool whenSet);
  void add(Operand result, Operand a, Operand b);
  /// Gives the active lanes' bits of a variable those of `source`, and keeps the rest.
  void merge(Value variable, Operand source);

private:
  Opcode forWave(Opcode wave32, Opcode wave64) const {
    return function.target.waveSize() == 32 ? wave32 : wave64;
  }
  bool hasOnlyActiveLanes(Operand mask, unsigned depth = 0) const;
};

} // namespace swell
