#include "read/ir_attributes.h"

#include "read/name_table.h"

#include <algorithm>
#include <charconv>

namespace swell {
namespace {

struct KnownAttribute {
  std::string_view name;
  Treatment treatment;
  bool isQuoted;
  uint8_t code;
};

constexpr KnownAttribute kKnownAttributes[] = {
#define SWELL_KEYWORD_ATTRIBUTE(name, code, treatment) {name, Treatment::treatment, false, code},
#define SWELL_STRING_ATTRIBUTE(name, treatment) {name, Treatment::treatment, true, 0},
#include "read/attributes.def"
};

constexpr auto kKeywordsByCode = [] {
  std::array<std::string_view,
             std::ranges::max(kKnownAttributes, {}, &KnownAttribute::code).code + 1>
      keywords{};
  for (const KnownAttribute& attribute : kKnownAttributes)
    if (attribute.code != 0)
      keywords[attribute.code] = attribute.name;
  return keywords;
}();

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(kSpace)));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

/// What is before and after the first separator. The second is empty if there is none.
std::array<std::string_view, 2> splitOnce(std::string_view text, char separator) {
  size_t at = std::min(text.size(), text.find(separator));
  return {trimmed(text.substr(0, at)), trimmed(text.substr(std::min(text.size(), at + 1)))};
}

[[noreturn]] void failValue(const Attribute& attribute, std::string_view wanted) {
  fail(attribute.location, "the attribute \"{}\" needs {}, not \"{}\"", attribute.key, wanted,
       attribute.value);
}

/// "a" or "a,b", with 0 for a missing second number.
std::array<uint32_t, 2> numbersOf(const Attribute& attribute) {
  auto read = [&](std::string_view digits) {
    bool isHexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
    uint32_t number = 0;
    auto [end, error] = std::from_chars(digits.begin() + (isHexadecimal ? 2 : 0), digits.end(),
                                        number, isHexadecimal ? 16 : 10);
    if (error != std::errc() || end != digits.end())
      failValue(attribute, "one or two numbers");
    return number;
  };
  auto [first, second] = splitOnce(attribute.value, ',');
  return {read(first), attribute.value.find(',') == std::string_view::npos ? 0 : read(second)};
}

bool truthOf(const Attribute& attribute) {
  if (attribute.value != "true" && attribute.value != "false")
    failValue(attribute, "true or false");
  return attribute.value == "true";
}

/// An output mode, and then perhaps a different one for inputs.
DenormalMode denormalModeOf(const Attribute& attribute, std::string_view text, char separator) {
  auto read = [&](std::string_view word, bool isInput) {
    if (word.empty() || word == "ieee")
      return Denormals::Keep;
    if (word == "preserve-sign" || word == "preservesign")
      return Denormals::Flush;
    if (word == "dynamic")
      return Denormals::Dynamic;
    if (word != "positive-zero" && word != "positivezero")
      failValue(attribute, "a denormal mode");
    // The hardware keeps the sign when it flushes. An output need not be flushed, but an input
    // must.
    if (isInput)
      fail(attribute.location, "\"{}\" asks for {} inputs, a mode that no AMD GPU has",
           attribute.key, word);
    return Denormals::Keep;
  };
  auto [output, input] = splitOnce(text, separator);
  return {read(output, false), read(input.empty() ? output : input, true)};
}

/// The mode for f32 overrides the general one, and the keyword the strings, in whichever order
/// they are written.
void applyDenormalModes(FloatMode& mode, std::span<const Attribute> attributes) {
  auto find = [&](std::string_view key) -> const Attribute* {
    auto found = std::ranges::find(attributes.rbegin(), attributes.rend(), key, &Attribute::key);
    return found == attributes.rend() ? nullptr : &*found;
  };
  if (const Attribute* environment = find("denormal_fpenv")) {
    auto [general, single] = splitOnce(environment->value, ',');
    if (general.starts_with("float"))
      std::swap(general, single);
    mode.denormals32 = mode.denormals16And64 = denormalModeOf(*environment, general, '|');
    if (single.empty())
      return;
    auto [type, modes] = splitOnce(single, ':');
    if (type != "float")
      failValue(*environment, "'float:' before its second mode");
    mode.denormals32 = denormalModeOf(*environment, modes, '|');
    return;
  }
  if (const Attribute* general = find("denormal-fp-math"))
    mode.denormals32 = mode.denormals16And64 = denormalModeOf(*general, general->value, ',');
  if (const Attribute* single = find("denormal-fp-math-f32"))
    mode.denormals32 = denormalModeOf(*single, single->value, ',');
}

