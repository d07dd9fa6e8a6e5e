// Feeds a streamer from assembly text, in one pass. Nothing changes its size once it is emitted, so
// a label's offset is final, and whatever waits for a later symbol is a fixup.
#pragma once

#include "asm/instruction_parser.h"
#include "elf/assembler/assemble.h"
#include "elf/assembler/call_frames.h"
#include "elf/assembler/encoded_lines.h"
#include "elf/assembler/line_program.h"
#include "elf/descriptor_fields.h"

namespace swell {

class Assembler final : public AssemblyReader {
public:
  Assembler(const AssembleOptions& options, Streamer& streamer);

  /// Without this, the first statement that needs a target takes it from the options.
  void setTarget(const Subtarget& target);
  /// The text must outlive this.
  void readText(const std::string& name, std::string_view text);
  bool mentions(std::string_view symbol) const { return expressions_.find(symbol) != kNoEntry; }
  /// Resolves the fixups, and gives the streamer the symbols.
  void finish();

private:
  using Handler = void (Assembler::*)(AssemblyLexer&, unsigned);
  struct Directive {
    Handler handler;
    unsigned argument = 0;
  };

  struct Fixup {
    enum Kind : uint8_t { Data, Literal, Branch, UnsignedLeb, SignedLeb } kind;
    uint8_t size;
    SourceLocation location;
    SectionOffset place;
    Expression value;
  };

  /// What ELF says of a symbol, beyond its value.
  struct Attributes {
    std::optional<uint8_t> binding;
    std::optional<uint8_t> visibility;
    uint8_t type = 0;
    bool isDeclared = false;
    std::optional<Expression> size;
    SourceLocation sizeLocation;
    /// ObjectSymbol::kCommon or kLds, for a symbol that the linker finds room for.
    uint32_t pool = 0;
    uint64_t alignment = 1;
    uint32_t objectSymbol = kNoEntry;
    bool isFromModule = false; ///< The compiler has defined it.
  };

  struct Descriptor {
    struct Given {
      DescriptorField field;
      Expression value;
      SourceLocation location;
    };
    SourceLocation location;
    SectionOffset place;
    std::vector<Given> fields;
  };

  // assembler.cpp
  static const std::unordered_map<std::string_view, Directive>& directives();
  void label(std::string_view name) override;
  bool directive(std::string_view name, AssemblyLexer& lexer) override;
  void instruction(std::string_view name, AssemblyLexer& lexer) override;
  void makeParsers();
  void emitInstruction(const EncodedLines::Entry& line);
  ParsedInstruction& parseInstruction(std::string_view name, AssemblyLexer& lexer);
  const Subtarget& target();
  Subtarget targetFrom(std::string_view triple, std::string_view cpu) const;
  void targetDirective(AssemblyLexer& lexer, unsigned);
  void versionDirective(AssemblyLexer& lexer, unsigned);
  void refusedDirective(AssemblyLexer& lexer, unsigned reason);
  void hintDirective(AssemblyLexer& lexer, unsigned);
  void debugDirective(AssemblyLexer& lexer, unsigned isFile);
  void describeOwnLines();

  // section_directives.cpp
  SectionOffset here();
  void enter(uint32_t section);
  void enterNamed(std::string_view name);
  void namedSection(AssemblyLexer& lexer, unsigned which);
  void section(AssemblyLexer& lexer, unsigned pushes);
  void popSection(AssemblyLexer& lexer, unsigned);
  void previousSection(AssemblyLexer& lexer, unsigned);

  // data_directives.cpp
  /// Comes before any bytes are emitted.
  void makeRoom(uint64_t bytes);
  void emit(std::string_view bytes);
  void emitValue(Expression value, unsigned size);
  void addFixup(Fixup::Kind kind, unsigned size, uint64_t offset, Expression value);
  void integers(AssemblyLexer& lexer, unsigned size);
  void floats(AssemblyLexer& lexer, unsigned size);
  void strings(AssemblyLexer& lexer, unsigned isTerminated);
  void lebs(AssemblyLexer& lexer, unsigned isSigned);
  void space(AssemblyLexer& lexer, unsigned isOffset);
  void fill(AssemblyLexer& lexer, unsigned);
  void alignToBytes(AssemblyLexer& lexer, unsigned patternSize);
  void alignToPower(AssemblyLexer& lexer, unsigned patternSize);
  void align(AssemblyLexer& lexer, uint64_t alignment, unsigned patternSize);
  void includeBytes(AssemblyLexer& lexer, unsigned);
  void identify(AssemblyLexer& lexer, unsigned);

  // symbol_directives.cpp
  Attributes& attributes(uint32_t symbol);
  uint32_t declare(AssemblyLexer& lexer);
  void binding(AssemblyLexer& lexer, unsigned value);
  void visibility(AssemblyLexer& lexer, unsigned value);
  void type(AssemblyLexer& lexer, unsigned);
  void size(AssemblyLexer& lexer, unsigned);
  void common(AssemblyLexer& lexer, unsigned isLocal);
  void ldsVariable(AssemblyLexer& lexer, unsigned);
  void bindOuterSymbols();
  void exportSymbol(uint32_t symbol);
  uint32_t objectSymbolOf(uint32_t symbol);
  void describeSymbol(uint32_t symbol);

  // kernel_directives.cpp
  void kernel(AssemblyLexer& lexer, unsigned);
  void readDescriptor(AssemblyLexer& lexer, Descriptor& descriptor);
  void finishDescriptor(const Descriptor& descriptor);
  void metadata(AssemblyLexer& lexer, unsigned);

  // fixups.cpp
  void resolve(const Fixup& fixup);
  void store(const Fixup& fixup, int64_t value);
  void relocate(const Fixup& fixup, const Relocatable& value, bool isRelative);
  bool isLocal(uint32_t symbol);

  const AssembleOptions& options_;
  Streamer& streamer_;
  std::optional<Subtarget> target_;
  unsigned codeObjectVersion_;
  /// The parser for the target's wave size, and then any for the other size.
  std::array<std::optional<InstructionParser>, 2> parsers_;
  unsigned currentParser_ = 0;
  std::string_view text_;
  EncodedLines encoded_;
  uint32_t nextFreeVgpr_ = 0; ///< The symbols of those names.
  uint32_t nextFreeSgpr_ = 0;

  /// The current section and the one before, for each level of `.pushsection`.
  std::vector<std::array<uint32_t, 2>> sections_{{kNoEntry, kNoEntry}};
  uint64_t objectBytes_ = 0;
  std::vector<Fixup> fixups_;
  std::vector<Attributes> attributes_;
  std::vector<Descriptor> descriptors_;
  std::vector<std::pair<SectionOffset, SourceLocation>> ownLines_; ///< Of each instruction.
  LineProgram lines_;
  CallFrames frames_;
};

/// Throws unless the value fits that many bytes, as a signed or an unsigned number.
void checkFitsBytes(int64_t value, unsigned size);

} // namespace swell
