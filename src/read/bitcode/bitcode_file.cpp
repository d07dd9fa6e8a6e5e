#include "read/bitcode/bitcode_file.h"

#include "read/link.h"

#include <algorithm>
#include <utility>

namespace swell {
namespace {

constexpr std::string_view kMagic = "BC\xc0\xde";
constexpr std::string_view kWrapperMagic = "\xde\xc0\x17\x0b";

} // namespace

bool isBitcode(std::string_view contents) {
  return contents.starts_with(kMagic) || contents.starts_with(kWrapperMagic);
}

namespace bitcode {
namespace {

enum ModuleCode : uint8_t {
  kVersion = 1,
  kTriple = 2,
  kDataLayout = 3,
  kAssembly = 4,
  kSectionName = 5,
  kLastModuleCode = 20, ///< The properties of assembly, and the GUIDs of globals, change no code.
};

/// Since LLVM 5, operands are relative and names are in a string table.
constexpr uint64_t kModuleVersion = 2;

std::string_view unwrap(std::string_view bytes) {
  if (!bytes.starts_with(kWrapperMagic))
    return bytes;
  struct {
    uint32_t magic;
    uint32_t version;
    uint32_t offset;
    uint32_t size;
  } header{};
  std::memcpy(&header, bytes.data(), std::min(bytes.size(), sizeof header));
  if (uint64_t{header.offset} + header.size > bytes.size() ||
      !bytes.substr(header.offset, header.size).starts_with(kMagic))
    failDamaged("its wrapper does not point to bitcode");
  return bytes.substr(header.offset, header.size);
}

/// Makes room for an id that the file chooses. Ids are dense, so `limit` is generous.
Record& recordFor(std::vector<Record>& table, uint64_t id, size_t limit) {
  if (id > limit)
    failDamaged("an id is too large");
  if (id >= table.size())
    table.resize(id + 1);
  return table[id];
}

} // namespace

std::string_view instructionName(uint32_t code) {
  using Row = std::pair<uint32_t, std::string_view>;
  constexpr Row kNames[] = {{kBinary, "binary operator"},
                            {kCast, "cast"},
                            {kExtractElement, "extractelement"},
                            {kInsertElement, "insertelement"},
                            {kShuffle, "shufflevector"},
                            {kReturn, "ret"},
                            {kBranch, "br"},
                            {kSwitch, "switch"},
                            {kUnreachable, "unreachable"},
                            {kPhi, "phi"},
                            {kAlloca, "alloca"},
                            {kLoad, "load"},
                            {kExtractValue, "extractvalue"},
                            {kInsertValue, "insertvalue"},
                            {kCompare, "comparison"},
                            {kSelect, "select"},
                            {kCall, "call"},
                            {kFence, "fence"},
                            {kAtomicLoad, "load atomic"},
                            {kElementPointer, "getelementptr"},
                            {kStore, "store"},
                            {kAtomicStore, "store atomic"},
                            {kCompareExchange, "cmpxchg"},
                            {kNegate, "fneg"},
                            {kFreeze, "freeze"},
                            {kAtomicUpdate, "atomicrmw"},
                            {13, "invoke"},
                            {23, "va_arg"},
                            {31, "indirectbr"},
                            {39, "resume"},
                            {47, "landingpad"},
                            {48, "cleanupret"},
                            {49, "catchret"},
                            {50, "catchpad"},
                            {51, "cleanuppad"},
                            {52, "catchswitch"},
                            {57, "callbr"}};
  const Row* row = std::ranges::find(kNames, code, &Row::first);
  return row == std::end(kNames) ? "" : row->second;
}

File::File(std::string_view bytes) : stream(unwrap(bytes)) {
  std::optional<BlockPlace> module;
  std::string_view names;
  BlockReader file(stream, {BlockReader::kTopLevel, 2, kMagic.size() * 8, stream.bytes.size() * 8});
  for (BlockReader::Entry entry{};
       !file.atEndOfFile() && (entry = file.next()) != BlockReader::Entry::End;) {
    if (entry != BlockReader::Entry::Block)
      failDamaged("a record is outside any block");
    if (file.block.id == kIdentificationBlock) {
      readIdentification(file.block);
    } else if (file.block.id == kModuleBlock) {
      if (std::exchange(module, file.block))
        fail("this bitcode file holds several modules; split it with llvm-modextract");
    } else if (file.block.id == kStringTableBlock) {
      for (BlockReader table(stream, file.block); table.nextRecord();)
        names = table.blob;
    }
  }
  if (!module)
    failDamaged("it has no module");
  readModule(*module, names);
}

void File::failUnknown(std::string_view what, uint64_t code) const {
  fail("this bitcode, from {}, has an unknown {} ({}); swell reads that of LLVM 15 to 23",
       producer_, what, code);
}

void File::readIdentification(const BlockPlace& place) {
  constexpr uint32_t kProducer = 1;
  constexpr uint32_t kEpoch = 2;
  for (BlockReader reader(stream, place); reader.nextRecord();) {
    if (reader.record.code == kProducer) {
      producer_ = textOf(reader.record);
      std::ranges::replace_if(producer_, [](char c) { return c < ' ' || c > '~'; }, '?');
    } else if (reader.record.code == kEpoch && reader.fields()[0] != 0) {
      failUnknown("epoch", reader.fields()[0]);
    }
  }
}

void File::readModule(const BlockPlace& place, std::string_view names) {
  BlockReader reader(stream, place);
  for (BlockReader::Entry entry{}; (entry = reader.next()) != BlockReader::Entry::End;) {
    if (entry == BlockReader::Entry::Block)
      readModuleBlock(reader.block);
    else
      readModuleRecord(reader.record, names);
  }
  if (bodies.size() != bodyCount_)
    failDamaged("its functions and their bodies differ in number");
  for (GlobalEntry& global : globals)
    if (global.body != kNone)
      global.place = placeOfBit(bodies[global.body].begin) - 1;
}

void File::readModuleBlock(const BlockPlace& place) {
  std::vector<Record>* list = nullptr;
  switch (place.id) {
  case kFunctionBlock:
    return bodies.push_back(place);
  case kTypeBlock:
    return readTypes(place);
  case kConstantsBlock:
    return readConstants(place);
  case kMetadataBlock:
    return readMetadata(place, true);
  case kAttributeListBlock:
    list = &attributeLists;
    break;
  case kBundleTagsBlock:
    list = &bundleTags;
    break;
  case kScopeNamesBlock:
    list = &scopes;
    break;
  case kMetadataKindBlock:
    list = &metadataKinds;
    break;
  case BlockReader::kBlockInfo:
  case kAttributeGroupBlock:
    break;
  default:
    return;
  }
  for (BlockReader reader(stream, place); reader.nextRecord();) {
    if (list)
      list->push_back(reader.record);
    else if (place.id == kAttributeGroupBlock)
      recordFor(attributeGroups, reader.fields()[0], stream.bytes.size()) = reader.record;
  }
}

void File::readModuleRecord(const Record& record, std::string_view names) {
  switch (record.code) {
  case kVersion:
    if (fieldsOf(record)[0] != kModuleVersion)
      failUnknown("module version", fieldsOf(record)[0]);
    break;
  case kTriple:
    triple = record;
    break;
  case kDataLayout:
    dataLayout = record;
    break;
  case kAssembly:
    assembly = record;
    break;
  case kSectionName:
    sections.push_back(record);
    break;
  case kVariable:
  case kFunction:
  case kAlias:
  case kIndirectFunction:
    addGlobal(record, names);
    break;
  default:
    if (record.code > kLastModuleCode)
      failUnknown("kind of module record", record.code);
  }
}

void File::addGlobal(const Record& record, std::string_view names) {
  Fields fields = fieldsOf(record);
  if (fields[0] > names.size() || fields[1] > names.size() - fields[0])
    failDamaged("a name is outside the string table");
  if (!constants.empty())
    failDamaged("a global comes after the constants");
  GlobalEntry global{record, names.substr(fields[0], fields[1]), kNone, record.place};
  if (global.name.empty())
    global.name = numberedNames_.emplace_back(std::to_string(numberedNames_.size()));
  if (record.code == kFunction && fields[4] == 0)
    global.body = bodyCount_++;
  globals.push_back(global);
}

void File::readTypes(const BlockPlace& place) {
  constexpr uint32_t kEntryCount = 1;
  constexpr uint32_t kStructName = 19;
  Record name;
  for (BlockReader reader(stream, place); reader.nextRecord();) {
    if (reader.record.code == kStructName)
      name = reader.record;
    else if (reader.record.code != kEntryCount)
      types.push_back({reader.record, std::exchange(name, {})});
  }
}

void File::readConstants(const BlockPlace& place) {
  constexpr uint32_t kSetType = 1;
  uint32_t type = kNone;
  for (BlockReader reader(stream, place); reader.nextRecord();) {
    if (reader.record.code == kSetType)
      type = std::min<uint64_t>(reader.fields()[0], kNone - 1);
    else
      constants.push_back({reader.record, type});
  }
}

void File::readMetadata(const BlockPlace& place, bool isOfModule) {
  std::string name;
  for (BlockReader reader(stream, place); reader.nextRecord();) {
    switch (reader.record.code) {
    case kStrings:
      readStrings(reader.record, reader.blob);
      break;
    case kNodesName:
      name = textOf(reader.record);
      break;
    case kNamedNodes:
    case kGlobalAttachment:
      if (!isOfModule)
        failDamaged("a function holds the module's metadata");
      if (reader.record.code == kNamedNodes) {
        namedNodes.emplace_back(name, reader.record);
        break;
      }
      globalAttachments.resize(globals.size());
      entryOf(globalAttachments, reader.fields()[0], "a global") = reader.record;
      break;
    case kOldKind:
    case kIndexOffset:
    case kIndex:
      break;
    default:
      if (reader.record.code > kLastMetadataCode)
        failUnknown("kind of metadata", reader.record.code);
      nodes.push_back({reader.record});
    }
  }
}

/// The record is [count, offset of the characters]. The lengths come first in the blob.
void File::readStrings(const Record& record, std::string_view blob) {
  Fields fields = fieldsOf(record);
  if (fields[1] > blob.size())
    failDamaged("a metadata string is outside its record");
  BitReader lengths(blob, 0);
  std::string_view characters = blob.substr(fields[1]);
  for (uint64_t count = fields[0]; count > 0; --count) {
    uint64_t length = lengths.variable(6);
    if (length > characters.size() || lengths.position > fields[1] * 8)
      failDamaged("a metadata string is outside its record");
    nodes.push_back({record, characters.substr(0, length)});
    characters.remove_prefix(length);
  }
}

} // namespace bitcode
} // namespace swell
