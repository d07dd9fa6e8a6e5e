#include "elf/line_reader.h"

#include "elf/dwarf.h"
#include "elf/dwarf_cursor.h"
#include "elf/elf_reader.h"
#include "support/error.h"

#include <algorithm>
#include <optional>
#include <vector>

namespace swell {
namespace {

using namespace dwarf;

/// One of DWARF 5's lists of directories or files, which describes its own fields.
std::vector<std::string_view> readPaths(Cursor& header, std::string_view strings) {
  constexpr uint64_t kPath = 1;
  constexpr std::pair<uint64_t, unsigned> kSizes[] = {
      {kData1, 1}, {kData2, 2}, {kData4, 4}, {kData8, 8}, {kData16, 16}};
  std::vector<std::pair<uint64_t, uint64_t>> fields(header.fixed());
  for (auto& [content, form] : fields) {
    content = header.number();
    form = header.number();
  }
  std::vector<std::string_view> paths;
  for (uint64_t count = header.number(); count > 0 && !fields.empty(); --count) {
    paths.emplace_back();
    for (auto [content, form] : fields) {
      std::string_view text;
      const auto* sized = std::ranges::find(kSizes, form, &std::pair<uint64_t, unsigned>::first);
      if (form == kString)
        text = header.string();
      else if (form == kLineString)
        text = Cursor(strings, header.fixed<uint32_t>()).string();
      else if (form == kUnsignedData)
        header.number();
      else
        header.take(sized == std::end(kSizes) ? UINT64_MAX : sized->second);
      if (content == kPath)
        paths.back() = text;
    }
  }
  return paths;
}

std::vector<std::string_view> readFileNames(Cursor& header, unsigned version,
                                            std::string_view strings) {
  if (version >= 5) {
    readPaths(header, strings);
    return readPaths(header, strings);
  }
  while (!header.string().empty()) {
  }
  // Before DWARF 5, files count from 1. Each has a directory, a time and a size.
  std::vector<std::string_view> names(1);
  for (std::string_view name = header.string(); !name.empty(); name = header.string()) {
    names.push_back(name);
    for (unsigned i = 0; i < 3; ++i)
      header.number();
  }
  return names;
}

struct Row {
  uint64_t address = 0;
  uint64_t file = 1;
  uint64_t line = 1;
  uint64_t column = 0;
};

/// Runs a unit's program and fills in the places of the addresses that its rows cover. Returns the
/// names of its files.
std::vector<std::string_view> searchUnit(Cursor unit, std::string_view strings,
                                         std::span<const uint64_t> addresses,
                                         std::span<SourcePlace> places) {
  auto version = unit.fixed<uint16_t>();
  unit.take(version >= 5 ? 2 : 0); // The sizes of an address and a segment.
  Cursor header(unit.take(unit.fixed<uint32_t>()));
  uint64_t step = header.fixed();
  header.take(version >= 4 ? 2 : 1);     // Operations in an instruction, and the default is_stmt.
  int lineBase = header.fixed<int8_t>(); // NOLINT(bugprone-signed-char-misuse): it is a number.
  int lineRange = std::max<int>(header.fixed(), 1);
  int firstSpecial = header.fixed();
  std::string_view operandCounts = header.take(firstSpecial - 1);
  std::vector<std::string_view> files = readFileNames(header, version, strings);

  Row row;
  std::optional<Row> last;
  while (!unit.empty()) {
    int opcode = unit.fixed();
    bool endsSequence = false;
    if (opcode >= firstSpecial) {
      row.address += step * ((opcode - firstSpecial) / lineRange);
      row.line += lineBase + (opcode - firstSpecial) % lineRange;
    } else if (opcode == kExtended) {
      Cursor extended(unit.take(unit.number()));
      uint8_t kind = extended.fixed();
      endsSequence = kind == kEndSequence;
      if (kind == kSetAddress)
        row.address = extended.fixed<uint64_t>();
    } else if (opcode == kAdvanceAddress) {
      row.address += step * unit.number();
    } else if (opcode == kAdvanceAddressByConstant) {
      row.address += step * ((UINT8_MAX - firstSpecial) / lineRange);
    } else if (opcode == kAdvanceAddressFixed) {
      row.address += unit.fixed<uint16_t>();
    } else if (opcode == kAdvanceLine) {
      row.line += unit.number(true);
    } else if (opcode == kSetFile || opcode == kSetColumn) {
      (opcode == kSetFile ? row.file : row.column) = unit.number();
    } else {
      for (uint8_t count = operandCounts[opcode - 1]; count > 0; --count)
        unit.number();
    }
    if (opcode < firstSpecial && opcode != kCopy && !endsSequence)
      continue;
    if (last && last->line != 0 && last->file < files.size()) {
      for (auto address = std::ranges::lower_bound(addresses, last->address);
           address != addresses.end() && *address < row.address; ++address)
        if (SourcePlace& place = places[address - addresses.begin()]; place.line == 0)
          place = {std::string(files[last->file]), static_cast<uint32_t>(last->line),
                   static_cast<uint32_t>(last->column)};
    }
    last = endsSequence ? std::nullopt : std::optional(row);
    if (endsSequence)
      row = {};
  }
  return files;
}

} // namespace

LineReader::LineReader(std::span<const uint8_t> elf) {
  const std::pair<std::string_view, std::string*> wanted[] = {
      {".debug_line", &lines_},
      {".debug_line_str", &strings_},
      {".debug_info", &entries_.info},
      {".debug_abbrev", &entries_.abbreviations},
      {".debug_addr", &entries_.addresses},
      {".debug_ranges", &entries_.ranges},
      {".debug_rnglists", &entries_.rangeLists}};
  try {
    for (const ElfSection& section : readSections(elf))
      for (const auto& [name, contents] : wanted)
        if (section.name == name && !section.compressed)
          contents->assign(section.contents.begin(), section.contents.end());
  } catch (const Error&) {
    lines_.clear();
  }
}

std::vector<SourcePlace> LineReader::findAll(std::span<const uint64_t> addresses) const {
  std::vector<SourcePlace> places(addresses.size());
  try {
    for (Cursor units(lines_); !units.empty();)
      searchUnit(Cursor(units.take(units.fixed<uint32_t>())), strings_, addresses, places);
  } catch (const Error&) {
    return places;
  }
  return places;
}

std::vector<SourcePlace> LineReader::findCalls(uint64_t address) const {
  std::vector<SourcePlace> places;
  try {
    const InlinedCalls found = findInlinedCalls(entries_, address);
    if (found.calls.empty())
      return {};
    Cursor units(lines_, found.lineProgram);
    const auto files = searchUnit(Cursor(units.take(units.fixed<uint32_t>())), strings_, {}, {});
    for (auto call = found.calls.rbegin(); call != found.calls.rend(); ++call)
      if (call->line != 0 && call->file < files.size())
        places.push_back({std::string(files[call->file]), call->line, call->column});
  } catch (const Error&) {
    return {};
  }
  return places;
}

} // namespace swell
