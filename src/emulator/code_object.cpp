// Loads a code object and reads its kernel descriptors (AMDGPUUsage, "Kernel Descriptor").
#include "emulator/code_object.h"

#include "emulator/bits.h"
#include "support/demangle.h"
#include "support/error.h"

#include <algorithm>
#include <cstring>

namespace swell::emulator {
namespace {

constexpr uint64_t kMaximumImageSize = uint64_t{1} << 32;
/// EI_ABIVERSION of code object version 4, the first with today's flags and metadata.
constexpr uint8_t kOldestAbiVersion = 2;

constexpr uint64_t kPageBytes = 4096;
constexpr uint64_t kEntryAlignment = 256;
constexpr unsigned kResources3 = 352;
constexpr unsigned kResources1 = 384;
constexpr unsigned kResources2 = 416;
constexpr unsigned kProperties = 448;
constexpr Field kLdsSize{0, 32};
constexpr Field kScratchSize{32, 32};
constexpr Field kKernargSize{64, 32};
constexpr Field kEntryOffset{128, 64};
constexpr Field kVgprBlocks{kResources1, 6};
constexpr Field kSgprBlocks{kResources1 + 6, 4};
constexpr Field kAccumulatorOffset{kResources3, 6};
constexpr Field kGroupSplit{kResources3 + 16, 1};
constexpr Field kRoundingAndDenormals{kResources1 + 12, 8};
constexpr Field kDx10Clamp{kResources1 + 21, 1};
constexpr Field kIeeeMode{kResources1 + 23, 1};
constexpr Field kHalfOverflow{kResources1 + 26, 1};
constexpr Field kWorkGroupProcessorMode{kResources1 + 29, 1};
constexpr Field kPrivateSegment{kResources2, 1};
constexpr Field kUserSgprCount{kResources2 + 1, 5};
constexpr Field kGroupIds{kResources2 + 7, 3};
constexpr Field kGroupInfo{kResources2 + 10, 1};
constexpr Field kWorkItemIds{kResources2 + 11, 2};
constexpr Field kUserSgprs{kProperties, 7};
constexpr Field kWave32{kProperties + 10, 1};
constexpr Field kDynamicStack{kProperties + 11, 1};
constexpr Field kPreloadLength{kProperties + 16, 7};
constexpr Field kPreloadStart{kProperties + 23, 9};

RegisterCounts countRegisters(const uint32_t* words, bool wave32, const Subtarget& target) {
  const auto get = [&](Field field) { return static_cast<unsigned>(field.get(words)); };
  const bool unified = target.has(Feature::Gfx90aInsts);
  const unsigned vectors = (get(kVgprBlocks) + 1) * (wave32 || unified ? 8 : 4);
  RegisterCounts counts{.vgprs = std::min(vectors, kFirstAgpr)};
  if (!target.atLeast(Generation::Gfx10)) {
    counts.sgprs = std::min((get(kSgprBlocks) + 1) * 8, kSgprCount);
  }
  if (unified) {
    counts.vgprs = std::min(vectors, (get(kAccumulatorOffset) + 1) * 4);
    counts.agprs = std::min(vectors - counts.vgprs, kFirstAgpr);
  } else if (target.has(Feature::Matrix)) {
    counts.agprs = counts.vgprs;
  }
  return counts;
}

uint64_t imageSize(const LoadableElf& elf) {
  uint64_t size = 0;
  for (const LoadSegment& segment : elf.segments) {
    if (segment.address > kMaximumImageSize ||
        segment.memorySize > kMaximumImageSize - segment.address)
      fail("the code object's segments span more than 4 GiB");
    size = std::max(size, segment.address + segment.memorySize);
  }
  return size;
}

Region makeRegion(const LoadSegment& segment, const Region& image, const Loading& loading) {
  Region region{"the code object's read-only data", image.address + segment.address,
                image.bytes.part(segment.address, segment.memorySize), Protection::ReadOnly};
  std::ranges::copy(segment.contents, region.bytes.begin());
  if (segment.executable) {
    region.name = "the code object's code";
    region.protection = Protection::Executable;
  } else if (segment.writable) {
    region.name = "the code object's data";
    region.protection = Protection::ReadWrite;
  } else if (loading.hasWritableConstants) {
    region.name = "the code object's constants";
    region.protection = Protection::ReadWrite;
  }
  return region;
}

} // namespace

KernelDescriptor parseDescriptor(const uint8_t* bytes, uint64_t address, const Subtarget& target) {
  std::array<uint32_t, kDescriptorSize / 4> words{};
  std::memcpy(words.data(), bytes, kDescriptorSize);
  const auto get = [&](Field field) { return static_cast<uint32_t>(field.get(words.data())); };
  const bool wave32 = target.has(Feature::Wave32) && get(kWave32) != 0;
  const uint32_t preloaded = target.has(Feature::KernargPreload) ? get(kPreloadLength) : 0;
  return {.address = address,
          .entry =
              address + kEntryOffset.get(words.data()) + (preloaded != 0 ? kPreloadHeaderSize : 0),
          .ldsSize = get(kLdsSize),
          .scratchSize = get(kScratchSize),
          .kernargSize = get(kKernargSize),
          .waveSize = wave32 ? 32U : 64U,
          .registers = countRegisters(words.data(), wave32, target),
          .userSgprCount = get(kUserSgprCount),
          .userSgprs = get(kUserSgprs),
          .groupIds = get(kGroupIds),
          .workItemAxes = std::min(get(kWorkItemIds) + 1, 3U),
          .preloadStart = get(kPreloadStart),
          .preloadLength = preloaded,
          .mode = {get(kRoundingAndDenormals) | (get(kDx10Clamp) * FloatMode::kDx10Clamp) |
                       (get(kIeeeMode) * FloatMode::kIeee) |
                       (get(kHalfOverflow) * FloatMode::kHalfOverflow),
                   !target.has(Feature::IeeeMode)},
          .hasGroupInfo = get(kGroupInfo) != 0,
          .hasScratch = get(kPrivateSegment) != 0,
          .usesDynamicStack = get(kDynamicStack) != 0,
          .spansComputeUnits =
              target.has(Feature::Gfx90aInsts)
                  ? get(kGroupSplit) != 0
                  : target.atLeast(Generation::Gfx10) && get(kWorkGroupProcessorMode) != 0};
}

Subtarget targetFromFlags(uint32_t elfFlags) {
  return targetOfHeader({.flags = elfFlags, .abiVersion = kOldestAbiVersion, .osAbi = kOsAbis[0]});
}

CodeObject::CodeObject(std::span<const uint8_t> file, Memory& memory, const Loading& loading)
    : memory_(&memory), lines_(file) {
  LoadableElf elf = readLoadableElf(file);
  if (elf.abiVersion < kOldestAbiVersion) {
    fail("the code object is not for amdhsa, or is older than version 4");
  }
  target_ = targetFromFlags(elf.flags);
  symbols_ = std::move(elf.symbols);
  const Region image = memory.reserve(imageSize(elf));
  base_ = image.address;
  size_ = image.bytes.size();
  try {
    for (const LoadSegment& segment : elf.segments)
      if (segment.memorySize != 0)
        segments_.push_back(memory.map(makeRegion(segment, image, loading)).address);
    for (const ElfRelocation& relocation : elf.relocations)
      relocate(relocation, loading);
    for (const auto document : elf.metadata)
      std::ranges::move(parseMetadata(document), std::back_inserter(kernels_));
  } catch (...) {
    unload();
    throw;
  }
}

void CodeObject::unload() {
  for (const uint64_t address : segments_)
    memory_->release(address);
  segments_.clear();
}

void CodeObject::relocate(const ElfRelocation& relocation, const Loading& loading) {
  using enum RelocationType;
  const ElfSymbol& symbol = symbols_[relocation.symbol];
  const bool moves = (symbol.defined && !symbol.absolute) || relocation.type == LoadBase64;
  uint64_t value = (moves ? base_ : 0) + symbol.value + static_cast<uint64_t>(relocation.addend);
  if (relocation.symbol != 0 && !symbol.defined) {
    if (const auto external = loading.externals.find(symbol.name);
        external != loading.externals.end())
      value += external->second;
    else if (!symbol.weak)
      fail("the code object refers to '{}', which it does not define", symbol.name);
  }
  size_t size = sizeof(uint32_t);
  switch (relocation.type) {
  case None:
    return;
  case Absolute32High:
    value >>= 32;
    break;
  case Absolute32Low:
  case Absolute32:
    break;
  case Absolute64:
  case LoadBase64:
    size = sizeof(uint64_t);
    break;
  default:
    fail("the code object has a dynamic relocation of type {}, which no loader "
         "applies",
         static_cast<uint32_t>(relocation.type));
  }
  const uint64_t address = base_ + relocation.address;
  Region* region = memory_->find(address);
  if (region == nullptr || !region->holds(address, size) || relocation.address >= size_) {
    fail("the relocation at {:#x} is in no loaded segment", relocation.address);
  }
  std::memcpy(region->at(address), &value, size);
}

Kernel CodeObject::kernel(std::string_view name) const {
  const auto metadata = std::ranges::find(kernels_, name, &KernelMetadata::name);
  if (metadata == kernels_.end()) {
    std::string names;
    for (const KernelMetadata& other : kernels_) {
      names += fmt::format("{}'{}'", names.empty() ? "" : ", ", demangled(other.name));
    }
    fail("there is no kernel '{}'; the metadata lists {}", name, names.empty() ? "none" : names);
  }
  const auto symbol = std::ranges::find(symbols_, metadata->symbol, &ElfSymbol::name);
  if (symbol == symbols_.end() || !symbol->defined) {
    fail("the descriptor '{}' is not a dynamic symbol", metadata->symbol);
  }
  const uint64_t address = base_ + symbol->value;
  Region* region = memory_->find(address);
  if (region == nullptr || !region->holds(address, kDescriptorSize) ||
      address % kDescriptorSize != 0) {
    fail("the descriptor '{}' is misaligned or not loaded", metadata->symbol);
  }
  const KernelDescriptor descriptor = parseDescriptor(region->at(address), address, target_);
  if (descriptor.entry % kEntryAlignment != 0) {
    fail("kernel '{}' does not start on a 256-byte boundary", name);
  }
  if (descriptor.waveSize != metadata->waveSize) {
    fail("kernel '{}' is wave{} in its descriptor but wave{} in its metadata", name,
         descriptor.waveSize, metadata->waveSize);
  }
  return {*metadata, descriptor};
}

Subtarget CodeObject::targetOf(const Kernel& kernel) const {
  Subtarget target = target_;
  target.features.set(Feature::Wave64, kernel.descriptor.waveSize == 64);
  return target;
}

bool CodeObject::isLoaded(uint64_t address) const {
  return address - base_ < alignUp(size_, kPageBytes);
}

std::string CodeObject::describeCode(uint64_t address) const {
  const uint64_t offset = address - base_;
  std::string line;
  const auto add = [&](std::string_view words, const SourcePlace& place) {
    if (place.line != 0)
      line += fmt::format("{} {}:{}", words, place.file, place.line);
    if (place.line != 0 && place.column != 0)
      line += fmt::format(":{}", place.column);
  };
  add(" at", sourceOf(address));
  for (const SourcePlace& call : lines_.findCalls(offset))
    add(", inlined at", call);
  for (const ElfSymbol& symbol : symbols_) {
    if (symbol.function && symbol.defined && offset - symbol.value < symbol.size) {
      return fmt::format("{:#x} ({}+{:#x}){}", offset, demangled(symbol.name),
                         offset - symbol.value, line);
    }
  }
  return fmt::format("{:#x}{}", offset < kMaximumImageSize ? offset : address, line);
}

} // namespace swell::emulator
