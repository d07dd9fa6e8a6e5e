// The steps of `prepare` that shape code for this target. Each takes and leaves a function in SSA
// form with its blocks sorted.
#pragma once

#include "optimize/properties.h"

namespace swell {

class DominatorTree;
class LoopForest;
class ValueFacts;

/// Lets 64-bit divisions of small numbers be done in 32 bits.
void shortenWideDivisions(Function& function);

/// Makes global addresses from their neighbours, or as a uniform base and a 32-bit offset.
void formGlobalAddresses(Function& function, const DominatorTree& dominators,
                         const LoopForest& loops, ValueFacts& facts);

/// Gives LDS addresses that differ only by constants one base.
void shareLocalBases(Function& function, const DominatorTree& dominators, ValueFacts& facts);

/// Where a block adds one value to many of x + 1, x + 2 and so on from other blocks, adds it to x.
void shareCommonAddends(Function& function);

/// Marks a kernel's loads of global memory that nothing in the kernel can have written.
void markUnclobberedLoads(Function& function);

/// Joins neighbouring loads, and neighbouring stores, within each block.
void mergeAccesses(Function& function, ValueFacts& facts);

/// Joins raw buffer accesses of neighbouring dwords, within each block.
void mergeBufferAccesses(Function& function);

/// Makes one packed operation of two alike, on neighbouring halves or floats.
void pairOperations(Function& function);

/// Has one lane do an atomic sum whose address is uniform. Returns whether the graph changed.
bool combineWaveAtomics(Function& function);

/// Moves a computation down towards its uses.
void sinkInstructions(Function& function, const DominatorTree& dominators, const LoopForest& loops);

} // namespace swell
