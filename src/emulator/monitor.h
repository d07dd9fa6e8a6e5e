// The hooks through which tools watch a launch: coverage, races, undefined values and timing. A
// launch with no monitor pays one test for each instruction and access.
#pragma once

#include <cstdint>

namespace swell::emulator {

struct Place;
struct Step;
struct Wave;
struct WorkGroup;

/// One lane's load or store, or a scalar one. An atomic is a load and then a store.
struct Access {
  const Place& place;
  unsigned size;
  /// What was loaded, or is about to be stored.
  const void* data;
  bool stores;
  /// An atomic, or a load that may be one.
  bool isAtomic;
  /// For a store: whether memory holds something else now.
  bool changes = false;
};

/// Any hook may throw a Fault.
class Monitor {
public:
  Monitor() = default;
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;
  virtual ~Monitor() = default;

  /// The group's waves have their initial registers.
  virtual void groupStarted(WorkGroup&) {}
  virtual void groupEnded(WorkGroup&) {}
  virtual void before(Wave&, const Step&) {}
  virtual void after(Wave&, const Step&) {}
  virtual void access(Wave&, const Access&) {}

  /// If none does, `access` may not be called, and lanes need not go one by one.
  virtual bool watchesAccesses() const { return true; }
};

} // namespace swell::emulator
