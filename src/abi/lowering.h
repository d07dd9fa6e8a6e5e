// The steps of `lowerModule`, in the order that they run.
#pragma once

#include "analysis/call_graph.h"

namespace swell {

/// Makes a trap of each function that uses LDS but that no kernel reaches. True if there was one.
bool trapUnreachedLdsUsers(Module& module, CallGraph& graph);

/// Makes a callee's denormal mode dynamic where a kernel or shader that reaches it has another.
void reconcileDenormalModes(Module& module);

/// Replaces the address of each LDS variable by a constant, and sets each kernel's `ldsBytes`.
/// Returns, for each global, whether it is a kernel that uses dynamic LDS.
IndexedVector<GlobalId, uint8_t> layOutLds(Module& module, CallGraph& graph);

/// Sets each function's `inputs` to those that it or its callees read.
void deriveInputs(Module& module, const CallGraph& graph);

/// Those that can be waived and lie in that part of the hidden arguments, from version 5.
Flags<HiddenArgument> hiddenArgumentsAt(uint64_t offset, uint64_t size);
/// Waives the host-call buffer and the heap of kernels that never read them. Inputs come first.
void waiveUnusedServices(Module& module, const CallGraph& graph);

/// Appends a kernel's hidden arguments to its metadata.
void addHiddenArguments(Function& kernel, bool usesDynamicLds);
/// The offset of the first, in a kernel that has them.
uint32_t hiddenArgumentOffset(const Function& kernel);

/// Splits each buffer fat pointer into a descriptor and an offset, and makes the accesses through
/// it into buffer intrinsics.
void lowerFatPointers(Function& function);

/// Replaces arguments, inputs, calls and returns by copies of registers and stack accesses.
void applyCallingConvention(Function& function);

/// Adds `Module::scratchSymbols`, if a kernel or shader needs them.
void declareScratchSymbols(Module& module);

} // namespace swell
