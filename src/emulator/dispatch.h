// What the command processor does for a launch: check its dispatch packet, and give each wave its
// initial registers.
#pragma once

#include "emulator/global_wave_sync.h"
#include "emulator/launch.h"
#include "emulator/packet_writer.h"
#include "emulator/wave.h"
#include "target/processor.h"

namespace swell::emulator {

class Dispatch {
public:
  Dispatch(const CodeObject& object, const Kernel& kernel, const Launch& launch);

  const Subtarget& target() const { return target_; }
  uint64_t groupCount() const { return groupCount_; }
  /// A group at the edge of the grid may have fewer.
  unsigned wavesInGroup() const { return wavesInGroup_; }
  GlobalWaveSync& waveSync() const;
  /// Whether clocks follow the host's, as the launch is one of a real runtime.
  bool hasRealTime() const { return launch_.submission.has_value(); }

  /// Makes `group` the work-group with that place in the launch order. Its storage is reused.
  void start(WorkGroup& group, uint64_t index, Device& device) const;

private:
  void checkPacket() const;
  void chooseUserSgprs(Memory& memory);
  void setSystemSgprs(Wave& wave) const;
  void setWorkItemIds(Wave& wave, const Extent& block) const;
  void startWave(Wave& wave, WorkGroup& group, unsigned index) const;

  const Kernel& kernel_;
  const Launch& launch_;
  Subtarget target_;
  /// Only for a launch that no runtime has submitted.
  std::optional<PacketWriter> writer_;
  mutable std::unique_ptr<GlobalWaveSync> ownWaveSync_;
  mutable std::once_flag waveSyncMade_;
  Submission submission_;
  DispatchPacket packet_{};
  /// In work-groups.
  Extent grid_{};
  uint64_t groupCount_ = 0;
  unsigned wavesInGroup_ = 0;
  uint64_t scratchSize_ = 0;
  std::vector<uint32_t> userSgprs_;
};

/// The rate of the clocks under a real runtime.
constexpr uint64_t kClockHertz = 100'000'000;

/// What a wave reads from any clock. It grows with each reading.
uint64_t timeOf(Wave& wave);

} // namespace swell::emulator
