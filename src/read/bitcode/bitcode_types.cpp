// Bitcode's types, calling conventions and attributes.
#include "read/bitcode/bitcode_unit.h"
#include "read/ir_types.h"

#include <algorithm>
#include <utility>

namespace swell::bitcode {
namespace {

enum TypeCode : uint8_t {
  kEntryCount = 1,
  kOpaque = 6,
  kInteger = 7,
  kTypedPointer = 8,
  kArray = 11,
  kVector = 12,
  kLiteralStruct = 18,
  kStructName = 19,
  kNamedStruct = 20,
  kFunctionType = 21,
  kPointer = 25,
  kTargetType = 26,
  kByte = 27,
};

struct Primitive {
  uint32_t code;
  TypeEntry::Kind kind;
  std::string_view text;
};
constexpr Primitive kPrimitives[] = {
    {2, TypeEntry::Void, "void"},          {3, TypeEntry::Float, "float"},
    {4, TypeEntry::Double, "double"},      {5, TypeEntry::Other, "label"},
    {10, TypeEntry::Half, "half"},         {13, TypeEntry::Other, "x86_fp80"},
    {14, TypeEntry::Other, "fp128"},       {15, TypeEntry::Other, "ppc_fp128"},
    {16, TypeEntry::Metadata, "metadata"}, {17, TypeEntry::Other, "x86_mmx"},
    {22, TypeEntry::Other, "token"},       {23, TypeEntry::BFloat, "bfloat"},
    {24, TypeEntry::Other, "x86_amx"},     {kTargetType, TypeEntry::Other, "target"}};

struct Spelling {
  uint64_t code;
  std::string_view text;
};

constexpr Spelling kConventions[] = {{8, "fastcc"},
                                     {9, "coldcc"},
                                     {75, "spir_func"},
                                     {76, "spir_kernel"},
                                     {87, "amdgpu_vs"},
                                     {88, "amdgpu_gs"},
                                     {89, "amdgpu_ps"},
                                     {90, "amdgpu_cs"},
                                     {91, "amdgpu_kernel"},
                                     {93, "amdgpu_hs"},
                                     {95, "amdgpu_ls"},
                                     {96, "amdgpu_es"},
                                     {100, "amdgpu_gfx"},
                                     {104, "amdgpu_cs_chain"},
                                     {105, "amdgpu_cs_chain_preserve"},
                                     {124, "amdgpu_gfx_whole_wave"}};

enum AttributeForm : uint8_t {
  kFlag = 0,
  kWithNumber = 1,
  kKey = 3,
  kKeyAndValue = 4,
  kWithoutType = 5,
  kWithType = 6,
  kWithRange = 7,
  kWithRanges = 8,
};

std::string_view spellingOf(std::span<const Spelling> table, uint64_t code) {
  auto row = std::ranges::find(table, code, &Spelling::code);
  return row == table.end() ? "" : row->text;
}

/// Two bits for each of the general output and input modes, and then of those for f32.
std::string spellDenormalModes(uint64_t bits) {
  constexpr std::string_view kModes[] = {"ieee", "preservesign", "positivezero", "dynamic"};
  if (bits > UINT8_MAX)
    failDamaged("a denormal mode is too large");
  return fmt::format("({}|{}, float: {}|{})", kModes[bits & 3], kModes[bits >> 2 & 3],
                     kModes[bits >> 4 & 3], kModes[bits >> 6]);
}

} // namespace

void Unit::readTypes(const BlockPlace& place) {
  std::string name;
  for (BlockReader reader(stream_, place); reader.nextRecord(operands_);) {
    if (reader.record.code == kStructName)
      name = fieldsOf(reader.record).takeText();
    else if (reader.record.code != kEntryCount)
      typeIds_.push_back(addType(readType(reader.record, name)));
  }
}

TypeEntry Unit::readType(const Record& record, std::string& name) {
  Fields fields = fieldsOf(record);
  TypeEntry type;
  switch (record.code) {
  case kInteger:
    return {TypeEntry::Integer, fmt::format("i{}", fields[0]), fields[0]};
  case kByte:
    return {TypeEntry::Integer, fmt::format("b{}", fields[0]), fields[0]};
  case kTypedPointer:
    return *pointerType(fields.orZero(1));
  case kPointer:
    return *pointerType(fields[0]);
  case kArray:
    return {TypeEntry::Array, {}, fields[0], {typeAt(fields[1])}};
  case kVector:
    if (fields.orZero(2))
      return {TypeEntry::Other, "<vscale x 1 x i8>"};
    return {TypeEntry::Vector, {}, fields[0], {typeAt(fields[1])}};
  case kOpaque:
  case kNamedStruct:
    type.isNamed = true;
    type.isOpaque = record.code == kOpaque;
    type.text = name.empty() ? fmt::format("unnamed {}", typeIds_.size()) : std::exchange(name, {});
    [[fallthrough]];
  case kLiteralStruct:
    type.kind = TypeEntry::Struct;
    type.isPacked = fields.take() != 0;
    break;
  case kFunctionType:
    type.kind = TypeEntry::Function;
    type.isVariadic = fields.take() != 0;
    type.parts.push_back(typeAt(fields.take()));
    break;
  default: {
    const auto* row = std::ranges::find(kPrimitives, record.code, &Primitive::code);
    if (row == std::end(kPrimitives))
      failUnknown("kind of type", record.code);
    name.clear();
    return {row->kind, std::string(row->text)};
  }
  }
  while (!fields.empty())
    type.parts.push_back(typeAt(fields.take()));
  return type;
}

TypeEntry* Unit::addType(TypeEntry type) {
  for (const TypeEntry* part : type.parts)
    type.depth = std::max(type.depth, part->depth + 1);
  if (type.depth > kMaxNesting)
    fail("a type is nested too deeply");
  if (type.kind == TypeEntry::Vector && type.parts[0]->parts.empty() && !type.parts[0]->isNamed)
    type.text = fmt::format("<{} x {}>", type.count, type.parts[0]->text);
  return &types_.emplace_back(std::move(type));
}

TypeEntry* Unit::functionTypeAt(uint64_t id) {
  TypeEntry* type = typeAt(id);
  if (type->kind != TypeEntry::Function)
    failDamaged("a function has some other type");
  return type;
}

TypeEntry* Unit::pointerType(uint64_t space) {
  if (space > UINT16_MAX)
    fail("expected an address space up to 65535, not {}", space);
  pointerTypes_.resize(std::max<size_t>(pointerTypes_.size(), space + 1));
  if (!pointerTypes_[space])
    pointerTypes_[space] = addType(
        {TypeEntry::Pointer, space == 0 ? "ptr" : fmt::format("ptr addrspace({})", space), space});
  return pointerTypes_[space];
}

TypeEntry* Unit::withElement(const TypeEntry* shape, TypeEntry* element) {
  if (shape->kind != TypeEntry::Vector)
    return element;
  return addType({TypeEntry::Vector, {}, shape->count, {element}});
}

void Unit::putType(TypeEntry* type) {
  if (out_.size() - pieceBegin_ > maxText_) [[unlikely]]
    fail("a global's types and constants are too large when written out");
  if (type->isNamed) {
    if (!std::exchange(type->isNeeded, true))
      pendingTypes_.push_back(type);
    out_.putTypeName(type->text);
  } else if (!type->text.empty()) {
    out_.put(type->text);
  } else if (type->kind == TypeEntry::Struct) {
    putMembers(*type);
  } else if (type->kind == TypeEntry::Function) {
    putType(type->parts[0]);
    out_.put(" (");
    for (size_t i = 1; i < type->parts.size(); ++i) {
      putType(type->parts[i]);
      out_.put(i + 1 < type->parts.size() || type->isVariadic ? ", " : "");
    }
    out_.put(type->isVariadic ? "...)" : ")");
  } else {
    bool isArray = type->kind == TypeEntry::Array;
    out_.put(isArray ? '[' : '<', type->count, " x ");
    putType(type->parts[0]);
    out_.put(isArray ? ']' : '>');
  }
}

void Unit::putMembers(const TypeEntry& structure) {
  out_.put(structure.isPacked ? "<{" : "{");
  for (size_t i = 0; i < structure.parts.size(); ++i) {
    out_.put(i == 0 ? " " : ", ");
    putType(structure.parts[i]);
  }
  out_.put(structure.isPacked ? " }>" : " }");
}

void Unit::writeTypeDefinition(TypeEntry* type) {
  out_.beginPiece(TextPart::Types, type->depth);
  out_.putTypeName(type->text);
  out_.put(" = type ");
  if (type->isOpaque)
    out_.put("opaque");
  else
    putMembers(*type);
  out_.put('\n');
}

void Unit::putConvention(uint64_t convention) {
  if (std::string_view name = spellingOf(kConventions, convention); !name.empty())
    out_.put(' ', name);
  else if (convention != 0)
    out_.put(" cc ", convention);
}

/// An alignment is stored as one more than its logarithm, or 0 for none.
void Unit::putAlignment(std::string_view separator, uint64_t encoded) {
  if (encoded > 64)
    failDamaged("an alignment is too large");
  if (encoded != 0)
    out_.put(separator, "align ", uint64_t{1} << (encoded - 1));
}

void Unit::putAddressSpace(std::string_view separator, uint64_t space) {
  if (space != 0)
    out_.put(separator, "addrspace(", space, ')');
}

/// `list` counts from 1, with 0 for none. A group's record is [id, slot, attributes...].
void Unit::putAttributes(uint64_t list, uint32_t slot) {
  if (list == 0)
    return;
  for (Fields ids = fieldsOf(entryOf(attributeLists_, list - 1, "an attribute list"));
       !ids.empty();) {
    uint64_t id = ids.take();
    AttributeGroup& group = entryOf(groups_, id, "an attribute group");
    if (static_cast<uint32_t>(fieldsOf(group.record)[1]) != slot)
      continue;
    if (slot != kFunctionSlot) {
      putAttributeGroup(group.record);
      continue;
    }
    if (group.linkedNumber == kNone) {
      group.linkedNumber = out_.newGroup();
      pendingGroups_.push_back(id);
    }
    out_.put(" #", group.linkedNumber);
  }
}

void Unit::putAttributeGroup(const Record& record) {
  Fields fields = fieldsOf(record);
  bool isOfFunction = static_cast<uint32_t>(fields.takeMany(2)[1]) == kFunctionSlot;
  // LLVM reads no group that is empty.
  out_.put(isOfFunction ? " nounwind" : "");
  while (!fields.empty()) {
    uint64_t form = fields.take();
    if (form == kKey || form == kKeyAndValue) {
      out_.put(' ', Quoted{fields.takeTerminatedText()});
      if (form == kKeyAndValue)
        out_.put('=', Quoted{fields.takeTerminatedText()});
      continue;
    }
    uint64_t kind = fields.take();
    std::string_view name = attributeKeyword(kind);
    if (name.empty())
      failUnknown("attribute", kind);
    // llc needs `convergent`, if it reads the text from a MIR file.
    if (treatmentOf(name, false) == Treatment::Ignored && name != "convergent")
      name = {};
    out_.put(name.empty() ? "" : " ", name);
    if (form == kWithNumber) {
      if (uint64_t number = fields.take(); name == "denormal_fpenv")
        out_.put(spellDenormalModes(number));
      else if (!name.empty())
        out_.put(' ', number);
    } else if (form == kWithType) {
      if (TypeEntry* type = typeAt(fields.take()); !name.empty()) {
        out_.put('(');
        putType(type);
        out_.put(')');
      }
    } else if (form == kWithRange || form == kWithRanges) {
      uint64_t count = form == kWithRanges ? fields.take() : 1;
      uint64_t bits = fields.take();
      for (; count > 0; --count)
        fields.skipRange(bits);
    } else if (form != kFlag && form != kWithoutType) {
      failUnknown("form of attribute", form);
    }
  }
}

} // namespace swell::bitcode
