// Assembly text to a code object.
#pragma once

#include "asm/assembly_reader.h"
#include "elf/emit.h"
#include "elf/streamer.h"

namespace swell {

struct AssembleOptions {
  /// Each is taken from `.amdgcn_target` if it is not given, and must agree with that if it is.
  std::string cpu;
  std::string triple;
  std::string features;
  unsigned codeObjectVersion = 6; ///< Unless a directive gives it.
  OutputKind output = OutputKind::Loadable;
  /// Unless the text has a line table, the object gets one that leads to the text itself.
  bool describesLines = false;
  std::vector<std::pair<std::string, int64_t>> definitions;
  AssemblyReaderOptions reader;
  /// Of all sections, without zeroed data.
  uint64_t mostObjectBytes = uint64_t{1} << 30;
};

/// Throws an AssemblyError. Warnings are appended to `log`.
std::string assemble(const std::string& name, std::string_view text, const AssembleOptions& options,
                     std::string& log);

/// Streams a module's own assembly, calls `emitModule` to stream the rest, and then joins the
/// symbols of the two by name.
void assembleAround(const Module& module, OutputKind kind, Streamer& streamer,
                    const std::function<void()>& emitModule);

} // namespace swell
