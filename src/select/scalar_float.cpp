#include "select/scalar_float.h"

#include "select/float.h"
#include "select/opcodes_by_type.h"

#include <algorithm>

namespace swell::selection {
namespace {

using enum Opcode;

struct Row {
  Opcode generic;
  OpcodesByType opcodes;
};
#define SWELL_ROW(generic, name)                                                                   \
  {                                                                                                \
    generic, {                                                                                     \
      S_##name##_F16, S_##name##_F32                                                               \
    }                                                                                              \
  }
// By the type of the source.
constexpr Row kRows[] = {
    SWELL_ROW(G_FADD, ADD),
    SWELL_ROW(G_FSUB, SUB),
    SWELL_ROW(G_FMUL, MUL),
    SWELL_ROW(G_FMA, FMAC),
    SWELL_ROW(G_FMINNUM, MIN),
    SWELL_ROW(G_FMAXNUM, MAX),
    SWELL_ROW(G_FMINNUM_IEEE, MIN),
    SWELL_ROW(G_FMAXNUM_IEEE, MAX),
    SWELL_ROW(G_FCANONICALIZE, MAX),
    SWELL_ROW(G_FMINIMUM, MINIMUM),
    SWELL_ROW(G_FMAXIMUM, MAXIMUM),
    SWELL_ROW(G_FCEIL, CEIL),
    SWELL_ROW(G_FFLOOR, FLOOR),
    SWELL_ROW(G_INTRINSIC_TRUNC, TRUNC),
    SWELL_ROW(G_INTRINSIC_ROUNDEVEN, RNDNE),
    {G_FPEXT, {S_CVT_F32_F16}},
    {G_FPTRUNC, {None, S_CVT_F16_F32}},
    {G_SITOFP, {None, S_CVT_F32_I32}},
    {G_UITOFP, {None, S_CVT_F32_U32}},
    {G_FPTOSI, {None, S_CVT_I32_F32}},
    {G_FPTOUI, {None, S_CVT_U32_F32}},
};
#undef SWELL_ROW

} // namespace

/// Returns false, having done nothing, for what the vector unit must do.
bool selectScalarFloat(Emitter& isel, const Inst& inst) {
  const Row* row = std::ranges::find(kRows, inst.opcode, &Row::generic);
  if (row == std::end(kRows) || !isel.isScalar(inst.result()) || !isel.isScalar(inst.source(0)))
    return false;
  Value result = inst.result();
  Type source = isel.type(inst.source(0));
  Opcode opcode = row->opcodes[source];
  Type wanted = inst.opcode == G_FPTRUNC                              ? s16
                : row->opcodes.half == None || inst.opcode == G_FPEXT ? s32
                                                                      : source;
  if (opcode == None || !isel.can(opcode) || isel.type(result) != wanted)
    return false;
  Pieces sources(inst.uses());
  if (inst.opcode == G_FCANONICALIZE && maximumCanonicalizes(isel, source)) {
    sources.push_back(sources[0]);
  } else if (inst.opcode == G_FCANONICALIZE) {
    sources.push_back(imm(source == s16 ? 0x3c00 : 0x3f800000));
    opcode = source == s16 ? S_MUL_F16 : S_MUL_F32;
  }
  // A difference would need a negation, which costs what fusing saves.
  for (unsigned i = 0; i < 2 && inst.opcode == G_FADD && inst.has(InstFlag::AllowContract); ++i) {
    const Inst* product = isel.matchOnlyUse(inst.source(i), G_FMUL);
    if (product && product->has(InstFlag::AllowContract)) {
      sources = {(*product)[1], (*product)[2], inst.source(1 - i)};
      opcode = source == s16 ? S_FMAC_F16 : S_FMAC_F32;
    }
  }
  if (sources.size() == 3)
    sources[2] = isel.inBank(sources[2], Bank::Sgpr);
  isel.define(result, isel.emit(opcode, sources));
  return true;
}

} // namespace swell::selection
