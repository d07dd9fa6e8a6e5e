// Places globals in memory, and orders each function's blocks so that lanes meet again.
#include "interpreter/program.h"

#include "analysis/loops.h"
#include "analysis/whole_wave.h"
#include "emulator/fault.h"

#include <algorithm>
#include <cstring>

namespace swell::interpreter {
namespace {

using emulator::Fault;
using emulator::Protection;

constexpr uint64_t kFunctionSpacing = 256;
constexpr uint64_t kLargestVariable = uint64_t{1} << 32;

/// Reverse post-order, with the blocks of each loop drawn together at its header's place.
void rankBlocks(const Function& function, FunctionPlan& plan) {
  const DominatorTree dominators(function);
  const LoopForest loops(function, dominators);
  std::vector<std::vector<BlockId>> members(loops.size() + 1);
  const auto membersOf = [&](LoopId loop) -> auto& { return members[loop ? loop.index + 1 : 0]; };
  const auto order = dominators.order();
  for (auto block = order.rbegin(); block != order.rend(); ++block) {
    const LoopId loop = loops.loopOf(*block);
    membersOf(loops.isHeader(*block) ? loops[loop].parent : loop).push_back(*block);
  }
  uint32_t next = 0;
  for (std::vector<LoopId> open{LoopId()}; !open.empty();) {
    std::vector<BlockId>& remaining = membersOf(open.back());
    if (remaining.empty()) {
      if (open.back())
        plan.repeatRank[loops[open.back()].header] = next++;
      open.pop_back();
      continue;
    }
    const BlockId block = remaining.back();
    remaining.pop_back();
    plan.rank[block] = plan.repeatRank[block] = next++;
    if (loops.isHeader(block))
      open.push_back(loops.loopOf(block));
  }
}

void layOutObjects(const Function& function, FunctionPlan& plan) {
  uint64_t end = 0;
  for (const FrameObject& object : function.frame)
    if (object.isFixed)
      end = std::max<uint64_t>(end, object.offset + object.bytes);
  for (const FrameObject& object : function.frame) {
    if (!object.isFixed)
      end = alignUp(end, uint64_t{1} << object.alignLog2);
    plan.frameOffsets.push_back(object.isFixed ? object.offset : end);
    end += object.isFixed ? 0 : object.bytes;
  }
  plan.frameBytes = std::max<uint64_t>(end, function.info.frameBytes);
}

} // namespace

Program::Program(const Module& module, emulator::Memory& memory, Claims* claims)
    : claims(claims), module_(module), memory_(memory),
      code_(memory.reserve(kFunctionSpacing * module.globals.size()).address),
      addresses_(module.globals.size()), tableEntries_(module.globals.size()),
      plans_(module.globals.size()) {}

FunctionPlan& Program::planOf(const Function& function) {
  if (plans_[function.global])
    return *plans_[function.global];
  FunctionPlan& plan = *(plans_[function.global] = std::make_unique<FunctionPlan>());
  plan.rank.resize(function.blocks.size());
  plan.repeatRank.resize(function.blocks.size());
  plan.phiInputs.resize(function.blocks.size());
  plan.steps.resize(function.instCount());
  for (const Block& block : function.blocks) {
    for (const InstId id : block.insts) {
      const Inst& inst = function[id];
      plan.splitsLanes |=
          inst.opcode == Opcode::G_BRCOND || inst.opcode == Opcode::SI_NON_UNIFORM_BRCOND_PSEUDO;
      plan.hasPrologue &= std::ranges::none_of(inst.operands(), &Operand::isValue);
      for (uint32_t position = 1; inst.isPhi() && position < inst.operandCount; position += 2)
        plan.phiInputs[inst[position + 1].block()].emplace_back(id, position);
    }
  }
  if (plan.splitsLanes)
    rankBlocks(function, plan);
  layOutObjects(function, plan);
  plan.wholeWaveSlice = findWholeWaveSlice(function);
  return plan;
}

uint64_t Program::place(GlobalId id, std::vector<GlobalId>& unrelocated) {
  int64_t offset = 0;
  for (size_t step = 0;
       module_.globals[id].kind == GlobalKind::Alias && step < module_.globals.size(); ++step) {
    offset += module_.globals[id].aliaseeOffset;
    id = module_.globals[id].aliasee;
  }
  const Global& global = module_.globals[id];
  if (!global.isDefined && global.linkage == Linkage::ExternalWeak)
    return offset;
  if (global.kind == GlobalKind::Function)
    return code_ + kFunctionSpacing * id.index + offset;
  if (addresses_[id] == 0) {
    if (!global.isDefined || global.size > kLargestVariable)
      throw Fault(fmt::format("'{}' is not defined in this module, or is over 4 GiB", global.name));
    auto bytes = emulator::HostBytes::zeros(global.size);
    std::copy_n(global.data.begin(), std::min<size_t>(global.data.size(), global.size),
                bytes.begin());
    addresses_[id] = memory_
                         .adopt(fmt::format("'{}'", global.name), std::move(bytes),
                                global.isConstant ? Protection::ReadOnly : Protection::ReadWrite)
                         .address;
    unrelocated.push_back(id);
  }
  return addresses_[id] + offset;
}

uint64_t Program::addressOf(GlobalId global) {
  std::vector<GlobalId> unrelocated;
  const uint64_t address = place(global, unrelocated);
  while (!unrelocated.empty()) {
    const GlobalId id = unrelocated.back();
    unrelocated.pop_back();
    for (const DataRelocation& relocation : module_.globals[id].relocations) {
      const uint64_t target = place(relocation.target, unrelocated) + relocation.addend;
      const uint64_t slot = addresses_[id] + relocation.offset;
      std::memcpy(memory_.find(slot)->at(slot), &target, relocation.bytes);
    }
  }
  return address;
}

uint64_t Program::tableEntryOf(GlobalId global) {
  if (tableEntries_[global] == 0) {
    const uint64_t address = addressOf(global);
    std::vector<uint8_t> bytes(sizeof address);
    std::memcpy(bytes.data(), &address, sizeof address);
    tableEntries_[global] =
        memory_.allocate("the global offset table", std::move(bytes), Protection::ReadOnly).address;
  }
  return tableEntries_[global];
}

const Function& Program::functionAt(uint64_t address) const {
  const uint64_t index = (address - code_) / kFunctionSpacing;
  if (address % kFunctionSpacing != 0 || index >= module_.globals.size())
    throw Fault(fmt::format("the call is to {:#x}, which is not a function", address));
  const Global& global = module_.globals[GlobalId(index)];
  if (!global.function)
    throw Fault(fmt::format("'{}' has no body here", global.name));
  return *global.function;
}

} // namespace swell::interpreter
