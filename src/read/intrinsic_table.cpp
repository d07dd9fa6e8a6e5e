// A signature lists results, "=", then arguments; several results are a structure. Each word is
// a choice, joined by "|", of LLVM's mangled types (i32, v2f16, p4) and of these classes:
//   int, float  scalars or vectors        real  half, float or double
//   ptr         a pointer                 any   a scalar or vector
//   T, elem     the type that "T:" named, and its element
// A word may start with "#" (a constant), "T:" (names the type T) or "~" (T's shape, holding what
// follows). "*" stands for any results, or any further arguments.
#include "read/intrinsic_table.h"

#include "target/instruction_intrinsics.h"

#include <algorithm>

namespace swell {
namespace {

using enum IntrinsicAction;
using enum Opcode;

constexpr std::string_view kUnary = "T:int = T";
constexpr std::string_view kBinary = "T:int = T T";
constexpr std::string_view kOverflow = "T:int ~i1 = T T";
constexpr std::string_view kFloatUnary = "T:float = T";
constexpr std::string_view kFloatBinary = "T:float = T T";
constexpr std::string_view kReduction = "elem = T:int";
constexpr std::string_view kFloatReduction = "elem = T:float";
constexpr std::string_view kToInteger = "~int = T:float";
constexpr std::string_view kAnything = "* = *";

constexpr IntrinsicRule kTargetRule = {"", "", Target, G_INTRINSIC};
constexpr IntrinsicRule kRules[] = {
    {"smin", kBinary, Generic, G_SMIN},
    {"smax", kBinary, Generic, G_SMAX},
    {"umin", kBinary, Generic, G_UMIN},
    {"umax", kBinary, Generic, G_UMAX},
    {"abs", "T:int = T #i1", Generic, G_ABS},
    {"scmp", "~int = T:int T", Generic, G_SCMP},
    {"ucmp", "~int = T:int T", Generic, G_UCMP},
    {"fshl", "T:int = T T T", Generic, G_FSHL},
    {"fshr", "T:int = T T T", Generic, G_FSHR},
    {"ctpop", kUnary, Generic, G_CTPOP},
    {"bswap", kUnary, Generic, G_BSWAP},
    {"bitreverse", kUnary, Generic, G_BITREVERSE},
    {"ctlz", "T:int = T #i1", CountZeros, G_CTLZ},
    {"cttz", "T:int = T #i1", CountZeros, G_CTTZ},
    {"sadd.sat", kBinary, Generic, G_SADDSAT},
    {"uadd.sat", kBinary, Generic, G_UADDSAT},
    {"ssub.sat", kBinary, Generic, G_SSUBSAT},
    {"usub.sat", kBinary, Generic, G_USUBSAT},
    {"sshl.sat", kBinary, Generic, G_SSHLSAT},
    {"ushl.sat", kBinary, Generic, G_USHLSAT},
    {"sadd.with.overflow", kOverflow, Generic, G_SADDO},
    {"uadd.with.overflow", kOverflow, Generic, G_UADDO},
    {"ssub.with.overflow", kOverflow, Generic, G_SSUBO},
    {"usub.with.overflow", kOverflow, Generic, G_USUBO},
    {"smul.with.overflow", kOverflow, Generic, G_SMULO},
    {"umul.with.overflow", kOverflow, Generic, G_UMULO},
    {"smulh", kBinary, Generic, G_SMULH},
    {"umulh", kBinary, Generic, G_UMULH},
    {"ptrmask", "T:ptr = T i32|i64", Generic, G_PTRMASK},

    {"fma", "T:float = T T T", Float, G_FMA},
    {"fmuladd", "T:float = T T T", MultiplyAdd, G_FMA},
    {"fabs", kFloatUnary, Float, G_FABS},
    {"copysign", kFloatBinary, Float, G_FCOPYSIGN},
    {"canonicalize", kFloatUnary, Float, G_FCANONICALIZE},
    {"minnum", kFloatBinary, Float, G_FMINNUM},
    {"maxnum", kFloatBinary, Float, G_FMAXNUM},
    {"minimum", kFloatBinary, Float, G_FMINIMUM},
    {"maximum", kFloatBinary, Float, G_FMAXIMUM},
    {"minimumnum", kFloatBinary, Float, G_FMINIMUMNUM},
    {"maximumnum", kFloatBinary, Float, G_FMAXIMUMNUM},
    {"sqrt", kFloatUnary, Float, G_FSQRT},
    {"ceil", kFloatUnary, Float, G_FCEIL},
    {"floor", kFloatUnary, Float, G_FFLOOR},
    {"rint", kFloatUnary, Float, G_FRINT},
    {"nearbyint", kFloatUnary, Float, G_FNEARBYINT},
    {"trunc", kFloatUnary, Float, G_INTRINSIC_TRUNC},
    {"round", kFloatUnary, Float, G_INTRINSIC_ROUND},
    {"roundeven", kFloatUnary, Float, G_INTRINSIC_ROUNDEVEN},
    {"exp", kFloatUnary, Float, G_FEXP},
    {"exp2", kFloatUnary, Float, G_FEXP2},
    {"exp10", kFloatUnary, Float, G_FEXP10},
    {"log", kFloatUnary, Float, G_FLOG},
    {"log2", kFloatUnary, Float, G_FLOG2},
    {"log10", kFloatUnary, Float, G_FLOG10},
    {"sin", kFloatUnary, Float, G_FSIN},
    {"cos", kFloatUnary, Float, G_FCOS},
    {"pow", kFloatBinary, Float, G_FPOW},
    {"powi", "T:float = T i16|i32", Float, G_FPOWI},
    {"ldexp", "T:float = T ~int", Float, G_FLDEXP},
    {"frexp", "T:float ~int = T", Frexp, G_FFREXP},
    {"modf", "T:float T = T", Modf},
    {"sincos", "T:float T = T", SinCos},
    {"is.fpclass", "~i1 = T:float #i32", Classify, G_IS_FPCLASS},
    {"lround", kToInteger, RoundToInteger, G_INTRINSIC_ROUND},
    {"llround", kToInteger, RoundToInteger, G_INTRINSIC_ROUND},
    {"lrint", kToInteger, RoundToInteger, G_FRINT},
    {"llrint", kToInteger, RoundToInteger, G_FRINT},
    {"fptosi.sat", kToInteger, Saturate, G_FPTOSI_SAT},
    {"fptoui.sat", kToInteger, Saturate, G_FPTOUI_SAT},

    {"vector.reduce.add", kReduction, Reduce, G_ADD},
    {"vector.reduce.mul", kReduction, Reduce, G_MUL},
    {"vector.reduce.and", kReduction, Reduce, G_AND},
    {"vector.reduce.or", kReduction, Reduce, G_OR},
    {"vector.reduce.xor", kReduction, Reduce, G_XOR},
    {"vector.reduce.smin", kReduction, Reduce, G_SMIN},
    {"vector.reduce.smax", kReduction, Reduce, G_SMAX},
    {"vector.reduce.umin", kReduction, Reduce, G_UMIN},
    {"vector.reduce.umax", kReduction, Reduce, G_UMAX},
    {"vector.reduce.fadd", "elem = elem T:float", Reduce, G_FADD},
    {"vector.reduce.fmul", "elem = elem T:float", Reduce, G_FMUL},
    {"vector.reduce.fmin", kFloatReduction, Reduce, G_FMINNUM},
    {"vector.reduce.fmax", kFloatReduction, Reduce, G_FMAXNUM},
    {"vector.reduce.fminimum", kFloatReduction, Reduce, G_FMINIMUM},
    {"vector.reduce.fmaximum", kFloatReduction, Reduce, G_FMAXIMUM},
    {"vector.reduce.fminimumnum", kFloatReduction, Reduce, G_FMINIMUMNUM},
    {"vector.reduce.fmaximumnum", kFloatReduction, Reduce, G_FMAXIMUMNUM},
    {"vector.extract", "any = any #i64", Subvector},
    {"vector.insert", "T:any = T any #i64", Subvector},
    {"vector.reverse", "T:any = T", Reverse},
    {"stepvector", "int =", Steps},
    {"experimental.cttz.elts", "i8|i16|i32|i64 = T:int #i1", FirstElementSet},

    {"memcpy", "= ptr ptr int #i1", Copy},
    {"memcpy.inline", "= ptr ptr int #i1", Copy},
    {"memmove", "= ptr ptr int #i1", Move},
    {"memset", "= ptr i8 int #i1", Fill},
    {"memset.inline", "= ptr i8 int #i1", Fill},
    {"masked.load", "T:any = ptr ~i1 T", MaskedLoad},
    {"masked.gather", "T:any = ~ptr ~i1 T", MaskedLoad},
    {"masked.store", "= T:any ptr ~i1", MaskedStore},
    {"masked.scatter", "= T:any ~ptr ~i1", MaskedStore},
    {"stacksave", "p5 =", Generic, G_STACKSAVE},
    {"stackrestore", "= p5", Generic, G_STACKRESTORE},
    {"trap", "=", Generic, G_TRAP},
    {"ubsantrap", "= #i8", Generic, G_TRAP},
    {"debugtrap", "=", Generic, G_DEBUGTRAP},
    {"readcyclecounter", "i64 =", Generic, G_READCYCLECOUNTER},
    {"readsteadycounter", "i64 =", Generic, G_READSTEADYCOUNTER},
    {"read_register", "i32|i64 = metadata", ReadRegister},
    {"read_volatile_register", "i32|i64 = metadata", ReadRegister},
    {"is.constant", "i1 = any", IsConstant},
    {"objectsize", "i32|i64 = ptr #i1 *", ObjectSize},

    {"expect", "T:int = T *", Identity},
    {"expect.with.probability", "T:int = T *", Identity},
    {"annotation", "T:int = T *", Identity},
    {"ptr.annotation", "T:ptr = T *", Identity},
    {"launder.invariant.group", "T:ptr = T", Identity},
    {"strip.invariant.group", "T:ptr = T", Identity},
    {"ssa.copy", "T:any = T", Identity},
    {"arithmetic.fence", kFloatUnary, Generic, G_FREEZE},
    {"assume", "= i1", Ignore},
    {"lifetime.start", kAnything, Lifetime, LIFETIME_START},
    {"lifetime.end", kAnything, Lifetime, LIFETIME_END},
    {"invariant.start", kAnything, Ignore},
    {"invariant.end", kAnything, Ignore},
    {"dbg.declare", kAnything, Ignore},
    {"dbg.value", kAnything, Ignore},
    {"dbg.assign", kAnything, Ignore},
    {"dbg.label", kAnything, Ignore},
    {"donothing", kAnything, Ignore},
    {"sideeffect", kAnything, Ignore},
    {"fake.use", kAnything, Ignore},
    {"prefetch", kAnything, Ignore},
    {"var.annotation", kAnything, Ignore},
    {"amdgcn.unreachable", kAnything, Ignore},
    {"experimental.noalias.scope.decl", kAnything, Ignore},
    {"experimental.convergence.entry", kAnything, Ignore},
    {"experimental.convergence.anchor", kAnything, Ignore},
    {"experimental.convergence.loop", kAnything, Ignore},
};

struct TargetSignature {
  Intrinsic id;
  std::string_view signature;
  Generation first;
};

constexpr TargetSignature kTargetSignatures[] = {
#define SWELL_SIGNATURE(id, signature, first) {Intrinsic::id, signature, Generation::first},
#include "read/intrinsic_signatures.def"
};

struct Dimension {
  std::string_view name;
  uint8_t coordinates;
  uint8_t gradients;
};

/// In the order of `ImageDimension`.
constexpr Dimension kDimensions[] = {{"1d", 1, 2},     {"2d", 2, 4},         {"3d", 3, 6},
                                     {"cube", 3, 4},   {"1darray", 2, 2},    {"2darray", 3, 4},
                                     {"2dmsaa", 3, 0}, {"2darraymsaa", 4, 0}};

std::string_view takeWord(std::string_view& text, char separator) {
  std::string_view word = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), word.size() + 1));
  return word;
}

