#include "lower/legalize/retyping.h"

#include <algorithm>

namespace swell::legalization {

using enum Opcode;

/// Moves that bring two f32 together cost more than the packed instruction saves.
bool readsRegisterPairs(LegalBuilder& mir, const Operation& operation, unsigned first) {
  return operation.type.element() != s32 || !mir.function.optimizing() ||
         std::ranges::all_of(operation.sources, [&](Operand source) {
           return mir.isRegisterPair(source.value(), first);
         });
}

Results splitVector(LegalBuilder& mir, const Operation& operation, bool inPairs) {
  Bits first;
  Bits second;
  unsigned total = operation.type.count();
  for (unsigned done = 0, count = 0; done < total; done += count) {
    count = inPairs && done + 1 < total && readsRegisterPairs(mir, operation, done) ? 2 : 1;
    SmallVector<Operand, 4> sources(operation.sources);
    for (Operand& source : sources)
      if (Type whole = source.isValue() ? mir.type(source.value()) : Type(); whole.isVector())
        source = mir.extract(source.value(), done * whole.elementBits(), whole.withCount(count));
    Results part =
        mir.build({operation.opcode, operation.type.withCount(count), sources, operation.flags,
                   operation.secondType.withCount(operation.secondType ? count : 1)});
    mir.append(first, part.first);
    if (operation.secondType)
      mir.append(second, part.second);
  }
  return {mir.fromBits(operation.type, first),
          operation.secondType ? mir.fromBits(operation.secondType, second) : Value()};
}

Results widen(LegalBuilder& mir, const Operation& operation, Opcode extension) {
  Type wide = Type::scalar(alignUp(operation.bits(), 32));
  SmallVector<Operand, 4> sources;
  for (Operand source : operation.sources)
    sources.push_back(mir.resize(extension, source.value(), wide));
  // What was promised about wrapping does not hold for the junk above.
  Results results = mir.build({operation.opcode, wide, sources, operation.flags & InstFlag::Exact,
                               operation.secondType ? wide : Type()});
  return {mir.cast(results.first, operation.type),
          operation.secondType ? mir.cast(results.second, operation.secondType) : Value()};
}

Results promote(LegalBuilder& mir, const Operation& operation, Type wider) {
  bool endsInInteger = operation.opcode == G_FLDEXP || operation.opcode == G_FPOWI;
  SmallVector<Operand, 4> sources(operation.sources);
  for (unsigned i = 0; i + endsInInteger < sources.size(); ++i)
    sources[i] = mir.build(G_FPEXT, wider, {sources[i]});
  bool hasTwoFloats = operation.opcode == G_FMODF;
  Results results = mir.build({operation.opcode, wider, sources, operation.flags,
                               hasTwoFloats ? wider : operation.secondType});
  return {mir.build(G_FPTRUNC, s16, {results.first}),
          hasTwoFloats ? mir.build(G_FPTRUNC, s16, {results.second}) : results.second};
}

} // namespace swell::legalization
