// Sections 2.17 and 7.5 of DWARF 5. Entries come parent first, so the calls that cover an address
// are met from the outermost in.
#include "elf/inlined_calls.h"

#include "elf/dwarf.h"
#include "elf/dwarf_cursor.h"

#include <algorithm>
#include <array>
#include <unordered_map>

namespace swell {
namespace {

using namespace dwarf;

constexpr uint64_t kImplicitConstantForm = 0x21;
constexpr uint64_t kRangeListIndexForm = 0x23;
/// Producers use a few dozen at most. With no limit, empty fields could make the search quadratic.
constexpr size_t kMostEntryFields = 128;

/// How each form of DWARF 5 is stored, by its number: a digit for so many bytes, `x` for 16, `u` or
/// `s` for LEB128, `z` for a string, and `A` to `D` or `U` for a block after its length.
constexpr std::string_view kFormStorage = "?8?BD248zUA11s4u41248u?4U0uu44x480uu812341234";

bool isAddressIndex(uint64_t form) {
  return form == 0x1b || (form >= 0x29 && form <= 0x2c);
}

uint64_t readField(Cursor& cursor, uint64_t form) {
  const auto integer = [&](size_t size) {
    uint64_t value = 0;
    std::memcpy(&value, cursor.take(size).data(), size);
    return value;
  };
  const char storage = form < kFormStorage.size() ? kFormStorage[form] : '?';
  if (storage >= '0' && storage <= '8')
    return integer(storage - '0');
  if (storage == 'u' || storage == 's')
    return cursor.number(storage == 's');
  if (storage == '?')
    fail("the debug information has an unknown form");
  if (storage == 'z')
    cursor.string();
  else
    cursor.take(storage == 'x'   ? 16
                : storage == 'U' ? cursor.number()
                                 : integer(storage - 'A' + 1));
  return 0;
}

struct EntryField {
  uint64_t attribute = 0;
  uint64_t form = 0;
  uint64_t value = 0;
};

struct DebugEntry {
  uint64_t tag = 0;
  std::vector<EntryField> fields;

  const EntryField* find(Attribute attribute) const {
    const auto field = std::ranges::find(fields, uint64_t{attribute}, &EntryField::attribute);
    return field != fields.end() ? &*field : nullptr;
  }
  uint64_t operator[](Attribute attribute) const {
    const EntryField* field = find(attribute);
    return field != nullptr ? field->value : 0;
  }
};

/// An abbreviation is an entry whose values are yet to be read.
std::unordered_map<uint64_t, DebugEntry> readAbbreviations(Cursor cursor) {
  std::unordered_map<uint64_t, DebugEntry> entries;
  while (const uint64_t code = cursor.number()) {
    DebugEntry& entry = entries[code] = {cursor.number(), {}};
    cursor.take(1); // Whether it has children.
    while (true) {
      EntryField field{cursor.number(), cursor.number()};
      if (field.attribute == 0)
        break;
      if (field.form == kImplicitConstantForm)
        field.value = cursor.number(true);
      if (entry.fields.size() == kMostEntryFields)
        fail("an entry of the debug information has too many attributes");
      entry.fields.push_back(field);
    }
  }
  return entries;
}

class UnitSearch {
public:
  UnitSearch(const DebugEntries& sections, uint64_t address)
      : sections_(sections), address_(address) {}

  InlinedCalls run(Cursor unit) {
    version_ = unit.fixed<uint16_t>();
    unit.take(version_ >= 5 ? 2 : 0); // The unit's type, and the size of an address.
    auto entries = readAbbreviations(Cursor(sections_.abbreviations, unit.fixed<uint32_t>()));
    unit.take(version_ >= 5 ? 0 : 1);
    InlinedCalls found;
    while (!unit.empty()) {
      const uint64_t code = unit.number();
      if (code == 0)
        continue;
      const auto abbreviation = entries.find(code);
      if (abbreviation == entries.end())
        fail("the debug information has an unknown abbreviation");
      DebugEntry& entry = abbreviation->second;
      for (EntryField& field : entry.fields)
        if (field.form != kImplicitConstantForm)
          field.value = readField(unit, field.form);
      if (entry.tag == kCompileUnitTag) {
        unit_ = entry;
        found.lineProgram = entry[kLineProgram];
        if (!covers(entry))
          break;
      } else if (entry.tag == kInlinedCallTag && covers(entry)) {
        found.calls.push_back({entry[kCallFile], static_cast<uint32_t>(entry[kCallLine]),
                               static_cast<uint32_t>(entry[kCallColumn])});
      }
    }
    return found;
  }

private:
  uint64_t addressAt(uint64_t index) const {
    return Cursor(sections_.addresses, unit_[kAddressBase] + 8 * index).fixed<uint64_t>();
  }

  uint64_t addressOf(const EntryField* field) const {
    if (field == nullptr)
      return 0;
    return isAddressIndex(field->form) ? addressAt(field->value) : field->value;
  }

  bool holds(uint64_t start, uint64_t size) const { return address_ - start < size; }

  bool covers(const DebugEntry& entry) const {
    if (const EntryField* ranges = entry.find(kAddressRanges))
      return version_ >= 5 ? listCovers(*ranges) : pairsCover(ranges->value);
    const uint64_t low = addressOf(entry.find(kLowAddress));
    const EntryField* high = entry.find(kHighAddress);
    if (high == nullptr)
      return false;
    const bool isAddress = high->form == kAddress || isAddressIndex(high->form);
    return holds(low, isAddress ? addressOf(high) - low : high->value);
  }

  bool pairsCover(uint64_t offset) const {
    uint64_t base = addressOf(unit_.find(kLowAddress));
    for (Cursor list(sections_.ranges, offset);;) {
      const auto [start, end] = list.fixed<std::array<uint64_t, 2>>();
      if (start == UINT64_MAX)
        base = end;
      else if ((start | end) == 0 || holds(base + start, end - start))
        return (start | end) != 0;
    }
  }

  bool listCovers(const EntryField& field) const {
    enum : uint8_t {
      kLast,
      kBaseIndex,
      kIndexPair,
      kIndexAndSize,
      kOffsets,
      kBase,
      kPair,
      kStartAndSize
    };
    uint64_t offset = field.value;
    if (const uint64_t table = unit_[kRangeListBase]; field.form == kRangeListIndexForm)
      offset = table + Cursor(sections_.rangeLists, table + 4 * field.value).fixed<uint32_t>();
    uint64_t base = addressOf(unit_.find(kLowAddress));
    Cursor list(sections_.rangeLists, offset);
    for (uint8_t kind = list.fixed(); kind != kLast; kind = list.fixed()) {
      const auto address = [&] {
        if (kind == kOffsets)
          return base + list.number();
        return kind < kOffsets ? addressAt(list.number()) : list.fixed<uint64_t>();
      };
      const uint64_t start = address();
      if (kind == kBaseIndex || kind == kBase)
        base = start;
      else if (holds(start, kind == kIndexAndSize || kind == kStartAndSize ? list.number()
                                                                           : address() - start))
        return true;
    }
    return false;
  }

  const DebugEntries& sections_;
  uint64_t address_;
  unsigned version_ = 0;
  DebugEntry unit_;
};

} // namespace

InlinedCalls findInlinedCalls(const DebugEntries& sections, uint64_t address) {
  for (Cursor units(sections.info); !units.empty();) {
    InlinedCalls found =
        UnitSearch(sections, address).run(Cursor(units.take(units.fixed<uint32_t>())));
    if (!found.calls.empty())
      return found;
  }
  return {};
}

} // namespace swell
