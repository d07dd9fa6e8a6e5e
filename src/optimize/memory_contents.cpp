#include "optimize/memory_contents.h"

#include "optimize/aliasing.h"
#include "optimize/passes.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

constexpr size_t kMaxWritesPassed = 24;

} // namespace

void MemoryContents::forget() {
  writes_.push_back(nullptr);
  forgottenBefore_ = writes_.size();
}

void MemoryContents::enter(BlockId block) {
  block_ = block;
  if (std::ranges::any_of(function_[block].predecessors,
                          [&](BlockId from) { return from >= block; }))
    forget();
}

void MemoryContents::record(const Inst& inst) {
  if ((inst.opcode != G_LOAD && inst.opcode != G_STORE) || !function_.memory(inst).isSimple()) {
    if (mayChangeMemory(function_, inst))
      forget();
    return;
  }
  if (inst.opcode == G_STORE)
    writes_.push_back(&inst);
  entries_[inst.source(pointerPosition(inst)).index % entries_.size()] = {
      &inst, static_cast<uint32_t>(writes_.size())};
}

bool MemoryContents::mayOverwrite(const Inst& store, const Inst& load) const {
  const MemoryOperand& written = function_.memory(store);
  const MemoryOperand& read = function_.memory(load);
  if (!mayAlias(written, read, true))
    return false;
  SplitPointer to = splitPointer(function_, store.source(1));
  SplitPointer from = splitPointer(function_, load.source(0));
  if (to.base != from.base)
    return mayAlias(written, read);
  return written.space != read.space ||
         (to.offset < from.offset + read.bytes() && from.offset < to.offset + written.bytes());
}

Value MemoryContents::find(const Inst& load) const {
  auto [access, writeCount] = entries_[load.source(0).index % entries_.size()];
  if (!access || writeCount < forgottenBefore_ || writes_.size() - writeCount > kMaxWritesPassed ||
      access->source(pointerPosition(*access)) != load.source(0))
    return {};
  const MemoryOperand& memory = function_.memory(load);
  Value known = (*access)[0].value();
  if (!memory.isSimple() || memory.bits % 8 != 0 || function_.memory(*access).bits != memory.bits ||
      function_.type(known).bits() != memory.bits ||
      function_.type(load.result()).bits() != memory.bits ||
      !dominators_.dominates(access->block, block_))
    return {};
  bool isOverwritten = std::any_of(writes_.begin() + writeCount, writes_.end(),
                                   [&](const Inst* store) { return mayOverwrite(*store, load); });
  return isOverwritten ? Value() : known;
}

} // namespace swell
