// Intrinsics that LLVM had in some release from 15 on, and has since replaced or changed.
#include "read/translator.h"

#include <algorithm>

namespace swell {

using enum Opcode;

/// Those that became atomicrmw. Some have operands for an ordering, a scope and volatility.
std::optional<IrValue> Translator::oldAtomic(std::string_view name, const IrCall& call) {
  constexpr std::pair<std::string_view, Opcode> kAtomics[] = {
      {"atomic.inc", G_ATOMICRMW_UINC_WRAP},
      {"atomic.dec", G_ATOMICRMW_UDEC_WRAP},
      {"ds.fadd", G_ATOMICRMW_FADD},
      {"ds.fmin", G_ATOMICRMW_FMIN},
      {"ds.fmax", G_ATOMICRMW_FMAX},
      {"global.atomic.fadd", G_ATOMICRMW_FADD},
      {"global.atomic.fmin", G_ATOMICRMW_FMIN},
      {"global.atomic.fmax", G_ATOMICRMW_FMAX},
      {"flat.atomic.fadd", G_ATOMICRMW_FADD},
      {"flat.atomic.fmin", G_ATOMICRMW_FMIN},
      {"flat.atomic.fmax", G_ATOMICRMW_FMAX},
      {"global.atomic.csub", G_ATOMICRMW_USUB_SAT}};
  // By the number that LLVM gives each ordering.
  constexpr Ordering kOrderings[] = {Ordering::SequentiallyConsistent,
                                     Ordering::SequentiallyConsistent,
                                     Ordering::Monotonic,
                                     Ordering::SequentiallyConsistent,
                                     Ordering::Acquire,
                                     Ordering::Release,
                                     Ordering::AcquireRelease};
  const auto* row = std::ranges::find_if(
      kAtomics, [&](const auto& entry) { return name.starts_with(entry.first); });
  if (row == std::end(kAtomics) || call.arguments.size() < 2 ||
      call.resultType != call.arguments[1].type)
    return std::nullopt;
  auto number = [&](size_t index) {
    bool isGiven = index < call.arguments.size() && call.arguments[index].type->low;
    return isGiven ? function.constantOf(call.arguments[index].value).value_or(0) : 0;
  };
  IrAccess access;
  access.memory.ordering = kOrderings[number(2) < std::size(kOrderings) ? number(2) : 0];
  access.memory.scope = Scope::Agent;
  access.memory.flags = {MemoryFlag::NoFineGrainedMemory, MemoryFlag::IgnoreDenormalMode,
                         MemoryFlag::NotPrivate};
  access.memory.flags.set(MemoryFlag::Volatile, number(4) != 0);
  return atomicUpdate(row->second, call.arguments[0], call.arguments[1], access);
}

IrValue Translator::callAnyIntrinsic(IntrinsicUse& intrinsic, IrCall& call) {
  constexpr std::string_view kTarget = "llvm.amdgcn.";
  std::string_view name = intrinsic.name;
  // Up to LLVM 21, a masked access had its alignment as an operand after the pointer.
  if (name.starts_with("llvm.masked.") && call.arguments.size() == 4) {
    size_t pointer = call.resultType->is(TypeKind::Void);
    IrValue alignment = call.arguments[pointer + 1];
    require(alignment.type == types_.integer(32), "an alignment", alignment.type);
    if (uint64_t bytes = function.constantOf(alignment.value).value_or(0); bytes != 0)
      call.attributes[pointer].alignLog2 = std::countr_zero(bytes);
    std::copy(call.arguments.begin() + pointer + 2, call.arguments.end(),
              call.arguments.begin() + pointer + 1);
    call.arguments.pop_back();
  }
  if (!intrinsic.rule && name.starts_with("llvm.amdgcn.ldexp."))
    intrinsic.name = "llvm.ldexp";
  if (!intrinsic.rule && !lookUpIntrinsic(intrinsic, function.target)) {
    if (name.starts_with(kTarget))
      if (std::optional<IrValue> result = oldAtomic(name.substr(kTarget.size()), call))
        return *result;
    try {
      findIntrinsic(intrinsic, function.target, location);
    } catch (const Error& error) {
      if (!readsSettings_)
        throw;
      return refuseIfReached(error, call.resultType);
    }
  }
  return callIntrinsic(intrinsic, call);
}

} // namespace swell