void applyAttribute(FunctionInfo& info, const Attribute& attribute) {
  constexpr unsigned kMaxWorkGroupSize = 1024;
  constexpr std::pair<std::string_view, HiddenArgument> kWaivers[] = {
      {"amdgpu-no-implicitarg-ptr", HiddenArgument::All},
      {"amdgpu-no-hostcall-ptr", HiddenArgument::HostcallBuffer},
      {"amdgpu-no-multigrid-sync-arg", HiddenArgument::MultigridSync},
      {"amdgpu-no-heap-ptr", HiddenArgument::Heap},
      {"amdgpu-no-default-queue", HiddenArgument::DefaultQueue},
      {"amdgpu-no-completion-action", HiddenArgument::CompletionAction},
      {"amdgpu-no-queue-ptr", HiddenArgument::QueuePointer}};
  std::string_view key = attribute.key;
  if (attribute.isRefused)
    refuseAttribute(attribute);
  for (auto [name, argument] : kWaivers)
    if (key == name)
      return info.waivedArguments.set(argument);

  if (key == "alwaysinline") {
    info.alwaysInline = true;
  } else if (key == "noinline") {
    info.noInline = true;
  } else if (key == "amdgpu-flat-work-group-size") {
    auto [least, most] = numbersOf(attribute);
    if (least > most || most == 0 || most > kMaxWorkGroupSize)
      fail(attribute.location, "\"{}\" must be a range within 1 to {}", key, kMaxWorkGroupSize);
    info.maxFlatWorkGroupSize = most;
  } else if (key == "amdgpu-waves-per-eu") {
    auto [least, most] = numbersOf(attribute);
    info.minWaves = std::min<unsigned>(least, UINT8_MAX);
    info.maxWaves = std::min<unsigned>(most, UINT8_MAX);
  } else if (key == "amdgpu-num-vgpr") {
    info.maxVgprs = std::min<unsigned>(numbersOf(attribute)[0], UINT16_MAX);
  } else if (key == "amdgpu-num-sgpr") {
    info.maxSgprs = std::min<unsigned>(numbersOf(attribute)[0], UINT16_MAX);
  } else if (key == "amdgpu-lds-size" && info.isEntry()) {
    auto [least, most] = numbersOf(attribute);
    info.ldsBytes = least;
    info.maxLdsBytes = most;
  } else if (key == "amdgpu-32bit-address-high-bits") {
    info.addressHighBits = numbersOf(attribute)[0];
  } else if (key == "amdgpu-git-ptr-high") {
    info.palTableHighBits = numbersOf(attribute)[0];
  } else if (key == "amdgpu-dynamic-vgpr-block-size" || key == "amdgpu-gds-size") {
    if (numbersOf(attribute)[0] != 0)
      refuseAttribute(attribute);
  } else if (key == "amdgpu-implicitarg-num-bytes") {
    if (numbersOf(attribute)[0] > UINT16_MAX)
      failValue(attribute, "a number up to 65535");
    info.hiddenArgumentBytes = numbersOf(attribute)[0];
  } else if (key == "InitialPSInputAddr") {
    info.pixelInputsPlaced = numbersOf(attribute)[0];
  } else if (key == "uniform-work-group-size") {
    info.uniformWorkGroupSize = attribute.value != "false";
  } else if (key == "amdgpu-ieee") {
    info.mode.ieee = truthOf(attribute);
  } else if (key == "amdgpu-dx10-clamp") {
    info.mode.dx10Clamp = truthOf(attribute);
  }
}

} // namespace

Treatment treatmentOf(std::string_view name, bool isQuoted) {
  static const NameTable rows = [] {
    NameTable table;
    for (uint32_t i = 0; i < std::size(kKnownAttributes); ++i)
      table[kKnownAttributes[i].name] = i;
    return table;
  }();
  if (uint32_t row = rows.find(name);
      row != NameTable::kAbsent && kKnownAttributes[row].isQuoted == isQuoted)
    return kKnownAttributes[row].treatment;
  return !isQuoted || name.starts_with("amdgpu-") ? Treatment::Refused : Treatment::Ignored;
}

std::string_view attributeKeyword(uint64_t code) {
  return code < kKeywordsByCode.size() ? kKeywordsByCode[code] : "";
}

void refuseAttribute(const Attribute& attribute) {
  fail(attribute.location, "swell does not support the attribute '{}', which could change a result",
       attribute.key);
}

/// As in LLVM, a call's copies of the attributes that describe a function mean nothing.
Inlining inliningOf(AttributeSet& set) {
  if (set.inlining)
    return *set.inlining;
  Inlining inlining = Inlining::AsCalleeSays;
  for (const Attribute& attribute : set.attributes) {
    if (attribute.isRefused)
      refuseAttribute(attribute);
    if (attribute.key == "noinline")
      inlining = Inlining::Never;
    else if (attribute.key == "alwaysinline" && inlining != Inlining::Never)
      inlining = Inlining::Always;
  }
  return set.inlining.emplace(inlining);
}

void applyAttributes(FunctionInfo& info, std::span<const Attribute> attributes) {
  for (const Attribute& attribute : attributes)
    applyAttribute(info, attribute);
  applyDenormalModes(info.mode, attributes);
}

} // namespace swell
