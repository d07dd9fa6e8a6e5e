// Values that are to be replaced by others. There are no use lists, so a pass collects its
// replacements here and applies them as it walks, or all at once.
#pragma once

#include "mir/function.h"

namespace swell {

class Substitution {
public:
  void replace(Value from, Value to) {
    if (replacements_.size() <= from.index)
      replacements_.resize(from.index * 2 + 1);
    replacements_[from] = to;
  }

  /// What a value has become, after any number of replacements.
  Value operator()(Value value) {
    Value last = value;
    while (isReplaced(last))
      last = replacements_[last];
    while (value != last)
      value = std::exchange(replacements_[value], last);
    return last;
  }

  void apply(const Inst& inst) {
    for (Operand& use : inst.uses())
      if (use.isValue() && isReplaced(use.value()))
        use.payload = (*this)(use.value()).index;
  }

  void apply(const Function& function) {
    if (replacements_.empty())
      return;
    for (const Block& block : function.blocks)
      for (InstId id : block.insts)
        apply(function[id]);
  }

private:
  bool isReplaced(Value value) const {
    return value.index < replacements_.size() && replacements_[value];
  }

  IndexedVector<Value, Value> replacements_;
};

} // namespace swell
