// Whole-wave mode before it is lowered. Each value in the slice of a `strict.wwm` has a shadow with
// all its lanes, so that its own inactive lanes keep what an earlier iteration left there.
#pragma once

#include "interpreter/activation.h"

#include <functional>
#include <unordered_map>

namespace swell::interpreter {

class WholeWaveShadows {
public:
  /// Runs an instruction of the slice with every lane enabled. `execute` runs it as it stands.
  void run(Activation& activation, const Inst& inst, const std::function<void()>& execute);
  /// Follows a copy of some lanes to or from a phi's incoming value.
  void copy(Activation& activation, Value to, Operand from, uint64_t lanes);

private:
  struct Shadow {
    std::vector<uint32_t> words;
    bool isFromSetInactive = false;
  };
  std::unordered_map<uint32_t, Shadow> shadows_; ///< By value.
};

} // namespace swell::interpreter