std::string mangle(const IrType* type) {
  if (type->is(TypeKind::Vector))
    return fmt::format("v{}{}", type->count, mangle(type->element));
  if (type->is(TypeKind::Pointer))
    return fmt::format("p{}", static_cast<unsigned>(type->low.addressSpace()));
  if (type->holdsFloats())
    return fmt::format("{}{}", type->is(TypeKind::BFloat) ? "bf" : "f", type->low.bits());
  return toString(type);
}

/// Is this part of a name an overloaded type, and not a word that makes it another intrinsic?
bool isTypeSuffix(std::string_view part) {
  if (part == "half" || part == "bfloat" || part == "float" || part == "double")
    return true;
  size_t digit = part.find_first_of("0123456789");
  std::string_view prefix = part.substr(0, digit);
  return digit != std::string_view::npos &&
         (prefix == "i" || prefix == "f" || prefix == "bf" || prefix == "p" || prefix == "v" ||
          prefix.starts_with("sl_"));
}

std::string imageSignature(std::string_view family, const Dimension& dimension) {
  std::string parts = fmt::format("{}.", family);
  auto hasPart = [&](std::string_view part) { return parts.find(part) != std::string::npos; };
  bool samples = hasPart(".sample.") || hasPart(".gather4.");
  unsigned coordinates = dimension.coordinates + (hasPart(".mip.") || hasPart(".l."));
  std::string signature = hasPart(".store.") ? "= any #i32" : "* = #i32";
  auto append = [&](std::string_view words, unsigned count) {
    for (unsigned i = 0; i < count; ++i)
      signature += words;
  };
  append(" i32", hasPart(".o."));
  append(" f32", hasPart(".c."));
  append(" f16|f32", hasPart(".d.") ? dimension.gradients : 0);
  append(samples ? " T:f16|f32" : " T:i16|i32", 1);
  append(" T", hasPart(".getresinfo.") ? 0 : coordinates - 1);
  append(" v8i32", 1);
  append(" v4i32 #i1", samples);
  return signature + " #i32 #i32";
}

