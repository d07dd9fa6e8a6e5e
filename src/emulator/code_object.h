// A code object loaded into device memory as ROCm's loader does it, and its kernels.
#pragma once

#include "elf/elf_reader.h"
#include "elf/kernel_metadata.h"
#include "elf/line_reader.h"
#include "emulator/float_format.h"
#include "emulator/memory.h"
#include "emulator/register_file.h"
#include "target/processor.h"

namespace swell::emulator {

/// What the command processor can put in user SGPRs, in the order in which it does so.
enum class UserSgpr : uint8_t {
  PrivateSegmentBuffer,
  DispatchPointer,
  QueuePointer,
  KernargPointer,
  DispatchId,
  FlatScratchInit,
  PrivateSegmentSize,
};

/// The fields of a kernel descriptor that decide how a wave starts.
struct KernelDescriptor {
  uint64_t address = 0;
  uint64_t entry = 0;
  uint32_t ldsSize = 0;
  uint32_t scratchSize = 0;
  uint32_t kernargSize = 0;
  uint32_t waveSize = 0;
  RegisterCounts registers;
  uint32_t userSgprCount = 0;
  /// A bit for each UserSgpr.
  uint32_t userSgprs = 0;
  /// A bit for each axis.
  uint32_t groupIds = 0;
  uint32_t workItemAxes = 0;
  /// In dwords: the part of the kernel arguments that goes in the last user SGPRs.
  uint32_t preloadStart = 0;
  uint32_t preloadLength = 0;
  FloatMode mode;
  bool hasGroupInfo = false;
  bool hasScratch = false;
  bool usesDynamicStack = false;
  /// Whether a work-group may span compute units, and so their caches.
  bool spansComputeUnits = false;

  bool has(UserSgpr sgpr) const { return ((userSgprs >> static_cast<unsigned>(sgpr)) & 1) != 0; }
};

constexpr size_t kDescriptorSize = 64;
/// Firmware that preloads arguments skips the code that would load them.
constexpr uint64_t kPreloadHeaderSize = 256;

/// `bytes` are those of the descriptor at `address`.
KernelDescriptor parseDescriptor(const uint8_t* bytes, uint64_t address, const Subtarget& target);
/// The processor and settings that an ELF header's e_flags name.
Subtarget targetFromFlags(uint32_t elfFlags);

struct Kernel {
  KernelMetadata metadata;
  KernelDescriptor descriptor;
};

/// What a real runtime's loader does beyond the usual.
struct Loading {
  /// The host copies to `__constant__` variables with kernels.
  bool hasWritableConstants = false;
  /// The addresses of variables that the object does not define.
  std::map<std::string, uint64_t, std::less<>> externals;
};

class CodeObject {
public:
  /// Maps the segments into `memory`, which must outlive this, and applies the relocations.
  CodeObject(std::span<const uint8_t> file, Memory& memory, const Loading& loading = {});

  /// Releases the segments.
  void unload();

  const std::vector<KernelMetadata>& kernels() const { return kernels_; }

  /// Throws if there is no such kernel, or its descriptor is one the hardware would misread.
  Kernel kernel(std::string_view name) const;

  Memory& memory() const { return *memory_; }
  /// With the processor's default wave size.
  const Subtarget& target() const { return target_; }
  Subtarget targetOf(const Kernel& kernel) const;

  /// A symbol's address is this plus its value.
  uint64_t base() const { return base_; }
  const std::vector<ElfSymbol>& symbols() const { return symbols_; }
  /// Is the address in the space that is set aside for the segments?
  bool isLoaded(uint64_t address) const;

  /// A code address as a disassembler of the file shows it: "0x1a08 (scan+0x108)". If the
  /// object has a line table, " at scan.cl:12:5" follows.
  std::string describeCode(uint64_t address) const;
  SourcePlace sourceOf(uint64_t address) const { return lines_.find(address - base_); }
  /// Its addresses count from `base()`.
  const LineReader& lines() const { return lines_; }

private:
  void relocate(const ElfRelocation& relocation, const Loading& loading);

  Memory* memory_;
  uint64_t base_ = 0;
  uint64_t size_ = 0;
  std::vector<uint64_t> segments_;
  Subtarget target_;
  std::vector<ElfSymbol> symbols_;
  std::vector<KernelMetadata> kernels_;
  LineReader lines_;
};

} // namespace swell::emulator
