#include "mirtext/interface_note.h"

#include "abi/inputs.h"
#include "abi/lowering.h"
#include "mir/module.h"
#include "mirtext/syntax.h"

#include <algorithm>

namespace swell {
namespace {

constexpr std::pair<std::string_view, bool FunctionInfo::*> kInterfaceFlags[] = {
    {"calls-indirectly", &FunctionInfo::hasIndirectCall},
    {"calls-graphics", &FunctionInfo::callsGraphicsFunction},
    {"dynamic-alloca", &FunctionInfo::hasDynamicAlloca}};

/// By Denormals.
constexpr std::string_view kDenormalLetters = "kfd";

template <class Mode>
auto denormalsIn(Mode& mode) {
  return std::array{&mode.denormals32.output, &mode.denormals32.input,
                    &mode.denormals16And64.output, &mode.denormals16And64.input};
}

void readDenormals(Scanner& scanner, FloatMode& mode) {
  std::string_view letters = scanner.peekWord();
  if (letters.size() != 4 || letters.find_first_not_of(kDenormalLetters) != std::string_view::npos)
    scanner.failExpected("four of the letters k, f and d");
  for (const char* letter = scanner.word().data(); Denormals* denormals : denormalsIn(mode))
    *denormals = static_cast<Denormals>(kDenormalLetters.find(*letter++));
}

GlobalId readCallee(Scanner& scanner, const Module& module, const NameTable& globals) {
  SourceLocation location = scanner.location();
  std::string name = scanner.name();
  GlobalId callee(globals.find(name));
  if (!callee || module.globals[callee].kind == GlobalKind::Alias)
    fail(location, "the IR has no function named '{}'", name);
  return callee;
}

} // namespace

std::string interfaceNote(const Function& function) {
  const FunctionInfo& info = function.info;
  std::string words = fmt::format("{} inputs={} denormals=", kInterfaceWord, info.inputs.bits);
  for (const Denormals* denormals : denormalsIn(info.mode))
    words += kDenormalLetters[static_cast<size_t>(*denormals)];
  if (!info.isEntry())
    words += fmt::format(" ieee={:d} dx10-clamp={:d}", info.mode.ieee, info.mode.dx10Clamp);
  if (info.ldsBytes != 0)
    words += fmt::format(" lds={}", info.ldsBytes);
  if (std::ranges::count(info.arguments, "hidden_dynamic_lds_size", &KernelArgument::valueKind))
    words += " dynamic-lds";
  if (info.convention == CallingConvention::Pixel)
    words += fmt::format(" pixel-placed={} pixel-enabled={} vgprs={}", info.pixelInputsPlaced,
                         info.pixelInputsEnabled, info.preloadedVgprs);
  const Global& global = function.module.globals[function.global];
  if (global.isDiscardable && global.isLocal())
    words += " internal";
  if (global.hasKnownCallers)
    words += " known-callers";
  for (auto [word, flag] : kInterfaceFlags)
    if (info.*flag)
      words += fmt::format(" {}", word);
  for (GlobalId callee : info.callees)
    words += " calls=" + globalText(function.module.globals[callee].name);
  return words;
}

void applyInterfaceNote(Scanner& scanner, Module& module, GlobalId id, const NameTable& globals) {
  Global& global = module.globals[id];
  Function& function = *global.function;
  FunctionInfo& info = function.info;
  bool usesDynamicLds = false;
  std::optional<uint16_t> preloadedVgprs;
  global.hasKnownCallers = false;
  while (!scanner.atLineEnd()) {
    if (scanner.accept("inputs="))
      info.inputs = Flags<Input>::fromBits(scanner.number(lowBits(kInputCount)));
    else if (scanner.accept("denormals="))
      readDenormals(scanner, info.mode);
    else if (scanner.accept("ieee="))
      info.mode.ieee = scanner.number(1);
    else if (scanner.accept("dx10-clamp="))
      info.mode.dx10Clamp = scanner.number(1);
    else if (scanner.accept("lds="))
      info.ldsBytes = scanner.number(function.target.processor->ldsBytes);
    else if (scanner.acceptWord("dynamic-lds"))
      usesDynamicLds = true;
    else if (scanner.accept("pixel-placed="))
      info.pixelInputsPlaced = scanner.number(UINT16_MAX);
    else if (scanner.accept("pixel-enabled="))
      info.pixelInputsEnabled = scanner.number(UINT16_MAX);
    else if (scanner.accept("vgprs="))
      preloadedVgprs = scanner.number(reg::kAgpr0 - reg::kVgpr0);
    else if (scanner.acceptWord("internal"))
      global.makeInternal();
    else if (scanner.acceptWord("known-callers"))
      global.hasKnownCallers = true;
    else if (scanner.accept("calls=@"))
      info.callees.push_back(readCallee(scanner, module, globals));
    else if (const auto* row = std::ranges::find_if(
                 kInterfaceFlags, [&](const auto& each) { return scanner.acceptWord(each.first); });
             row != std::end(kInterfaceFlags))
      info.*row->second = true;
    else
      scanner.failExpected("a note on the function's interface");
  }
  std::ranges::sort(info.callees);
  lowerFatPointers(function);
  completeInputs(function);
  if (info.isKernel())
    addHiddenArguments(function, usesDynamicLds);
  applyCallingConvention(function);
  info.preloadedVgprs = preloadedVgprs.value_or(info.preloadedVgprs);
}

} // namespace swell
