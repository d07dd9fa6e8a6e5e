#include "mirtext/syntax.h"

#include "abi/inputs.h"
#include "mir/spelling.h"
#include "read/intrinsic_table.h"

#include <algorithm>

namespace swell {
namespace {

using enum OpcodeFlag;

constexpr std::string_view kOneAddressSpace = "one-as";

/// LLVM does not list the work-group IDs that are in trap registers.
void addInputFields(const Function& function, std::vector<InfoField>& fields) {
  const FunctionInfo& info = function.info;
  bool packsIds = !info.isEntry() || function.target.has(Feature::PackedWorkItemIds);
  for (auto [input, name] : kInputNames) {
    Register first = info.registerOf(input);
    if (!info.inputs.has(input) || first == reg::kNone ||
        (first >= reg::kTtmp0 && !reg::isVector(first)))
      continue;
    fields.push_back(
        {fmt::format("argumentInfo.{}.reg", name), registerName(first, inputDwords(input))});
    unsigned dimension = static_cast<unsigned>(input) - static_cast<unsigned>(Input::WorkItemIdX);
    if (reg::isVector(first) && packsIds)
      fields.push_back({fmt::format("argumentInfo.{}.mask", name),
                        std::to_string(lowBits(kWorkItemIdBits) << dimension * kWorkItemIdBits)});
  }
}

} // namespace

OpcodeFlags impliedFlags(Opcode opcode, const Subtarget& target) {
  if (opcode == Opcode::ADJCALLSTACKUP || opcode == Opcode::ADJCALLSTACKDOWN)
    return WritesScc;
  return opcode == Opcode::INLINEASM || opcode == Opcode::SI_CALL ? OpcodeFlags()
                                                                  : opcodeFlags(opcode, target);
}

bool isImplied(OpcodeFlags flags, Operand operand) {
  return operand.isRegister() &&
         std::ranges::any_of(kImpliedRegisters, [&](const ImpliedRegister& row) {
           return flags.has(row.flag) && row.first == operand.reg() &&
                  row.isWritten == operand.has(OperandFlag::ImplicitDef);
         });
}

std::string scopeName(const MemoryOperand& memory) {
  std::string name(kScopeNames[static_cast<unsigned>(memory.scope)]);
  if (!memory.has(MemoryFlag::OneAddressSpace))
    return name;
  return fmt::format("{}{}{}", name, name.empty() ? "" : "-", kOneAddressSpace);
}

bool setScope(MemoryOperand& memory, std::string_view name) {
  memory.flags.set(MemoryFlag::OneAddressSpace, name.ends_with(kOneAddressSpace));
  for (size_t i = 0; i < std::size(kScopeNames); ++i) {
    memory.scope = static_cast<Scope>(i);
    if (scopeName(memory) == name)
      return true;
  }
  return false;
}

std::string quotedText(std::string_view text) {
  std::string result = "\"";
  for (unsigned char c : text) {
    if (c < ' ' || c > '~' || c == '"' || c == '\\')
      result += fmt::format("\\{:02X}", c);
    else
      result += static_cast<char>(c);
  }
  return result + '"';
}

std::string globalText(const std::string& name) {
  bool isPlain = std::ranges::all_of(
      name, [](unsigned char c) { return std::isalnum(c) || c == '_' || c == '.'; });
  return "@" + (isPlain && !std::isdigit(name[0]) ? name : quotedText(name));
}

std::vector<std::string> numberedScopes(std::string_view ir) {
  constexpr std::string_view kOpening = "syncscope(\"";
  std::vector<std::string> names = {"singlethread", ""};
  auto add = [&](std::string_view name) {
    if (std::ranges::find(names, name) == names.end())
      names.emplace_back(name);
  };
  for (size_t at = 0; (at = ir.find(kOpening)) != std::string_view::npos;) {
    ir.remove_prefix(at + kOpening.size());
    MemoryOperand memory;
    if (std::string_view name = ir.substr(0, ir.find('"')); setScope(memory, name))
      add(name);
  }
  for (const char* name : {"agent", "workgroup", "wavefront", "cluster", "one-as", "agent-one-as",
                           "workgroup-one-as", "wavefront-one-as", "singlethread-one-as"})
    add(name);
  return names;
}

std::string preservedMask(const Function& function, const Inst& call) {
  if (call[2].isSymbol()) {
    const Global& callee = function.module.globals[function.symbols[call[2].symbol()].global];
    std::string list;
    for (Register r = 0; r < reg::kAgpr0 && !callee.overwrittenRegisters.empty(); ++r)
      if (isGeneralRegister(r) && !std::ranges::binary_search(callee.overwrittenRegisters, r))
        list += (list.empty() ? "" : ",") + registerName(r, 1);
    if (!list.empty())
      return fmt::format("CustomRegMask({})", list);
  }
  constexpr std::string_view kNames[2][2] = {
      {"csr_amdgpu", "csr_amdgpu_gfx90ainsts"},
      {"csr_amdgpu_si_gfx", "csr_amdgpu_si_gfx_gfx90ainsts"}};
  return std::string(
      kNames[function.info.callsGraphicsFunction][function.target.has(Feature::Gfx90aInsts)]);
}

std::string className(Bank bank, unsigned dwords, const Subtarget& target) {
  if (bank == Bank::Vcc)
    return dwords == 1 ? "sreg_32_xm0_xexec" : "sreg_64_xexec";
  if (bank == Bank::Sgpr)
    return fmt::format("sgpr_{}", dwords * 32);
  return fmt::format("{}{}_{}{}", bank == Bank::Agpr ? 'a' : 'v', dwords == 1 ? "gpr" : "reg",
                     dwords * 32, dwords > 1 && target.has(Feature::Gfx90aInsts) ? "_align2" : "");
}

bool endsFlow(const Inst& inst) {
  return info(inst.opcode).flags.hasAny({NoFallThrough, Return}) || inst.opcode == Opcode::G_BR ||
         inst.opcode == Opcode::SI_MASKED_UNREACHABLE;
}

SmallVector<BlockId, 2> impliedSuccessors(const Function& function, BlockId block) {
  SmallVector<BlockId, 2> successors;
  auto add = [&](BlockId successor) {
    if (!successors.contains(successor))
      successors.push_back(successor);
  };
  const std::vector<InstId>& insts = function[block].insts;
  for (InstId id : insts)
    for (Operand operand : function[id].uses())
      if (operand.isBlock() && !function[id].isPhi() && function[id].opcode != Opcode::SPLIT_LANES)
        add(operand.block());
  if ((insts.empty() || !endsFlow(function[insts.back()])) &&
      block.index + 1 < function.blocks.size())
    add(BlockId(block.index + 1));
  return successors;
}

IntrinsicWords intrinsicWords(Operand intrinsic, const Subtarget& target, SourceLocation location) {
  std::string name = intrinsicName(intrinsic);
  IntrinsicUse use{name};
  findIntrinsic(use, target, location);
  IntrinsicWords words;
  for (std::string_view rest = use.signature; !rest.empty();) {
    std::string_view word = rest.substr(0, rest.find(' '));
    rest.remove_prefix(std::min(rest.size(), word.size() + 1));
    if (word == "=")
      words.results.swap(words.arguments);
    else
      words.arguments.emplace_back(word);
  }
  return words;
}

std::vector<InfoField> functionInfoFields(const Function& function) {
  const FunctionInfo& info = function.info;
  auto flag = [](bool value) { return value ? "true" : "false"; };
  std::vector<InfoField> fields = {{"isEntryFunction", flag(info.isEntry())}};
  if (info.isKernel())
    fields.push_back({"maxKernArgAlign", std::to_string(info.kernargAlignment)});
  if (info.isEntry())
    fields.push_back({"ldsSize", std::to_string(info.ldsBytes)});
  if (info.scratchResource != reg::kNone)
    fields.push_back({"scratchRSrcReg", registerName(info.scratchResource, 4)});
  if (!info.isEntry() || info.hasCalls() || info.hasDynamicAlloca)
    fields.push_back({"stackPtrOffsetReg", registerName(reg::kStackPointer, 1)});
  if (!info.isEntry())
    fields.push_back({"frameOffsetReg", registerName(reg::kFramePointer, 1)});
  addInputFields(function, fields);
  if (info.convention == CallingConvention::Pixel) {
    fields.push_back({"psInputAddr", std::to_string(info.pixelInputsPlaced)});
    fields.push_back({"psInputEnable", std::to_string(info.pixelInputsEnabled)});
  }
  if (info.isShader())
    fields.push_back({"returnsVoid", flag(function.signature.results.empty())});
  fields.insert(
      fields.end(),
      {{"mode.ieee", flag(info.mode.ieee)},
       {"mode.dx10-clamp", flag(info.mode.dx10Clamp)},
       {"mode.fp32-input-denormals", flag(info.mode.denormals32.mayKeepInputs())},
       {"mode.fp32-output-denormals", flag(info.mode.denormals32.mayKeepOutputs())},
       {"mode.fp64-fp16-input-denormals", flag(info.mode.denormals16And64.mayKeepInputs())},
       {"mode.fp64-fp16-output-denormals", flag(info.mode.denormals16And64.mayKeepOutputs())}});
  return fields;
}

} // namespace swell
