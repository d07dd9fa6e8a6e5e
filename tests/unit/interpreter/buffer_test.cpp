// Buffer loads keep their values when each lane has its own descriptor, and so needs its own turn
// of a waterfall loop.
#include "emulator/buffer.h"
#include "unit/interpreter/staged_function.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

namespace swell::interpreter {
namespace {

constexpr unsigned kBuffers = 5;

struct Load {
  bool isScalar;
  unsigned dwords;
  bool uniformDescriptor;
  bool uniformOffset;
  unsigned constantOffset;
};

StagedFunction build(const Load& load) {
  StagedFunction function;
  const Shape shape{32, load.dwords};
  const std::string descriptor = function.input({32, 4}, load.uniformDescriptor);
  std::string offset = function.input({32}, load.uniformOffset);
  const std::string constant =
      function.emit("s32", fmt::format("G_CONSTANT i32 {}", load.constantOffset));
  offset = function.emit("s32", fmt::format("nuw G_ADD {}, {}", offset, constant));
  const std::string zero = function.emit("s32", "G_CONSTANT i32 0");
  const std::string call =
      load.isScalar
          ? fmt::format("G_INTRINSIC intrinsic(@llvm.amdgcn.s.buffer.load), {}, {}, 0", descriptor,
                        offset)
          : fmt::format("G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.raw.buffer.load), {}, "
                        "{}, {}, 0 :: (load ({}), align 4, addrspace 8)",
                        descriptor, offset, zero, shape.text());
  function.result(function.emit(shape.text(), call), shape);
  return function;
}

uint32_t dwordOf(unsigned buffer, unsigned index) {
  return (buffer + 1) << 24 | index;
}

void check(const Gpu& gpu, const Load& load) {
  emulator::Memory memory;
  std::vector<emulator::BufferWords> descriptors;
  // The offsets reach past the end of each buffer, where a load gives zero.
  const auto dwordsIn = [&](unsigned buffer) { return load.constantOffset / 4 + 20 + 3 * buffer; };
  for (unsigned buffer = 0; buffer < kBuffers; ++buffer) {
    std::vector<uint8_t> bytes;
    for (unsigned byte = 0; byte < 4 * dwordsIn(buffer); ++byte)
      bytes.push_back(dwordOf(buffer, byte / 4) >> (8 * (byte % 4)));
    const auto& region = memory.allocate("a buffer", bytes, emulator::Protection::ReadOnly);
    descriptors.push_back(emulator::Buffer::raw(targetOf(gpu), region.address, bytes.size()));
  }
  std::mt19937_64 random(load.dwords);
  std::vector<Sample> samples;
  for (unsigned lane = 0; lane < 64; ++lane) {
    const unsigned buffer = load.uniformDescriptor ? 2 : random() % kBuffers;
    const unsigned first = load.uniformOffset ? 17 : random() % 36;
    std::vector<uint32_t> loaded;
    for (unsigned i = first + load.constantOffset / 4; loaded.size() < load.dwords; ++i)
      loaded.push_back(i < dwordsIn(buffer) ? dwordOf(buffer, i) : 0);
    samples.push_back(
        {{{128, descriptors[buffer]}, {32, uint64_t{4} * first}}, {{32 * load.dwords, loaded}}});
  }
  build(load).check(gpu, samples, {.memory = &memory});
}

TEST(BufferLoads, TakeEachLanesOwnDescriptor) {
  for (const Gpu& gpu : gpus())
    for (const bool isScalar : {true, false})
      for (const unsigned dwords : {1, 2, 3, 4, 8, 16})
        if (isScalar || dwords <= 4)
          check(gpu, {isScalar, dwords, false, dwords % 2 == 0, 0});
}

TEST(BufferLoads, ReachOffsetsBeyondEachEncoding) {
  unsigned turn = 0;
  for (const Gpu& gpu : gpus())
    for (const unsigned offset : {4, 1020, 1024, 4064, 4092, 4096, 8192})
      for (unsigned uniform = 0; uniform < 4; ++uniform)
        check(gpu, {true, 1U << (++turn % 5), (uniform & 1) != 0, (uniform & 2) != 0, offset});
}

} // namespace
} // namespace swell::interpreter
