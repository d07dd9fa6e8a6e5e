// The 64 bytes from which the hardware launches a kernel, and the directives that give them.
#pragma once

#include "elf/descriptor_fields.h"
#include "elf/resource_usage.h"

namespace swell {

/// What a kernel asks the hardware for, with its callees and its preloaded registers counted.
struct KernelResources {
  RegisterUsage registers;
  uint32_t totalVgprs = 0; ///< With the AGPRs.
  uint32_t totalSgprs = 0; ///< With VCC, FLAT_SCRATCH and XNACK_MASK.
  // At least those totals; more to cap the occupancy.
  uint32_t allocatedVgprs = 0;
  uint32_t allocatedSgprs = 0;
  uint32_t scratchBytes = 0;
  bool hasDynamicStack = false;
};
KernelResources kernelResources(const EmittedFunction& kernel, const ResourceUsage& usage);

KernelDescriptor encodeDescriptor(const EmittedFunction& kernel, const KernelResources& resources);
/// The lines between `.amdhsa_kernel` and `.end_amdhsa_kernel`.
void printDescriptor(std::string& out, const EmittedFunction& kernel,
                     const KernelResources& resources);

} // namespace swell
