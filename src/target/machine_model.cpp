#include "target/machine_model.h"

namespace swell {
namespace {

using enum OpcodeFlag;

// Typical hits in the LDS, the scalar cache and L2, before GFX10.
constexpr uint16_t kGcnLdsLatency = 16;
constexpr uint16_t kGcnScalarLoadLatency = 12;
constexpr uint16_t kGcnMemoryLatency = 104;
/// The wait states, beyond its passes, before anything but a product can read an MFMA's result.
constexpr uint16_t kProductDrain = 4;
/// An MFMA reads its factors this much sooner than other instructions read their sources.
constexpr unsigned kFactorLead = 4;

/// The table's latencies are GFX11's, and tell the classes of instruction apart.
Timing gcnTiming(Opcode opcode, const Subtarget& target) {
  const OpcodeInfo& row = info(opcode);
  if (row.flags.has(Mfma)) {
    auto passes = static_cast<uint8_t>(matrixPasses(opcode, target));
    return {static_cast<uint16_t>(passes + kProductDrain), 1, passes};
  }
  if (row.format == Format::Smem || row.format == Format::Ds)
    return {row.format == Format::Ds ? kGcnLdsLatency : kGcnScalarLoadLatency, 1};
  if (isVectorMemory(row.format))
    return {kGcnMemoryLatency, 1};
  if (!row.flags.has(Valu))
    return {1, 1};
  // A VALU instruction may not read a lane mask or a transcendental result at once.
  bool isSlow = row.latency >= info(Opcode::V_MUL_LO_U32_e64).latency;
  return isSlow ? Timing{4, 2} : Timing{3, 1};
}

/// How long an instruction holds RDNA's vector unit. Transcendentals have a unit of their own.
uint8_t rdnaIssue(const OpcodeInfo& row) {
  constexpr uint8_t kQuarterRate = 4;
  if (!row.flags.has(Valu) || row.flags.hasAny({Matrix, Transcendental}))
    return 1;
  return row.latency >= info(Opcode::V_MUL_LO_U32_e64).latency    ? kQuarterRate
         : row.latency >= info(Opcode::V_LSHLREV_B64_e64).latency ? 2
                                                                  : 1;
}

} // namespace

Timing timingOf(Opcode opcode, const Subtarget& target) {
  if (!target.atLeast(Generation::Gfx10))
    return gcnTiming(opcode, target);
  return {info(opcode).latency, rdnaIssue(info(opcode)), has(opcode, Matrix)};
}

unsigned latencyToProduct(Timing producer, bool isAccumulator, const Subtarget& target) {
  if (target.atLeast(Generation::Gfx10))
    return producer.latency;
  if (isAccumulator)
    return producer.matrixBusy != 0 ? producer.matrixBusy : producer.latency;
  return producer.latency + kFactorLead;
}

} // namespace swell
