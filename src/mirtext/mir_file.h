// MIR files: a module as LLVM 22's YAML documents, which are its IR and then each function's code.
// The IR gives the globals and each function's interface; the documents replace the bodies.
#pragma once

#include "mirtext/remarks.h"
#include "mirtext/verifier.h"
#include "read/read.h"

#include <functional>
#include <optional>

namespace swell {

/// What a function's document says that the function itself does not hold.
struct FunctionDocument {
  Stage stage = Stage::Generic;
  /// The last of swell's passes that ran. Empty if none has.
  std::string lastPass;
  /// `machineFunctionInfo` as it was read. If it is empty, the function's own is printed.
  std::string machineFunctionInfo;
  /// The words of its `interfaceNote`. Empty if the IR's bodies have to give the interface.
  std::string interface;
  /// The IR defines the function, and lowering the module removed it.
  bool isRemoved = false;
  SourceLocation location;
  Remarks remarks;
  /// Why this function's code cannot be emitted, although passes can run.
  std::optional<Error> obstacle;
};

struct MirFile {
  std::string ir;
  std::unique_ptr<Module> module;
  IndexedVector<GlobalId, FunctionDocument> documents;
  /// Why no code can be emitted, although passes can run.
  std::optional<Error> obstacle;
};

/// Reads LLVM IR, and lowers it to generic functions. Only if `willPrint` is the file fit to print.
MirFile translateToMir(std::span<const LinkInput> inputs, ReadOptions options,
                       bool willPrint = false,
                       const std::function<void(Module&)>& beforeLowering = {});

/// Throws a located Error if the text is malformed, or a function fails `verifyStructure`.
MirFile readMirFile(std::string_view text, const ReadOptions& options);

/// With `simplify`, successors that a block's branches imply are left out.
std::string printMirFile(const MirFile& file, bool simplify);

} // namespace swell