/// Looks up a name that has no type suffixes. Returns false if there is no such intrinsic.
/// Names share their starts, so their lengths and ends tell them apart sooner.
constexpr uint16_t outline(std::string_view name) {
  return name.empty() ? 0 : name.size() << 8 | static_cast<uint8_t>(name.back());
}

bool findExactly(IntrinsicUse& use, std::string_view name, const Subtarget& target) {
  auto isName = [](std::string_view a, std::string_view b) {
    return a.size() == b.size() && a.back() == b.back() && a == b;
  };
  static constexpr auto kOutlines = [] {
    std::array<uint16_t, std::size(kRules)> outlines{};
    std::ranges::transform(kRules, outlines.begin(), outline, &IntrinsicRule::name);
    return outlines;
  }();
  std::string_view rest = name.substr(sizeof "llvm");
  for (size_t i = 0, wanted = outline(rest); i < kOutlines.size(); ++i) {
    if (kOutlines[i] == wanted && kRules[i].name == rest) {
      use.rule = &kRules[i];
      use.signature = kRules[i].signature;
      return true;
    }
  }
  if (!name.starts_with("llvm.amdgcn."))
    return false;
  for (const TargetSignature& row : kTargetSignatures) {
    if (isName(info(row.id).name, name) && target.generation() >= row.first) {
      use.rule = &kTargetRule;
      use.target = row.id;
      use.signature = row.signature;
      return true;
    }
  }
  for (const InstructionIntrinsic& row : instructionIntrinsics()) {
    if (isName(row.name, name) && isAvailable(row.opcode, target)) {
      use.rule = &kTargetRule;
      use.target = Operand(row.kind, &row - instructionIntrinsics().data());
      use.signature = row.signature;
      return true;
    }
  }
  std::string_view family = name.substr(0, name.rfind('.'));
  bool isImage = name.starts_with("llvm.amdgcn.image.");
  for (unsigned i = 0; isImage && i < static_cast<unsigned>(Intrinsic::Count); ++i) {
    auto id = static_cast<Intrinsic>(i);
    if (info(id).name != family || !has(id, IntrinsicFlag::Image) || !target.has(Feature::Images))
      continue;
    for (const Dimension& dimension : kDimensions) {
      if (name.substr(family.size() + 1) == dimension.name) {
        use.rule = &kTargetRule;
        use.target = Operand(id, &dimension - kDimensions);
        use.signature = imageSignature(family, dimension);
        return true;
      }
    }
  }
  return false;
}

