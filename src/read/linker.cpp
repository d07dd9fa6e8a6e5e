// Resolves the units' names, and decides what is read and in which order.
#include "read/linker.h"

#include "read/interface_printer.h"

#include <algorithm>
#include <tuple>

namespace swell {
namespace {

/// How a name is resolved. From WeaklyDeclared to Strong, each takes the place of those before it.
enum class LinkRule : uint8_t {
  WeaklyDeclared,
  Declared,
  AvailableElsewhere,
  LinkOnce,
  Weak,
  Common,
  Strong,
  Local,
};

struct LinkageInfo {
  LinkRule rule;
  Linkage linkage;
  bool isInterposable = false;
};
/// By IrLinkage. A copy that is available elsewhere is as good as a linkonce_odr one.
constexpr LinkageInfo kLinkageInfo[] = {{LinkRule::Strong, Linkage::External},
                                        {LinkRule::WeaklyDeclared, Linkage::ExternalWeak},
                                        {LinkRule::AvailableElsewhere, Linkage::Weak},
                                        {LinkRule::LinkOnce, Linkage::Weak, true},
                                        {LinkRule::LinkOnce, Linkage::Weak},
                                        {LinkRule::Weak, Linkage::Weak, true},
                                        {LinkRule::Weak, Linkage::Weak},
                                        {LinkRule::Common, Linkage::Weak, true},
                                        {LinkRule::Local, Linkage::Internal},
                                        {LinkRule::Local, Linkage::Private},
                                        {LinkRule::Local, Linkage::External}};

const LinkageInfo& linkageOf(const UnitSymbol& symbol) {
  return kLinkageInfo[static_cast<size_t>(symbol.linkage)];
}

LinkRule ruleOf(const UnitSymbol& symbol) {
  LinkRule rule = linkageOf(symbol).rule;
  return symbol.isDefinition ? rule : std::min(rule, LinkRule::Declared);
}

bool isInternalized(const UnitSymbol& symbol, const ReadOptions& options) {
  return options.internalizes && symbol.kind == GlobalKind::Function && !symbol.isEntry &&
         symbol.visibility == Visibility::Hidden;
}

bool namesIntrinsic(const UnitSymbol& symbol) {
  return symbol.kind == GlobalKind::Function && symbol.name.starts_with("llvm.");
}

/// The order in which LLVM prints a module.
constexpr GlobalKind kKindOrder[] = {GlobalKind::Variable, GlobalKind::Alias, GlobalKind::Function};

} // namespace

std::unique_ptr<Module> readModule(std::span<const LinkInput> inputs, const ReadOptions& options) {
  auto module = std::make_unique<Module>();
  Linker(inputs, options, *module).link();
  return module;
}

std::unique_ptr<Module> readModule(std::string_view contents, const ReadOptions& options) {
  const LinkInput input{{}, contents};
  return readModule({&input, 1}, options);
}

void Linker::link() {
  module.optimizationLevel = options.optimizationLevel;
  openUnits();
  chooseTarget();
  auto forEachOfInputs = [&](auto visit) {
    for (GlobalKind kind : kKindOrder)
      for (const auto& unit : units_)
        for (uint32_t i = 0; !unit->isLibrary && i < unit->symbols.size(); ++i)
          if (unit->symbols[i].kind == kind && !namesIntrinsic(unit->symbols[i]))
            visit(entityOf(*unit, i), unit->symbols[i]);
  };
  forEachOfInputs([&](Entity& entity, const UnitSymbol& symbol) {
    if (isExported(symbol))
      need(entity);
  });
  readNeeded();
  // The unused come last, so that they cannot change how the others are numbered.
  if (options.bodies != Bodies::Used) {
    forEachOfInputs([&](Entity& entity, const UnitSymbol&) { need(entity); });
    readNeeded();
  }
  finishAliases();
  applyModuleMetadata();
  sortGlobals();
  settleLibraryModes();
  exportKernels();
  for (const Entity* entity : entityOfGlobal_)
    if (entity->declaration.space == AddressSpace::Local)
      lines.addVariable(*entity->unit, entity->source().location, entity->declaration.attachments);
  lines.finish();
  if (options.interface)
    *options.interface = printInterface(*this);
}

void Linker::openUnits() {
  uint64_t base = 0;
  for (const LinkInput& input : inputs_) {
    if (input.contents.size() > kMaxInputBytes || base + input.locationCount() >= UINT32_MAX)
      throw LinkError(input.contents.size() > kMaxInputBytes
                          ? fmt::format("the input is larger than {} MiB", kMaxInputBytes >> 20)
                          : "the inputs are too large to link",
                      {}, units_.size());
    try {
      units_.push_back(
          (isBitcode(input.contents) ? openBitcode : openText)(input.contents, base, *this));
    } catch (const Error& error) {
      if (error.location())
        throw;
      throw LinkError(error.what(), {}, units_.size());
    }
    Unit& unit = *units_.back();
    unit.isLibrary = input.isLibrary;
    unit.input = units_.size() - 1;
    unit.start.offset = base;
    base += input.locationCount();
    if (module.assembly.empty())
      module.assemblyLocation = unit.assemblyLocation;
    if (module.assembly += unit.assembly; !unit.assembly.empty() && !unit.assembly.ends_with('\n'))
      module.assembly += '\n';
    for (uint32_t i = 0; i < unit.symbols.size(); ++i)
      share({&unit, i});
  }
  std::ranges::sort(units_, {},
                    [](const auto& unit) { return std::pair(unit->isLibrary, unit->input); });
}

void Linker::share(Place place) {
  const UnitSymbol& symbol = place.source();
  LinkRule rule = ruleOf(symbol);
  hasSettings_ |= symbol.kind == GlobalKind::Variable && symbol.name.starts_with("__oclc_");
  if (namesIntrinsic(symbol) && symbol.isDefinition)
    fail(symbol.location, "an intrinsic cannot be defined, nor have its address taken");
  if (rule == LinkRule::Local || namesIntrinsic(symbol))
    return;
  uint32_t& index = sharedNumbers_[symbol.name];
  if (index == NameTable::kAbsent) {
    index = shared_.size();
    shared_.push_back({place});
    return;
  }
  Shared& shared = shared_[index];
  LinkRule held = ruleOf(shared.place.source());
  bool isLibrary = place.unit->isLibrary;
  bool holdsLibrary = shared.place.unit->isLibrary;
  if (std::min(held, rule) >= LinkRule::LinkOnce && (isLibrary || holdsLibrary)) {
    // An input comes before any library. Of libraries, the first strong definition is taken.
    if (!isLibrary || (holdsLibrary && rule > held))
      shared = {place};
  } else if (rule > held) {
    shared = {place};
  } else if (rule == LinkRule::Strong) {
    fail(symbol.location, "'@{}' is already defined, in {}", symbol.name,
         inputs_[shared.place.unit->input].name);
  } else if (rule == LinkRule::Common && held == LinkRule::Common) {
    shared.otherCommons.push_back(place);
  }
}

Entity& Linker::resolve(Unit& unit, uint32_t symbol) {
  UnitSymbol& own = unit.symbols[symbol];
  if (namesIntrinsic(own)) {
    uint32_t& index = intrinsicNumbers_[own.name];
    if (index == NameTable::kAbsent) {
      index = entities_.size();
      entities_.push_back({.unit = &unit, .symbol = symbol, .isFunction = true});
      entities_.back().intrinsic.name = own.name;
    }
    return *(own.entity = &entities_[index]);
  }
  Place place{&unit, symbol};
  if (ruleOf(own) != LinkRule::Local)
    place = shared_[sharedNumbers_.find(own.name)].place;
  if (!place.source().entity)
    place.source().entity = &addEntity(place);
  return *(own.entity = place.source().entity);
}

Entity& Linker::addEntity(Place place) {
  const UnitSymbol& symbol = place.source();
  if (symbol.name.empty() || symbol.name.find('\0') != std::string_view::npos)
    fail(symbol.location, "a global's name cannot be empty or hold a null byte");
  Entity& entity = entities_.emplace_back();
  entity.unit = place.unit;
  entity.symbol = place.symbol;
  entity.isFunction = symbol.kind == GlobalKind::Function;
  if (isSpecialList(symbol.name))
    return entity;

  entity.global = entityOfGlobal_.add(&entity);
  Global& global = module.globals.emplace_back();
  LinkRule rule = ruleOf(symbol);
  global.name = rule == LinkRule::Local ? unusedName(symbol.name) : symbol.name;
  global.kind = symbol.kind;
  global.location = symbol.location;
  if ((place.unit->isLibrary || isInternalized(symbol, options)) && givesDefinition(symbol)) {
    global.linkage = Linkage::Internal;
    return entity;
  }
  global.visibility = symbol.visibility;
  if (givesDefinition(symbol) || rule == LinkRule::WeaklyDeclared)
    global.linkage = linkageOf(symbol).linkage;
  global.isInterposable = linkageOf(symbol).isInterposable;
  global.isDiscardable = rule == LinkRule::LinkOnce || rule == LinkRule::AvailableElsewhere;
  return entity;
}

std::string_view Linker::unusedName(std::string_view wanted) {
  std::string_view name = wanted;
  while (sharedNumbers_.find(name) != NameTable::kAbsent ||
         std::exchange(localNames_[name], 0) != NameTable::kAbsent)
    name = renamed_.emplace_back(fmt::format("{}.{}", wanted, renamed_.size() + 1));
  return name;
}

/// Is an input's symbol read even if nothing uses it?
bool Linker::isExported(const UnitSymbol& symbol) const {
  LinkRule rule = ruleOf(symbol);
  // As llc does, a module that is compiled alone keeps its linkonce functions.
  bool isOptional = rule == LinkRule::Local || isInternalized(symbol, options) ||
                    (rule == LinkRule::LinkOnce && units_.size() > 1);
  return rule >= LinkRule::LinkOnce &&
         !(isOptional && symbol.kind == GlobalKind::Function && !symbol.isEntry);
}

/// An available_externally body is there to be inlined, so only an optimiser has a use for it.
bool Linker::givesDefinition(const UnitSymbol& symbol) const {
  if (ruleOf(symbol) != LinkRule::AvailableElsewhere)
    return symbol.isDefinition;
  return symbol.kind == GlobalKind::Function && !symbol.isEntry && options.optimizationLevel > 0;
}

void Linker::need(Entity& entity) {
  if (std::exchange(entity.isNeeded, true))
    return;
  if (entity.isFunction && givesDefinition(entity.source()))
    pendingBodies_.push_back(&entity);
  else
    pendingDeclarations_.push_back(&entity);
}

void Linker::readNeeded() {
  while (!pendingDeclarations_.empty() || !pendingBodies_.empty()) {
    bool hasBody = pendingDeclarations_.empty();
    std::deque<Entity*>& pending = hasBody ? pendingBodies_ : pendingDeclarations_;
    Entity& entity = *pending.front();
    pending.pop_front();
    declare(entity);
    if (hasBody)
      at(entity.source().location, [&] { defineFunction(entity); });
  }
}

/// The global is only queued, so a chain of initialisers needs no recursion.
void Linker::setAddress(Constant& constant, Entity& entity) {
  if (entity.isIntrinsic())
    fail(constant.location, "an intrinsic cannot be defined, nor have its address taken");
  if (!constant.type->is(TypeKind::Pointer) || (entity.type && entity.type != constant.type))
    failConstantType(constant);
  if (!entity.global)
    fail(constant.location, "'@{}' has no address", entity.source().name);
  if (!std::exchange(entity.type, constant.type)) {
    entity.firstUse = constant.location;
    pendingDeclarations_.push_back(&entity);
  }
  constant.kind = ConstantKind::Address;
  constant.bits = entity.global.index;
}

void Linker::readDeclaration(Entity& entity) {
  entity.isDeclared = true;
  at(entity.source().location, [&] {
    Declaration& declaration = entity.declaration;
    entity.unit->readDeclaration(entity.symbol, declaration);
    if (!entity.global)
      return applySpecialList(entity);
    const IrType* type = types.pointer(declaration.space);
    if (const IrType* used = std::exchange(entity.type, type); used && used != type)
      fail(entity.firstUse, "'@{}' is in address space {}", entity.source().name,
           static_cast<unsigned>(declaration.space));
    Global& global = module.globals[entity.global];
    global.space = declaration.space;
    global.section = declaration.section;
    if (entity.isFunction)
      global.alignLog2 = declaration.alignLog2.value_or(0);
    else if (global.kind == GlobalKind::Alias)
      defineAlias(entity);
    else
      defineVariable(entity);
  });
}

/// Globals are numbered as they are first used. The object must not depend on that, nor on the
/// format of an input.
void Linker::sortGlobals() {
  auto key = [](const Entity* entity) {
    return std::tuple(std::ranges::find(kKindOrder, entity->source().kind), entity->unit->isLibrary,
                      entity->unit->input, entity->symbol);
  };
  if (std::ranges::is_sorted(entityOfGlobal_, {}, key))
    return;
  std::ranges::sort(entityOfGlobal_, {}, key);
  IndexedVector<GlobalId, GlobalId> numbers(module.globals.size());
  IndexedVector<GlobalId, Global> sorted;
  for (Entity* entity : entityOfGlobal_) {
    GlobalId old = entity->global;
    entity->global = numbers[old] = sorted.add(std::move(module.globals[old]));
  }
  module.globals = std::move(sorted);
  for (Global& global : module.globals) {
    if (global.aliasee)
      global.aliasee = numbers[global.aliasee];
    for (DataRelocation& relocation : global.relocations)
      relocation.target = numbers[relocation.target];
    if (!global.function)
      continue;
    global.function->global = numbers[global.function->global];
    for (Symbol& symbol : global.function->symbols)
      symbol.global = numbers[symbol.global];
  }
}

} // namespace swell
