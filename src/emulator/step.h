// An instruction made ready to execute: the function that does its work, with its operands located
// and its fields unpacked, so that running it again decodes nothing.
#pragma once

#include "emulator/atomics.h"
#include "emulator/bits.h"
#include "emulator/lane_operation.h"
#include "emulator/register_file.h"
#include "emulator/scalar_operations.h"
#include "emulator/statistics.h"
#include "object/decoder.h"

namespace swell::emulator {

struct Wave;

/// How a DPP instruction fetches its first source.
struct DataParallel {
  enum class Kind : uint8_t { None, Row, Eight };

  uint32_t control = 0;
  Kind kind = Kind::None;
  uint8_t rowMask = 0xf;
  uint8_t bankMask = 0xf;
  /// Whether a lane with no source reads zero; if not, it is switched off.
  bool zeroFills = true;
  bool fetchesInactive = false;
};

/// What a memory instruction moves for each lane.
struct Transfer {
  enum class Part : uint8_t { Whole, LowHalf, HighHalf };

  uint8_t bytes = 0;
  bool isSigned = false;
  bool stores = false;
  bool coherent = false;
  Part part = Part::Whole;
  Atomic atomic = Atomic::None;
  /// For a formatted access: the channels moved, a bit for each.
  uint8_t channels = 0;
};

/// The positions in Step::sources of a memory instruction's operands.
enum MemorySource : uint8_t { kAddress, kData, kSecondData, kBase, kScalarOffset, kSampler = 4 };

struct Step {
  using Handler = void (*)(Wave&, const Step&);

  Handler execute = nullptr;
  Opcode opcode = Opcode::None;
  uint8_t size = 0;
  Unit unit = Unit::Control;
  /// The registers whose loads must have arrived. A load's own result is checked when it is issued.
  RegisterSet touched;
  Location result;
  std::array<Location, 5> sources;
  /// An offset or other immediate field, and a second one.
  int32_t immediate = 0;
  int32_t secondImmediate = 0;

  ScalarFunction scalar = nullptr;

  LaneOperation operation;
  LaneModifiers modifiers;
  /// For packed sources, a bit for each: what the upper result takes, and whether it is negated.
  uint8_t selectHigh = 0;
  uint8_t negateHigh = 0;
  DataParallel dpp;
  Location maskSource;
  Location maskResult;
  /// The other half of a VOPD pair.
  const Step* partner = nullptr;

  Transfer transfer;
  /// For an image instruction: the VGPRs of the coordinates, then that of the texel offset.
  std::array<uint8_t, 5> coordinates{};
};

/// Where an operand is; nowhere if the opcode lacks it, or it is the null register. Faults on a
/// register that a kernel cannot use.
Location locate(const DecodedInst& inst, unsigned index);
Location locate(const DecodedInst& inst, OperandRole role);
Location locateRegister(Operand operand);

// Each fills in the step for its family of instructions, and leaves `execute` null, or faults, for
// one that is not implemented.
void prepareScalar(const DecodedInst& inst, Step& step);
void prepareControl(const DecodedInst& inst, Step& step);
void prepareVector(const DecodedInst& inst, unsigned waveSize, Step& step);
void prepareCrossLane(const DecodedInst& inst, Step& step);
void prepareMatrix(const DecodedInst& inst, Step& step);
void prepareScalarMemory(const DecodedInst& inst, Step& step);
void prepareLds(const DecodedInst& inst, Step& step);
void prepareFlat(const DecodedInst& inst, Step& step);
void prepareBuffer(const DecodedInst& inst, Step& step);
void prepareImage(const DecodedInst& inst, Step& step);

void executeDual(Wave& wave, const Step& step);
void executeNothing(Wave& wave, const Step& step);

/// The fields of M0 for a move with two indices.
constexpr Field kSourceIndex{0, 10};
constexpr Field kResultIndex{16, 10};

/// The register that M0 indexes from `base`, checked as any other operand is.
Location indexed(const Wave& wave, Location base, uint32_t offset);

} // namespace swell::emulator