bool matches(std::string_view word, const IrType* type, const IrType* named) {
  word.remove_prefix(word.starts_with('#') ? 1 : word.starts_with("T:") ? 2 : 0);
  if (word.starts_with('~'))
    return type->hasShapeOf(named) && matches(word.substr(1), type->scalar(), named);
  if (word == "T" || word == "elem")
    return type == (word == "T" ? named : named->scalar());
  if (word == "int" || word == "float")
    return word == "int" ? type->holdsIntegers() : type->holdsFloats();
  if (word == "any" || word == "ptr")
    return word == "any" ? static_cast<bool>(type->low) : type->is(TypeKind::Pointer);
  if (word == "real")
    word = "f16|f32|f64";
  std::string mangled = mangle(type);
  while (!word.empty())
    if (takeWord(word, '|') == mangled)
      return true;
  return false;
}

void checkSignature(IntrinsicUse& use, const IrType* result, std::span<const IrValue> arguments,
                    SourceLocation location) {
  SmallVector<std::string_view, 16> words;
  size_t resultCount = 0;
  for (std::string_view rest = use.signature; !rest.empty();) {
    if (std::string_view word = takeWord(rest, ' '); word == "=")
      resultCount = words.size();
    else
      words.push_back(word);
  }
  bool takesMore = words.size() > resultCount && words.back() == "*";
  size_t argumentCount = words.size() - resultCount - takesMore;
  if (arguments.size() < argumentCount || (!takesMore && arguments.size() > argumentCount))
    fail(location, "'{}' takes {} arguments, not {}", use.name, argumentCount, arguments.size());

  bool fits = resultCount == 1 || (resultCount == 0 ? result->is(TypeKind::Void)
                                                    : result->is(TypeKind::Struct) &&
                                                          result->members.size() == resultCount);
  if (!fits)
    fail(location, "'{}' cannot return '{}'", use.name, toString(result));
  auto typeOf = [&](size_t i) {
    if (i >= resultCount)
      return arguments[i - resultCount].type;
    return resultCount == 1 ? result : result->members[i].type;
  };
  const IrType* named = nullptr;
  for (size_t i = 0; i < words.size(); ++i)
    if (words[i].starts_with("T:"))
      named = typeOf(i);
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i].starts_with('#'))
      use.immediates |= 1u << (i - resultCount);
    if (words[i] == "*" || matches(words[i], typeOf(i), named))
      continue;
    if (i < resultCount)
      fail(location, "'{}' cannot return '{}'", use.name, toString(result));
    fail(location, "argument {} of '{}' cannot have type '{}'", i - resultCount + 1, use.name,
         toString(typeOf(i)));
  }
}

} // namespace

