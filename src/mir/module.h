// A module: its globals, its functions and what they are compiled for.
#pragma once

#include "mir/operand.h"
#include "support/error.h"
#include "target/processor.h"

#include <memory>
#include <string>

namespace swell {

class Function;

enum class GlobalKind : uint8_t { Variable, Function, Alias };
enum class Linkage : uint8_t { External, Weak, ExternalWeak, Internal, Private };
enum class Visibility : uint8_t { Default, Hidden, Protected };

/// A pointer in an initialiser: `bytes` bytes at `offset` hold the target's address plus `addend`.
struct DataRelocation {
  uint64_t offset = 0;
  GlobalId target;
  int64_t addend = 0;
  uint8_t bytes = 8;
};

struct Global {
  std::string name;
  GlobalKind kind = GlobalKind::Variable;
  Linkage linkage = Linkage::External;
  Visibility visibility = Visibility::Default;
  AddressSpace space = AddressSpace::Flat;
  bool isDefined = false;
  bool isConstant = false;
  bool isRetained = false; ///< In llvm.used or llvm.compiler.used.
  /// Weak, and the definition that replaces it could differ: it is not `_odr`.
  bool isInterposable = false;
  /// `linkonce`: each object that uses it has a definition, so one that does not needs none.
  bool isDiscardable = false;
  uint8_t alignLog2 = 0;
  SourceLocation location;
  std::string section;

  // A variable.
  uint64_t size = 0;
  std::string data; ///< The first bytes of the initialiser; the rest are zero.
  std::vector<DataRelocation> relocations;

  // An alias.
  GlobalId aliasee;
  int64_t aliaseeOffset = 0;

  /// A defined function, until it has been emitted.
  std::unique_ptr<Function> function;
  /// Only direct calls from this module reach the function, and none from what it calls. So it
  /// saves no registers, and its callers keep clear of those that it writes.
  bool hasKnownCallers = false;
  /// What a call overwrites. Empty until the function's registers are allocated.
  std::vector<Register> overwrittenRegisters;

  Global();
  Global(Global&&) noexcept;
  Global& operator=(Global&&) noexcept;
  ~Global();
  bool isLocal() const { return linkage == Linkage::Internal || linkage == Linkage::Private; }
  void makeInternal() {
    linkage = Linkage::Internal;
    visibility = Visibility::Default;
  }
  /// Another object could supply it, so code reaches it through the GOT.
  bool isPreemptible() const { return !isLocal() && visibility == Visibility::Default; }
};

struct InlineAssembly {
  /// What one of `$0`, `$1`... must be.
  struct Constraint {
    Bank bank = Bank::None;      ///< None for an immediate.
    Register fixed = reg::kNone; ///< For "{v3}".
    int16_t tiedTo = -1;         ///< For an input that shares that output's register.
    bool earlyClobber = false;
  };
  std::string text;
  std::vector<Constraint> constraints; ///< The outputs, then the inputs.
  bool clobbersMemory = false;
};

struct Module {
  std::string triple = "amdgcn-amd-amdhsa";
  Subtarget target;
  unsigned codeObjectVersion = 6;
  unsigned optimizationLevel = 2;
  /// It becomes a loadable object, which nothing else is linked into.
  bool isWholeProgram = false;
  IndexedVector<GlobalId, Global> globals;
  std::vector<InlineAssembly> inlineAssembly;
  std::string assembly; ///< All the inputs' `module asm`, with a line break after each line.
  SourceLocation assemblyLocation;
  unsigned calleeAgprs = 0; ///< What callers must leave for their callees' assembly.
  std::vector<std::string> unlistedIntrinsics; ///< Their names, by the operand's variant.
  /// SCRATCH_RSRC_DWORD0 and 1, which a driver sets where no input describes scratch memory.
  GlobalId scratchSymbols[2];
  std::vector<unsigned> openClVersion;    ///< Major and minor, if the module gives them.
  std::vector<std::string> printfFormats; ///< !llvm.printf.fmts
};

} // namespace swell
