// LLVM's bitstream container: nested blocks of records, which abbreviations compress.
// Every read is checked, so a damaged file gives an Error.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace swell {

[[noreturn]] void failDamaged(std::string_view what);

class BitReader {
public:
  /// The positions count bits, and are within `bytes`.
  BitReader(std::string_view bytes, uint64_t begin, uint64_t end)
      : bytes_(bytes), position_(begin), end_(end) {}

  /// At most 32 bits.
  uint64_t fixed(unsigned width);
  /// Chunks of `width` bits, in each of which the highest says that another follows.
  uint64_t variable(unsigned width);
  /// Moves to a 32-bit boundary, then past `count` bytes and their padding.
  std::string_view takeBytes(uint64_t count);
  void alignToWord();
  uint64_t position() const { return position_; }
  uint64_t remaining() const { return end_ - position_; }

private:
  std::string_view bytes_;
  uint64_t position_;
  uint64_t end_;
};

struct AbbreviatedField {
  enum class Encoding : uint8_t { Literal, Fixed, Variable, Array, Character, Blob };
  Encoding encoding = Encoding::Literal;
  uint64_t value = 0; ///< A literal, or a width.
};
using Abbreviation = std::vector<AbbreviatedField>;

struct Bitstream {
  std::string_view bytes;
  /// What BLOCKINFO gives to every block of each kind.
  std::array<std::vector<Abbreviation>, 32> inherited;
};

struct BlockPlace {
  uint64_t id = 0;
  unsigned codeWidth = 0;
  uint64_t begin = 0; ///< In bits.
  uint64_t end = 0;
};

/// A record whose operands are a range of the caller's vector.
struct Record {
  uint32_t code = 0;
  uint32_t first = 0;
  uint32_t count = 0;
};

/// Reads one block's entries. It passes over inner blocks, for which a caller opens other readers.
class BlockReader {
public:
  enum class Entry : uint8_t { End, Block, Record };
  static constexpr uint64_t kBlockInfo = 0;
  /// The id of the file itself, which has no end marker.
  static constexpr uint64_t kTopLevel = UINT64_MAX;

  BlockReader(Bitstream& stream, const BlockPlace& place);

  /// A record's operands are appended to `operands`.
  Entry next(std::vector<uint64_t>& operands);
  /// The same, for a block whose inner blocks do not matter.
  bool nextRecord(std::vector<uint64_t>& operands);

  BlockPlace block;
  Record record;
  std::string_view blob;

private:
  void enterBlock();
  void defineAbbreviation();
  uint64_t readScalar(const AbbreviatedField& field);
  uint64_t readCount();
  void readAbbreviated(uint64_t index, std::vector<uint64_t>& operands);

  Bitstream& stream_;
  BlockPlace place_;
  BitReader bits_;
  size_t inheritedCount_ = 0;
  std::vector<Abbreviation> own_;
  uint64_t described_ = kTopLevel; ///< The kind of block that BLOCKINFO is describing.
};

} // namespace swell
