// The tokens of LLVM IR text.
#pragma once

#include "support/arena.h"
#include "support/error.h"

namespace swell {

enum class Token : uint8_t {
  End,
  Equals,
  Comma,
  Star,
  Bar,
  Colon,
  LeftParen,
  RightParen,
  LeftBracket,
  RightBracket,
  LeftBrace,
  RightBrace,
  Less,
  Greater,
  Exclamation,
  Ellipsis,
  Integer, ///< The text has the sign and digits; the number is their value modulo 2^64.
  Float,
  String,
  ByteString, ///< c"..."
  // A name has its text, without the sigil, and a number if it is all digits.
  Label,
  LocalName,
  GlobalName,
  MetadataName,
  AttributeName, ///< #0, or a debug record such as #dbg_value.
  ComdatName,

  // The rest are words. This one is any that is not in keywords.def.
  Word,
  IntegerType, ///< Or a byte type, such as b32.
  PrimitiveType,
  Ptr,
  PtrInSpace, ///< `ptr addrspace(N)`, where it is spaced as LLVM prints it.
  AddrSpace,
  Times,
  To,
  Align,
  Volatile,
  Atomic,
  SyncScope,
  Asm,
  Boolean,
  Null,
  Zero,
  Undefined,
  Splat,
  Flag,
  AtomicOrdering,
  Convention,
  // Attributes of parameters.
  SignExt,
  ZeroExt,
  InReg,
  ByVal,
  ByRef,
  NoAlias,
  ReadOnly,
  WriteOnly,
  Hint, ///< One that changes no code.
  // The words from here on start an instruction or a top-level entity.
  IntegerBinary,
  FloatBinary,
  FNeg,
  Cast,
  Compare,
  Select,
  Freeze,
  Phi,
  Call,
  Tail,
  Unsupported,
  ExtractElement,
  InsertElement,
  ShuffleVector,
  ExtractValue,
  InsertValue,
  Alloca,
  Load,
  Store,
  Fence,
  CmpXchg,
  AtomicRmw,
  GetElementPtr,
  Br,
  Switch,
  Ret,
  Unreachable,
  Define,
  Declare,
  Attributes,
  Target,
  SourceFilename,
  ModuleAsm,
  UseListOrder,
};

/// The current token, and the place in the text.
struct LexerState {
  Token token = Token::End;
  std::string_view text; ///< Without quotes or escapes. It lasts as long as the lexer.
  uint64_t number = 0;   ///< A keyword's detail, an integer's value or a name's number.

protected:
  const char* start_ = nullptr;
  const char* cursor_ = nullptr;
};

class Lexer : public LexerState {
public:
  static constexpr uint64_t kNotNumbered = UINT64_MAX;

  /// The text must end with a newline, which spares each token's loop a test for the end.
  /// `base` is the location of its first byte.
  Lexer(std::string_view source, uint32_t base);

  void next();
  SourceLocation location() const { return {static_cast<uint32_t>(start_ - begin_) + base_}; }
  /// Makes the token at a location the current one.
  void seek(SourceLocation location);
  /// At an opening bracket of any kind: moves past its partner, without making tokens.
  void skipGroup();
  SourceLocation tokenEnd() const { return {static_cast<uint32_t>(cursor_ - begin_) + base_}; }
  /// All that follows the current token.
  std::string_view rest() const { return {cursor_, end_}; }
  size_t sourceSize() const { return end_ - begin_; }

private:
  // The common tokens have small functions, which call the others only as their last step.
  void lexToken(const char* cursor);
  void skipGap(const char* cursor);
  void lexName();
  void lexNumber();
  void lexWord();
  void lexRareToken();
  void lexSigil();
  void lexOtherNumber();
  void lexOtherWord();
  void lexString();
  bool lexLabel();

  const char* begin_;
  const char* end_;
  uint32_t base_;
  Arena unescaped_;
};

} // namespace swell
