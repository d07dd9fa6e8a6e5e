// Follows branches, and the arithmetic on s_getpc with which code names a function or a far block.
#include "check/reachable_code.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace swell::check {
namespace {

/// The addresses that a straight run of code builds in SGPR pairs.
class KnownAddresses {
public:
  explicit KnownAddresses(const CodeFile& file) : file_(file) {}

  /// Gives the address that the instruction completes, if any.
  std::optional<uint64_t> update(const Instruction& summary, const DecodedInst& inst) {
    if (known_.empty() && summary.base != Opcode::S_GETPC_B64)
      return std::nullopt;
    const std::optional<Known> made = compute(summary, inst);
    std::erase_if(known_, [&](const Known& known) { return summary.writes(Touch{known.pair, 2}); });
    if (!made)
      return std::nullopt;
    known_.push_back(*made);
    return made->isComplete ? std::optional(made->value) : std::nullopt;
  }

  std::optional<uint64_t> addressIn(const Touch* pair) const {
    const Known* known = find(pair);
    if (known == nullptr || !known->isComplete || file_.codeAt(known->value).empty())
      return std::nullopt;
    return known->value;
  }

private:
  struct Known {
    Register pair;
    uint64_t value;
    bool isComplete = false;
  };

  const Known* find(const Touch* touch) const {
    for (const Known& known : known_)
      if (touch != nullptr && touch->meets(known.pair, 2))
        return &known;
    return nullptr;
  }

  std::optional<Known> compute(const Instruction& summary, const DecodedInst& inst) const {
    using enum Opcode;
    const Touch* result = summary.result();
    if (result == nullptr)
      return std::nullopt;
    if (summary.base == S_GETPC_B64)
      return Known{result->first, summary.address + summary.size};
    const Known* from =
        find(summary.source(summary.isSmem()                  ? OperandRole::Sbase
                            : summary.opcode == S_BITSET0_B32 ? OperandRole::TiedInput
                                                              : OperandRole::Src0));
    if (from == nullptr)
      return std::nullopt;
    if (summary.opcode == S_MOV_B64)
      return Known{result->first, from->value, from->isComplete};
    if (summary.base == S_LOAD_DWORDX2_IMM && from->isComplete &&
        summary.source(OperandRole::Soffset) == nullptr) {
      // From the global offset table.
      const auto bytes = file_.bytesAt(from->value + summary.immediate);
      uint64_t value = 0;
      if (bytes.size() < sizeof value)
        return std::nullopt;
      std::memcpy(&value, bytes.data(), sizeof value);
      return Known{result->first, value, true};
    }
    if (!result->meets(from->pair, 2))
      return std::nullopt;
    if (summary.opcode == S_SEXT_I32_I16 || summary.opcode == S_BITSET0_B32)
      return *from;
    const bool subtracts = summary.opcode == S_SUB_U32 || summary.opcode == S_SUBB_U32;
    if (!inst[OperandRole::Src1].isConstant() ||
        (!subtracts && summary.opcode != S_ADD_U32 && summary.opcode != S_ADDC_U32))
      return std::nullopt;
    // A carry into the low half is SCC, kept in a bit that is cleared again before the jump.
    const bool isHigh = result->first != from->pair;
    const uint64_t addend = uint64_t{inst.field(OperandRole::Src1)} << (isHigh ? 32 : 0);
    return Known{from->pair, subtracts ? from->value - addend : from->value + addend, isHigh};
  }

  const CodeFile& file_;
  std::vector<Known> known_;
};

Flow flowOf(const Instruction& inst) {
  using enum Opcode;
  switch (inst.opcode) {
  case S_BRANCH:
    return Flow::Jump;
  case S_CALL_B64:
  case S_SWAPPC_B64:
    return Flow::Call;
  case S_SETPC_B64:
    return Flow::Return;
  case S_CODE_END:
  case S_RFE_B64:
    return Flow::End;
  default:
    if (inst.is(OpcodeFlag::Return))
      return Flow::End;
    return inst.is(OpcodeFlag::Branch) ? Flow::Branch : Flow::Next;
  }
}

bool goesOn(const Node& node) {
  return node.flow == Flow::Next || node.flow == Flow::Branch || node.flow == Flow::Call;
}

/// Code that is never reached, such as what follows a trap, may be missing from a function's end.
bool isEndOfFunction(const CodeFile& file, uint64_t from, uint64_t to) {
  const CodeSymbol* function = file.functionAt(from);
  return function != nullptr && function->size != 0 && to == function->address + function->size;
}

} // namespace

ReachableCode::ReachableCode(const CodeFile& file, const Subtarget& target,
                             std::span<const uint64_t> entries)
    : file_(file), target_(target) {
  for (const uint64_t entry : entries)
    addEntry(entry);
  while (!pending_.empty()) {
    const uint64_t address = pending_.back();
    pending_.pop_back();
    addRun(address);
  }
  sortNodes();
  findRoutines();
  connect();
}

void ReachableCode::addEntry(uint64_t address) {
  if (routineAt_.try_emplace(address, entries_.size()).second) {
    entries_.push_back(address);
    pending_.push_back(address);
  }
}

