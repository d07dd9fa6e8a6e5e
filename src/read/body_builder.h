// What a unit reads a body into. To the translator it adds all that needs the rest of the module:
// metadata, callees and the libraries' settings.
//
// Both formats must make their operands in the order that text has them, since that numbers the
// values, and the numbers break ties in later passes.
#pragma once

#include "read/alias_metadata.h"
#include "read/linker.h"
#include "read/translator.h"

namespace swell {

/// By their numbers in bitcode.
constexpr std::pair<std::string_view, Opcode> kAtomicOperations[] = {
    {"xchg", Opcode::G_ATOMICRMW_XCHG},
    {"add", Opcode::G_ATOMICRMW_ADD},
    {"sub", Opcode::G_ATOMICRMW_SUB},
    {"and", Opcode::G_ATOMICRMW_AND},
    {"nand", Opcode::G_ATOMICRMW_NAND},
    {"or", Opcode::G_ATOMICRMW_OR},
    {"xor", Opcode::G_ATOMICRMW_XOR},
    {"max", Opcode::G_ATOMICRMW_MAX},
    {"min", Opcode::G_ATOMICRMW_MIN},
    {"umax", Opcode::G_ATOMICRMW_UMAX},
    {"umin", Opcode::G_ATOMICRMW_UMIN},
    {"fadd", Opcode::G_ATOMICRMW_FADD},
    {"fsub", Opcode::G_ATOMICRMW_FSUB},
    {"fmax", Opcode::G_ATOMICRMW_FMAX},
    {"fmin", Opcode::G_ATOMICRMW_FMIN},
    {"uinc_wrap", Opcode::G_ATOMICRMW_UINC_WRAP},
    {"udec_wrap", Opcode::G_ATOMICRMW_UDEC_WRAP},
    {"usub_cond", Opcode::G_ATOMICRMW_USUB_COND},
    {"usub_sat", Opcode::G_ATOMICRMW_USUB_SAT},
    {"fmaximum", Opcode::G_ATOMICRMW_FMAXIMUM},
    {"fminimum", Opcode::G_ATOMICRMW_FMINIMUM},
    {"fmaximumnum", Opcode::G_ATOMICRMW_FMAXIMUMNUM},
    {"fminimumnum", Opcode::G_ATOMICRMW_FMINIMUMNUM}};

class BodyBuilder : public Translator {
public:
  BodyBuilder(Linker& linker, Unit& unit, Function& function, const IrPrototype& prototype)
      : Translator(linker.module, linker.types, function, prototype), linker_(linker), unit_(unit),
        function_(function) {}

  void beginIrBlock(uint32_t slot) {
    beginBlock(slot);
    allowsPhi_ = true;
  }
  void beginInstruction(SourceLocation where, bool isPhi) {
    location = instruction_ = where;
    if (isPhi && !allowsPhi_) [[unlikely]]
      fail(where, "a phi must come before the other instructions of its block");
    allowsPhi_ = isPhi;
    firstAccess_ = function_.memoryOperands.size();
  }
  /// Those that change an access, a call or a float operation must come before it is built.
  void annotate(Attachment attachment);
  void endInstruction() {
    if (isAnnotated_)
      finishAnnotations();
  }
  void finishBody();

  IrValue floatBinary(Opcode opcode, IrValue a, IrValue b, InstFlags flags) {
    return floatOperation(opcode, std::array{a, b}, flags | annotations_.accuracy);
  }

  // Memory.
  static void setScope(MemoryOperand& memory, std::string_view name, SourceLocation where);
  IrValue annotatedLoad(const IrType* type, IrValue pointer, IrAccess access);
  void annotatedStore(IrValue value, IrValue pointer, IrAccess access) {
    storeValue(value, pointer, annotated(access));
  }
  IrValue annotatedUpdate(Opcode opcode, IrValue pointer, IrValue value, IrAccess access,
                          bool isElementwise);
  /// Adds what the instruction's metadata says.
  IrAccess& annotated(IrAccess& access) const {
    access.memory.flags |= annotations_.memory;
    if (access.memory.isSimple()) {
      access.memory.typeTag = annotations_.type.tag;
      if (annotations_.type.isImmutable)
        access.memory.flags.set(MemoryFlag::Invariant);
    }
    return access;
  }

  // Calls. `callee` is null unless the call names a function.
  /// Does the node that is a metadata argument matter? If so, `useMetadata` must be given it.
  static bool usesMetadata(const Entity* callee, const IrCall& call);
  void useMetadata(IrCall& call, MetadataId node);
  static void checkBundle(const Entity* callee, std::string_view tag, SourceLocation where);
  /// Throws if no such call can be made, whatever its arguments.
  void checkCall(const Entity* callee, const IrCall& call, bool isVariadic) const;
  IrValue callEntity(Entity& callee, IrCall& call, Inlining inlining);

private:
  /// What the metadata of the instruction in hand adds to it.
  struct Annotations {
    InstFlags accuracy;
    Flags<MemoryFlag, uint16_t> memory;
    AccessType type;
    MetadataId loop;
    MetadataId scopes;
    MetadataId noAlias;
  };

  InstFlags readAccuracy(MetadataId node);
  void readMemoryModel(MetadataId node);
  void applyLoopHints(MetadataId node);
  void finishAnnotations();

  Linker& linker_;
  Unit& unit_;
  Function& function_;
  SourceLocation instruction_;
  uint32_t firstAccess_ = 0;
  bool allowsPhi_ = false;
  bool isAnnotated_ = false;
  Annotations annotations_;
  std::vector<ScopedAccess> scopedAccesses_;
};

} // namespace swell
