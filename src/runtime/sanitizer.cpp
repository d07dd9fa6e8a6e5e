#include "runtime/sanitizer.h"

#include "support/error.h"

#include <algorithm>

namespace swell::runtime {

using namespace emulator;

Checks parseChecks(std::string_view names) {
  Checks checks;
  while (!names.empty()) {
    const std::string_view name = names.substr(0, names.find(','));
    names.remove_prefix(std::min(name.size() + 1, names.size()));
    const bool all = name == "all";
    if (!all && name != "races" && name != "unwritten" && name != "barriers")
      fail("there is no check '{}'; choose from races, unwritten, barriers and all", name);
    checks.races |= all || name == "races";
    checks.unwritten |= all || name == "unwritten";
    checks.barriers |= all || name == "barriers";
  }
  return checks;
}

Sanitizer::Sanitizer(Checks checks, Memory& memory, Launch& launch) : memory_(memory) {
  if (checks.races) {
    held_ = memory.hold();
    launch.monitors.push_back(&races_.emplace(
        [this](const Race& race) { faultAtRace(race, memory_); }, RaceDetector::Lanes::InOneStore,
        [this](uint64_t address) { return isWritable(address); }));
  }
  if (checks.unwritten)
    launch.monitors.push_back(&unwritten_.emplace(true));
  if (checks.barriers)
    launch.monitors.push_back(&barriers_.emplace());
}

bool Sanitizer::isWritable(uint64_t address) {
  if (region_ == nullptr || !region_->holds(address, 1))
    region_ = memory_.find(address);
  return region_ != nullptr && region_->protection == Protection::ReadWrite;
}

} // namespace swell::runtime
