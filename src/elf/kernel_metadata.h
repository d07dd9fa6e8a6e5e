// The part of a kernel's metadata that a launch needs, or that a user asks for. It is read from a
// code object's MessagePack, or comes straight from the compiler.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace swell {

struct ArgumentMetadata {
  /// `.value_kind`: "by_value", "global_buffer", "hidden_block_count_x" and so on.
  std::string kind;
  std::string typeName;
  uint32_t offset = 0;
  uint32_t size = 0;
  uint32_t pointeeAlignment = 0;
  std::string name;

  bool isHidden() const { return kind.starts_with("hidden_"); }
};

/// What the compiler says that a kernel uses. A launch goes by the descriptor instead.
struct ResourceMetadata {
  uint32_t vgprs = 0; ///< With the AGPRs.
  uint32_t agprs = 0;
  /// The descriptor's counts, which `amdgpu-waves-per-eu` can raise. The document lacks them.
  uint32_t allocatedVgprs = 0;
  uint32_t allocatedSgprs = 0;
  uint32_t sgprs = 0;
  uint32_t spilledVgprs = 0;
  uint32_t spilledSgprs = 0;
  uint32_t ldsBytes = 0;
  uint32_t scratchBytes = 0;
  bool hasDynamicStack = false;
  bool spansComputeUnits = false;
};

struct KernelMetadata {
  std::string name;
  /// The symbol of the kernel descriptor.
  std::string symbol;
  std::vector<ArgumentMetadata> arguments;
  uint32_t kernargSize = 0;
  uint32_t maximumGroupSize = 0;
  /// Zero where the kernel accepts any.
  std::array<uint32_t, 3> requiredGroupSize{};
  uint32_t waveSize = 0;
  ResourceMetadata resources;
  /// The document's `amdhsa.printf`, which its kernels share. Null if it comes from the compiler.
  std::shared_ptr<const std::vector<std::string>> printfFormats;
};

std::vector<KernelMetadata> parseMetadata(std::span<const uint8_t> document);

} // namespace swell
