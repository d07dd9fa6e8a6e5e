// What the runtime and the command processor do for a launch: check it, lay out the arguments and
// the dispatch packet, and give each wave its initial registers.
#pragma once

#include "emulator/launch.h"
#include "emulator/wave.h"
#include "target/processor.h"

namespace swell::emulator {

class Dispatch {
public:
  Dispatch(const CodeObject& object, const Kernel& kernel, const Launch& launch);

  const Subtarget& target() const { return target_; }
  uint64_t groupCount() const { return groupCount_; }

  /// Makes `group` the work-group with that place in the launch order. Its storage is reused.
  void start(WorkGroup& group, uint64_t index, Device& device) const;

private:
  void check() const;
  std::vector<uint8_t> layOutArguments();
  void placeExplicit(size_t index, const ArgumentMetadata& slot, uint8_t* bytes);
  uint64_t hiddenValue(std::string_view kind) const;
  std::vector<uint8_t> dispatchPacket(uint64_t kernargs) const;
  void chooseUserSgprs(uint64_t packet, const Region& kernargs);
  void setSystemSgprs(Wave& wave) const;
  void setWorkItemIds(Wave& wave) const;
  void startWave(Wave& wave, WorkGroup& group, unsigned index) const;

  const Kernel& kernel_;
  const Launch& launch_;
  Subtarget target_;
  uint64_t groupCount_ = 0;
  uint32_t groupSize_ = 0;
  uint64_t ldsSize_ = 0;
  uint64_t scratchSize_ = 0;
  uint64_t queue_ = 0;
  std::vector<uint32_t> userSgprs_;
};

} // namespace swell::emulator
