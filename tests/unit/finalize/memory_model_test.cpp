// Every fence and access, by ordering, scope and address space, against what llc makes of it.
#include "asm/wait_fields.h"
#include "unit/llvm_tools.h"
#include "unit/machine_function.h"

#include <gtest/gtest.h>

#include <regex>

namespace swell {
namespace {

using enum Ordering;

enum class Kind : uint8_t { Load, Store, Update, UpdateAndReturn, Exchange, Fence };

struct Case {
  Kind kind;
  MemoryOperand memory;
};

constexpr const char* kOrderings[] = {"",        "unordered", "monotonic", "acquire",
                                      "release", "acq_rel",   "seq_cst"};
constexpr const char* kScopes[] = {"singlethread", "wavefront", "workgroup", "agent", ""};

/// One instruction of IR, whose result, if it is used, is %v.
std::string irFor(const Case& one) {
  const MemoryOperand& memory = one.memory;
  std::string scope = kScopes[static_cast<int>(memory.scope)];
  if (memory.has(MemoryFlag::OneAddressSpace))
    scope += scope.empty() ? "one-as" : "-one-as";
  std::string order =
      fmt::format("syncscope(\"{}\") {}", scope, kOrderings[static_cast<int>(memory.ordering)]);
  std::string pointer = fmt::format("ptr addrspace({}) %p", static_cast<int>(memory.space));
  std::string adjective = memory.isAtomic()                  ? "atomic"
                          : memory.has(MemoryFlag::Volatile) ? "volatile"
                                                             : "";
  std::string tail =
      fmt::format("{}, align 4{}", memory.isAtomic() ? order : "",
                  memory.has(MemoryFlag::NonTemporal) ? ", !nontemporal !{i32 1}" : "");
  switch (one.kind) {
  case Kind::Load:
    return fmt::format("%v = load {} i32, {} {}", adjective, pointer, tail);
  case Kind::Store:
    return fmt::format("store {} i32 1, {} {}", adjective, pointer, tail);
  case Kind::Update:
  case Kind::UpdateAndReturn:
    return fmt::format("{} = atomicrmw add {}, i32 1 {}", one.kind == Kind::Update ? "%w" : "%v",
                       pointer, order);
  case Kind::Exchange:
    return fmt::format("%x = cmpxchg {}, i32 1, i32 2 {} {}\n%v = extractvalue {{i32, i1}} %x, 0",
                       pointer, order, kOrderings[static_cast<int>(memory.failureOrdering)]);
  default:
    if (!memory.flags.hasAny({MemoryFlag::FenceLocal, MemoryFlag::FenceGlobal}))
      return "fence " + order;
    return fmt::format("fence {}, !mmra !{{!\"amdgpu-synchronize-as\", !\"{}\"}}", order,
                       memory.has(MemoryFlag::FenceLocal) ? "local" : "global");
  }
}

void addAtomicCases(std::vector<Case>& cases, MemoryOperand memory) {
  if (memory.ordering >= Acquire) {
    for (auto only :
         {Flags<MemoryFlag, uint16_t>(), {MemoryFlag::FenceLocal}, {MemoryFlag::FenceGlobal}}) {
      cases.push_back({Kind::Fence, memory});
      cases.back().memory.flags |= only;
    }
  }
  for (AddressSpace space : {AddressSpace::Flat, AddressSpace::Global, AddressSpace::Local}) {
    memory.space = space;
    if (memory.ordering != Release && memory.ordering != AcquireRelease)
      cases.push_back({Kind::Load, memory});
    if (memory.ordering != Acquire && memory.ordering != AcquireRelease)
      cases.push_back({Kind::Store, memory});
    if (memory.ordering == Unordered)
      continue;
    cases.push_back({Kind::Update, memory});
    cases.push_back({Kind::UpdateAndReturn, memory});
    for (Ordering onFailure : {Monotonic, Acquire, SequentiallyConsistent}) {
      cases.push_back({Kind::Exchange, memory});
      cases.back().memory.failureOrdering = onFailure;
    }
  }
}

std::vector<Case> allCases() {
  std::vector<Case> cases;
  for (Ordering ordering :
       {Unordered, Monotonic, Acquire, Release, AcquireRelease, SequentiallyConsistent}) {
    for (Scope scope :
         {Scope::SingleThread, Scope::Wavefront, Scope::WorkGroup, Scope::Agent, Scope::System}) {
      addAtomicCases(cases, {.ordering = ordering, .scope = scope});
      addAtomicCases(cases,
                     {.flags = MemoryFlag::OneAddressSpace, .ordering = ordering, .scope = scope});
    }
  }
  for (AddressSpace space :
       {AddressSpace::Flat, AddressSpace::Global, AddressSpace::Local, AddressSpace::Private})
    for (MemoryFlag flag : {MemoryFlag::Volatile, MemoryFlag::NonTemporal})
      for (Kind kind : {Kind::Load, Kind::Store})
        cases.push_back({kind, {.space = space, .flags = flag}});
  return cases;
}

std::string describeWait(unsigned counts) {
  return fmt::format("{}{}", waitcnt::kVectorMemory.get(counts) ? "" : "vm ",
                     waitcnt::kLdsAndScalar.get(counts) ? "" : "lgkm ");
}

/// The waits, cache controls and accesses of each function in llc's MIR.
std::vector<std::string> sequencesIn(const std::string& mir) {
  const std::regex interesting("^name:|S_WAITCNT_soft (-?\\d+)|VSCNT|BUFFER_GL._INV|"
                               "(?:FLAT|GLOBAL|SCRATCH|DS)_[A-Z].*?(\\d+), implicit");
  std::vector<std::string> sequences;
  std::istringstream lines(mir);
  for (std::string line; std::getline(lines, line);) {
    std::smatch match;
    if (!std::regex_search(line, match, interesting))
      continue;
    if (match[0] == "name:")
      sequences.emplace_back();
    else if (match[1].matched)
      sequences.back() += describeWait(std::stoi(match[1]));
    else
      sequences.back() += match[2].matched ? "access" + match[2].str() + " " : match[0].str() + " ";
  }
  return sequences;
}

std::string ourSequence(const Case& one, std::string_view features) {
  // By Kind. The pass takes the address space from the memory operand.
  constexpr const char* kGlobal[] = {
      "global_load_b32 v0, v[0:1], off", "global_store_b32 v[0:1], v2, off",
      "global_atomic_add_u32 v[0:1], v2, off", "global_atomic_add_u32 v0, v[0:1], v2, off glc"};
  constexpr const char* kLds[] = {"ds_load_b32 v0, v0", "ds_store_b32 v0, v1", "ds_add_u32 v0, v1",
                                  "ds_add_rtn_u32 v0, v0, v1"};
  Module module = emptyModule(features);
  int shape = static_cast<int>(std::min(one.kind, Kind::UpdateAndReturn));
  Function& function =
      addFunction(module, "f", (one.memory.space == AddressSpace::Local ? kLds : kGlobal)[shape]);
  Inst& access = function[function.blocks.front().insts[0]];
  access.memory = function.memoryOperands.add(one.memory);
  access.opcode = one.kind == Kind::Fence ? Opcode::ATOMIC_FENCE : access.opcode;
  lowerMemoryModel(function);
  std::string sequence;
  for (InstId id : function.blocks.front().insts) {
    const Inst& inst = function[id];
    if (inst.opcode == Opcode::S_WAITCNT_soft)
      sequence += describeWait(inst[0].payload);
    else if (inst.opcode == Opcode::S_WAITCNT_VSCNT_soft)
      sequence += "VSCNT ";
    else if (inst.memory)
      sequence += fmt::format("access{} ", inst.operands().back().payload);
    else
      sequence += fmt::format("{} ", opcodeName(inst.opcode));
  }
  return sequence;
}

class MemoryModel : public testing::TestWithParam<const char*> {};

TEST_P(MemoryModel, MatchesLlc) {
  std::vector<Case> cases = allCases();
  std::string ir;
  for (size_t i = 0; i < cases.size(); ++i) {
    std::string body = irFor(cases[i]);
    ir += fmt::format("define i32 @f{}(ptr addrspace({}) %p) {{\n{}\nret i32 {}\n}}\n", i,
                      static_cast<int>(cases[i].memory.space), body,
                      body.find("%v =") != std::string::npos ? "%v" : "0");
  }
  Workspace workspace;
  workspace.write("a.ll", ir);
  std::vector<std::string> theirs = sequencesIn(workspace.run(
      fmt::format("llc-22 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -mattr={} "
                  "-stop-after=si-memory-legalizer a.ll -o - | grep -E '^name:|^    .*[A-Z]_[A-Z]'",
                  GetParam())));
  ASSERT_EQ(theirs.size(), cases.size());
  for (size_t i = 0; i < cases.size(); ++i)
    EXPECT_EQ(ourSequence(cases[i], GetParam()), theirs[i]) << irFor(cases[i]);
}

INSTANTIATE_TEST_SUITE_P(Modes, MemoryModel, testing::Values("-cumode", "+cumode"));

TEST(SoftWaits, GoWhereNothingIsOutstanding) {
  Module module = emptyModule();
  Function& function = addFunction(module, "f", "ds_store_b32 v0, v1");
  Builder(function, BlockId(0)).emit(Opcode::ATOMIC_FENCE, {}, {}).memory =
      function.memoryOperands.add({.ordering = AcquireRelease, .scope = Scope::WorkGroup});
  lowerMemoryModel(function);
  insertWaitCounts(function);
  EXPECT_EQ(listing(function), "ds_store_b32 v0, v1; s_waitcnt lgkmcnt(0); buffer_gl0_inv");
}

} // namespace
} // namespace swell
