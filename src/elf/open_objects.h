// The one way from a user's file to code objects. The file may be one, or hold several, or be
// assembly text.
#pragma once

#include "elf/bundles.h"
#include "elf/kernel_metadata.h"
#include "support/file.h"
#include "target/processor.h"

#include <vector>

namespace swell {

/// The errors that are reported before an assembler gives up.
constexpr unsigned kUsualErrorLimit = 20;

struct ObjectChoice {
  /// A processor, with settings such as ":xnack+" if they matter. Empty for all.
  std::string cpu;
  /// Only objects that define one of these, each a symbol or a demangled name. Empty for all.
  std::vector<std::string> functions;
  /// Assembly may then use symbols that it does not define.
  bool takesRelocatable = false;
  ReadsFile readFile = nullptr; ///< For `.include`.
  UnpackingBudget budget;
};

struct FoundObject {
  /// For messages: the file's name, and if it holds others, "(member)" and "[processor]".
  std::string name;
  std::string bytes;
  Subtarget target;
  /// The symbols that the chosen functions have here.
  std::vector<std::string> functions;
};

/// False for IR and MIR. Assembly is known by its file's extension, or by `.amdgcn_target`.
bool holdsCodeObjects(std::string_view name, std::string_view contents);

/// For such a file: is it a lone code object or assembly, and so offers no choice?
bool holdsOneObject(std::string_view contents);

/// The name of the one kernel that `given` stands for, or `given` itself if there is none. Throws
/// if there are several.
std::string kernelNamed(std::span<const KernelMetadata> kernels, const std::string& given);

/// At least one, in the file's order. Throws an Error that says what the file does have, or an
/// AssemblyError. Warnings are appended to `log`.
std::vector<FoundObject> findCodeObjects(const std::string& name, std::string_view contents,
                                         const ObjectChoice& choice, std::string& log);

/// If the objects are for several processors, keeps those for the one that all of `others` are for.
/// Throws if that does not settle it.
void keepOneProcessor(std::vector<FoundObject>& objects, std::span<const FoundObject> others = {});

/// Throws unless the choice has left one object, or several that are copies of one kernel's source:
/// a template's kernel is in each file that uses it. With a function chosen, its `functions` has
/// exactly one symbol.
FoundObject onlyObject(std::vector<FoundObject> objects);

} // namespace swell
