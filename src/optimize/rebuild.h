// The middle end's one walk. It builds a function's body anew through the simplifier, following
// only the edges that can be taken. That is GVN, constant propagation and load forwarding at once.
// To walk a callee's blocks in place of a call is to inline it, and to walk a loop's blocks several
// times is to unroll or rotate it, so each copy is folded as it is made.
#pragma once

#include "optimize/outline.h"

namespace swell {

/// Chooses the calls that are inlined.
class InlinePolicy {
public:
  /// The callee, if it should replace a call that the function being built would have.
  virtual const Outline* choose(const Function& caller, GlobalId callee, const Signature& site,
                                std::span<const Operand> arguments) = 0;
  /// The instructions that a call of it is likely to become.
  virtual uint64_t sizeOf(GlobalId callee) const = 0;

protected:
  ~InlinePolicy() = default;
};

struct RebuildOptions {
  InlinePolicy* inlining = nullptr;
  /// The function is in its final form: no caller will give it constants. Loops may be unrolled in
  /// part, and addresses take the forms that the selector wants.
  bool isFinal = false;
  /// No loop is unrolled further once the function has this many instructions.
  uint64_t sizeLimit = 0;
};

/// Takes a function with its blocks sorted, and the use counts that `removeDeadCode` gave. Leaves
/// the blocks sorted, and dead code. Returns whether another walk is likely to change the graph.
bool rebuildFunction(Function& function, IndexedVector<Value, uint32_t> useCounts,
                     const RebuildOptions& options);

} // namespace swell
