// The tables of a bitcode file, as records. Nothing here knows what a type or a value means.
#pragma once

#include "read/bitcode/bitstream.h"

#include <deque>
#include <optional>

namespace swell::bitcode {

constexpr uint32_t kNone = UINT32_MAX;

enum GlobalCode : uint8_t { kVariable = 7, kFunction = 8, kAlias = 14, kIndirectFunction = 18 };

enum InstructionCode : uint8_t {
  kBlockCount = 1,
  kBinary = 2,
  kCast = 3,
  kExtractElement = 6,
  kInsertElement = 7,
  kShuffle = 8,
  kReturn = 10,
  kBranch = 11,
  kSwitch = 12,
  kUnreachable = 15,
  kPhi = 16,
  kAlloca = 19,
  kLoad = 20,
  kExtractValue = 26,
  kInsertValue = 27,
  kCompare = 28,
  kSelect = 29,
  kSameLocation = 33,
  kCall = 34,
  kLocation = 35,
  kFence = 36,
  kAtomicLoad = 41,
  kElementPointer = 43,
  kStore = 44,
  kAtomicStore = 45,
  kCompareExchange = 46,
  kOperandBundle = 55,
  kNegate = 56,
  kFreeze = 58,
  kAtomicUpdate = 59,
  // From the one to the other are block addresses' users and debug records.
  kFirstNote = 60,
  kLastNote = 66,
};
/// Empty for a record that is not an instruction that swell has heard of.
std::string_view instructionName(uint32_t code);
/// Can the record be an instruction, and so count in the numbering of attachments?
constexpr bool isInstruction(uint32_t code) {
  return code != kBlockCount && code != kLocation && code != kSameLocation &&
         code != kOperandBundle && (code < kFirstNote || code > kLastNote);
}
constexpr bool endsBlock(uint32_t code) {
  return code == kReturn || code == kBranch || code == kSwitch || code == kUnreachable;
}
/// A call's second operand has this if fast-math flags follow it.
constexpr uint64_t kCallHasFastMath = 1 << 17;

struct GlobalEntry {
  /// All kinds start [name offset, name size, type, x, y, linkage].
  Record record;
  std::string_view name;
  uint32_t body = kNone; ///< An index in the file's bodies.
  uint32_t place = 0;    ///< That of its body, if it has one.
};

struct TypeRecord {
  Record record;
  Record name; ///< Of a structure.
};

struct ConstantRecord {
  Record record;
  uint32_t type; ///< None for the i32 that a block starts with.
};

struct NodeRecord {
  Record record;
  std::string_view string;
};

enum MetadataCode : uint8_t {
  kValueNode = 2,
  kTuple = 3,
  kNodesName = 4,
  kDistinctTuple = 5,
  kOldKind = 6,
  kLocationNode = 7,
  kNamedNodes = 10,
  kFileNode = 16,
  kSubprogram = 21,
  kLexicalBlock = 22,
  kLexicalBlockFile = 23,
  kGlobalVariableNode = 27,
  kStrings = 35,
  kGlobalAttachment = 36,
  kGlobalVariableExpression = 37,
  kIndexOffset = 38,
  kIndex = 39,
  kLastMetadataCode = 49,
};

class File {
public:
  /// Reads the module's tables, and notes where each function's block is.
  explicit File(std::string_view bytes);

  [[noreturn]] void failUnknown(std::string_view what, uint64_t code) const;
  /// A function's constants and metadata follow those of the module.
  void readConstants(const BlockPlace& place);
  void readMetadata(const BlockPlace& place, bool isOfModule);
  Fields fieldsOf(const Record& record) const { return stream.fieldsOf(record); }
  std::string textOf(const Record& record) const {
    return bitcode::textOf(fieldsOf(record).takeRest());
  }

  Bitstream stream;
  Record triple;
  Record dataLayout;
  Record assembly;
  std::vector<Record> sections;
  std::vector<Record> scopes;
  std::vector<Record> bundleTags;
  std::vector<Record> metadataKinds;
  std::vector<Record> attributeLists;
  std::vector<Record> attributeGroups; ///< By id.
  std::vector<TypeRecord> types;
  std::vector<GlobalEntry> globals; ///< They are the first values, and the constants are next.
  std::vector<ConstantRecord> constants;
  std::vector<BlockPlace> bodies;
  std::vector<NodeRecord> nodes;
  std::vector<std::pair<std::string, Record>> namedNodes;
  std::vector<Record> globalAttachments; ///< By global, or empty.

private:
  void readIdentification(const BlockPlace& place);
  void readModule(const BlockPlace& place, std::string_view names);
  void readModuleBlock(const BlockPlace& place);
  void readModuleRecord(const Record& record, std::string_view names);
  void addGlobal(const Record& record, std::string_view names);
  void readTypes(const BlockPlace& place);
  void readStrings(const Record& record, std::string_view blob);

  std::string producer_ = "an unknown producer";
  std::deque<std::string> numberedNames_;
  uint32_t bodyCount_ = 0;
};

} // namespace swell::bitcode
