// Rules that need no paths: the restrictions of "Dual Issue VALU" in RDNA3's and RDNA4's manuals,
// and registers that are misaligned, or that a kernel's descriptor does not allocate.
#include "asm/assembly_syntax.h"
#include "check/rules.h"

#include <algorithm>
#include <array>
#include <utility>

namespace swell::check {
namespace {

constexpr unsigned kBanks = 4;
constexpr unsigned kThirdPort = 2;

/// The VGPR that a half of a pair reads through each of the three ports.
std::array<std::optional<unsigned>, 3> portsOf(const DecodedInst& half, bool usesThirdPortOnly) {
  std::array<std::optional<unsigned>, 3> ports;
  const auto slots = operandInfo(half.opcode);
  // The literal of v_fmamk takes the second source's place.
  unsigned port = usesThirdPortOnly ? kThirdPort : 0;
  for (size_t index = 1; index < slots.size() && port < ports.size(); ++index, ++port)
    if (const Operand operand = half.operands[index];
        operand.isRegister() && reg::isVector(operand.reg()))
      ports[port] = operand.reg() - reg::kVgpr0;
  return ports;
}

unsigned scalarsOf(const Node& node) {
  SmallVector<Register> scalars;
  for (const Touch& touch : node.touches)
    if (touch.isScalar() && !(touch.isImplicit && touch.isExec()) && !scalars.contains(touch.first))
      scalars.push_back(touch.first);
  constexpr unsigned kBytesWithoutLiteral = 8;
  return scalars.size() + (node.size > kBytesWithoutLiteral ? 1 : 0);
}

void checkPair(const ReachableCode& code, const Node& node, Findings& findings) {
  const Subtarget& target = code.target();
  const Decoded pair = *decode(code.file().codeAt(node.address), target);
  const auto report = [&](Rule rule, std::string problem) {
    findings.push_back({rule, node.address, std::move(problem), "issue the two halves singly"});
  };
  const bool isGfx12 = target.atLeast(Generation::Gfx12);
  const bool bothMove =
      pair.first.opcode == Opcode::V_MOV_B32_e32 && pair.second->opcode == Opcode::V_MOV_B32_e32;
  const auto x = portsOf(pair.first, false);
  const auto y = portsOf(*pair.second, isGfx12 && bothMove);
  if (scalarsOf(node) > 2)
    return report(Rule::Vopd, "the pair reads more than two SGPRs and literals");
  std::optional<unsigned> sameParity;
  for (unsigned port = 0; port < x.size(); ++port) {
    if (!x[port] || !y[port] || (isGfx12 && port != kThirdPort && x[port] == y[port]))
      continue;
    if ((*x[port] - *y[port]) % (port == kThirdPort ? 2 : kBanks) == 0)
      return report(Rule::Vopd,
                    fmt::format("v{} and v{} are both source {}, and {}", *x[port], *y[port], port,
                                port == kThirdPort ? "have the same parity" : "share a bank"));
    if ((*x[port] - *y[port]) % 2 == 0 && !sameParity)
      sameParity = port;
  }
  const unsigned result = pair.first.operands[0].reg() - reg::kVgpr0;
  if (isGfx12 && std::ranges::count(y, std::optional(result)) != 0)
    return report(Rule::VopdOverwrite,
                  fmt::format("the first half writes v{}, which the second reads", result));
  if (sameParity && target.has(Feature::VopdSrcParityHazard))
    report(Rule::VopdParity,
           fmt::format("v{} and v{} are both source {} and have the same parity, so GFX11 can lose "
                       "an interlock",
                       *x[*sameParity], *y[*sameParity], *sameParity));
}

void checkAlone(const ReachableCode& code, const Node& node, Findings& findings) {
  const Subtarget& target = code.target();
  const auto report = [&](Rule rule, std::string problem, std::string remedy) {
    findings.push_back({rule, node.address, std::move(problem), std::move(remedy)});
  };
  if (node.flow == Flow::Invalid)
    return report(Rule::Unknown,
                  fmt::format("this is not a compute instruction of {} in wave{}, so what follows "
                              "is unchecked",
                              target.processor->name, target.waveSize()),
                  "make sure that the code ends before it, and that the wave size is right");
  if (node.isDual)
    checkPair(code, node, findings);
  if (!target.has(Feature::Gfx90aInsts) || node.opcode == Opcode::DS_READ_B96_TR_B6)
    return;
  for (const Touch& touch : node.touches)
    if (touch.isVector() && touch.count > 1 && touch.first % 2 != 0)
      return report(Rule::Register,
                    fmt::format("the tuple from {} is misaligned", nameOf(touch.first)),
                    "start it at an even register");
}

/// How many registers of one file a routine needs, and an instruction that needs them all.
struct Extent {
  unsigned count = 0;
  NodeId node = 0;

