// What memory is known to hold, while a function is built: load forwarding and dead store
// elimination. Instructions are built in an order that every forward path follows, so each access
// that is built between two others counts as coming between them. A loop's writes count at its top.
#pragma once

#include "optimize/graph_builder.h"
#include "optimize/memory_effects.h"

namespace swell {

class MemoryContents {
public:
  MemoryContents(Simplifier& builder, const GraphBuilder& graph)
      : builder_(builder), function_(builder.function), graph_(graph) {}

  /// Builds a simple load, unless its result is known.
  Value load(Type type, Value pointer, const MemoryOperand& memory);
  /// Builds a simple store, unless it changes nothing, and removes one that it makes dead.
  void store(Value value, Value pointer, const MemoryOperand& memory);
  /// Takes note of any other instruction.
  void record(const Inst& inst);
  void enterLoop(const LoopEffects& effects, bool keepsScopes);
  void clobber(Regions regions);

private:
  struct Access {
    MemoryId memory;
    Value pointer; ///< None for the stores of a loop.
    uint32_t time = 0;
  };
  struct History {
    std::vector<Access> writes;
    std::vector<Access> reads;
    uint32_t clobberedAt = 0;
  };
  /// The latest access through a pointer.
  struct Entry {
    InstId inst;
    uint32_t time = 0;
  };

  void note(std::vector<Access> History::* list, MemoryId memory, Value pointer);
  bool isTouchedSince(std::vector<Access> History::* list, uint32_t time, Value pointer,
                      const MemoryOperand& memory) const;
  Entry& entryFor(Value pointer);
  Value contents(Value pointer, const MemoryOperand& memory);

  Simplifier& builder_;
  Function& function_;
  const GraphBuilder& graph_;
  IndexedVector<Value, Entry> entries_;
  std::array<History, 3> histories_; ///< By region.
  uint32_t time_ = 0;
  uint32_t unknownReadAt_ = 0;
};

} // namespace swell
