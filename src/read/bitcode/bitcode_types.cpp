// Bitcode's types and calling conventions.
#include "read/bitcode/bitcode_unit.h"

#include <algorithm>

namespace swell::bitcode {
namespace {

enum TypeCode : uint8_t {
  kOpaque = 6,
  kInteger = 7,
  kTypedPointer = 8,
  kArray = 11,
  kVector = 12,
  kLiteralStruct = 18,
  kNamedStruct = 20,
  kFunctionType = 21,
  kPointer = 25,
  kByte = 27,
};

template <class Meaning, size_t Count>
const Meaning* findCode(const std::pair<uint32_t, Meaning> (&table)[Count], uint64_t code) {
  const auto* row = std::ranges::find(table, code, &std::pair<uint32_t, Meaning>::first);
  return row == std::end(table) ? nullptr : &row->second;
}

constexpr std::pair<uint32_t, TypeKind> kPrimitives[] = {
    {2, TypeKind::Void},  {3, TypeKind::Float},     {4, TypeKind::Double}, {5, TypeKind::Label},
    {10, TypeKind::Half}, {16, TypeKind::Metadata}, {22, TypeKind::Token}, {23, TypeKind::BFloat}};
constexpr std::pair<uint32_t, std::string_view> kRefusedTypes[] = {
    {kVector, "vscale"}, {13, "x86_fp80"}, {14, "fp128"}, {15, "ppc_fp128"},
    {17, "x86_mmx"},     {24, "x86_amx"},  {26, "target"}};

constexpr std::pair<uint32_t, CallingConvention> kConventions[] = {
    {0, CallingConvention::C},         {8, CallingConvention::C},
    {9, CallingConvention::C},         {76, CallingConvention::Kernel},
    {87, CallingConvention::Vertex},   {88, CallingConvention::Geometry},
    {89, CallingConvention::Pixel},    {90, CallingConvention::Compute},
    {91, CallingConvention::Kernel},   {93, CallingConvention::Hull},
    {95, CallingConvention::Local},    {96, CallingConvention::Export},
    {100, CallingConvention::Graphics}};
constexpr std::pair<uint32_t, std::string_view> kRefusedConventions[] = {
    {75, "spir_func"},
    {104, "amdgpu_cs_chain"},
    {105, "amdgpu_cs_chain_preserve"},
    {124, "amdgpu_gfx_whole_wave"}};

} // namespace

const IrType* BitcodeUnit::makeType(uint64_t id, unsigned depth) {
  const IrType*& made = entryOf(types_, id, "a type");
  if (made)
    return made;
  if (depth > kMaxNesting)
    fail("this type contains itself, or is nested too deeply");
  TypeTable& table = linker_.types;
  const auto& [record, name] = file_.types[id];
  Fields fields = fieldsOf(record);
  SmallVector<const IrType*> parts;
  auto takeParts = [&] {
    bool flag = fields.take() != 0;
    while (!fields.empty())
      parts.push_back(makeType(fields.take(), depth + 1));
    return flag;
  };
  switch (record.code) {
  case kInteger:
    return made = table.integer(fields[0]);
  case kByte:
    return made = table.byte(fields[0]);
  case kTypedPointer:
    return made = table.pointer(checkAddressSpace(fields.orZero(1), {}));
  case kPointer:
    return made = table.pointer(checkAddressSpace(fields[0], {}));
  case kArray:
    return made = table.array(fields[0], makeType(fields[1], depth + 1));
  case kVector:
    if (fields.orZero(2) != 0)
      break;
    return made = table.vector(fields[0], makeType(fields[1], depth + 1));
  case kLiteralStruct: {
    bool isPacked = takeParts();
    return made = table.structure(parts, isPacked);
  }
  case kOpaque:
  case kNamedStruct: {
    bool isPacked = takeParts();
    IrType* structure = table.addNamedStructure(name.count > 0 ? keep(fieldsOf(name).takeRest())
                                                               : keep(std::to_string(id)));
    if (record.code == kNamedStruct)
      table.setBody(*structure, parts, isPacked);
    return made = structure;
  }
  case kFunctionType: {
    bool isVariadic = takeParts();
    const IrType* result = entryOf(parts, 0, "a type");
    return made = table.function(result, std::span(parts).subspan(1), isVariadic);
  }
  default:
    if (const TypeKind* kind = findCode(kPrimitives, record.code))
      return made = table.primitive(*kind);
  }
  if (const std::string_view* refused = findCode(kRefusedTypes, record.code))
    fail("expected a type that swell supports, not '{}'", *refused);
  file_.failUnknown("kind of type", record.code);
}

const IrType* BitcodeUnit::functionTypeAt(uint64_t id) {
  const IrType* type = typeAt(id);
  if (!type->is(TypeKind::Function))
    failDamaged("a function has some other type");
  return type;
}

CallingConvention BitcodeUnit::conventionOf(uint64_t code) {
  if (const CallingConvention* known = findCode(kConventions, code))
    return *known;
  const std::string_view* name = findCode(kRefusedConventions, code);
  refuseConvention(name ? std::string(*name) : fmt::format("cc {}", code), {});
}

bool BitcodeUnit::isEntryConvention(uint64_t code) {
  const CallingConvention* known = findCode(kConventions, code);
  return known && *known >= CallingConvention::Kernel;
}

} // namespace swell::bitcode
