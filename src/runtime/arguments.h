// Binds a launch's arguments: puts the host's buffers and images in device memory for as long as it
// lives, and makes the descriptors of images and samplers as ROCm's OpenCL runtime does.
#pragma once

#include "emulator/image.h"
#include "emulator/launch.h"

namespace swell::runtime {

/// It must last as long as the binder.
struct HostMemory {
  std::span<const uint8_t> bytes;
  bool isWritable = true;
};

struct ImageShape {
  unsigned axes = 1;
  std::array<uint64_t, 3> size{1, 1, 1}; ///< The width comes first.
  uint64_t channels = 1;
  uint64_t channelBytes = 0;
  emulator::NumberFormat number = emulator::NumberFormat::Float;
};

enum class Placement : uint8_t {
  /// The kernel works on copies, so the host's bytes change only in `copyBack`.
  Copied,
  InPlace,
};

/// Each `add` gives the next argument, and throws Error if that is one that no kernel can take.
class ArgumentBinder {
public:
  ArgumentBinder(const emulator::CodeObject& object, Placement placement)
      : object_(object), placement_(placement) {}
  ArgumentBinder(const ArgumentBinder&) = delete;
  ArgumentBinder& operator=(const ArgumentBinder&) = delete;
  ~ArgumentBinder();

  void addValue(std::span<const uint8_t> bytes);
  void addNull();
  void addLocal(uint64_t bytes);
  /// OpenCL's CLK_ flags.
  void addSampler(uint64_t flags);
  void addBuffer(HostMemory memory);
  /// `texels` is called with their size in bytes, once the shape is known to be valid.
  void addImage(const ImageShape& shape, const std::function<HostMemory(size_t)>& texels);

  /// Memory that is no argument, but that the kernel may reach through the host's pointers.
  void reach(HostMemory memory);

  /// Call it once, after the last `add`.
  std::vector<emulator::Argument> bind();
  void copyBack() const;

private:
  static constexpr size_t kNoArgument = SIZE_MAX;

  /// The host's bytes behind one argument.
  struct Range : HostMemory {
    size_t argument = kNoArgument;
    std::optional<emulator::Image> image;
    emulator::Region* region = nullptr;
    uint64_t address = 0;

    uintptr_t begin() const { return reinterpret_cast<uintptr_t>(bytes.data()); }
    uintptr_t end() const { return begin() + bytes.size(); }
  };

  std::vector<std::span<Range>> groupOverlaps();
  static std::string nameOf(std::span<const Range> group);
  emulator::Region& regionFor(std::span<const Range> group, std::span<const uint8_t> bytes);
  void place(std::span<Range> group);
  emulator::Argument describedBy(emulator::Argument::Kind kind, size_t index,
                                 std::span<const uint32_t> words);

  const emulator::CodeObject& object_;
  Placement placement_;
  /// The addresses of the regions that this has added.
  std::vector<uint64_t> regions_;
  std::vector<emulator::Argument> values_;
  std::vector<Range> ranges_;
};

} // namespace swell::runtime
