// Interprocedural propagation into the functions that are not inlined. Their signatures stay as
// they are: the callee just stops trusting the argument's register to tell it what it knows.
#include "analysis/call_graph.h"
#include "mir/dead_code.h"
#include "mir/generic_builder.h"
#include "mir/substitution.h"
#include "optimize/passes.h"

namespace swell {
namespace {

using enum Opcode;

/// What the calls so far agree on.
struct Agreement {
  std::optional<uint64_t> constant;
  AddressSpace space = AddressSpace::Flat;
};

/// Those that match the signature of a function with a body.
template <class Visit>
void forEachDirectCall(const Function& function, const CallGraph& graph, Visit visit) {
  if (graph[function.global].callees.empty())
    return;
  for (const Block& block : function.blocks) {
    for (InstId id : block.insts) {
      const Inst& call = function[id];
      GlobalId callee = call.opcode == G_CALL ? directCallee(function, call) : GlobalId();
      const Function* body = callee ? function.module.globals[callee].function.get() : nullptr;
      if (body && haveSameTypes(function.callSites[call.uses()[0].immediate()], body->signature))
        visit(call, callee);
    }
  }
}

AddressSpace knownSpace(const Function& function, Value pointer) {
  if (function.type(pointer) != Type::pointer(AddressSpace::Flat))
    return AddressSpace::Flat;
  const Inst& def = function.def(pointer);
  AddressSpace space = def.opcode == G_ADDRSPACE_CAST ? function.type(def.source(0)).addressSpace()
                                                      : AddressSpace::Flat;
  bool isExact = space == AddressSpace::Global || space == AddressSpace::Local ||
                 space == AddressSpace::Private;
  return isExact ? space : AddressSpace::Flat;
}

void applyAgreements(Function& function, std::span<const Agreement> agreements) {
  GenericBuilder builder(function);
  Substitution constants;
  for (InstId id : builder.rewrite(BlockId(0))) {
    const Inst& inst = function[id];
    unsigned index = inst.opcode == G_ARGUMENT ? inst[1].immediate() : UINT32_MAX;
    Agreement agreed = index < agreements.size() && !function.signature.parameters[index].byValue
                           ? agreements[index]
                           : Agreement();
    builder.location = inst.location;
    if (agreed.constant) {
      constants.replace(inst.result(),
                        function.constant(function.type(inst.result()), *agreed.constant));
    } else if (agreed.space != AddressSpace::Flat) {
      Value flat = builder.build(G_ARGUMENT, function.type(inst.result()), inst.uses());
      builder.emit(G_ADDRSPACE_CAST, {inst[0]},
                   {builder.build(G_ADDRSPACE_CAST, Type::pointer(agreed.space), {flat})});
      continue;
    }
    builder.append(id);
  }
  constants.apply(function);
}

/// Gives undefined values for the arguments that their callees do not read.
void dropUnreadArguments(Module& module, std::span<const GlobalId> calleesFirst,
                         const CallGraph& graph) {
  IndexedVector<GlobalId, std::vector<bool>> isRead(module.globals.size());
  for (GlobalId id : calleesFirst) {
    const Global& global = module.globals[id];
    Function& function = *global.function;
    forEachDirectCall(function, graph, [&](const Inst& call, GlobalId callee) {
      for (unsigned i = 0; i < isRead[callee].size(); ++i)
        if (!isRead[callee][i])
          call.uses()[i + 2] = function.undefined(function.type(call.source(i + 2)));
    });
    if (graph[id].callCount == 0 && graph[id].callees.empty())
      continue;
    removeDeadCode(function);
    if (global.linkage == Linkage::Weak)
      continue;
    for (const Parameter& parameter : function.signature.parameters)
      isRead[id].push_back(parameter.byValue);
    for (InstId argument : function.blocks.front().insts)
      if (function[argument].opcode == G_ARGUMENT)
        isRead[id][function[argument][1].immediate()] = true;
  }
}

} // namespace

void specializeArguments(Module& module, const CallGraph& graph) {
  struct Calls {
    uint32_t seen = 0;
    std::vector<Agreement> agreements;
  };
  IndexedVector<GlobalId, Calls> calls(module.globals.size());
  std::vector<GlobalId> order = graph.bottomUp();
  for (auto id = order.rbegin(); id != order.rend(); ++id) {
    const Global& global = module.globals[*id];
    Function& function = *global.function;
    // Round a cycle, some calls have not been seen.
    if (global.isLocal() && !global.isRetained && !graph[*id].isAddressTaken &&
        calls[*id].seen == graph[*id].callCount && calls[*id].seen > 0)
      applyAgreements(function, calls[*id].agreements);
    if (inferAddressSpaces(function))
      removeDeadCode(function);
    forEachDirectCall(function, graph, [&](const Inst& call, GlobalId callee) {
      Calls& known = calls[callee];
      for (unsigned i = 0; i + 2 < call.uses().size(); ++i) {
        Agreement own{function.constantOf(call.source(i + 2)),
                      knownSpace(function, call.source(i + 2))};
        Agreement& all = known.seen == 0 ? known.agreements.emplace_back(own) : known.agreements[i];
        all = {all.constant == own.constant ? own.constant : std::nullopt,
               all.space == own.space ? own.space : AddressSpace::Flat};
      }
      ++known.seen;
    });
  }
  dropUnreadArguments(module, order, graph);
}

} // namespace swell
