// The front end: LLVM IR in, generic Machine IR out.
#pragma once

#include "mir/module.h"
#include "read/link.h"

namespace swell {

struct LineTable;

/// Which functions' bodies are translated.
enum class Bodies : uint8_t {
  Used,
  All,  ///< Of the inputs, but not of libraries. A MIR file describes all that its IR defines.
  None, ///< Each function has only its arguments, for a MIR file that has the code.
};

struct ReadOptions {
  std::string cpu;                ///< Empty for the IR's "target-cpu".
  std::string features;           ///< As -mattr gives them. They override the IR's.
  std::string triple;             ///< Empty for the IR's.
  unsigned codeObjectVersion = 0; ///< 0 for the IR's, or else the newest.
  unsigned optimizationLevel = 2;
  bool usesTypeTags = true; ///< Whether !tbaa is read.
  /// Nothing else will be linked, so hidden functions are internal, and unread if they are unused.
  /// Kernels list the host-call buffer and the heap only if they may read them.
  bool internalizes = false;
  Bodies bodies = Bodies::All;
  LineTable* lines = nullptr; ///< If there is one, it receives what !dbg says.
  /// If there is one, it receives IR text that gives the same module, but for the bodies.
  std::string* interface = nullptr;
};

/// Reads and links IR text and bitcode. Arguments, calls and returns are still G_ARGUMENT, G_CALL
/// and G_RETURN. The module keeps no reference to the inputs.
/// Throws Error on bad or unsupported input; `traceError` says where it is.
std::unique_ptr<Module> readModule(std::span<const LinkInput> inputs, const ReadOptions& options);
std::unique_ptr<Module> readModule(std::string_view contents, const ReadOptions& options);

} // namespace swell