bool lookUpIntrinsic(IntrinsicUse& use, const Subtarget& target) {
  for (std::string_view name = use.name; !findExactly(use, name, target);) {
    size_t dot = name.rfind('.');
    if (dot < sizeof "llvm" || !isTypeSuffix(name.substr(dot + 1)))
      return false;
    name = name.substr(0, dot);
  }
  return true;
}

void findIntrinsic(IntrinsicUse& use, const Subtarget& target, SourceLocation location) {
  if (lookUpIntrinsic(use, target))
    return;
  auto isIn = [&](const Processor& processor, bool isWave64) {
    Subtarget other(processor);
    other.features.set(Feature::Wave64, isWave64);
    return lookUpIntrinsic(use, other);
  };
  bool isWave64 = target.has(Feature::Wave64);
  if (isIn(*target.processor, isWave64))
    fail(location, "the intrinsic '{}' needs a feature that is turned off", use.name);
  if (target.has(Feature::Wave32) && isIn(*target.processor, !isWave64))
    fail(location, "in wave{}, {} has no instruction for the intrinsic '{}'", target.waveSize(),
         target.processor->name, use.name);
  if (std::ranges::any_of(processors(), [&](const Processor& each) {
        return isIn(each, false) || isIn(each, true);
      }))
    fail(location, "{} has no instruction for the intrinsic '{}'", target.processor->name,
         use.name);
  fail(location, "swell does not support the intrinsic '{}' yet", use.name);
}

std::string intrinsicName(Operand intrinsic) {
  if (has(intrinsic.intrinsic(), IntrinsicFlag::Instruction))
    return std::string(instructionIntrinsics()[intrinsic.variant()].name);
  std::string name(info(intrinsic.intrinsic()).name);
  if (!has(intrinsic.intrinsic(), IntrinsicFlag::Image))
    return name;
  return fmt::format("{}.{}", name, kDimensions[intrinsic.variant()].name);
}

void checkIntrinsic(IntrinsicUse& use, const Subtarget& target, const IrType* result,
                    std::span<const IrValue> arguments, SourceLocation location) {
  std::vector<const IrType*>& checked = use.checkedTypes;
  if (checked.size() == arguments.size() + 1 && checked[0] == result &&
      std::equal(arguments.begin(), arguments.end(), checked.begin() + 1,
                 [](IrValue argument, const IrType* type) { return argument.type == type; }))
    return;
  if (!use.rule)
    findIntrinsic(use, target, location);
  checkSignature(use, result, arguments, location);
  checked = {result};
  for (IrValue argument : arguments)
    checked.push_back(argument.type);
}

} // namespace swell
