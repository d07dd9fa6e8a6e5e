// Metadata. Definitions are only indexed; the few nodes that matter are read on demand.
#include "read/text/parser.h"

#include "mir/unroll_hint.h"

#include <algorithm>

namespace swell {

void Parser::parseMetadataDefinition() {
  Name name = takeName();
  expect(Token::Equals, "'='");
  SourceLocation node = skipMetadata();
  if (std::exchange(metadataOffsets_[name.text], node.offset) != NameTable::kAbsent &&
      name.number != kNotNumbered)
    fail(name.location, "'!{}' is already defined", name.text);
}

SourceLocation Parser::skipMetadata() {
  acceptWord("distinct");
  SourceLocation start = location();
  if (token == Token::MetadataName) {
    bool isReference = number != kNotNumbered;
    next();
    if (!isReference) {
      if (token != Token::LeftParen)
        failExpected("'('");
      skipGroup();
    }
    return start;
  }
  expect(Token::Exclamation, "metadata");
  if (token == Token::LeftBrace)
    skipGroup();
  else
    expect(Token::String, "'{' or a string");
  return start;
}

void Parser::seekNode(SourceLocation reference) {
  seek(reference);
  if (token == Token::MetadataName && number != kNotNumbered) {
    uint32_t offset = metadataOffsets_.find(text);
    if (offset == NameTable::kAbsent)
      fail(reference, "'!{}' is never defined", text);
    seek({offset});
  }
}

/// The items of a tuple, or the one item that a string is. A debug-information node has none.
std::vector<Parser::MetadataItem> Parser::readNode(SourceLocation reference) {
  std::vector<MetadataItem> items;
  if (!reference)
    return items;
  SourceLocation resume = location();
  seekNode(reference);
  bool isTuple = accept(Token::Exclamation) && accept(Token::LeftBrace);
  if (!isTuple && token == Token::String)
    items.push_back({text});
  while (isTuple && token != Token::RightBrace) {
    if (!items.empty())
      expectComma();
    MetadataItem& item = items.emplace_back();
    if (token == Token::Exclamation || token == Token::MetadataName) {
      SourceLocation start = location();
      if (accept(Token::Exclamation) && token == Token::String) {
        item.string = parseString();
      } else {
        seek(start);
        item.node = skipMetadata();
      }
    } else if (!accept(Token::Null)) {
      item.type = parseType();
      if (Constant constant = parseConstant(item.type); constant.kind == ConstantKind::Bits)
        item.bits = constant.bits;
    }
  }
  seek(resume);
  return items;
}

std::vector<Parser::MetadataItem> Parser::readNamedMetadata(std::string_view name) {
  return readNode({metadataOffsets_.find(name)});
}

std::vector<uint64_t> Parser::moduleFlag(std::string_view name) {
  std::vector<uint64_t> values;
  for (const MetadataItem& flag : readNamedMetadata("llvm.module.flags"))
    if (std::vector<MetadataItem> parts = readNode(flag.node);
        parts.size() == 3 && parts[1].string == name && parts[2].bits)
      values.push_back(*parts[2].bits);
  return values;
}

void Parser::applyModuleMetadata() {
  chooseCodeObjectVersion();
  if (auto versions = readNamedMetadata("opencl.ocl.version"); !versions.empty())
    if (auto parts = readNode(versions[0].node); parts.size() >= 2)
      for (unsigned i : {0, 1})
        module_.openClVersion.push_back(parts[i].bits.value_or(0));
  for (const MetadataItem& format : readNamedMetadata("llvm.printf.fmts"))
    if (auto parts = readNode(format.node); !parts.empty() && parts[0].string)
      module_.printfFormats.emplace_back(*parts[0].string);
}

namespace {

/// The name of a type in OpenCL C.
std::string openClName(const IrType* type, bool isSigned) {
  if (type->is(TypeKind::Vector))
    return fmt::format("{}{}", openClName(type->element, isSigned), type->count);
  constexpr std::pair<Type, std::string_view> kIntegers[] = {
      {s8, "char"}, {s16, "short"}, {s32, "int"}, {s64, "long"}};
  for (auto [low, name] : kIntegers)
    if (type->holdsIntegers() && type->low == low)
      return fmt::format("{}{}", isSigned ? "" : "u", name);
  return toString(type);
}

} // namespace

void Parser::applyFunctionMetadata(Entity& entity, FunctionInfo& info) {
  constexpr std::pair<std::string_view, std::string_view IrParameter::*> kParameterStrings[] = {
      {"kernel_arg_name", &IrParameter::name},
      {"kernel_arg_type", &IrParameter::typeName},
      {"kernel_arg_base_type", &IrParameter::baseTypeName},
      {"kernel_arg_access_qual", &IrParameter::access},
      {"kernel_arg_type_qual", &IrParameter::qualifiers}};
  constexpr uint64_t kMaxWorkGroupSize = 1024;
  for (auto [kind, node] : entity.attachments) {
    for (auto [name, field] : kParameterStrings) {
      if (kind != name)
        continue;
      std::vector<MetadataItem> items = readNode(node);
      for (size_t i = 0; i < std::min(items.size(), entity.prototype.parameters.size()); ++i)
        entity.prototype.parameters[i].*field = items[i].string.value_or("");
    }
    if (kind == "reqd_work_group_size" || kind == "work_group_size_hint") {
      bool isRequired = kind.starts_with("reqd");
      std::vector<MetadataItem> items = readNode(node);
      for (size_t i = 0; i < 3; ++i) {
        uint64_t size = items.size() == 3 ? items[i].bits.value_or(0) : 0;
        if (size == 0 || (isRequired && size > kMaxWorkGroupSize))
          fail(node, "a work-group size is three numbers from 1 to {}", kMaxWorkGroupSize);
        (isRequired ? info.requiredWorkGroupSize : info.workGroupSizeHint)[i] = size;
      }
    } else if (kind == "dbg") {
      recordLine(entity.firstUse, node);
    } else if (kind == "vec_type_hint") {
      if (std::vector<MetadataItem> items = readNode(node); items.size() == 2 && items[0].type)
        info.vectorTypeHint = openClName(items[0].type, items[1].bits != 0u);
    }
  }
}

Parser::Annotations Parser::parseAttachments() {
  Annotations annotations;
  while (accept(Token::Comma) || token == Token::MetadataName) {
    std::string_view kind = text;
    expect(Token::MetadataName, "metadata after the last operand");
    std::string_view name = token == Token::MetadataName && number != kNotNumbered ? text : "";
    SourceLocation node = skipMetadata();
    if (kind == "dbg")
      recordLine(instruction_, node, name);
    else if (kind == "tbaa")
      annotateType(annotations, node, name);
    if (kind == "dbg" || kind == "tbaa")
      continue;
    if (kind == "alias.scope" || kind == "noalias") {
      uint32_t definition = name.empty() ? NameTable::kAbsent : metadataOffsets_.find(name);
      (kind == "noalias" ? scopeLists_.outside : scopeLists_.inside) =
          definition == NameTable::kAbsent ? node : SourceLocation{definition};
      continue;
    }
    if (kind != "fpmath") {
      annotate(annotations, kind, node);
      continue;
    }
    if (name.empty() || name != lastAccuracyName_) {
      std::vector<MetadataItem> items = readNode(node);
      if (items.empty() || items[0].type != types_.primitive(TypeKind::Float))
        fail(node, "!fpmath needs a float");
      auto ulps = std::bit_cast<float>(static_cast<uint32_t>(items[0].bits.value_or(0)));
      lastAccuracyName_ = name;
      lastAccuracy_.set(InstFlag::Allows1Ulp, ulps >= 1);
      lastAccuracy_.set(InstFlag::Allows2Ulp, ulps >= 2);
      lastAccuracy_.set(InstFlag::Allows2Point5Ulp, ulps >= 2.5f);
    }
    annotations.flags |= lastAccuracy_;
  }
  return annotations;
}

void Parser::annotate(Annotations& annotations, std::string_view kind, SourceLocation node) {
  constexpr std::pair<std::string_view, MemoryFlag> kMarkers[] = {
      {"amdgpu.noclobber", MemoryFlag::NoClobber},
      {"invariant.load", MemoryFlag::Invariant},
      {"nontemporal", MemoryFlag::NonTemporal},
      {"amdgpu.no.fine.grained.memory", MemoryFlag::NoFineGrainedMemory},
      {"amdgpu.no.remote.memory", MemoryFlag::NoRemoteMemory},
      {"amdgpu.ignore.denormal.mode", MemoryFlag::IgnoreDenormalMode},
      {"atomic.ignore.denormal.mode", MemoryFlag::IgnoreDenormalMode}};
  for (auto [name, flag] : kMarkers)
    if (kind == name)
      return annotations.memory.set(flag);

  if (kind == "llvm.loop") {
    UnrollHint hint = UnrollHint::None;
    for (const MetadataItem& item : readNode(node))
      if (auto parts = readNode(item.node); !parts.empty() && parts[0].string)
        hint = withLoopProperty(hint, *parts[0].string, parts.back().bits);
    annotations.unrollHint = hint;
  } else if (kind == "noalias.addrspace") {
    constexpr auto kPrivate = static_cast<uint64_t>(AddressSpace::Private);
    std::vector<MetadataItem> bounds = readNode(node);
    for (size_t i = 0; i + 1 < bounds.size(); i += 2)
      if (bounds[i].bits <= kPrivate && bounds[i + 1].bits > kPrivate)
        annotations.memory.set(MemoryFlag::NotPrivate);
  } else if (kind == "mmra") {
    // One tag, which is a pair of strings, or a list of them.
    auto applyTag = [&](const std::vector<MetadataItem>& tag) {
      if (tag.size() != 2 || tag[0].string != "amdgpu-synchronize-as")
        return;
      if (tag[1].string != "local" && tag[1].string != "global")
        fail(node, "\"amdgpu-synchronize-as\" takes \"local\" or \"global\"");
      annotations.memory.set(tag[1].string == "local" ? MemoryFlag::FenceLocal
                                                      : MemoryFlag::FenceGlobal);
    };
    std::vector<MetadataItem> items = readNode(node);
    applyTag(items);
    for (const MetadataItem& item : items)
      applyTag(readNode(item.node));
  }
}

} // namespace swell
