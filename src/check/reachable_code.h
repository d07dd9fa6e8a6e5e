// The instructions that can be reached from given entries, as one graph: a call leads to its callee
// and a return to every caller. Data among the code is never decoded.
#pragma once

#include "check/code_file.h"
#include "check/instruction.h"

#include <unordered_map>

namespace swell::check {

enum class Flow : uint8_t {
  Next,
  Branch, ///< To the target, or on.
  Jump,
  Call,   ///< With no target, to a function that is not known.
  Return, ///< Any jump through a register whose value is not known.
  End,
  Invalid, ///< The bytes are not an instruction.
};

using NodeId = uint32_t;

struct Node : Instruction {
  using Instruction::Instruction;

  Flow flow = Flow::Invalid;
  /// A function starts here that code outside the graph may call.
  bool isOpenEntry = false;
  /// A return from such a function.
  bool isOpenReturn = false;
  std::optional<uint64_t> target;
  SmallVector<NodeId, 2> predecessors;
  SmallVector<NodeId, 2> successors;

  bool isUnknownCall() const { return flow == Flow::Call && !target; }
};

/// A kernel or a function, with whatever it jumps to.
struct Routine {
  NodeId entry = 0;
  std::vector<NodeId> nodes;
  /// The routines that it calls, or whose address it takes.
  std::vector<uint32_t> callees;
};

class ReachableCode {
public:
  /// It also holds every function whose address the code takes.
  ReachableCode(const CodeFile& file, const Subtarget& target, std::span<const uint64_t> entries);

  const CodeFile& file() const { return file_; }
  const Subtarget& target() const { return target_; }
  /// In the order of their addresses.
  const std::vector<Node>& nodes() const { return nodes_; }
  const Node& operator[](NodeId id) const { return nodes_[id]; }
  /// Those of the entries come first, in their order.
  const std::vector<Routine>& routines() const { return routines_; }

private:
  void addEntry(uint64_t address);
  void addRun(uint64_t address);
  void sortNodes();
  SmallVector<NodeId, 2> nextWithinRoutine(const Node& node) const;
  void findRoutines();
  void connect();

  const CodeFile& file_;
  Subtarget target_;
  std::vector<Node> nodes_;
  std::vector<Routine> routines_;
  std::unordered_map<uint64_t, NodeId> nodeAt_;
  std::vector<uint64_t> entries_;
  std::unordered_map<uint64_t, uint32_t> routineAt_;
  std::vector<uint64_t> pending_;
  /// For an instruction that completes the address of a function: that address.
  std::unordered_map<uint64_t, uint64_t> references_;
};

} // namespace swell::check
