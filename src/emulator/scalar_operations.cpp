// What each scalar ALU instruction computes (RDNA3 ISA, sections 16.1 to 16.4).
#include "emulator/scalar_operations.h"

#include "emulator/integer_functions.h"

namespace swell::emulator {
namespace {

using namespace integer;
using enum Opcode;
using enum ScalarForm;

template <class Result, class A>
uint64_t call(Result (*function)(A), uint64_t a, uint64_t) {
  return function(static_cast<A>(a));
}

template <class Result, class A, class B>
uint64_t call(Result (*function)(A, B), uint64_t a, uint64_t b) {
  return function(static_cast<A>(a), static_cast<B>(b));
}

/// Leaves SCC alone.
template <auto Function>
uint64_t plain(uint64_t a, uint64_t b, bool&) {
  return call(Function, a, b);
}

template <auto Function>
uint64_t nonZero(uint64_t a, uint64_t b, bool& scc) {
  const uint64_t result = call(Function, a, b);
  scc = result != 0;
  return result;
}

/// SCC says that the exact result does not fit in T.
template <class T, auto Function>
uint64_t overflowing(uint64_t a, uint64_t b, bool& scc) {
  const int64_t exact = Function(static_cast<T>(a), static_cast<T>(b));
  scc = exact != static_cast<T>(exact);
  return exact;
}

template <auto Function>
uint64_t carrying(uint64_t a, uint64_t b, bool& scc) {
  const int64_t exact = Function(Function(static_cast<uint32_t>(a), static_cast<uint32_t>(b)), scc);
  scc = (exact >> 32) != 0;
  return exact;
}

uint64_t choose(uint64_t a, uint64_t b, bool& scc) {
  return scc ? a : b;
}

template <class T, unsigned Outcomes>
uint64_t test(uint64_t a, uint64_t b, bool& scc) {
  Lane lane{.outcomes = Outcomes};
  scc = compare(lane, static_cast<T>(a), static_cast<T>(b));
  return 0;
}

/// SCC says that the first source was chosen.
template <class T, unsigned Outcome>
uint64_t extreme(uint64_t a, uint64_t b, bool& scc) {
  test<T, Outcome>(a, b, scc);
  return scc ? a : b;
}

template <class T, bool Value>
uint64_t testBit(uint64_t a, uint64_t b, bool& scc) {
  scc = (shiftRight<T>(a, b) & 1) == Value;
  return 0;
}

template <class T, bool Value>
T setBit(uint32_t position, T old) {
  const T bit = shiftLeft<T>(1, position);
  return Value ? old | bit : old & ~bit;
}

uint64_t replicateBits(uint32_t value) {
  uint64_t result = 0;
  for (unsigned bit = 0; bit < 32; ++bit)
    result |= uint64_t{3} * ((value >> bit) & 1) << (2 * bit);
  return result;
}

uint32_t absolute(uint32_t value) {
  return static_cast<int32_t>(value) < 0 ? -value : value;
}
uint32_t absoluteDifference(uint32_t a, uint32_t b) {
  return absolute(a - b);
}

template <class T, bool Value>
int count(T value) {
  return std::popcount<T>(Value ? value : ~value);
}

template <class T>
T quadMask(T value) {
  T result = 0;
  for (unsigned quad = 0; quad < kWidth<T> / 4; ++quad)
    result |= T{((value >> (4 * quad)) & 0xf) != 0} << quad;
  return result;
}

template <class T>
T wholeQuads(T value) {
  return replicateBits(replicateBits(quadMask(value)));
}

template <unsigned Shift>
int64_t scaledAdd(int64_t a, int64_t b) {
  return (a << Shift) + b;
}

template <class T>
T extractScalarField(T value, uint32_t field) {
  constexpr Field kFieldWidth{16, 7};
  return extractField(value, field, kFieldWidth.get(field));
}

template <class T>
T multiplyHigh32(T a, T b) {
  return multiplyHigh<std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>>(a, b);
}

template <unsigned LowShift, unsigned HighShift>
uint32_t pack(uint32_t a, uint32_t b) {
  return packHalves(a >> LowShift, b >> HighShift);
}

template <class T>
int32_t trailingOnes(T value) {
  return trailingZeros<T>(~value);
}

uint64_t add64(uint64_t a, uint64_t b) {
  return a + b;
}
uint64_t subtract64(uint64_t a, uint64_t b) {
  return a - b;
}
uint64_t multiply64(uint64_t a, uint64_t b) {
  return a * b;
}

struct Row {
  Opcode opcode;
  ScalarFunction function;
  ScalarForm form = Plain;
};

constexpr Row kRows[] = {
    {S_MOV_B32, plain<identity<uint32_t>>},
    {S_MOV_B64, plain<identity<uint64_t>>},
    {S_MOVK_I32, plain<identity<uint32_t>>},
    {S_CMOV_B32, choose, Conditional},
    {S_CMOV_B64, choose, Conditional},
    {S_CMOVK_I32, choose, Conditional},
    {S_CSELECT_B32, choose},
    {S_CSELECT_B64, choose},
    {S_BREV_B32, plain<reverseBits<uint32_t>>},
    {S_BREV_B64, plain<reverseBits<uint64_t>>},
    {S_ADD_U64, plain<add64>},
    {S_SUB_U64, plain<subtract64>},
    {S_MUL_U64, plain<multiply64>},
    {S_FF0_I32_B32, plain<trailingOnes<uint32_t>>},
    {S_FF0_I32_B64, plain<trailingOnes<uint64_t>>},
    {S_FF1_I32_B32, plain<trailingZeros<uint32_t>>},
    {S_FF1_I32_B64, plain<trailingZeros<uint64_t>>},
    {S_FLBIT_I32_B32, plain<leadingZeros<uint32_t>>},
    {S_FLBIT_I32_B64, plain<leadingZeros<uint64_t>>},
    {S_FLBIT_I32, plain<leadingSignBits<int32_t>>},
    {S_FLBIT_I32_I64, plain<leadingSignBits<int64_t>>},
    {S_SEXT_I32_I8, plain<identity<int8_t>>},
    {S_SEXT_I32_I16, plain<identity<int16_t>>},
    {S_BITSET0_B32, plain<setBit<uint32_t, false>>},
    {S_BITSET0_B64, plain<setBit<uint64_t, false>>},
    {S_BITSET1_B32, plain<setBit<uint32_t, true>>},
    {S_BITSET1_B64, plain<setBit<uint64_t, true>>},
    {S_BITREPLICATE_B64_B32, plain<replicateBits>},
    {S_ABS_I32, nonZero<absolute>},
    {S_ABSDIFF_I32, nonZero<absoluteDifference>},
    {S_BCNT0_I32_B32, nonZero<count<uint32_t, false>>},
    {S_BCNT0_I32_B64, nonZero<count<uint64_t, false>>},
    {S_BCNT1_I32_B32, nonZero<count<uint32_t, true>>},
    {S_BCNT1_I32_B64, nonZero<count<uint64_t, true>>},
    {S_QUADMASK_B32, nonZero<quadMask<uint32_t>>},
    {S_QUADMASK_B64, nonZero<quadMask<uint64_t>>},
    {S_WQM_B32, nonZero<wholeQuads<uint32_t>>},
    {S_WQM_B64, nonZero<wholeQuads<uint64_t>>},
    {S_NOT_B32, nonZero<bitNot<uint32_t>>},
    {S_NOT_B64, nonZero<bitNot<uint64_t>>},
    {S_AND_B32, nonZero<bitAnd<uint32_t>>},
    {S_AND_B64, nonZero<bitAnd<uint64_t>>},
    {S_OR_B32, nonZero<bitOr<uint32_t>>},
    {S_OR_B64, nonZero<bitOr<uint64_t>>},
    {S_XOR_B32, nonZero<bitXor<uint32_t>>},
    {S_XOR_B64, nonZero<bitXor<uint64_t>>},
    {S_NAND_B32, nonZero<bitNand<uint32_t>>},
    {S_NAND_B64, nonZero<bitNand<uint64_t>>},
    {S_NOR_B32, nonZero<bitNor<uint32_t>>},
    {S_NOR_B64, nonZero<bitNor<uint64_t>>},
    {S_XNOR_B32, nonZero<bitXnor<uint32_t>>},
    {S_XNOR_B64, nonZero<bitXnor<uint64_t>>},
    {S_ANDN2_B32, nonZero<andNotSecond<uint32_t>>},
    {S_ANDN2_B64, nonZero<andNotSecond<uint64_t>>},
    {S_ORN2_B32, nonZero<orNotSecond<uint32_t>>},
    {S_ORN2_B64, nonZero<orNotSecond<uint64_t>>},
    {S_AND_SAVEEXEC_B32, nonZero<bitAnd<uint32_t>>, SaveExec},
    {S_AND_SAVEEXEC_B64, nonZero<bitAnd<uint64_t>>, SaveExec},
    {S_OR_SAVEEXEC_B32, nonZero<bitOr<uint32_t>>, SaveExec},
    {S_OR_SAVEEXEC_B64, nonZero<bitOr<uint64_t>>, SaveExec},
    {S_XOR_SAVEEXEC_B32, nonZero<bitXor<uint32_t>>, SaveExec},
    {S_XOR_SAVEEXEC_B64, nonZero<bitXor<uint64_t>>, SaveExec},
    {S_NAND_SAVEEXEC_B32, nonZero<bitNand<uint32_t>>, SaveExec},
    {S_NAND_SAVEEXEC_B64, nonZero<bitNand<uint64_t>>, SaveExec},
    {S_NOR_SAVEEXEC_B32, nonZero<bitNor<uint32_t>>, SaveExec},
    {S_NOR_SAVEEXEC_B64, nonZero<bitNor<uint64_t>>, SaveExec},
    {S_XNOR_SAVEEXEC_B32, nonZero<bitXnor<uint32_t>>, SaveExec},
    {S_XNOR_SAVEEXEC_B64, nonZero<bitXnor<uint64_t>>, SaveExec},
    {S_ANDN2_SAVEEXEC_B32, nonZero<andNotSecond<uint32_t>>, SaveExec},
    {S_ANDN2_SAVEEXEC_B64, nonZero<andNotSecond<uint64_t>>, SaveExec},
    {S_ORN2_SAVEEXEC_B32, nonZero<orNotSecond<uint32_t>>, SaveExec},
    {S_ORN2_SAVEEXEC_B64, nonZero<orNotSecond<uint64_t>>, SaveExec},
    {S_ANDN1_SAVEEXEC_B32, nonZero<andNotFirst<uint32_t>>, SaveExec},
    {S_ANDN1_SAVEEXEC_B64, nonZero<andNotFirst<uint64_t>>, SaveExec},
    {S_ORN1_SAVEEXEC_B32, nonZero<orNotFirst<uint32_t>>, SaveExec},
    {S_ORN1_SAVEEXEC_B64, nonZero<orNotFirst<uint64_t>>, SaveExec},
    {S_ANDN1_WREXEC_B32, nonZero<andNotFirst<uint32_t>>, WriteExec},
    {S_ANDN1_WREXEC_B64, nonZero<andNotFirst<uint64_t>>, WriteExec},
    {S_ANDN2_WREXEC_B32, nonZero<andNotSecond<uint32_t>>, WriteExec},
    {S_ANDN2_WREXEC_B64, nonZero<andNotSecond<uint64_t>>, WriteExec},
    {S_ADD_U32, overflowing<uint32_t, add>},
    {S_SUB_U32, overflowing<uint32_t, subtract>},
    {S_ADD_I32, overflowing<int32_t, add>},
    {S_ADDK_I32, overflowing<int32_t, add>},
    {S_SUB_I32, overflowing<int32_t, subtract>},
    {S_ADDC_U32, carrying<add>},
    {S_SUBB_U32, carrying<subtract>},
    {S_LSHL1_ADD_U32, overflowing<uint32_t, scaledAdd<1>>},
    {S_LSHL2_ADD_U32, overflowing<uint32_t, scaledAdd<2>>},
    {S_LSHL3_ADD_U32, overflowing<uint32_t, scaledAdd<3>>},
    {S_LSHL4_ADD_U32, overflowing<uint32_t, scaledAdd<4>>},
    {S_LSHL_B32, nonZero<shiftLeft<uint32_t>>},
    {S_LSHL_B64, nonZero<shiftLeft<uint64_t>>},
    {S_LSHR_B32, nonZero<shiftRight<uint32_t>>},
    {S_LSHR_B64, nonZero<shiftRight<uint64_t>>},
    {S_ASHR_I32, nonZero<shiftRight<int32_t>>},
    {S_ASHR_I64, nonZero<shiftRight<int64_t>>},
    {S_MIN_I32, extreme<int32_t, kLess>},
    {S_MAX_I32, extreme<int32_t, kGreater>},
    {S_BFE_I32, nonZero<extractScalarField<int32_t>>},
    {S_BFE_I64, nonZero<extractScalarField<int64_t>>},
    {S_MUL_HI_I32, plain<multiplyHigh32<int32_t>>},
    {S_MIN_U32, extreme<uint32_t, kLess>},
    {S_MAX_U32, extreme<uint32_t, kGreater>},
    {S_BFE_U32, nonZero<extractScalarField<uint32_t>>},
    {S_BFE_U64, nonZero<extractScalarField<uint64_t>>},
    {S_MUL_HI_U32, plain<multiplyHigh32<uint32_t>>},
    {S_BFM_B32, plain<fieldMask<uint32_t>>},
    {S_BFM_B64, plain<fieldMask<uint64_t>>},
    {S_MUL_I32, plain<multiplyLow>},
    {S_MULK_I32, plain<multiplyLow>},
    {S_PACK_LL_B32_B16, plain<pack<0, 0>>},
    {S_PACK_LH_B32_B16, plain<pack<0, 16>>},
    {S_PACK_HH_B32_B16, plain<pack<16, 16>>},
    {S_PACK_HL_B32_B16, plain<pack<16, 0>>},
    {S_BITCMP0_B32, testBit<uint32_t, false>},
    {S_BITCMP0_B64, testBit<uint64_t, false>},
    {S_BITCMP1_B32, testBit<uint32_t, true>},
    {S_BITCMP1_B64, testBit<uint64_t, true>},
    {S_CMP_EQ_I32, test<int32_t, kEqual>},
    {S_CMP_LG_I32, test<int32_t, kLess | kGreater>},
    {S_CMP_GT_I32, test<int32_t, kGreater>},
    {S_CMP_GE_I32, test<int32_t, kGreater | kEqual>},
    {S_CMP_LT_I32, test<int32_t, kLess>},
    {S_CMP_LE_I32, test<int32_t, kLess | kEqual>},
    {S_CMP_EQ_U32, test<uint32_t, kEqual>},
    {S_CMP_LG_U32, test<uint32_t, kLess | kGreater>},
    {S_CMP_GT_U32, test<uint32_t, kGreater>},
    {S_CMP_GE_U32, test<uint32_t, kGreater | kEqual>},
    {S_CMP_LT_U32, test<uint32_t, kLess>},
    {S_CMP_LE_U32, test<uint32_t, kLess | kEqual>},
    {S_CMPK_EQ_I32, test<int32_t, kEqual>},
    {S_CMPK_LG_I32, test<int32_t, kLess | kGreater>},
    {S_CMPK_GT_I32, test<int32_t, kGreater>},
    {S_CMPK_GE_I32, test<int32_t, kGreater | kEqual>},
    {S_CMPK_LT_I32, test<int32_t, kLess>},
    {S_CMPK_LE_I32, test<int32_t, kLess | kEqual>},
    {S_CMPK_EQ_U32, test<uint32_t, kEqual>},
    {S_CMPK_LG_U32, test<uint32_t, kLess | kGreater>},
    {S_CMPK_GT_U32, test<uint32_t, kGreater>},
    {S_CMPK_GE_U32, test<uint32_t, kGreater | kEqual>},
    {S_CMPK_LT_U32, test<uint32_t, kLess>},
    {S_CMPK_LE_U32, test<uint32_t, kLess | kEqual>},
    {S_CMP_EQ_U64, test<uint64_t, kEqual>},
    {S_CMP_LG_U64, test<uint64_t, kLess | kGreater>},
};

} // namespace

ScalarOperation findScalarOperation(Opcode base) {
  const Row* row = std::ranges::find(kRows, base, &Row::opcode);
  return row != std::end(kRows) ? ScalarOperation{row->function, row->form} : ScalarOperation{};
}

} // namespace swell::emulator
