// The middle end's steps, besides the rebuilder. Each takes and leaves a function in SSA form with
// its blocks sorted.
#pragma once

#include "optimize/properties.h"

namespace swell {

class CallGraph;
class LoopForest;
class ValueFacts;

/// Gives flat accesses the address space that their pointers are known to be in. Returns
/// whether it knew any.
bool inferAddressSpaces(Function& function);

/// SROA: turns stack objects whose addresses go nowhere else into values. Returns whether there
/// were any. Dead code can keep an object in memory, so remove it first.
bool promoteStackObjects(Function& function, bool takesIndexed);
bool hasStackObjects(const Function& function);

/// Lets an edge whose constant decides the next branch skip it. Returns whether anything changed.
bool threadJumps(Function& function, const IndexedVector<Value, uint32_t>& useCounts);

/// Joins the phis of halves or bytes that share a dword. Returns whether there were any.
bool packNarrowPhis(Function& function);

/// Tells a local function of an argument that is one constant, or in one address space, in all
/// calls.
void specializeArguments(Module& module, const CallGraph& graph);

/// Keeps in a register what a loop loads from a fixed place and stores back. Returns whether the
/// graph changed.
bool promoteLoopScalars(Function& function, const LoopForest& loops);

/// LICM: moves out of loops what does not change in them.
void hoistInvariants(Function& function, const LoopForest& loops, ValueFacts& facts);

} // namespace swell
