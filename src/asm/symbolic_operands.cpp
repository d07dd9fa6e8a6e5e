#include "asm/symbolic_operands.h"

#include "asm/wait_fields.h"

#include <algorithm>

namespace swell {
namespace {

using Set = InstructionSet;

struct NamedValue {
  std::string_view name;
  unsigned value;
  Set first = Set::Gfx6;
  Set last = Set::Gfx1200;
};

constexpr Set kFirstGfx9 = Set::Gfx9Generic;
constexpr Set kLastGfx9 = Set::Gfx950;
constexpr Set kFirstGfx10 = Set::Gfx1010;
constexpr Set kLastGfx10 = Set::Gfx1030;
constexpr Set kFirstGfx11 = Set::Gfx1100;
constexpr Set kLastGfx11 = Set::Gfx1150;
constexpr Set kFirstGfx12 = Set::Gfx1200;

/// After "HW_REG_", or on GFX12 also after "HW_REG_WAVE_".
constexpr NamedValue kHardwareRegisters[] = {
    {"MODE", 1},
    {"STATUS", 2},
    {"TRAPSTS", 3, Set::Gfx6, kLastGfx11},
    {"HW_ID", 4, Set::Gfx6, kLastGfx9},
    {"STATE_PRIV", 4, kFirstGfx12},
    {"GPR_ALLOC", 5},
    {"LDS_ALLOC", 6},
    {"IB_STS", 7},
    {"PERF_SNAPSHOT_DATA", 10, kFirstGfx12},
    {"PERF_SNAPSHOT_PC_LO", 11, kFirstGfx12},
    {"PERF_SNAPSHOT_PC_HI", 12, kFirstGfx12},
    {"SH_MEM_BASES", 15, kFirstGfx9, kLastGfx11},
    {"PERF_SNAPSHOT_DATA1", 15, kFirstGfx12},
    {"TBA_LO", 16, kFirstGfx9, kLastGfx10},
    {"PERF_SNAPSHOT_DATA2", 16, kFirstGfx12},
    {"TBA_HI", 17, kFirstGfx9, kLastGfx10},
    {"EXCP_FLAG_PRIV", 17, kFirstGfx12},
    {"TMA_LO", 18, kFirstGfx9, kLastGfx10},
    {"PERF_SNAPSHOT_PC_LO", 18, kFirstGfx11, kLastGfx11},
    {"EXCP_FLAG_USER", 18, kFirstGfx12},
    {"TMA_HI", 19, kFirstGfx9, kLastGfx10},
    {"PERF_SNAPSHOT_PC_HI", 19, kFirstGfx11, kLastGfx11},
    {"TRAP_CTRL", 19, kFirstGfx12},
    {"XCC_ID", 20, Set::Gfx94Generic, kLastGfx9},
    {"FLAT_SCR_LO", 20, kFirstGfx10, kLastGfx11},
    {"SCRATCH_BASE_LO", 20, kFirstGfx12},
    {"SQ_PERF_SNAPSHOT_DATA", 21, Set::Gfx94Generic, kLastGfx9},
    {"FLAT_SCR_HI", 21, kFirstGfx10, kLastGfx11},
    {"SCRATCH_BASE_HI", 21, kFirstGfx12},
    {"SQ_PERF_SNAPSHOT_DATA1", 22, Set::Gfx94Generic, kLastGfx9},
    {"XNACK_MASK", 22, kFirstGfx10, Set::Gfx1013},
    {"SQ_PERF_SNAPSHOT_PC_LO", 23, Set::Gfx94Generic, kLastGfx9},
    {"HW_ID", 23, kFirstGfx10, kLastGfx10},
    {"HW_ID1", 23, kFirstGfx10},
    {"SQ_PERF_SNAPSHOT_PC_HI", 24, Set::Gfx94Generic, kLastGfx9},
    {"HW_ID2", 24, kFirstGfx10},
    {"POPS_PACKER", 25, kFirstGfx10, kLastGfx10},
    {"SCHED_MODE", 26, kFirstGfx12},
    {"PERF_SNAPSHOT_DATA", 27, kFirstGfx11, kLastGfx11},
    {"SHADER_CYCLES", 29, kLastGfx10, kLastGfx11},
    {"SHADER_CYCLES_LO", 29, kFirstGfx12},
    {"SHADER_CYCLES_HI", 30, kFirstGfx12},
    {"DVGPR_ALLOC_LO", 31, kFirstGfx12},
    {"DVGPR_ALLOC_HI", 32, kFirstGfx12},
};

constexpr NamedValue kMessages[] = {
    {"MSG_INTERRUPT", 1},
    {"MSG_GS", 2, Set::Gfx6, kLastGfx10},
    {"MSG_HS_TESSFACTOR", 2, kFirstGfx11},
    {"MSG_GS_DONE", 3, Set::Gfx6, kLastGfx10},
    {"MSG_DEALLOC_VGPRS", 3, kFirstGfx11},
    {"MSG_SAVEWAVE", 4, Set::Gfx8, kLastGfx10},
    {"MSG_STALL_WAVE_GEN", 5, kFirstGfx9, kLastGfx11},
    {"MSG_HALT_WAVES", 6, kFirstGfx9, kLastGfx11},
    {"MSG_ORDERED_PS_DONE", 7, kFirstGfx9, kLastGfx10},
    {"MSG_EARLY_PRIM_DEALLOC", 8, kFirstGfx9, kLastGfx10},
    {"MSG_GS_ALLOC_REQ", 9, kFirstGfx9},
    {"MSG_GET_DOORBELL", 10, kFirstGfx9, kLastGfx10},
    {"MSG_GET_DDID", 11, kFirstGfx10, kLastGfx10},
    {"MSG_SYSMSG", 15},
    {"MSG_RTN_GET_DOORBELL", 128, kFirstGfx11},
    {"MSG_RTN_GET_DDID", 129, kFirstGfx11},
    {"MSG_RTN_GET_TMA", 130, kFirstGfx11},
    {"MSG_RTN_GET_REALTIME", 131, kFirstGfx11},
    {"MSG_RTN_SAVE_WAVE", 132, kFirstGfx11},
    {"MSG_RTN_GET_TBA", 133, kFirstGfx11},
    {"MSG_RTN_GET_TBA_TO_PC", 134, kFirstGfx11},
    {"MSG_RTN_GET_SE_AID", 135, kFirstGfx12},
};

constexpr NamedValue kMessageOperations[] = {
    {"GS_OP_NOP", 0},
    {"GS_OP_CUT", 1},
    {"GS_OP_EMIT", 2},
    {"GS_OP_EMIT_CUT", 3},
    {"SYSMSG_OP_ECC_ERR_INTERRUPT", 1},
    {"SYSMSG_OP_REG_RD", 2},
    {"SYSMSG_OP_HOST_TRAP_ACK", 3, Set::Gfx6, Set::Gfx810},
    {"SYSMSG_OP_TTRACE_PC", 4},
};

/// Empty if no processor has the name.
std::optional<unsigned> valueNamed(std::span<const NamedValue> names, std::string_view name,
                                   const Subtarget& target) {
  Set set = target.processor->instructionSet;
  for (const NamedValue& entry : names)
    if (entry.name == name && set >= entry.first && set <= entry.last)
      return entry.value;
  if (std::ranges::find(names, name, &NamedValue::name) != names.end())
    fail("{} has no {}", target.processor->name, name);
  return std::nullopt;
}

constexpr ImmediateField kHoldCount = depctr::kFields[3];
static_assert(kHoldCount.name == "depctr_hold_cnt");

constexpr std::string_view kNumberFormats[] = {"UNORM", "SNORM", "USCALED",   "SSCALED",
                                               "UINT",  "SINT",  "SNORM_OGL", "FLOAT"};

/// From GFX10 one number stands for both formats. It counts the pairs that exist, in order.
struct DataFormat {
  std::string_view name;
  uint8_t onGfx10; ///< A bit for each number format.
  uint8_t fromGfx11;
};
constexpr DataFormat kDataFormats[] = {
    {"INVALID", 0x01, 0x01},     {"8", 0x3f, 0x3f},        {"16", 0xbf, 0xbf},
    {"8_8", 0x3f, 0x3f},         {"32", 0xb0, 0xb0},       {"16_16", 0xbf, 0xbf},
    {"10_11_11", 0xbf, 0x80},    {"11_11_10", 0xbf, 0x80}, {"10_10_10_2", 0x3f, 0x33},
    {"2_10_10_10", 0x3f, 0x3f},  {"8_8_8_8", 0x3f, 0x3f},  {"32_32", 0xb0, 0xb0},
    {"16_16_16_16", 0xbf, 0xbf}, {"32_32_32", 0xb0, 0xb0}, {"32_32_32_32", 0xb0, 0xb0},
    {"RESERVED_15", 0x00, 0x00}};

unsigned dataFormatNamed(std::string_view name) {
  const DataFormat* found = std::ranges::find(kDataFormats, name, &DataFormat::name);
  if (found == std::end(kDataFormats))
    fail("unknown data format '{}'", name);
  return found - kDataFormats;
}

bool stripPrefix(std::string_view& text, std::string_view prefix) {
  bool found = text.starts_with(prefix);
  text.remove_prefix(found ? prefix.size() : 0);
  return found;
}

int64_t packHardwareRegister(unsigned id, unsigned offset, unsigned width) {
  if (width == 0)
    fail("a field of a hardware register has at least one bit");
  return id | offset << 6 | (width - 1) << 11;
}

/// A lane reads lane `((its own & keep) | set) ^ invert`, within a group of 32.
int64_t maskSwizzle(unsigned keep, unsigned set, unsigned invert) {
  return keep | set << 5 | invert << 10;
}

/// The field that comes next as `name(`, which this takes.
template <class Field>
const Field* acceptField(AssemblyLexer& lexer, std::span<const Field> fields) {
  AssemblyLexer ahead = lexer;
  auto field = std::ranges::find(fields, ahead.name(), &Field::name);
  if (field == fields.end() || !ahead.accept('('))
    return nullptr;
  lexer = ahead;
  return &*field;
}

/// `vmcnt(0) & lgkmcnt(1)` and the like. `read` takes what is inside each pair of parentheses.
template <class Field, class Read>
bool readFields(AssemblyLexer& lexer, std::span<const Field> fields, Read read) {
  const Field* field = acceptField(lexer, fields);
  while (field) {
    read(*field);
    lexer.expect(')');
    lexer.accept('&') || lexer.accept('|') || lexer.accept(',');
    if (lexer.atEnd())
      return true;
    if (field = acceptField(lexer, fields); !field)
      lexer.unexpected(fmt::format("a field such as {}(...)", fields[0].name));
  }
  return false;
}

} // namespace

unsigned positionOfName(std::span<const std::string_view> names, std::string_view name) {
  auto found = std::ranges::find(names, name);
  if (found == names.end() || name.empty())
    fail("unknown name '{}'", name);
  return found - names.begin();
}

int64_t SymbolicOperands::waitCounts() {
  using waitcnt::Counts;
  // With `_sat`, a count that is too large stands for the largest.
  static constexpr waitcnt::NamedCounter kSpellings[] = {waitcnt::kCounters[0],
                                                         waitcnt::kCounters[2],
                                                         waitcnt::kCounters[1],
                                                         {"vmcnt_sat", &Counts::vectorMemory},
                                                         {"expcnt_sat", &Counts::exports},
                                                         {"lgkmcnt_sat", &Counts::ldsAndScalar}};
  const Counts largest = waitcnt::largest(target_.generation());
  Counts counts = largest;
  auto read = [&](const waitcnt::NamedCounter& counter) {
    unsigned most = largest.*counter.member;
    counts.*counter.member = counter.name.ends_with("_sat")
                                 ? std::min<uint64_t>(expressions_.absolute(lexer_), most)
                                 : bounded(most);
  };
  if (!readFields<waitcnt::NamedCounter>(lexer_, kSpellings, read))
    return expressions_.absolute(lexer_);
  return waitcnt::pack(counts, target_.generation());
}

int64_t SymbolicOperands::dependencyCounts() {
  bool hasHold = target_.has(Feature::Gfx10_3Insts);
  unsigned value = kHoldCount.with(depctr::kNoWait, hasHold);
  auto read = [&](const ImmediateField& field) {
    if (field.name == kHoldCount.name && !hasHold)
      fail("{} has no {}", target_.processor->name, field.name);
    value = field.with(value, bounded(field.max()));
  };
  return readFields<ImmediateField>(lexer_, depctr::kFields, read) ? value
                                                                   : expressions_.absolute(lexer_);
}

int64_t SymbolicOperands::aluDelay() {
  using Names = std::span<const std::string_view>;
  unsigned value = 0;
  auto read = [&](const ImmediateField& field) {
    bool isSkip = field.shift == delay::kSkip.shift;
    Names names = isSkip ? Names(delay::kSkipNames) : Names(delay::kDependencyNames);
    value = field.with(value, positionOfName(names, lexer_.name()));
  };
  return readFields<ImmediateField>(lexer_, delay::kFields, read) ? value
                                                                  : expressions_.absolute(lexer_);
}

unsigned joinBufferFormat(unsigned data, unsigned number, const Subtarget& target) {
  if (!target.atLeast(Generation::Gfx10))
    return data | number << kNumberFormatShift;
  auto member = target.atLeast(Generation::Gfx11) ? &DataFormat::fromGfx11 : &DataFormat::onGfx10;
  if ((kDataFormats[data].*member >> number & 1) == 0)
    fail("{} has no format {}_{}", target.processor->name, kDataFormats[data].name,
         kNumberFormats[number]);
  unsigned format = std::popcount(kDataFormats[data].*member & lowBits(number));
  for (const DataFormat& earlier : std::span(kDataFormats, data))
    format += std::popcount(earlier.*member);
  return format;
}

int64_t SymbolicOperands::bufferFormat() {
  if (!lexer_.accept('['))
    return expressions_.absolute(lexer_);
  unsigned data = kDefaultBufferFormat;
  unsigned number = 0;
  do {
    std::string_view name = lexer_.peekName();
    if (stripPrefix(name, "BUF_DATA_FORMAT_")) {
      data = dataFormatNamed(name);
    } else if (stripPrefix(name, "BUF_NUM_FORMAT_")) {
      number = positionOfName(kNumberFormats, name == "RESERVED_6" ? "SNORM_OGL" : name);
    } else if (target_.atLeast(Generation::Gfx10) && stripPrefix(name, "BUF_FMT_")) {
      size_t last = name.rfind('_');
      data = dataFormatNamed(name.substr(0, last));
      number = last == name.npos ? 0 : positionOfName(kNumberFormats, name.substr(last + 1));
    } else {
      lexer_.unexpected("a buffer format");
    }
    lexer_.name();
  } while (lexer_.accept(','));
  lexer_.expect(']');
  return joinBufferFormat(data, number, target_);
}

std::optional<int64_t> SymbolicOperands::call() {
  if (lexer_.accept('{'))
    return hardwareRegisterByFields();
  int64_t value = 0;
  if (lexer_.acceptCall("hwreg"))
    value = hardwareRegister();
  else if (lexer_.acceptCall("sendmsg"))
    value = message();
  else if (lexer_.acceptCall("gpr_idx"))
    value = indexedOperands();
  else if (lexer_.acceptCall("swizzle"))
    value = swizzle();
  else
    return std::nullopt;
  lexer_.expect(')');
  return value;
}

unsigned SymbolicOperands::nextArgument(unsigned most) {
  lexer_.expect(',');
  return bounded(most);
}

unsigned SymbolicOperands::hardwareRegisterId() {
  std::string_view name = lexer_.peekName();
  if (stripPrefix(name, "HW_REG_")) {
    if (target_.atLeast(Generation::Gfx12))
      stripPrefix(name, "WAVE_");
    if (std::optional<unsigned> id = valueNamed(kHardwareRegisters, name, target_))
      return lexer_.name(), *id;
  }
  return bounded(63);
}

int64_t SymbolicOperands::hardwareRegister() {
  unsigned id = hardwareRegisterId();
  if (lexer_.peek() != ',')
    return packHardwareRegister(id, 0, 32);
  unsigned offset = nextArgument(31);
  return packHardwareRegister(id, offset, nextArgument(32));
}

/// `{id: 1, offset: 0, size: 32}`
int64_t SymbolicOperands::hardwareRegisterByFields() {
  constexpr std::string_view kNames[] = {"id", "offset", "size"};
  unsigned values[] = {0, 0, 32};
  for (bool more = lexer_.peek() != '}'; more; more = lexer_.accept(',')) {
    unsigned field = positionOfName(kNames, lexer_.name());
    lexer_.expect(':');
    values[field] = field == 0 ? hardwareRegisterId() : bounded(field == 1 ? 31 : 32);
  }
  lexer_.expect('}');
  return packHardwareRegister(values[0], values[1], values[2]);
}

int64_t SymbolicOperands::message() {
  auto named = [&](std::span<const NamedValue> names, unsigned most) {
    std::optional<unsigned> value = valueNamed(names, lexer_.peekName(), target_);
    return value ? (lexer_.name(), *value) : bounded(most);
  };
  unsigned value = named(kMessages, target_.atLeast(Generation::Gfx11) ? 255 : 15);
  if (lexer_.accept(','))
    value |= named(kMessageOperations, 7) << 4;
  if (lexer_.accept(','))
    value |= bounded(3) << 8;
  return value;
}

int64_t SymbolicOperands::indexedOperands() {
  constexpr std::string_view kOperands[] = {"SRC0", "SRC1", "SRC2", "DST"};
  unsigned mask = 0;
  for (bool more = lexer_.peek() != ')'; more; more = lexer_.accept(','))
    mask |= 1u << positionOfName(kOperands, lexer_.name());
  return mask;
}

int64_t SymbolicOperands::laneMaskSwizzle() {
  constexpr size_t kBits = 5;
  lexer_.expect(',');
  std::string pattern = lexer_.string();
  if (pattern.size() != kBits || pattern.find_first_not_of("01pi") != std::string::npos)
    fail("a swizzle mask is five of 0, 1, p and i");
  auto bitsOf = [&](std::string_view letters) {
    unsigned bits = 0;
    for (char c : pattern)
      bits = bits << 1 | (letters.find(c) != std::string_view::npos ? 1 : 0);
    return bits;
  };
  return maskSwizzle(bitsOf("pi"), bitsOf("1"), bitsOf("i"));
}

int64_t SymbolicOperands::swizzle() {
  constexpr unsigned kQuadMode = 0x8000;
  constexpr unsigned kRotateMode = 0xc000;
  constexpr unsigned kFftMode = 0xe000;
  constexpr unsigned kLanes = 32;
  std::string_view mode = lexer_.name();
  if (mode == "QUAD_PERM") {
    unsigned value = kQuadMode;
    for (unsigned lane = 0; lane < 4; ++lane)
      value |= nextArgument(3) << 2 * lane;
    return value;
  }
  if (mode == "BITMASK_PERM")
    return laneMaskSwizzle();
  if (mode == "FFT" || mode == "ROTATE") {
    if (!target_.atLeast(Generation::Gfx9))
      fail("{} has no swizzle {}", target_.processor->name, mode);
    unsigned bits = mode == "FFT" ? kFftMode : kRotateMode | nextArgument(1) << 10;
    return bits | nextArgument(kLanes - 1) << (mode == "FFT" ? 0 : 5);
  }
  if (mode != "SWAP" && mode != "REVERSE" && mode != "BROADCAST")
    fail("unknown swizzle '{}'", mode);
  unsigned group = nextArgument(mode == "SWAP" ? kLanes / 2 : kLanes);
  if (!std::has_single_bit(group))
    fail("a swizzle's group size is a power of two");
  if (mode == "BROADCAST")
    return maskSwizzle(kLanes - group, nextArgument(group - 1), 0);
  return maskSwizzle(kLanes - 1, 0, mode == "SWAP" ? group : group - 1);
}

} // namespace swell