void ReachableCode::addRun(uint64_t address) {
  KnownAddresses addresses(file_);
  std::vector<std::pair<uint64_t, uint64_t>> formed;
  while (nodeAt_.try_emplace(address, nodes_.size()).second) {
    const auto decoded = decode(file_.codeAt(address), target_);
    if (!decoded) {
      nodes_.emplace_back().address = address;
      break;
    }
    Node& node = nodes_.emplace_back(address, *decoded, target_);
    node.flow = flowOf(node);
    address += node.size;
    if (node.opcode == Opcode::S_SETPC_B64 || node.opcode == Opcode::S_SWAPPC_B64)
      node.target = addresses.addressIn(node.source(OperandRole::Src0));
    else if (node.flow != Flow::Next && node.flow != Flow::End)
      node.target = address + 4 * signExtend(node.immediate, 16);
    if (node.flow == Flow::Return && node.target) {
      node.flow = Flow::Jump;
      std::erase_if(formed, [&](const auto& each) { return each.second == *node.target; });
    }
    if (const auto made = addresses.update(node, decoded->first))
      formed.emplace_back(node.address, *made);
    if (node.target && node.flow == Flow::Call)
      addEntry(*node.target);
    else if (node.target && (node.opcode == Opcode::S_SETPC_B64 ||
                             !isEndOfFunction(file_, node.address, *node.target)))
      pending_.push_back(*node.target);
    if (!goesOn(node) || isEndOfFunction(file_, node.address, address))
      break;
  }
  for (const auto& [place, function] : formed) {
    // Constant tables may lie among the code, so an address inside a named function is not one.
    const CodeSymbol* symbol = file_.functionAt(function);
    if (symbol != nullptr && symbol->address == function && !symbol->descriptor) {
      addEntry(function);
      references_[place] = function;
    }
  }
}

void ReachableCode::sortNodes() {
  std::vector<std::pair<uint64_t, NodeId>> order(nodeAt_.begin(), nodeAt_.end());
  std::ranges::sort(order);
  std::vector<Node> sorted;
  sorted.reserve(nodes_.size());
  for (const auto& [address, id] : order) {
    nodeAt_[address] = sorted.size();
    sorted.push_back(std::move(nodes_[id]));
  }
  nodes_ = std::move(sorted);
}

SmallVector<NodeId, 2> ReachableCode::nextWithinRoutine(const Node& node) const {
  SmallVector<NodeId, 2> next;
  const auto add = [&](uint64_t address) {
    if (node.opcode == Opcode::S_SETPC_B64 || !isEndOfFunction(file_, node.address, address))
      next.push_back(nodeAt_.at(address));
  };
  if (goesOn(node))
    add(node.address + node.size);
  if (node.target && node.flow != Flow::Call)
    add(*node.target);
  return next;
}

void ReachableCode::findRoutines() {
  for (Node& node : nodes_)
    node.successors = nextWithinRoutine(node);
  std::vector<uint32_t> seenBy(nodes_.size(), UINT32_MAX);
  for (uint32_t index = 0; index < entries_.size(); ++index) {
    Routine& routine = routines_.emplace_back(Routine{nodeAt_.at(entries_[index])});
    routine.nodes.push_back(routine.entry);
    seenBy[routine.entry] = index;
    for (size_t done = 0; done < routine.nodes.size(); ++done) {
      const Node& node = nodes_[routine.nodes[done]];
      for (const NodeId next : node.successors)
        if (std::exchange(seenBy[next], index) != index)
          routine.nodes.push_back(next);
      if (node.flow == Flow::Call && node.target)
        routine.callees.push_back(routineAt_.at(*node.target));
      else if (const auto reference = references_.find(node.address);
               reference != references_.end())
        routine.callees.push_back(routineAt_.at(reference->second));
    }
  }
}

void ReachableCode::connect() {
  std::vector<std::vector<NodeId>> returns(routines_.size());
  for (size_t index = 0; index < routines_.size(); ++index)
    for (const NodeId id : routines_[index].nodes)
      if (nodes_[id].flow == Flow::Return)
        returns[index].push_back(id);
  // A jump through any other register than the one that the call set is a tail call.
  const auto returnsThrough = [&](NodeId id, Register link) {
    const Touch* pair = nodes_[id].source(OperandRole::Src0);
    return pair != nullptr && pair->first == link;
  };
  std::vector<bool> isCalled(routines_.size());
  bool hasUnknownCall = false;
  for (Node& node : nodes_) {
    hasUnknownCall |= node.isUnknownCall();
    if (node.flow != Flow::Call || !node.target)
      continue;
    const uint32_t callee = routineAt_.at(*node.target);
    isCalled[callee] = true;
    for (const NodeId id : returns[callee])
      if (node.result() != nullptr && returnsThrough(id, node.result()->first))
        nodes_[id].successors.append({node.successors.data(), node.successors.size()});
    node.successors = {routines_[callee].entry};
  }
  for (size_t index = 0; index < routines_.size(); ++index) {
    const CodeSymbol* symbol = file_.functionAt(entries_[index]);
    const bool isNamed = symbol != nullptr && symbol->address == entries_[index];
    if (returns[index].empty() || !isNamed || symbol->descriptor ||
        (isCalled[index] && !hasUnknownCall && !symbol->isExported))
      continue;
    nodes_[routines_[index].entry].isOpenEntry = true;
    for (const NodeId id : returns[index])
      nodes_[id].isOpenReturn = returnsThrough(id, reg::kReturnAddress);
  }
  for (NodeId id = 0; id < nodes_.size(); ++id)
    for (const NodeId next : nodes_[id].successors)
      nodes_[next].predecessors.push_back(id);
}

} // namespace swell::check
