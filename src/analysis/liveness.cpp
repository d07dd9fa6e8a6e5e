#include "analysis/liveness.h"

#include "mir/cfg.h"

namespace swell {

void Liveness::collectPhiInputs(const RegisterUnits& units) {
  PerFile<std::vector<Grouped<PhiInput>::Entry>> entries;
  for (BlockId block : function_.blocks.ids()) {
    for (InstId id : phis(function_, block)) {
      const Inst& phi = function_[id];
      std::span<const Unit> results = units.of(phi[0]);
      for (unsigned i = 1; i < phi.operandCount; i += 2) {
        for (size_t dword = 0; dword < results.size(); ++dword) {
          // A constant of two dwords is a lane mask, 0 or -1.
          PhiInput input{block, results[dword], phi[i].isValue() ? units.of(phi[i])[dword] : Unit(),
                         phi[i].isValue() ? Operand() : phi[i]};
          entries[units.fileOf(phi[0])].push_back({phi[i + 1].block().index, input});
        }
      }
    }
  }
  for (RegisterFile file : kRegisterFiles)
    phiInputs_[file] = {function_.blocks.size(), entries[file]};
}

Liveness::Liveness(const Function& function, const RegisterUnits& units) : function_(function) {
  collectPhiInputs(units);

  // For each unit, the blocks that read it before writing it, and those that write it.
  struct Event {
    BlockId block;
    bool writes;
  };
  std::vector<Grouped<Event>::Entry> entries;
  IndexedVector<Unit, BlockId> writtenIn(units.size());
  IndexedVector<Unit, BlockId> readIn(units.size());
  for (BlockId block : function.blocks.ids()) {
    auto read = [&](Unit unit, RegisterFile) {
      if (writtenIn[unit] != block && std::exchange(readIn[unit], block) != block)
        entries.push_back({unit.index, {block, false}});
    };
    for (InstId id : function[block].insts) {
      units.forEachUse(id, read);
      units.forEachDef(id, [&](Unit unit, RegisterFile) {
        if (BlockId earlier = std::exchange(writtenIn[unit], block))
          entries.push_back({unit.index, {earlier, true}});
      });
    }
    for (RegisterFile file : kRegisterFiles)
      for (const PhiInput& input : phiInputs(file, block))
        if (input.source)
          read(input.source, file);
  }
  Grouped<Event> events(entries.empty() ? 0 : units.size(), entries);

  struct Marks {
    Unit live, written;
    PerFile<uint32_t> liveCount;
  };
  IndexedVector<BlockId, Marks> marks(function.blocks.size());
  PerFile<std::vector<Grouped<Unit>::Entry>> live;
  std::vector<BlockId> stack;
  // A unit is left out only if the lists are far longer than those of real kernels, it lives long,
  // and it crosses a block whose registers are all taken.
  constexpr int64_t kEntriesForEachInstruction = 32;
  constexpr size_t kShortLife = 8;
  constexpr PerFile<uint32_t> kRegisters = {reg::kVccLo, reg::kAgpr0 - reg::kVgpr0};
  int64_t budget = 0;
  for (const Block& block : function.blocks)
    budget += kEntriesForEachInstruction * std::ssize(block.insts);
  for (Unit unit : IndexRange<Unit>{entries.empty() ? 0 : static_cast<uint32_t>(units.size())}) {
    if (events[unit.index].empty())
      continue;
    RegisterFile file = units[unit].file;
    auto reach = [&](BlockId block) {
      if (std::exchange(marks[block].live, unit) != unit)
        stack.push_back(block);
    };
    marks[writtenIn[unit]].written = unit;
    for (Event event : events[unit.index]) {
      if (event.writes)
        marks[event.block].written = unit;
      else
        reach(event.block);
    }
    size_t firstEntry = live[file].size();
    while (!stack.empty()) {
      BlockId block = stack.back();
      stack.pop_back();
      SWELL_CHECK(block.index != 0);
      bool isFull = ++marks[block].liveCount[file] > kRegisters[file];
      if (--budget < 0 && isFull && live[file].size() - firstEntry >= kShortLife) {
        live[file].resize(firstEntry);
        unlisted_.push_back(unit);
        stack.clear();
        break;
      }
      live[file].push_back({block.index, unit});
      for (BlockId predecessor : file == RegisterFile::Vector
                                     ? function.logicalEdges[block].predecessors
                                     : function[block].predecessors)
        if (marks[predecessor].written != unit)
          reach(predecessor);
    }
  }
  for (RegisterFile file : kRegisterFiles)
    liveIn_[file] = {function.blocks.size(), live[file]};
}

} // namespace swell
