#include "read/body_builder.h"

#include "mir/unroll_hint.h"

#include <algorithm>

namespace swell {

void BodyBuilder::annotate(Attachment attachment) {
  auto [kind, node] = attachment;
  isAnnotated_ |= kind != MetadataKind::Debug;
  switch (kind) {
  case MetadataKind::Debug:
    return linker_.lines.add(unit_, instruction_, node);
  case MetadataKind::Type:
    if (linker_.options.usesTypeTags && linker_.options.optimizationLevel > 0)
      annotations_.type = readAccessType(unit_, linker_.typeTree, node);
    return;
  case MetadataKind::Scope:
    annotations_.scopes = node;
    return;
  case MetadataKind::NoAlias:
    annotations_.noAlias = node;
    return;
  case MetadataKind::Loop:
    annotations_.loop = node;
    return;
  case MetadataKind::Accuracy:
    annotations_.accuracy = InstFlags::fromBits(
        unit_.memoized(node, Unit::Node::Memo::Accuracy, [&] { return readAccuracy(node).bits; }));
    return;
  case MetadataKind::ExcludedSpaces: {
    constexpr auto kPrivate = static_cast<uint64_t>(AddressSpace::Private);
    MetadataItems bounds = unit_.readNode(node);
    for (size_t i = 0; i + 1 < bounds.size(); i += 2)
      if (bounds[i].bits <= kPrivate && bounds[i + 1].bits > kPrivate)
        annotations_.memory.set(MemoryFlag::NotPrivate);
    return;
  }
  case MetadataKind::MemoryModel:
    return readMemoryModel(node);
  case MetadataKind::NoClobber:
    return annotations_.memory.set(MemoryFlag::NoClobber);
  case MetadataKind::Invariant:
    return annotations_.memory.set(MemoryFlag::Invariant);
  case MetadataKind::NonTemporal:
    return annotations_.memory.set(MemoryFlag::NonTemporal);
  case MetadataKind::NoFineGrainedMemory:
    return annotations_.memory.set(MemoryFlag::NoFineGrainedMemory);
  case MetadataKind::NoRemoteMemory:
    return annotations_.memory.set(MemoryFlag::NoRemoteMemory);
  case MetadataKind::IgnoreDenormalMode:
    return annotations_.memory.set(MemoryFlag::IgnoreDenormalMode);
  default:
    return;
  }
}

InstFlags BodyBuilder::readAccuracy(MetadataId node) {
  MetadataItems items = unit_.readNode(node);
  if (items.empty() || items[0].type != linker_.types.primitive(TypeKind::Float))
    fail(unit_.locationOf(node), "!fpmath needs a float");
  auto ulps = std::bit_cast<float>(static_cast<uint32_t>(items[0].bits.value_or(0)));
  InstFlags flags;
  flags.set(InstFlag::Allows1Ulp, ulps >= 1);
  flags.set(InstFlag::Allows2Ulp, ulps >= 2);
  flags.set(InstFlag::Allows2Point5Ulp, ulps >= 2.5f);
  return flags;
}

/// !mmra is one tag, which is a pair of strings, or a list of them.
void BodyBuilder::readMemoryModel(MetadataId node) {
  auto applyTag = [&](const MetadataItems& tag) {
    if (tag.size() != 2 || tag[0].string != "amdgpu-synchronize-as")
      return;
    if (tag[1].string != "local" && tag[1].string != "global")
      fail(unit_.locationOf(node), "\"amdgpu-synchronize-as\" takes \"local\" or \"global\"");
    annotations_.memory.set(tag[1].string == "local" ? MemoryFlag::FenceLocal
                                                     : MemoryFlag::FenceGlobal);
  };
  MetadataItems items = unit_.readNode(node);
  applyTag(items);
  for (const MetadataItem& item : items)
    if (item.node)
      applyTag(unit_.readNode(item.node));
}

void BodyBuilder::applyLoopHints(MetadataId node) {
  UnrollHint hint = UnrollHint::None;
  for (const MetadataItem& item : unit_.readNode(node))
    if (item.node && item.node != node)
      if (MetadataItems parts = unit_.readNode(item.node); !parts.empty() && parts[0].string)
        hint = withLoopProperty(hint, *parts[0].string, parts.back().bits);
  annotateBranch(hint);
}

void BodyBuilder::finishAnnotations() {
  if (annotations_.loop && hasJustBranched())
    applyLoopHints(annotations_.loop);
  if (annotations_.scopes || annotations_.noAlias)
    for (size_t i = firstAccess_; i < function_.memoryOperands.size(); ++i)
      scopedAccesses_.push_back({MemoryId(i), annotations_.scopes, annotations_.noAlias});
  annotations_ = {};
  isAnnotated_ = false;
}

void BodyBuilder::finishBody() {
  finish();
  if (!scopedAccesses_.empty() && function_.optimizing())
    applyAliasScopes(unit_, function_, scopedAccesses_, scopesDeclaredInLoops());
}

void BodyBuilder::setScope(MemoryOperand& memory, std::string_view name, SourceLocation where) {
  // A processor without clusters synchronises a cluster as it does the agent.
  constexpr std::pair<std::string_view, Scope> kScopes[] = {{"", Scope::System},
                                                            {"agent", Scope::Agent},
                                                            {"cluster", Scope::Agent},
                                                            {"workgroup", Scope::WorkGroup},
                                                            {"wavefront", Scope::Wavefront},
                                                            {"singlethread", Scope::SingleThread}};
  std::string_view plain = name;
  if (name == "one-as" || name.ends_with("-one-as")) {
    memory.flags.set(MemoryFlag::OneAddressSpace);
    plain = name == "one-as" ? "" : name.substr(0, name.rfind("-one-as"));
  }
  const auto* row = std::ranges::find(kScopes, plain, &std::pair<std::string_view, Scope>::first);
  if (row == std::end(kScopes))
    fail(where, "unknown synchronisation scope \"{}\"", name);
  memory.scope = row->second;
}

IrValue BodyBuilder::annotatedLoad(const IrType* type, IrValue pointer, IrAccess access) {
  if (linker_.hasSettings() && access.memory.isSimple() && pointer.type->is(TypeKind::Pointer) &&
      function_.values[pointer.value].def) {
    const Inst& def = function_.def(pointer.value);
    if (def.opcode == Opcode::G_GLOBAL_VALUE)
      if (const Constant* value = linker_.settingAt(function_.symbols[def[1].symbol()].global);
          value && value->type == type)
        return setting(*value);
  }
  return loadValue(type, pointer, annotated(access));
}

IrValue BodyBuilder::annotatedUpdate(Opcode opcode, IrValue pointer, IrValue value, IrAccess access,
                                     bool isElementwise) {
  annotated(access);
  // One atomic serves a pair of 16-bit floats, if they are aligned as a pair.
  bool isPair = value.type->holdsFloats() && value.type->low == v2s16 && access.alignLog2 != 1;
  if (!isElementwise || !value.type->is(TypeKind::Vector) || isPair)
    return atomicUpdate(opcode, pointer, value, access);
  const IrType* element = value.type->element;
  access.alignLog2 = std::min(access.alignLog2.value_or(UINT8_MAX), element->alignLog2);
  IrValue old = value;
  for (uint64_t i = 0; i < value.type->count; ++i) {
    IrValue index = constant({linker_.types.integer(32), ConstantKind::Bits, {}, instruction_, i});
    IrValue address = elementPointer(element, pointer, {&index, 1}, {});
    IrValue part = extractElement(value, index);
    old = insertElement(old, atomicUpdate(opcode, address, part, access), index);
  }
  return old;
}

/// Only a declaration of scopes, and a call whose result depends on metadata, need it read.
bool BodyBuilder::usesMetadata(const Entity* callee, const IrCall& call) {
  return !call.resultType->is(TypeKind::Void) ||
         (callee && callee->intrinsic.name == "llvm.experimental.noalias.scope.decl");
}

void BodyBuilder::useMetadata(IrCall& call, MetadataId node) {
  if (call.resultType->is(TypeKind::Void))
    declareScopes(node);
  else if (MetadataItems items = unit_.readNode(node); !items.empty())
    call.metadataString = items[0].string.value_or("");
}

/// Assumptions and convergence tokens only allow what swell does not do.
void BodyBuilder::checkBundle(const Entity* callee, std::string_view tag, SourceLocation where) {
  if (tag != "convergencectrl" && (!callee || callee->intrinsic.name != "llvm.assume"))
    fail(where, "swell does not support the operand bundle '{}'", tag);
}

void BodyBuilder::checkCall(const Entity* callee, const IrCall& call, bool isVariadic) const {
  if (call.convention >= CallingConvention::Kernel)
    fail(location, "a kernel or shader cannot be called");
  if (isVariadic && !callee)
    fail(location, "a variable number of arguments is not supported");
}

IrValue BodyBuilder::callEntity(Entity& callee, IrCall& call, Inlining inlining) {
  call.flags |= annotations_.accuracy;
  if (callee.isIntrinsic())
    return callAnyIntrinsic(callee.intrinsic, call);
  linker_.declare(callee);
  IrValue result = callFunction(callee.global, callee.declaration.prototype, call);
  function_.callSites.back().inlining = inlining;
  return result;
}

} // namespace swell
