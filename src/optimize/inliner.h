// Which calls are inlined. Callees are optimised first, so their sizes are those of real code.
#pragma once

#include "analysis/call_graph.h"
#include "optimize/rebuild.h"

namespace swell {

class Inliner final : public InlinePolicy {
public:
  Inliner(Module& module, const CallGraph& graph);

  const Outline* choose(const Function& caller, GlobalId callee, const Signature& site,
                        std::span<const Operand> arguments) override;
  uint64_t sizeOf(GlobalId callee) const override;

  /// Is there a call that `choose` could take, or an indirect one that could become direct?
  bool mayInlineInto(const Function& caller) const;
  /// A function may grow by this much, and by unrolling too.
  uint64_t allowance() const { return budget_; }
  /// Makes a function's body available to its callers, and frees those that no call needs now.
  void finished(Function& function, uint32_t originalSize);

private:
  struct Callee {
    uint64_t size = 0; ///< 0 until it is finished.
    uint32_t callsLeft = 0;
    bool isRecursive = false;
    std::unique_ptr<Outline> outline;
  };
  bool canInline(const Function& caller, const Global& global, const Signature& site) const;
  bool isWorthInlining(const Function& caller, GlobalId id,
                       std::span<const Operand> arguments) const;

  Module& module_;
  const CallGraph& graph_;
  IndexedVector<GlobalId, Callee> callees_;
  uint64_t budget_;
};

} // namespace swell
