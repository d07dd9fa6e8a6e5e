// The target, instructions, and the table of directives.
#include "elf/assembler/assembler.h"

#include "asm/instruction_printer.h"
#include "asm/predefined_symbols.h"
#include "elf/elf_builder.h"
#include "mir/module.h"

#include <algorithm>

namespace swell {
namespace {

enum Refusal : uint8_t { kOldCodeObject, kGraphics, kSubsection };
constexpr std::string_view kRefusals[] = {
    "swell writes code objects of version 4 to 6; use .amdhsa_kernel and .amdgpu_metadata",
    "swell writes no metadata for graphics drivers", "swell has no subsections; use a section"};

/// Takes what comes before the next `separator`, or all.
std::string_view takePart(std::string_view& text, char separator) {
  std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

bool hasBothWaveSizes(std::string_view features) {
  return features.find("+wavefrontsize32") != features.npos &&
         features.find("+wavefrontsize64") != features.npos;
}

Os osOfTriple(std::string_view triple) {
  if (takePart(triple, '-') != "amdgcn")
    fail("the triple must start with amdgcn");
  for (unsigned os = 0; os < std::size(kOsNames); ++os)
    if (triple.find(kOsNames[os]) != triple.npos)
      return static_cast<Os>(os);
  return Os::None;
}

} // namespace

Assembler::Assembler(const AssembleOptions& options, Streamer& streamer)
    : AssemblyReader(options.reader), options_(options), streamer_(streamer),
      codeObjectVersion_(options.codeObjectVersion) {
  expressions_.here = [this] { return here(); };
  expressions_.target = [this]() -> const Subtarget& { return target(); };
  nextFreeVgpr_ = definePredefinedSymbol(expressions_, ".amdgcn.next_free_vgpr", 0);
  nextFreeSgpr_ = definePredefinedSymbol(expressions_, ".amdgcn.next_free_sgpr", 0);
  for (const auto& [name, value] : options.definitions)
    expressions_.assign(expressions_.symbolNamed(name), {value});
  if (!options.cpu.empty())
    setTarget(targetFrom(options.triple, options.cpu));
}

/// `cpu` may have settings, as "gfx90a:xnack+" does.
Subtarget Assembler::targetFrom(std::string_view triple, std::string_view cpu) const {
  Subtarget result = targetOfId(cpu, triple.empty() ? Os::Hsa : osOfTriple(triple));
  for (std::string_view rest = options_.features; !rest.empty();)
    if (std::string_view feature = takePart(rest, ',');
        !feature.ends_with("real-true16") &&
        (feature != "+wavefrontsize64" || !hasBothWaveSizes(options_.features)))
      result.applyFeatures(feature);
  return result;
}

void Assembler::setTarget(const Subtarget& target) {
  target_ = target;
  defineProcessorSymbols(expressions_, target);
}

const Subtarget& Assembler::target() {
  if (!target_)
    throw AssemblyLimitError("no processor is named; give -mcpu, or start with .amdgcn_target");
  return *target_;
}

void Assembler::targetDirective(AssemblyLexer& lexer, unsigned) {
  AssemblyLexer after = lexer;
  std::string id = after.string();
  std::string_view cpu = id;
  for (int part = 0; part < 4; ++part)
    takePart(cpu, '-');
  Subtarget named = targetFrom(id, cpu);
  // -mattr may settle what the text leaves open, but not overrule it.
  Subtarget written = targetOfId(cpu);
  auto contradicts = [](Setting given, Setting setting) {
    return given != Setting::Any && given != setting;
  };
  if (contradicts(written.xnack, named.xnack) || contradicts(written.sramEcc, named.sramEcc))
    throw AssemblyLimitError("-mattr contradicts this target's settings");
  if (target_ && named.xnack == Setting::Any && named.sramEcc != Setting::On &&
      named.sramEcc != Setting::Off && target_->processor == named.processor &&
      target_->os == named.os)
    named = *target_;
  if (target_ &&
      (target_->processor != named.processor ||
       (!options_.triple.empty() && target_->os != named.os) ||
       contradicts(target_->xnack, named.xnack) || contradicts(target_->sramEcc, named.sramEcc)))
    throw AssemblyLimitError(fmt::format("this is not the target that was asked for, which is '{}'",
                                         targetId(*target_)));
  if (parsers_[0] && targetId(named) != targetId(*target_))
    throw AssemblyLimitError("the target cannot change after the first instruction");
  if (!parsers_[0])
    setTarget(named);
  lexer = after;
}

void Assembler::versionDirective(AssemblyLexer& lexer, unsigned) {
  int64_t version = expressions_.absolute(lexer);
  if (version < 4 || version > 6)
    fail("swell writes code objects of version 4 to 6");
  codeObjectVersion_ = version;
}

void Assembler::refusedDirective(AssemblyLexer&, unsigned reason) {
  throw AssemblyLimitError(std::string(kRefusals[reason]));
}

/// An object without `.addrsig`'s table says that every address matters, which is always safe.
void Assembler::hintDirective(AssemblyLexer& lexer, unsigned) {
  lexer.text();
}

void Assembler::debugDirective(AssemblyLexer& lexer, unsigned isFile) {
  if (isFile)
    return lines_.readFile(lexer, expressions_);
  lines_.addPendingRow(here());
  lines_.readLocation(lexer, expressions_);
}

const std::unordered_map<std::string_view, Assembler::Directive>& Assembler::directives() {
  using A = Assembler;
  static const std::unordered_map<std::string_view, Directive> kTable = {
      {".amdgcn_target", {&A::targetDirective}},
      {".amd_amdgpu_isa", {&A::targetDirective}},
      {".amdhsa_code_object_version", {&A::versionDirective}},
      {".amdhsa_kernel", {&A::kernel}},
      {".amdgpu_metadata", {&A::metadata}},
      {".amdgpu_lds", {&A::ldsVariable}},
      {".text", {&A::namedSection, 0}},
      {".data", {&A::namedSection, 1}},
      {".rodata", {&A::namedSection, 2}},
      {".bss", {&A::namedSection, 3}},
      {".section", {&A::section, false}},
      {".pushsection", {&A::section, true}},
      {".popsection", {&A::popSection}},
      {".previous", {&A::previousSection}},
      {".byte", {&A::integers, 1}},
      {".short", {&A::integers, 2}},
      {".hword", {&A::integers, 2}},
      {".value", {&A::integers, 2}},
      {".2byte", {&A::integers, 2}},
      {".long", {&A::integers, 4}},
      {".int", {&A::integers, 4}},
      {".4byte", {&A::integers, 4}},
      {".quad", {&A::integers, 8}},
      {".8byte", {&A::integers, 8}},
      {".float", {&A::floats, 4}},
      {".single", {&A::floats, 4}},
      {".double", {&A::floats, 8}},
      {".ascii", {&A::strings, false}},
      {".asciz", {&A::strings, true}},
      {".string", {&A::strings, true}},
      {".uleb128", {&A::lebs, false}},
      {".sleb128", {&A::lebs, true}},
      {".zero", {&A::space, false}},
      {".space", {&A::space, false}},
      {".skip", {&A::space, false}},
      {".org", {&A::space, true}},
      {".fill", {&A::fill}},
      {".align", {&A::alignToBytes, 1}},
      {".balign", {&A::alignToBytes, 1}},
      {".balignw", {&A::alignToBytes, 2}},
      {".balignl", {&A::alignToBytes, 4}},
      {".p2align", {&A::alignToPower, 1}},
      {".p2alignw", {&A::alignToPower, 2}},
      {".p2alignl", {&A::alignToPower, 4}},
      {".incbin", {&A::includeBytes}},
      {".ident", {&A::identify}},
      {".globl", {&A::binding, STB_GLOBAL}},
      {".global", {&A::binding, STB_GLOBAL}},
      {".weak", {&A::binding, STB_WEAK}},
      {".local", {&A::binding, STB_LOCAL}},
      {".hidden", {&A::visibility, STV_HIDDEN}},
      {".protected", {&A::visibility, STV_PROTECTED}},
      {".internal", {&A::visibility, STV_INTERNAL}},
      {".type", {&A::type}},
      {".size", {&A::size}},
      {".comm", {&A::common, false}},
      {".common", {&A::common, false}},
      {".lcomm", {&A::common, true}},
      {".file", {&A::debugDirective, true}},
      {".loc", {&A::debugDirective, false}},
      {".extern", {&A::hintDirective}},
      {".addrsig", {&A::hintDirective}},
      {".addrsig_sym", {&A::hintDirective}},
      {".no_dead_strip", {&A::hintDirective}},
      {".cg_profile", {&A::hintDirective}},
      {".subsection", {&A::refusedDirective, kSubsection}},
      {".amd_kernel_code_t", {&A::refusedDirective, kOldCodeObject}},
      {".amdgpu_hsa_kernel", {&A::refusedDirective, kOldCodeObject}},
      {".hsa_code_object_version", {&A::refusedDirective, kOldCodeObject}},
      {".hsa_code_object_isa", {&A::refusedDirective, kOldCodeObject}},
      {".amd_amdgpu_hsa_metadata", {&A::refusedDirective, kOldCodeObject}},
      {".amdgpu_pal_metadata", {&A::refusedDirective, kGraphics}},
      {".amd_amdgpu_pal_metadata", {&A::refusedDirective, kGraphics}},
  };
  return kTable;
}

bool Assembler::directive(std::string_view name, AssemblyLexer& lexer) {
  if (name.starts_with(CallFrames::kPrefix))
    return frames_.read(name, lexer, expressions_);
  auto found = directives().find(name);
  if (found != directives().end())
    (this->*found->second.handler)(lexer, found->second.argument);
  return found != directives().end();
}

void Assembler::label(std::string_view name) {
  expressions_.defineLabel(name, here());
}

void Assembler::readText(const std::string& name, std::string_view text) {
  text_ = text;
  read(name, text);
}

/// With no size in the options, a file that has kernels in wave64 says so only in their
/// descriptors, after their code.
void Assembler::makeParsers() {
  // The search is for the end of the name, whose first letter is rare in code.
  constexpr std::string_view kStart = ".amdhsa_wavefront_si";
  constexpr std::string_view kEnd = "ze32";
  Subtarget narrow = target();
  Subtarget wide = narrow;
  wide.features.set(Feature::Wave64);
  bool hasWide = hasBothWaveSizes(options_.features);
  bool hasNarrow = hasWide;
  bool isOpen =
      !narrow.has(Feature::Wave64) && options_.features.find("wavefrontsize") == text_.npos;
  for (size_t at = 0; isOpen && (at = text_.find(kEnd, at)) != text_.npos; ++at)
    if (text_.substr(0, at).ends_with(kStart))
      (AssemblyLexer(text_.substr(at + kEnd.size())).acceptWord("0") ? hasWide : hasNarrow) = true;
  encoded_.reset(text_.size());
  parsers_[0].emplace(hasWide ? wide : narrow, expressions_);
  if (hasWide && hasNarrow && !narrow.has(Feature::Wave64))
    parsers_[1].emplace(narrow, expressions_);
}

ParsedInstruction& Assembler::parseInstruction(std::string_view name, AssemblyLexer& lexer) {
  if (!parsers_[1])
    return parsers_[0]->parse(lexer, name);
  // No text has one encoding in wave32 and another in wave64.
  AssemblyLexer start = lexer;
  try {
    return parsers_[currentParser_]->parse(lexer, name);
  } catch (const Error&) {
    currentParser_ ^= 1;
    return parsers_[currentParser_]->parse(lexer = start, name);
  }
}

void Assembler::emitInstruction(const EncodedLines::Entry& line) {
  if (options_.describesLines && !lines_.hasFiles())
    ownLines_.push_back({here(), expressions_.location});
  emit(bytesOf(line.words).substr(0, line.size * sizeof(uint32_t)));
  auto raise = [&](uint32_t symbol, int64_t count) {
    Expression held = expressions_[symbol].value;
    if ((held.isConstant() ? held.constant : expressions_.number(held)) < count)
      expressions_.assign(symbol, {count});
  };
  raise(nextFreeVgpr_, line.vgprs);
  raise(nextFreeSgpr_, line.sgprs);
}

void Assembler::instruction(std::string_view name, AssemblyLexer& lexer) {
  if (!parsers_[0]) [[unlikely]]
    makeParsers();
  std::string_view text = lexer.rest();
  EncodedLines::Entry& known = encoded_.slotFor(text);
  if (known.text == text)
    return emitInstruction(known);
  uint64_t lookUps = expressions_.lookUpCount();
  const ParsedInstruction& parsed = parseInstruction(name, lexer);
  const Encoding& encoding = parsed.encoding;
  EncodedLines::Entry line{text, encoding.words, static_cast<uint8_t>(encoding.size),
                           static_cast<uint8_t>(parsed.sgprs), static_cast<uint16_t>(parsed.vgprs)};
  emitInstruction(line);
  if (!encoding.unresolved.isNone()) {
    bool isBranch = encoding.unresolved.isBlock();
    addFixup(isBranch ? Fixup::Branch : Fixup::Literal, isBranch ? 2 : 4,
             streamer_.offset() - sizeof(uint32_t), parsed.unresolved);
  } else if (lookUps == expressions_.lookUpCount() && currentLine().lasts) {
    known = line;
  }
}

void Assembler::describeOwnLines() {
  std::vector<uint32_t> offsets;
  for (const auto& [place, location] : ownLines_)
    offsets.push_back(location.offset);
  std::vector<AssemblySource::Position> positions = source().positionsOf(offsets);
  for (size_t i = 0; i < positions.size(); ++i)
    lines_.addRow(ownLines_[i].first, positions[i].file, positions[i].line);
}

void Assembler::finish() {
  attempt({}, [&] {
    checkCodeObjectVersion(target(), codeObjectVersion_);
    if (streamer_.object.flags == 0)
      streamer_.setTarget(target(), codeObjectVersion_);
  });
  throwIfFaulty();
  bindOuterSymbols();
  expressions_.close();
  attempt({}, [&] {
    if (!ownLines_.empty() && !lines_.hasFiles())
      describeOwnLines();
    lines_.write(streamer_);
    frames_.write(streamer_);
  });
  for (uint32_t symbol = 0; symbol < expressions_.symbolCount(); ++symbol)
    attempt(expressions_[symbol].location, [&] { exportSymbol(symbol); });
  throwIfFaulty();
  for (const Descriptor& descriptor : descriptors_)
    attempt(descriptor.location, [&] { finishDescriptor(descriptor); });
  for (const Fixup& fixup : fixups_)
    attempt(fixup.location, [&] { resolve(fixup); });
  for (ObjectSection& section : streamer_.object.sections)
    if (!section.group.empty())
      attempt({}, [&] { section.groupSymbol = objectSymbolOf(expressions_.find(section.group)); });
  throwIfFaulty();
}

std::string assemble(const std::string& name, std::string_view text, const AssembleOptions& options,
                     std::string& log) {
  Streamer streamer;
  Assembler assembler(options, streamer);
  assembler.readText(name, text);
  assembler.finish();
  log += assembler.log();
  try {
    return options.output == OutputKind::Loadable ? writeLoadable(streamer.object)
                                                  : writeRelocatable(streamer.object);
  } catch (const Error& error) {
    throw AssemblyError(error.what(), assembler.log() + describe(error, name, {}));
  }
}

void assembleAround(const Module& module, OutputKind kind, Streamer& streamer,
                    const std::function<void()>& emitModule) {
  AssembleOptions options{.triple = module.triple, .output = kind};
  Assembler assembler(options, streamer);
  assembler.setTarget(module.target);
  try {
    assembler.read("module asm", module.assembly);
    for (const Global& global : module.globals)
      if (global.isLocal() && !global.isRetained && assembler.mentions(symbolName(global)))
        fail(
            module.assemblyLocation,
            "module-level assembly uses '{}', which the optimiser may change; list it in llvm.used",
            global.name);
    emitModule();
    assembler.finish();
  } catch (const AssemblyError& error) {
    fail(module.assemblyLocation, "in module-level assembly: {}", error.what());
  }
}

} // namespace swell
