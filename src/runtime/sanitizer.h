// The checks that cost too much to be on by default, as every interface chooses them.
#pragma once

#include "emulator/barrier_checker.h"
#include "emulator/launch.h"
#include "emulator/race_detector.h"
#include "emulator/unwritten_reads.h"

namespace swell::runtime {

struct Checks {
  bool races = false;
  bool unwritten = false;
  bool barriers = false;
};

/// Names with commas between, or "all". Throws on any other.
Checks parseChecks(std::string_view names);

/// For one launch.
class Sanitizer {
public:
  /// Adds its monitors to the launch, which it must outlive.
  Sanitizer(Checks checks, emulator::Memory& memory, emulator::Launch& launch);

private:
  bool isWritable(uint64_t address);

  emulator::Memory& memory_;
  /// A region that is found stays valid.
  std::shared_ptr<void> held_;
  const emulator::Region* region_ = nullptr;
  std::optional<emulator::RaceDetector> races_;
  std::optional<emulator::UnwrittenReadDetector> unwritten_;
  std::optional<emulator::BarrierChecker> barriers_;
};

} // namespace swell::runtime
