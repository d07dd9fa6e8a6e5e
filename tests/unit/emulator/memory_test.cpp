// The address space, and the hook that makes memory appear where it is touched.
#include "emulator/fault.h"
#include "emulator/lane_access.h"
#include "emulator/texel_format.h"
#include "support/error.h"

#include <gtest/gtest.h>

namespace swell::emulator {
namespace {

TEST(Memory, AllocationsStraddleFourGibibytesAndHaveExactBounds) {
  Memory memory;
  const Region& region = memory.allocate("a", std::vector<uint8_t>(1000), Protection::ReadWrite);
  EXPECT_EQ(region.address % 256, 0U);
  EXPECT_NE(region.address >> 32, (region.address + 999) >> 32);
  EXPECT_EQ(memory.find(region.address + 999), &region);
  EXPECT_EQ(memory.find(region.address + 1000), nullptr);
  EXPECT_EQ(memory.find(region.address - 1), nullptr);
  EXPECT_THROW(memory.map({"b", region.address - 1, std::vector<uint8_t>(2)}), Error);
}

class PagedMemory : public Memory {
  Region* mapOnDemand(uint64_t address) override {
    return &map({"a page", address / 16 * 16, std::vector<uint8_t>(16, address / 16)});
  }
};

TEST(Memory, AnAccessMayCrossPagesThatAppear) {
  PagedMemory memory;
  Device device{.memory = &memory};
  WorkGroup group;
  Wave wave{.device = &device, .group = &group};
  uint32_t value = 0;
  loadBytes(wave, {Space::Global, 0x2f, 0}, &value, sizeof value);
  EXPECT_EQ(value, 0x03030302U);
}

TEST(Memory, OnlyAnAlignedLoadMayOverhang) {
  Memory memory;
  const uint64_t address = memory.allocate("a", {1, 2, 3}, Protection::ReadWrite).address;
  Device device{.memory = &memory};
  WorkGroup group;
  Wave wave{.device = &device, .group = &group};
  uint32_t value = 0;
  loadBytes(wave, {Space::Global, address, 0}, &value, sizeof value);
  EXPECT_EQ(value & 0xffffff, 0x030201U);
  EXPECT_THROW(loadBytes(wave, {Space::Global, address + 1, 0}, &value, sizeof value), Fault);
  EXPECT_THROW(storeBytes(wave, {Space::Global, address, 0}, &value, sizeof value), Fault);
}

TEST(TexelFormat, EveryFormatKeepsItsCodeAndItsTexels) {
  const std::array<uint8_t, kMaximumTexelBytes> stored{1, 2, 0x83, 4, 5, 0x86, 7, 8, 9, 10, 11};
  unsigned known = 0;
  for (uint32_t code = 0; code < 256; ++code) {
    if (const auto format = TexelFormat::fromCode(code, Generation::Gfx11)) {
      ++known;
      EXPECT_EQ(format->code(Generation::Gfx11), code);
      auto copy = stored;
      std::fill_n(copy.begin(), format->size(), 0);
      format->pack(format->unpack(stored.data()), copy.data());
      EXPECT_EQ(copy, stored) << code;
    }
  }
  EXPECT_EQ(known, 51U);
}

} // namespace
} // namespace swell::emulator
