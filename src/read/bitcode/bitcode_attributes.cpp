// Bitcode's attributes. A list is the ids of groups, and a group is [id, slot, attributes...].
#include "read/bitcode/bitcode_unit.h"

#include <algorithm>
#include <utility>

namespace swell::bitcode {
namespace {

constexpr uint32_t kFunctionSlot = UINT32_MAX;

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

/// Two bits for each of the general output and input modes, and then of those for f32.
std::string spellDenormalModes(uint64_t bits) {
  constexpr std::string_view kModes[] = {"ieee", "preservesign", "positivezero", "dynamic"};
  if (bits > UINT8_MAX)
    failDamaged("a denormal mode is too large");
  return fmt::format("{}|{}, float: {}|{}", kModes[bits & 3], kModes[bits >> 2 & 3],
                     kModes[bits >> 4 & 3], kModes[bits >> 6]);
}

} // namespace

/// A string's key is put in `key`.
BitcodeUnit::RawAttribute BitcodeUnit::takeAttribute(Fields& fields, std::string& key) {
  RawAttribute attribute;
  uint64_t form = fields.take();
  if (form == kKey || form == kKeyAndValue) {
    std::span<const uint64_t> characters = fields.takeTerminated();
    key.resize(characters.size());
    std::ranges::copy(characters, key.data());
    return {true, key, form == kKey ? std::span<const uint64_t>() : fields.takeTerminated()};
  }
  uint64_t kind = fields.take();
  attribute.key = attributeKeyword(kind);
  if (attribute.key.empty())
    file_.failUnknown("attribute", kind);
  if (form == kWithNumber) {
    attribute.number = fields.take();
  } else if (form == kWithType) {
    attribute.type = fields.take();
  } else if (form == kWithRange || form == kWithRanges) {
    uint64_t count = form == kWithRanges ? fields.take() : 1;
    uint64_t bits = fields.take();
    for (; count > 0; --count)
      fields.skipRange(bits);
  } else if (form != kFlag && form != kWithoutType) {
    file_.failUnknown("form of attribute", form);
  }
  return attribute;
}

/// They have no locations, so an error is placed where the set is used.
AttributeSet& BitcodeUnit::readFunctionGroup(uint64_t id) {
  if (functionGroups_[id])
    return *functionGroups_[id];
  AttributeSet& set = attributeSets_.emplace_back();
  Fields fields = fieldsOf(file_.attributeGroups[id]);
  std::string key;
  for (fields.takeMany(2); !fields.empty();) {
    RawAttribute raw = takeAttribute(fields, key);
    Treatment treatment = treatmentOf(raw.key, raw.isQuoted);
    if (treatment == Treatment::Ignored)
      continue;
    set.attributes.push_back({keep(raw.key),
                              raw.number && raw.key == "denormal_fpenv"
                                  ? keep(spellDenormalModes(*raw.number))
                                  : keep(raw.text),
                              {},
                              treatment == Treatment::Refused});
  }
  return *(functionGroups_[id] = &set);
}

AttributeSet& BitcodeUnit::functionAttributesOf(uint64_t list) {
  if (list == 0)
    return attributeSets_.front();
  AttributeSet*& known = entryOf(attributeLists_, list - 1, "an attribute list").function;
  if (known)
    return *known;
  for (uint64_t id : fieldsOf(file_.attributeLists[list - 1]).takeRest()) {
    Fields group = fieldsOf(entryOf(file_.attributeGroups, id, "an attribute group"));
    if (static_cast<uint32_t>(group[1]) == kFunctionSlot &&
        std::exchange(known, &readFunctionGroup(id)))
      failDamaged("a function has two groups of attributes");
  }
  return *(known = known ? known : &attributeSets_.front());
}

std::span<const std::pair<uint32_t, ParameterAttributes>>
BitcodeUnit::parameterAttributesOf(uint64_t list) {
  if (list == 0)
    return {};
  AttributeList& known = entryOf(attributeLists_, list - 1, "an attribute list");
  if (std::exchange(known.hasReadParameters, true))
    return known.parameters;
  std::string key;
  for (uint64_t id : fieldsOf(file_.attributeLists[list - 1]).takeRest()) {
    Fields fields = fieldsOf(entryOf(file_.attributeGroups, id, "an attribute group"));
    auto slot = static_cast<uint32_t>(fields.takeMany(2)[1]);
    ParameterAttributes attributes;
    bool changesAnything = false;
    while (slot != kFunctionSlot && !fields.empty()) {
      RawAttribute raw = takeAttribute(fields, key);
      Treatment treatment = treatmentOf(raw.key, raw.isQuoted);
      if (treatment == Treatment::Refused)
        refuseAttribute({raw.key});
      if (treatment == Treatment::Ignored || raw.isQuoted)
        continue;
      changesAnything = true;
      if (raw.key == "align")
        attributes.alignLog2 = alignmentLog2(raw.number.value_or(0), {});
      if (raw.key == "byval" || raw.key == "byref")
        attributes.pointee = typeAt(raw.type.value_or(UINT64_MAX));
      for (auto [keyword, flag] : kParameterFlags)
        attributes.*flag |= raw.key == keyword;
    }
    if (changesAnything)
      known.parameters.emplace_back(slot, attributes);
  }
  return known.parameters;
}

} // namespace swell::bitcode
