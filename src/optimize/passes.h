// The steps of `prepare`. Each takes and leaves a function in SSA form with its blocks sorted.
#pragma once

#include "mir/function.h"

namespace swell {

class DominatorTree;
class LoopForest;
class ValueFacts;

/// Removes branches that cannot be taken or that choose between cheap values, and joins blocks that
/// always run one after the other.
void simplifyGraph(Function& function);

/// Gives flat accesses the address space that their pointers are known to be in. Returns
/// whether it knew any.
bool inferAddressSpaces(Function& function);

/// What numbering leaves for other steps.
struct Findings {
  bool hasConstantBranch = false;
  bool hasWideDivision = false;
};

/// Folds constants and identities, puts addresses in their best form, and reuses results and
/// what memory is known to hold.
Findings numberValues(Function& function, const DominatorTree& dominators);

/// Turns stack objects whose addresses go nowhere else into values. Returns whether there were any.
/// Dead code can keep an object in memory, so remove it first.
bool promoteStackObjects(Function& function, bool takesIndexed);
bool hasStackObjects(const Function& function);

/// In rising order of what is left to fold.
enum class Unrolling : uint8_t { None, Rotated, Copied };

/// Unrolls innermost loops whose count is known. Unless the function `isUnoptimized`, it needs a
/// reason to touch a loop that an optimiser has seen.
Unrolling unrollLoops(Function& function, const LoopForest& loops, bool isUnoptimized);

/// Lets 64-bit divisions of small numbers be done in 32 bits.
void shortenWideDivisions(Function& function);
bool isWideDivision(const Function& function, const Inst& inst);

/// Makes global addresses from their neighbours, or as a uniform base and a 32-bit offset.
void formGlobalAddresses(Function& function, const DominatorTree& dominators,
                         const LoopForest& loops, ValueFacts& facts);

/// Gives LDS addresses that differ only by constants one base.
void shareLocalBases(Function& function, const DominatorTree& dominators, ValueFacts& facts);

/// Where a block adds one value to many of x + 1, x + 2 and so on from other blocks, adds it to x.
void shareCommonAddends(Function& function);

/// Moves out of loops what does not change in them.
void hoistInvariants(Function& function, const LoopForest& loops, ValueFacts& facts,
                     const IndexedVector<Value, uint32_t>& useCounts);

/// Marks a kernel's loads of global memory that nothing in the kernel can have written.
void markUnclobberedLoads(Function& function);

/// Joins neighbouring loads, and neighbouring stores, within each block.
void mergeAccesses(Function& function, ValueFacts& facts);

/// Joins raw buffer accesses of neighbouring dwords, within each block.
void mergeBufferAccesses(Function& function);

/// Has one lane do an atomic sum whose address is uniform. Returns whether the graph changed.
bool combineWaveAtomics(Function& function);

/// Moves a computation down towards its uses.
void sinkInstructions(Function& function, const DominatorTree& dominators, const LoopForest& loops);

/// Does the instruction only compute its results from its operands, in each lane by itself?
bool isPure(const Inst& inst);

/// Does it only rename bits, or become a modifier or an offset of its users?
bool isFree(const Function& function, const Inst& inst);

/// Could a load give something else after it than before, through this wave's writes or another's?
bool mayChangeMemory(const Function& function, const Inst& inst);

/// The position, among the sources, of the pointer of a load, store or atomic.
inline unsigned pointerPosition(const Inst& access) {
  return access.opcode == Opcode::G_STORE ? 1 : 0;
}

inline bool isAccess(const Inst& inst) {
  return inst.memory && inst.opcode != Opcode::G_FENCE && inst.opcode != Opcode::G_INTRINSIC;
}

} // namespace swell
