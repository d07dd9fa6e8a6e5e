// Builds one module from the units. It resolves names by LLVM's linkage rules, and reads what the
// inputs export and whatever that uses. So a body that nothing calls is never decoded.
#pragma once

#include "read/intrinsic_table.h"
#include "read/read.h"
#include "read/source_lines.h"
#include "read/type_tree.h"
#include "read/unit.h"

#include <deque>

namespace swell {

/// Anything with an '@' name, after resolution.
struct Entity {
  Unit* unit = nullptr; ///< Whose symbol won.
  uint32_t symbol = 0;
  GlobalId global;              ///< None for an intrinsic, and for lists such as llvm.used.
  const IrType* type = nullptr; ///< Of its address, as it was first used or declared.
  SourceLocation firstUse;
  bool isFunction = false;
  bool isDeclared = false; ///< `declaration` has been read.
  bool isNeeded = false;   ///< It waits to be read, or has been. For a function, with its body.
  Declaration declaration;
  IntrinsicUse intrinsic;             ///< Its name is empty unless this is one.
  const IrType* hintedType = nullptr; ///< !vec_type_hint
  bool isHintSigned = false;

  const UnitSymbol& source() const { return unit->symbols[symbol]; }
  bool isIntrinsic() const { return !intrinsic.name.empty(); }
};

/// !kernel_arg_name and its kin.
constexpr std::pair<MetadataKind, std::string_view IrParameter::*> kParameterStrings[] = {
    {MetadataKind::ArgumentNames, &IrParameter::name},
    {MetadataKind::ArgumentTypes, &IrParameter::typeName},
    {MetadataKind::ArgumentBaseTypes, &IrParameter::baseTypeName},
    {MetadataKind::ArgumentAccesses, &IrParameter::access},
    {MetadataKind::ArgumentQualifiers, &IrParameter::qualifiers}};

class Linker {
public:
  /// Named metadata with a processor and its features, which `interface` has in place of the
  /// function that gave them.
  static constexpr std::string_view kTargetNodes = "swell.target";

  Linker(std::span<const LinkInput> inputs, const ReadOptions& options, Module& module)
      : options(options), module(module), lines(options.lines), inputs_(inputs) {}
  void link();

  Entity& entityOf(Unit& unit, uint32_t symbol) {
    Entity* known = unit.symbols[symbol].entity;
    return known ? *known : resolve(unit, symbol);
  }
  /// Makes a constant, which has its type and location, the address of a global.
  void setAddress(Constant& constant, Entity& entity);
  void declare(Entity& entity) {
    if (!entity.isDeclared)
      readDeclaration(entity);
  }
  /// The value of one of the device libraries' `__oclc_` settings, if that is what a global is.
  const Constant* settingAt(GlobalId global);
  bool hasSettings() const { return hasSettings_; }

  const ReadOptions& options;
  Module& module;
  TypeTable types;
  TypeTree typeTree;
  SourceLines lines;

private:
  friend class InterfacePrinter;

  struct Place {
    Unit* unit;
    uint32_t symbol;
    UnitSymbol& source() const { return unit->symbols[symbol]; }
  };
  /// A name that all units share, and the symbol that has it.
  struct Shared {
    Place place;
    std::vector<Place> otherCommons;
  };
  struct Triple {
    std::string_view text;
    std::string_view subArchitecture;
    SourceLocation location;
  };

  /// An error with no place of its own gets this one.
  template <class Step>
  static decltype(auto) at(SourceLocation location, Step step) {
    try {
      return step();
    } catch (const Error& error) {
      throw Error(error.what(), error.location() ? error.location() : location);
    }
  }

  // linker.cpp
  void openUnits();
  void share(Place place);
  Entity& resolve(Unit& unit, uint32_t symbol);
  Entity& addEntity(Place place);
  std::string_view unusedName(std::string_view wanted);
  bool isExported(const UnitSymbol& symbol) const;
  bool givesDefinition(const UnitSymbol& symbol) const;
  void need(Entity& entity);
  void readNeeded();
  void readDeclaration(Entity& entity);
  void sortGlobals();

  // link_target.cpp
  void addTriple(std::string_view triple, SourceLocation where);
  void findTargetAttributes();
  void chooseTarget();
  /// The values of a numeric module flag, which each input may have.
  std::vector<uint64_t> moduleFlag(std::string_view name) const;
  void readModuleFlags(Unit& unit);
  std::string settingsInModuleFlags();
  void chooseCodeObjectVersion();
  void applyModuleMetadata();

  // link_variables.cpp
  static bool isSpecialList(std::string_view name);
  void applySpecialList(Entity& entity);
  void defineAlias(Entity& entity);
  void defineVariable(Entity& entity);
  void mergeCommons(Entity& entity);
  void finishAliases();

  // link_functions.cpp
  void defineFunction(Entity& entity);
  void applyFunctionAttributes(Entity& entity, Function& function);
  void applyFunctionMetadata(Entity& entity, FunctionInfo& info);
  void needReferences(const Function& function, bool hasDroppedCode);
  void settleLibraryModes();
  void exportKernels();

  std::span<const LinkInput> inputs_;
  std::vector<std::unique_ptr<Unit>> units_; ///< The inputs, and then the libraries.
  NameTable sharedNumbers_;
  std::vector<Shared> shared_;
  NameTable localNames_;
  std::deque<std::string> renamed_;
  std::deque<Entity> entities_;
  NameTable intrinsicNumbers_; ///< Indices in `entities_`.
  IndexedVector<GlobalId, Entity*> entityOfGlobal_;
  /// What is needed is read in the order that it was found, and declarations first.
  std::deque<Entity*> pendingDeclarations_;
  std::deque<Entity*> pendingBodies_;
  bool hasSettings_ = false;

  std::vector<Triple> triples_;
  std::vector<std::pair<std::string_view, uint64_t>> moduleFlags_;
  Attribute cpu_; ///< The IR's own.
  Attribute features_;
  std::string chosenCpu_;
  std::string overridingFeatures_; ///< Those of module flags, then a target ID, then -mattr.
};

} // namespace swell
