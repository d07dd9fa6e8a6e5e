// HIP's runtime copies and fills device memory with kernels of its own. The host does the work of
// the two common ones some twenty times as fast as it can emulate them.
#pragma once

#include "emulator/aql.h"
#include "emulator/code_object.h"

namespace swell::exec {

/// Returns whether it has done the packet's work. It leaves to the emulator any other kernel, any
/// version of these with other arguments, and any launch that would fault.
bool runBlit(const KernelMetadata& kernel, const emulator::DispatchPacket& packet,
             emulator::Memory& memory);

/// Whether it is one of those that HIP's runtime launches for itself.
inline bool isRuntimeKernel(const KernelMetadata& kernel) {
  return kernel.name.starts_with("__amd_rocclr_");
}

} // namespace swell::exec
