// One input, text or bitcode, as the linker sees it. Opening it only lists its globals. Their
// types, initialisers, bodies and metadata are read when the linker asks for them.
//
// A unit decodes and checks its own format. What the IR means, and whether swell supports it, is
// decided once for both: by the linker, the builder of constants and the builder of bodies.
#pragma once

#include "read/ir_attributes.h"
#include "read/ir_module.h"

#include <memory>

namespace swell {

class BodyBuilder;
class Linker;
struct Entity;

enum class IrLinkage : uint8_t {
  External,
  ExternWeak,
  AvailableExternally,
  LinkOnce,
  LinkOnceOdr,
  Weak,
  WeakOdr,
  Common,
  Internal,
  Private,
  Appending,
};

struct UnitSymbol {
  std::string_view name;
  SourceLocation location;
  GlobalKind kind = GlobalKind::Variable;
  IrLinkage linkage = IrLinkage::External;
  Visibility visibility = Visibility::Default;
  bool isDefinition = false;
  bool isEntry = false;     ///< A kernel or a shader.
  Entity* entity = nullptr; ///< What the linker has resolved it to, once it is used.
};

/// The attachments that swell reads. It can ignore all others.
enum class MetadataKind : uint8_t {
  Other,
  Debug,
  // Of instructions.
  Type,
  Scope,
  NoAlias,
  Accuracy,
  Loop,
  ExcludedSpaces,
  MemoryModel,
  NoClobber,
  Invariant,
  NonTemporal,
  NoFineGrainedMemory,
  NoRemoteMemory,
  IgnoreDenormalMode,
  // Of globals.
  ArgumentNames,
  ArgumentTypes,
  ArgumentBaseTypes,
  ArgumentAccesses,
  ArgumentQualifiers,
  RequiredSize,
  SizeHint,
  VectorTypeHint,
  AbsoluteSymbol,
};
MetadataKind metadataKindOf(std::string_view name);
std::string_view nameOf(MetadataKind kind);

struct Attachment {
  MetadataKind kind;
  MetadataId node;
};

struct MetadataItem {
  std::optional<std::string_view> string;
  const IrType* type = nullptr; ///< Of a constant.
  std::optional<uint64_t> bits;
  MetadataId node;
};
using MetadataItems = SmallVector<MetadataItem, 4>;

/// The fields of a debug-information node that a line table needs.
struct DebugNode {
  bool isLocation = false;
  uint32_t line = 0;
  uint64_t column = 0;
  MetadataId scope;
  MetadataId file;
  MetadataId variable;
  std::string_view fileName;
  std::string_view directory;
};

/// What a global's own record or line says, beyond its symbol.
struct Declaration {
  AddressSpace space = AddressSpace::Flat;
  std::optional<uint8_t> alignLog2;
  std::string_view section;
  SmallVector<Attachment, 2> attachments;

  // A variable or an alias.
  const IrType* valueType = nullptr;
  /// It lasts until the unit reads a body. An alias's is its aliasee.
  std::optional<Constant> initializer;
  bool isConstant = false;

  // A function.
  IrPrototype prototype;
};

class Unit {
public:
  /// Nodes are shared by many instructions, so each keeps what it was last found to mean.
  struct Node {
    enum class Memo : uint8_t { None, AccessType, ScalarType, Accuracy, Line, File };
    SourceLocation location;
    Memo memoKind = Memo::None;
    uint64_t memo = 0;
  };

  virtual ~Unit() = default;

  /// These four may be called while a body or a constant is being read.
  virtual void readDeclaration(uint32_t symbol, Declaration& declaration) = 0;
  virtual AttributeSet& functionAttributes(uint32_t symbol) = 0;
  /// The items of a tuple, or the one item that a string is. Other nodes have none.
  virtual MetadataItems readNode(MetadataId node) = 0;
  virtual DebugNode readDebugNode(MetadataId node) = 0;

  /// The nodes of named metadata, such as "llvm.module.flags".
  virtual std::vector<MetadataId> namedNodes(std::string_view name) = 0;
  /// Adds what only a body says of its function: attachments, and the names of parameters. The
  /// nodes that belong to the body last until another is opened.
  virtual void openBody(uint32_t symbol, Declaration& declaration) = 0;
  /// Reads the body that was opened.
  virtual void readBody(BodyBuilder& builder) = 0;

  /// Computes `meaning()` once for a node.
  template <class Meaning>
  uint64_t memoized(MetadataId node, Node::Memo kind, Meaning meaning) {
    if (nodes[node].memoKind != kind) {
      uint64_t value = meaning();
      nodes[node].memoKind = kind;
      nodes[node].memo = value;
    }
    return nodes[node].memo;
  }
  SourceLocation locationOf(MetadataId node) const { return nodes[node].location; }

  std::vector<UnitSymbol> symbols;
  IndexedVector<MetadataId, Node> nodes;
  std::optional<std::string> triple;
  SourceLocation tripleLocation;
  std::string assembly; ///< At the level of the module.
  SourceLocation assemblyLocation;

  // The linker sets these.
  bool isLibrary = false;
  uint32_t input = 0;
  SourceLocation start;
};

/// `base` is the input's first location.
std::unique_ptr<Unit> openText(std::string_view text, uint32_t base, Linker& linker);
std::unique_ptr<Unit> openBitcode(std::string_view bytes, uint32_t base, Linker& linker);

// What both formats can say, and swell does not support.
[[noreturn]] void refuseConvention(std::string_view name, SourceLocation location);
[[noreturn]] void refuseFunctionProperty(std::string_view name, SourceLocation location);

} // namespace swell
