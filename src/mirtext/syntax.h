// How the compact instructions in memory correspond to LLVM's longer operand lists. The printer
// and the reader both follow these rules. What LLVM has no place for goes in a note: a comment
// that starts with `swell:`.
#pragma once

#include "mir/function.h"

namespace swell {

constexpr std::string_view kNotePrefix = "; swell:";

constexpr InstFlag kOutputModifiers[] = {InstFlag::Multiply2, InstFlag::Multiply4,
                                         InstFlag::Divide2};

struct ImpliedRegister {
  OpcodeFlag flag;
  std::string_view text;
  Register first;
  bool isWritten;
};

/// llc parses only `$vcc` and `$exec` here, even in wave32.
constexpr ImpliedRegister kImpliedRegisters[] = {
    {OpcodeFlag::WritesVcc, "implicit-def $vcc", reg::kVccLo, true},
    {OpcodeFlag::WritesExec, "implicit-def $exec", reg::kExecLo, true},
    {OpcodeFlag::WritesScc, "implicit-def $scc", reg::kScc, true},
    {OpcodeFlag::WritesMode, "implicit-def $mode", reg::kNone, true},
    {OpcodeFlag::ReadsMode, "implicit $mode", reg::kNone, false},
    {OpcodeFlag::ReadsScc, "implicit $scc", reg::kScc, false},
    {OpcodeFlag::ReadsM0, "implicit $m0", reg::kM0, false},
    {OpcodeFlag::ReadsVcc, "implicit $vcc", reg::kVccLo, false},
    {OpcodeFlag::ReadsExec, "implicit $exec", reg::kExecLo, false},
};

/// The flags that give an opcode's implicit operands in text.
OpcodeFlags impliedFlags(Opcode opcode, const Subtarget& target);
/// Is this implicit operand one that those flags already give?
bool isImplied(OpcodeFlags flags, Operand operand);

/// Flags that only a note can hold.
constexpr std::pair<InstFlag, std::string_view> kNotedFlags[] = {
    {InstFlag::Allows1Ulp, "ulp-1"},
    {InstFlag::Allows2Ulp, "ulp-2"},
    {InstFlag::Allows2Point5Ulp, "ulp-2.5"},
    {InstFlag::SideEffects, "side-effects"},
    {InstFlag::Asynchronous, "async"}};
constexpr std::pair<MemoryFlag, std::string_view> kNotedMemoryFlags[] = {
    {MemoryFlag::FenceLocal, "fence-local"},
    {MemoryFlag::FenceGlobal, "fence-global"},
    {MemoryFlag::NoFineGrainedMemory, "no-fine-grained-memory"},
    {MemoryFlag::NoRemoteMemory, "no-remote-memory"},
    {MemoryFlag::IgnoreDenormalMode, "ignore-denormal-mode"},
    {MemoryFlag::NotPrivate, "not-private"},
    {MemoryFlag::BFloat, "bfloat"}};
constexpr std::pair<MemoryFlag, std::string_view> kMemoryFlags[] = {
    {MemoryFlag::Volatile, "volatile"},
    {MemoryFlag::NonTemporal, "non-temporal"},
    {MemoryFlag::Dereferenceable, "dereferenceable"},
    {MemoryFlag::Invariant, "invariant"},
    {MemoryFlag::NoClobber, "\"amdgpu-noclobber\""}};

/// LLVM's number for each `Ordering`.
constexpr uint8_t kOrderingNumbers[] = {0, 1, 2, 4, 5, 6, 7};

/// `agent`, `workgroup-one-as` and so on. It is empty for the system's.
std::string scopeName(const MemoryOperand& memory);
/// Returns false if there is no scope of that name.
bool setScope(MemoryOperand& memory, std::string_view name);
/// By Bank: how a note spells an operand of inline assembly.
constexpr std::string_view kConstraintLetters = "isvca";

std::string quotedText(std::string_view text);
/// With its '@', and in quotes if need be.
std::string globalText(const std::string& name);

/// A fence names its scope by number, and LLVM numbers scopes as it meets them in the module.
std::vector<std::string> numberedScopes(std::string_view ir);

constexpr bool isGeneralRegister(Register r) {
  return r <= reg::kVccHi || reg::isVector(r);
}
/// The registers that a call leaves alone: LLVM's name for a convention's, or a list.
std::string preservedMask(const Function& function, const Inst& call);

// An unlisted intrinsic's variant has the index of its name, and these for its memory operand.
constexpr unsigned kUnlistedLoads = 1 << 14;
constexpr unsigned kUnlistedStores = 1 << 15;
constexpr unsigned kUnlistedIndexMask = kUnlistedLoads - 1;

/// Does the instruction have a memory operand for its load, after that for its store?
constexpr bool copiesMemory(Opcode opcode) {
  return opcode == Opcode::G_MEMCPY || opcode == Opcode::G_MEMCPY_INLINE ||
         opcode == Opcode::G_MEMMOVE;
}

/// The class of a selected value. Lane masks have classes of their own.
std::string className(Bank bank, unsigned dwords, const Subtarget& target);

/// Does control never go on to the next block after this instruction?
bool endsFlow(const Inst& inst);
/// The blocks that a block's instructions name, and the next if it falls through.
SmallVector<BlockId, 2> impliedSuccessors(const Function& function, BlockId block);

/// The words of an intrinsic's signature.
struct IntrinsicWords {
  std::vector<std::string> results;
  std::vector<std::string> arguments;
};
IntrinsicWords intrinsicWords(Operand intrinsic, const Subtarget& target, SourceLocation location);

constexpr std::pair<Input, std::string_view> kInputNames[] = {
    {Input::PrivateSegmentBuffer, "privateSegmentBuffer"},
    {Input::DispatchPointer, "dispatchPtr"},
    {Input::QueuePointer, "queuePtr"},
    {Input::KernargSegmentPointer, "kernargSegmentPtr"},
    {Input::DispatchId, "dispatchID"},
    {Input::FlatScratchInit, "flatScratchInit"},
    {Input::WorkGroupIdX, "workGroupIDX"},
    {Input::WorkGroupIdY, "workGroupIDY"},
    {Input::WorkGroupIdZ, "workGroupIDZ"},
    {Input::PrivateSegmentWaveOffset, "privateSegmentWaveByteOffset"},
    {Input::ImplicitArgumentPointer, "implicitArgPtr"},
    {Input::ImplicitBufferPointer, "implicitBufferPtr"},
    {Input::WorkItemIdX, "workItemIDX"},
    {Input::WorkItemIdY, "workItemIDY"},
    {Input::WorkItemIdZ, "workItemIDZ"},
};

/// A leaf of `machineFunctionInfo`, such as `argumentInfo.dispatchPtr.reg`.
struct InfoField {
  std::string path;
  std::string value;
};
/// The fields that describe a function's interface. Those with a common path are together.
std::vector<InfoField> functionInfoFields(const Function& function);

} // namespace swell
