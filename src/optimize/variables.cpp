#include "optimize/variables.h"

namespace swell {

uint32_t Variables::add(Type type) {
  variables_.push_back({type});
  return variables_.size() - 1;
}

void Variables::noteRead(uint32_t variable, BlockId block) {
  Variable& noted = variables_[variable];
  noted.crossesBlocks |= noted.writers.empty() || noted.writers.back() != block;
}

void Variables::noteWrite(uint32_t variable, BlockId block) {
  auto& writers = variables_[variable].writers;
  if (writers.empty() || writers.back() != block)
    writers.push_back(block);
}

Value Variables::read(uint32_t variable) {
  Value value = variables_[variable].current;
  return value ? value : function_.undefined(type(variable));
}

void Variables::write(uint32_t variable, Value value) {
  undo_.push_back({variable, std::exchange(variables_[variable].current, value)});
}

void Variables::start() {
  size_t count = function_.blocks.size();
  phis_.resize(count);
  children_.resize(count);
  edgePositions_.resize(count);
  for (BlockId block : function_.blocks.ids()) {
    if (BlockId parent = dominators_.idom(block))
      children_[parent].push_back(block);
    uint32_t position = 0;
    for (BlockId predecessor : function_[block].predecessors)
      edgePositions_[predecessor][function_[predecessor].successors[0] != block] = position++;
  }
  placePhis();
  pending_.push_back({BlockId(0), 0});
}

void Variables::placePhis() {
  IndexedVector<BlockId, SmallVector<BlockId, 2>> frontiers(function_.blocks.size());
  for (BlockId block : function_.blocks.ids()) {
    for (BlockId runner : function_[block].predecessors) {
      for (; runner != dominators_.idom(block); runner = dominators_.idom(runner)) {
        if (!frontiers[runner].empty() && frontiers[runner].back() == block)
          break;
        frontiers[runner].push_back(block);
      }
    }
  }
  std::vector<BlockId> work;
  for (uint32_t variable = 0; variable < variables_.size(); ++variable) {
    if (variables_[variable].crossesBlocks)
      work.assign(variables_[variable].writers.begin(), variables_[variable].writers.end());
    while (!work.empty()) {
      BlockId writer = work.back();
      work.pop_back();
      for (BlockId join : frontiers[writer]) {
        if (phis_[join].empty() || phis_[join].back().variable != variable) {
          addPhi(variable, join);
          work.push_back(join);
        }
      }
    }
  }
}

void Variables::addPhi(uint32_t variable, BlockId block) {
  const auto& predecessors = function_[block].predecessors;
  InstId id = function_.addInst(Opcode::G_PHI, 1, 1 + 2 * predecessors.size());
  Inst& phi = function_[id];
  phi.location = function_[function_[block].insts.front()].location;
  phi[0] = function_.values.add({type(variable), id});
  for (uint32_t i = 0; i < predecessors.size(); ++i) {
    phi[1 + 2 * i] = function_.undefined(type(variable));
    phi[2 + 2 * i] = predecessors[i];
  }
  phis_[block].push_back({variable, id});
}

BlockId Variables::nextBlock() {
  if (pending_.empty())
    return {};
  Pending next = pending_.back();
  pending_.pop_back();
  for (; undo_.size() > next.undoSize; undo_.pop_back())
    variables_[undo_.back().variable].current = undo_.back().value;
  return next.block;
}

void Variables::enter(Builder& builder) {
  for (Phi phi : phis_[builder.block]) {
    builder.append(phi.inst);
    write(phi.variable, function_[phi.inst].result());
  }
}

void Variables::feedSuccessors(BlockId block) {
  const auto& successors = function_[block].successors;
  for (uint32_t i = 0; i < successors.size(); ++i)
    for (Phi phi : phis_[successors[i]])
      function_[phi.inst][1 + 2 * edgePositions_[block][i]] = read(phi.variable);
  for (BlockId child : children_[block])
    pending_.push_back({child, static_cast<uint32_t>(undo_.size())});
}

} // namespace swell
