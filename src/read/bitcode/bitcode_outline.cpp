#include "read/bitcode/bitcode_outline.h"

#include "read/bitcode/bitcode_file.h"

#include <algorithm>

namespace swell::bitcode {
namespace {

struct OutlineLine {
  uint32_t place;
  uint32_t block;
  uint32_t position; ///< In its block, from 1.
  std::string text;
};

/// A function type's record is [variadic, result, parameters...].
Fields functionType(const File& file, uint64_t id) {
  return file.fieldsOf(entryOf(file.types, id, "a type").record);
}

/// Values are counted only to find which function a call names.
template <class Visit>
void forEachInstruction(File& file, const GlobalEntry& function, Visit visit) {
  constexpr uint32_t kVoidType = 2;
  size_t operandCount = file.stream.operandCount;
  size_t constantCount = file.constants.size();
  size_t localCount = functionType(file, file.fieldsOf(function.record)[2]).size() - 2;
  OutlineLine line{};
  BlockReader reader(file.stream, file.bodies[function.body]);
  for (BlockReader::Entry entry{}; (entry = reader.next()) != BlockReader::Entry::End;) {
    if (entry == BlockReader::Entry::Block && reader.block.id == kConstantsBlock)
      file.readConstants(reader.block);
    uint32_t code = reader.record.code;
    if (entry == BlockReader::Entry::Block || !isInstruction(code))
      continue;
    line.place = reader.record.place;
    line.text = instructionName(code);
    ++line.position;
    bool hasResult = !endsBlock(code) && code != kStore && code != kAtomicStore && code != kFence;
    if (code == kCall) {
      Fields fields = reader.fields();
      fields.takeMany(fields[1] & kCallHasFastMath ? 3 : 2);
      hasResult =
          entryOf(file.types, functionType(file, fields[0])[1], "a type").record.code != kVoidType;
      uint32_t callee = file.globals.size() + file.constants.size() + localCount - fields[1];
      if (callee < file.globals.size())
        line.text += fmt::format(" @{}", file.globals[callee].name);
    }
    localCount += hasResult;
    visit(line);
    if (endsBlock(code))
      line = {.block = line.block + 1};
  }
  file.stream.operandCount = operandCount;
  file.constants.resize(constantCount);
}

std::string printableName(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
  return text;
}

} // namespace

std::string describePlace(std::string_view bytes, uint32_t place) {
  std::string global;
  std::string instruction;
  try {
    File file(bytes);
    for (const GlobalEntry& entry : file.globals) {
      bool isInBody = entry.body != kNone && place > entry.place &&
                      place < placeOfBit(file.bodies[entry.body].end);
      if (place == entry.place || isInBody)
        global = fmt::format("@{}", entry.name);
      if (isInBody)
        forEachInstruction(file, entry, [&](const OutlineLine& line) {
          if (line.place == place)
            instruction = fmt::format(", block {}, instruction {}{}{}", line.block + 1,
                                      line.position, line.text.empty() ? "" : ": ", line.text);
        });
    }
  } catch (const Error&) { // The damage is what is being described.
  }
  return printableName(global + instruction);
}

void outline(InputListing& listing, std::string_view bytes, uint32_t base,
             std::span<const uint32_t> wanted) {
  File file(bytes);
  for (bool hasBody : {false, true}) {
    for (const GlobalEntry& global : file.globals) {
      if ((global.body != kNone) != hasBody ||
          !std::ranges::binary_search(wanted, base + global.place))
        continue;
      listing.add(base + global.place,
                  printableName(fmt::format("{}@{}{}", hasBody ? "define " : "", global.name,
                                            hasBody ? " {" : "")));
      if (!hasBody)
        continue;
      forEachInstruction(file, global, [&](const OutlineLine& line) {
        if (line.position == 1 && line.block > 0)
          listing.add(base + line.place, fmt::format("block{}:", line.block + 1));
        listing.add(base + line.place, printableName("  " + line.text));
      });
      listing.add(base + placeOfBit(file.bodies[global.body].end) - 1, "}");
    }
  }
}

} // namespace swell::bitcode