  void include(unsigned end, NodeId id) {
    if (end > count)
      *this = {end, id};
  }
};

struct Extents {
  Extent sgprs;
  Extent vgprs;
  Extent agprs;
  /// With the VGPRs that the hardware takes 16-bit image data to fill.
  Extent imageData;
  /// From gfx90a, CDNA reads the VGPR after a 64-bit shift's amount too, which must then be
  /// allocated.
  Extent shiftAmounts;
};

Extents extentsOf(const ReachableCode& code, const Routine& routine) {
  const bool hasShiftBug = code.target().has(Feature::Shift64HighRegisterBug);
  Extents extents;
  for (const NodeId id : routine.nodes) {
    const Node& node = code[id];
    for (const Touch& touch : node.touches) {
      const unsigned end = touch.first + touch.count;
      if (touch.isAgpr())
        extents.agprs.include(end - reg::kAgpr0, id);
      else if (touch.isVector())
        extents.vgprs.include(end - reg::kVgpr0, id);
      else if (touch.first < reg::kVccLo)
        extents.sgprs.include(end, id);
    }
    if (node.format == Format::Mimg) {
      const DecodedInst image = decode(code.file().codeAt(node.address), code.target())->first;
      if (image.field(OperandRole::D16) != 0 && node.touches[0].isVgpr())
        extents.imageData.include(
            node.touches[0].first - reg::kVgpr0 +
                imageDataSpan(node.opcode, image.field(OperandRole::Dmask), code.target()),
            id);
    }
    const bool shifts = node.base == Opcode::V_LSHLREV_B64_e64 ||
                        node.base == Opcode::V_LSHRREV_B64_e64 ||
                        node.base == Opcode::V_ASHRREV_I64_e64;
    if (const Touch* amount = hasShiftBug && shifts ? node.source(OperandRole::Src0) : nullptr;
        amount != nullptr && amount->isVgpr() && amount->first % 8 == 7)
      extents.shiftAmounts.include(amount->first - reg::kVgpr0 + 2, id);
  }
  return extents;
}

void checkAllocation(const ReachableCode& code, const CodeSymbol& kernel, const Extents& extents,
                     Findings& findings) {
  const emulator::RegisterCounts& counts = kernel.descriptor->registers;
  const auto check = [&](const Extent& extent, unsigned count, char letter, char capital) {
    if (extent.count > count)
      findings.push_back(
          {Rule::Register, code[extent.node].address,
           fmt::format("{}{} is beyond the {} {}GPRs that the descriptor of '{}' allocates", letter,
                       extent.count - 1, count, capital, kernel.name),
           fmt::format("allocate at least {}", extent.count)});
  };
  check(extents.sgprs, counts.sgprs, 's', 'S');
  check(extents.vgprs, counts.vgprs, 'v', 'V');
  check(extents.agprs, counts.agprs, 'a', 'A');
  if (extents.imageData.count > counts.vgprs && extents.vgprs.count <= counts.vgprs)
    findings.push_back({Rule::ImageD16, code[extents.imageData.node].address,
                        fmt::format("the hardware counts a VGPR for each 16-bit channel, and so "
                                    "runs past the {} of '{}'",
                                    counts.vgprs, kernel.name),
                        fmt::format("allocate at least {}", extents.imageData.count)});
  if (extents.shiftAmounts.count == counts.vgprs + 1 && counts.agprs == 0)
    findings.push_back(
        {Rule::WideShift, code[extents.shiftAmounts.node].address,
         fmt::format("the amount of a 64-bit shift is in the last VGPR of '{}'", kernel.name),
         "move the amount to another register"});
}

} // namespace

void checkOperands(const ReachableCode& code, Findings& findings) {
  for (const Node& node : code.nodes())
    checkAlone(code, node, findings);
  const std::vector<Routine>& routines = code.routines();
  std::vector<Extents> extents;
  extents.reserve(routines.size());
  for (const Routine& routine : routines)
    extents.push_back(extentsOf(code, routine));
  std::vector<uint32_t> seenBy(routines.size(), UINT32_MAX);
  for (uint32_t index = 0; index < routines.size(); ++index) {
    const uint64_t entry = code[routines[index].entry].address;
    const CodeSymbol* kernel = code.file().functionAt(entry);
    if (kernel == nullptr || kernel->address != entry || !kernel->descriptor)
      continue;
    for (const NodeId id : routines[index].nodes)
      if (code[id].flow == Flow::Return)
        findings.push_back({Rule::Unknown, code[id].address,
                            "the target of this jump is not known, so what follows is unchecked",
                            "compute it from s_getpc just before the jump"});
    seenBy[index] = index;
    for (std::vector<uint32_t> pending{index}; !pending.empty();) {
      const uint32_t routine = pending.back();
      pending.pop_back();
      checkAllocation(code, *kernel, extents[routine], findings);
      for (const uint32_t callee : routines[routine].callees)
        if (std::exchange(seenBy[callee], index) != index)
          pending.push_back(callee);
    }
  }
}

} // namespace swell::check
