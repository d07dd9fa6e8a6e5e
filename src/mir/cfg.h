// Edits to the control-flow graph that keep branches, edge lists and phis in step.
#pragma once

#include "mir/function.h"

namespace swell {

/// Records an edge in both blocks' lists, unless it is there.
void addEdge(Function& function, BlockId from, BlockId to);

/// Rebuilds every edge list from the terminators, which must be explicit.
void computeEdges(Function& function);

/// The position of a block's first terminator, or its size.
size_t firstTerminator(const Function& function, BlockId block);

/// A block's phis, which come before all else in it.
std::span<const InstId> phis(const Function& function, BlockId block);

/// A phi's operand for a predecessor.
Operand& incoming(const Inst& phi, BlockId predecessor);

/// Makes a block's branches to `from` go to `to`. Edge lists and phis are left alone.
void redirectBranches(Function& function, BlockId block, BlockId from, BlockId to);

/// For when a block has been cut in two: gives the outgoing edges of `from` to `to`, which has
/// none, and renames the predecessor in the successors' phis.
void moveSuccessors(Function& function, BlockId from, BlockId to);

/// Puts a new block, which holds only a `branch`, on an edge.
BlockId splitEdge(Function& function, BlockId from, BlockId to, Opcode branch);

/// Renumbers the blocks in this order. Those left out are deleted, with their phi operands.
void reorderBlocks(Function& function, std::span<const BlockId> order);

/// The blocks that the first one reaches, in reverse post-order.
std::vector<BlockId> reversePostOrder(const Function& function);

/// Deletes unreachable blocks and, if need be, renumbers the rest so that definitions come first.
void sortBlocks(Function& function);

} // namespace swell
