// The metadata that tells a runtime about each kernel: MessagePack in a note, or YAML in assembly.
#pragma once

#include "elf/kernel_descriptor.h"
#include "elf/kernel_metadata.h"

namespace swell {

/// A kernel by one of its names: its own, or that of an alias.
struct EmittedKernel {
  GlobalId symbol;
  const EmittedFunction* function;
  KernelResources resources;
};

/// Each exported name of each kernel. Throws a located Error if one needs more than the hardware
/// can give it.
std::vector<EmittedKernel> findKernels(const Module& module,
                                       std::span<const EmittedFunction> functions);

/// What a reader of the metadata would learn. An argument with no OpenCL type has its IR type.
KernelMetadata metadataOf(const Module& module, const EmittedKernel& kernel);

/// The MessagePack of the note.
std::string metadataNote(const Module& module, std::span<const EmittedKernel> kernels);
std::string metadataYaml(const Module& module, std::span<const EmittedKernel> kernels);

} // namespace swell
