// A profile: what each kernel cost over all its launches, by instruction and by source line.
// docs/profile.md describes its JSON.
#pragma once

#include "emulator/code_object.h"
#include "runtime/cost.h"

#include <map>

namespace swell::runtime {

class Profiler;

struct ProfiledInstruction {
  std::string text;
  SourcePlace place;
  Cost cost;
};

struct ProfiledLine {
  std::string file;
  uint32_t line = 0; ///< 0 for all the instructions that have none.
  Cost cost;
};

struct KernelProfile {
  std::string name;
  std::string processor;
  /// Tells apart kernels of one name, such as those that an autotuner tries.
  uint32_t codeHash = 0;
  uint64_t launches = 0;
  uint64_t groups = 0;
  uint64_t waves = 0;
  uint64_t nanoseconds = 0;
  /// By offset from the kernel's symbol. Those of its callees are before or beyond it.
  std::map<int64_t, ProfiledInstruction> code;

  Cost total() const;
  /// In the order of files and lines.
  std::vector<ProfiledLine> lines() const;
};

struct Profile {
  /// In the order of their first launches.
  std::vector<KernelProfile> kernels;

  /// Adds the launch that `profiler` watched.
  void add(const emulator::CodeObject& object, const emulator::Kernel& kernel,
           const Profiler& profiler);
  void merge(Profile other);

  std::string toJson() const;
  /// Throws Error if the text is no profile.
  static Profile fromJson(std::string_view text);

private:
  KernelProfile& entryFor(const std::string& name, std::string_view processor, uint32_t codeHash);
};

} // namespace swell::runtime
