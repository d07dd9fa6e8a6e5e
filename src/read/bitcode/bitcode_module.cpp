// A bitcode file's outer blocks, the module's records, and its variables and aliases.
#include "read/bitcode/bitcode_unit.h"
#include "read/ir_triple.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

namespace swell {
namespace {

constexpr std::string_view kMagic = "BC\xc0\xde";
constexpr std::string_view kWrapperMagic = "\xde\xc0\x17\x0b";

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

} // namespace

bool isBitcode(std::string_view contents) {
  return contents.starts_with(kMagic) || contents.starts_with(kWrapperMagic);
}

std::unique_ptr<LinkUnit> openBitcodeUnit(std::string_view bytes, LinkDraft& out) {
  return std::make_unique<bitcode::Unit>(unwrap(bytes), out);
}

namespace bitcode {
namespace {

enum ModuleCode : uint8_t {
  kVersion = 1,
  kTriple = 2,
  kDataLayout = 3,
  kAssembly = 4,
  kSectionName = 5,
  kVariable = 7,
  kFunction = 8,
  kAlias = 14,
  kIndirectFunction = 18,
  kLastModuleCode = 20, ///< The properties of assembly, and the GUIDs of globals, change no code.
};

/// Since LLVM 5, operands are relative and names are in a string table.
constexpr uint64_t kModuleVersion = 2;

std::string_view linkageName(uint64_t code) {
  constexpr std::string_view kNames[] = {"",
                                         "weak",
                                         "appending",
                                         "internal",
                                         "linkonce",
                                         "",
                                         "",
                                         "extern_weak",
                                         "common",
                                         "private",
                                         "weak_odr",
                                         "linkonce_odr",
                                         "available_externally",
                                         "private",
                                         "private",
                                         "",
                                         "weak",
                                         "weak_odr",
                                         "linkonce",
                                         "linkonce_odr"};
  return entryOf(kNames, code, "a linkage");
}

/// Is this the calling convention of a kernel or a shader?
bool isEntryConvention(uint64_t code) {
  constexpr uint64_t kEntries[] = {76, 87, 88, 89, 90, 91, 93, 95, 96};
  return std::ranges::find(kEntries, code) != std::end(kEntries);
}

/// Makes room for an id that the file chooses. Ids are dense, so `limit` is generous.
template <class Entry>
Entry& entryFor(std::vector<Entry>& table, uint64_t id, size_t limit) {
  if (id > limit)
    failDamaged("an id is too large");
  table.resize(std::max<size_t>(table.size(), id + 1));
  return table[id];
}

} // namespace

std::string Fields::takeText(uint64_t count) {
  std::span<const uint64_t> characters = takeMany(count);
  return {characters.begin(), characters.end()};
}

std::string Fields::takeTerminatedText() {
  std::string text = takeText(std::ranges::find(rest_, 0) - rest_.begin());
  take();
  return text;
}

void Fields::skipRange(uint64_t bits) {
  uint64_t counts = bits > 64 ? take() : 2;
  takeMany((counts >> 32) + (counts & UINT32_MAX));
}

Unit::Unit(std::string_view bytes, LinkDraft& out) : out_(out), stream_{bytes} {
  constexpr size_t kSpareText = 1 << 24;
  constexpr size_t kTextPerByte = 1024;
  maxText_ = std::min<size_t>(kSpareText + kTextPerByte * bytes.size(), 1 << 30);
  boolean_ = addType({TypeEntry::Integer, "i1", 1});
  std::optional<BlockPlace> module;
  std::optional<std::string_view> names;
  BlockReader file(stream_, {BlockReader::kTopLevel, 2, kMagic.size() * 8, bytes.size() * 8});
  for (BlockReader::Entry entry{}; (entry = file.next(operands_)) != BlockReader::Entry::End;) {
    if (entry != BlockReader::Entry::Block)
      failDamaged("a record is outside any block");
    if (file.block.id == kIdentificationBlock) {
      readIdentification(file.block);
    } else if (file.block.id == kModuleBlock) {
      if (std::exchange(module, file.block))
        fail("this bitcode file holds several modules; split it with llvm-modextract");
    } else if (file.block.id == kStringTableBlock) {
      for (BlockReader table(stream_, file.block); table.nextRecord(operands_);)
        names = table.blob;
    }
  }
  if (!module)
    failDamaged("it has no module");
  readModule(*module, names.value_or(""));
}

void Unit::failUnknown(std::string_view what, uint64_t code) const {
  fail("this bitcode, from {}, has an unknown {} ({}); swell reads that of LLVM 15 to 23",
       producer_, what, code);
}

void Unit::readIdentification(const BlockPlace& place) {
  constexpr uint32_t kProducer = 1;
  constexpr uint32_t kEpoch = 2;
  for (BlockReader reader(stream_, place); reader.nextRecord(operands_);) {
    Fields fields = fieldsOf(reader.record);
    if (reader.record.code == kProducer) {
      producer_ = fields.takeText();
      std::ranges::replace_if(producer_, [](char c) { return c < ' ' || c > '~'; }, '?');
    } else if (reader.record.code == kEpoch && fields[0] != 0) {
      failUnknown("epoch", fields[0]);
    }
  }
}

void Unit::readModule(const BlockPlace& place, std::string_view names) {
  BlockReader reader(stream_, place);
  for (BlockReader::Entry entry{}; (entry = reader.next(operands_)) != BlockReader::Entry::End;) {
    if (entry == BlockReader::Entry::Block)
      readModuleBlock(reader.block);
    else
      readModuleRecord(reader.record, names);
  }
  if (bodies_.size() != bodyCount_)
    failDamaged("its functions and their bodies differ in number");
}

void Unit::readModuleBlock(const BlockPlace& place) {
  switch (place.id) {
  case kFunctionBlock:
    return bodies_.push_back(place);
  case kTypeBlock:
    return readTypes(place);
  case kConstantsBlock:
    return readConstants(place);
  case kMetadataBlock:
    return readMetadata(place, true);
  case BlockReader::kBlockInfo:
  case kAttributeListBlock:
  case kAttributeGroupBlock:
  case kBundleTagsBlock:
  case kMetadataKindBlock:
  case kScopeNamesBlock:
    break;
  default:
    return;
  }
  for (BlockReader reader(stream_, place); reader.nextRecord(operands_);) {
    Fields fields = fieldsOf(reader.record);
    if (place.id == kAttributeListBlock) {
      attributeLists_.push_back(reader.record);
    } else if (place.id == kAttributeGroupBlock) {
      entryFor(groups_, fields[0], stream_.bytes.size()).record = reader.record;
    } else if (place.id == kBundleTagsBlock) {
      bundleTags_.push_back(fields.takeText());
    } else if (place.id == kScopeNamesBlock) {
      scopes_.push_back(fields.takeText());
    } else if (place.id == kMetadataKindBlock) {
      std::string& kind = entryFor(metadataKinds_, fields.take(), stream_.bytes.size());
      kind = fields.takeText();
      // The parser has no use for these, nor for any name that would need escapes.
      if (kind == "tbaa.struct" || kind == "DIAssignID" || kind[0] < 'A' ||
          kind.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789._-") != std::string::npos)
        kind.clear();
    }
  }
}

void Unit::readModuleRecord(const Record& record, std::string_view names) {
  Fields fields = fieldsOf(record);
  switch (record.code) {
  case kVersion:
    if (fields[0] != kModuleVersion)
      failUnknown("module version", fields[0]);
    break;
  case kTriple:
    triple_ = fields.takeText();
    break;
  case kDataLayout: {
    std::string layout = '-' + fields.takeText();
    checkDataLayout(layout, {});
    if (size_t at = layout.find("-A"); at != std::string::npos)
      std::from_chars(layout.data() + at + 2, layout.data() + layout.size(), allocaSpace_);
    break;
  }
  case kAssembly:
    assembly_ = fields.takeText();
    break;
  case kSectionName:
    sections_.push_back(fields.takeText());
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

/// All kinds start [name offset, name size, type, x, y, linkage].
void Unit::addGlobal(const Record& record, std::string_view names) {
  Fields fields = fieldsOf(record);
  if (fields[0] > names.size() || fields[1] > names.size() - fields[0])
    failDamaged("a name is outside the string table");
  if (values_.size() != symbols.size())
    failDamaged("a global comes after the constants");
  UnitSymbol symbol{names.substr(fields[0], fields[1]), linkRuleOf(linkageName(fields[5]))};
  if (symbol.name.empty())
    symbol.name = numberedNames_.emplace_back(std::to_string(numberedNames_.size()));
  bool isDefined = true;
  uint64_t space = fields[3];
  if (record.code == kVariable) {
    isDefined = fields[4] != 0;
    space = fields[3] >> 2;
  } else if (record.code == kFunction) {
    constexpr size_t kAddressSpace = 18;
    isDefined = fields[4] == 0;
    space = fields.orZero(kAddressSpace);
    symbol.isCallable = !isEntryConvention(fields[3]);
  }
  if (!isDefined)
    symbol.rule = std::min(symbol.rule, LinkRule::Declared);
  bodyOf_.push_back(record.code == kFunction && isDefined ? bodyCount_++ : kNone);
  symbols.push_back(symbol);
  values_.push_back({ValueEntry::Global, pointerType(space), record});
}

void Unit::writeHeader() {
  out_.beginPiece(TextPart::Header, 0);
  if (out_.wantsTriple(triple_))
    out_.put("target triple = ", Quoted{triple_}, '\n');
  if (!assembly_.empty())
    out_.put("module asm ", Quoted{assembly_}, '\n');
  pieceBegin_ = out_.size();
  for (const NamedNodes& named : namedNodes_)
    if (out_.wantsNamedNodes(named.name))
      for (Fields ids = fieldsOf(named.record); !ids.empty();)
        out_.addNamedNode(named.name, needNode(ids.take()));
  writePending();
}

void Unit::writeSymbol(uint32_t symbol, bool isFromLibrary) {
  pieceBegin_ = out_.size();
  uint32_t code = values_[symbol].record.code;
  if (code == kFunction)
    return writeFunction(symbol, isFromLibrary);
  out_.putGlobal(symbol);
  out_.put(" =");
  if (code == kVariable)
    writeVariable(symbol, isFromLibrary);
  else
    writeAlias(symbol, isFromLibrary);
  out_.put('\n');
  writePending();
}

void Unit::putLinkage(uint64_t linkage, uint64_t visibility, bool isFromLibrary) {
  constexpr std::string_view kVisibilities[] = {"", " hidden", " protected"};
  std::string_view name = isFromLibrary ? "internal" : linkageName(linkage);
  out_.put(name.empty() ? "" : " ", name,
           isFromLibrary ? "" : entryOf(kVisibilities, visibility, "a visibility"));
}

void Unit::putSection(std::string_view separator, uint64_t section) {
  if (section != 0)
    out_.put(separator, "section ", Quoted{entryOf(sections_, section - 1, "a section")});
}

void Unit::writeVariable(uint32_t symbol, bool isFromLibrary) {
  enum : uint8_t {
    kType = 2,
    kFlags,
    kInitializer,
    kLinkage,
    kAlignment,
    kSection,
    kVisibility,
    kThreadLocal,
    kUnnamedAddress,
    kSetOutside
  };
  Fields fields = fieldsOf(values_[symbol].record);
  if (fields[kInitializer] == 0 && linkageName(fields[kLinkage]).empty())
    out_.put(" external");
  putLinkage(fields[kLinkage], fields.orZero(kVisibility), isFromLibrary);
  out_.put(fields.orZero(kThreadLocal) ? " thread_local" : "");
  putAddressSpace(" ", values_[symbol].type->count);
  out_.put(fields.orZero(kSetOutside) ? " externally_initialized" : "",
           fields[kFlags] & 1 ? " constant " : " global ");
  putType(typeAt(fields[kType]));
  if (fields[kInitializer] != 0) {
    out_.put(' ');
    putConstant(fields[kInitializer] - 1);
  }
  putSection(", ", fields[kSection]);
  putAlignment(", ", fields[kAlignment]);
  if (symbol < globalAttachments_.size() && globalAttachments_[symbol].count > 0) {
    Fields pairs = fieldsOf(globalAttachments_[symbol]);
    pairs.take();
    putAttachments(pairs, ", ");
  }
}

void Unit::writeAlias(uint32_t symbol, bool isFromLibrary) {
  enum : uint8_t { kType = 2, kSpace, kAliasee, kLinkage, kVisibility };
  Fields fields = fieldsOf(values_[symbol].record);
  putLinkage(fields[kLinkage], fields.orZero(kVisibility), isFromLibrary);
  out_.put(values_[symbol].record.code == kAlias ? " alias " : " ifunc ");
  putType(typeAt(fields[kType]));
  out_.put(", ");
  // An expression here has no type written before it.
  if (fields[kAliasee] < symbols.size())
    putTypedConstant(fields[kAliasee]);
  else
    putConstant(fields[kAliasee]);
}

void Unit::writePending() {
  auto drain = [](auto& pending, auto write) {
    while (!pending.empty()) {
      auto last = pending.back();
      pending.pop_back();
      write(last);
    }
  };
  if (!pendingGroups_.empty() || !pendingNodes_.empty())
    out_.beginPiece(TextPart::Tail, 0);
  drain(pendingGroups_, [&](uint32_t id) {
    out_.put("attributes #", groups_[id].linkedNumber, " = {");
    putAttributeGroup(groups_[id].record);
    out_.put(" }\n");
  });
  drain(pendingNodes_, [&](uint32_t id) { writeNode(id); });
  drain(pendingTypes_, [&](TypeEntry* type) { writeTypeDefinition(type); });
}

} // namespace bitcode
} // namespace swell
