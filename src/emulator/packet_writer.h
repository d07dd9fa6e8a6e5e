// What a runtime does for a launch: lay out its arguments, and write its packet and a queue.
#pragma once

#include "emulator/launch.h"

namespace swell::emulator {

constexpr uint32_t kMaximumGroupSize = 1024;

/// Throws if the processor has not that much LDS for a group, or the emulator scratch for a lane.
void checkSegments(const Subtarget& target, uint64_t ldsSize, uint64_t scratchSize);

class PacketWriter {
public:
  /// What it writes stays in `memory` for as long as this lives.
  PacketWriter(Memory& memory, const Subtarget& target, const Kernel& kernel, const Launch& launch);
  PacketWriter(const PacketWriter&) = delete;
  PacketWriter& operator=(const PacketWriter&) = delete;
  ~PacketWriter();

  const Submission& submission() const { return submission_; }

private:
  void check() const;
  uint64_t add(const char* name, std::vector<uint8_t> bytes);
  std::vector<uint8_t> layOutArguments();
  void placeExplicit(size_t index, const ArgumentMetadata& slot, uint8_t* bytes);
  uint64_t hiddenValue(std::string_view kind) const;

  Memory& memory_;
  const Kernel& kernel_;
  const Launch& launch_;
  uint64_t ldsSize_ = 0;
  uint64_t kernargs_ = 0;
  Submission submission_;
};

} // namespace swell::emulator
