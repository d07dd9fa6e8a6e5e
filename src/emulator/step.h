// An instruction made ready to execute: the function that does its work, with its operands located
// and its fields unpacked, so that running it again decodes nothing.
#pragma once

#include "asm/decoder.h"
#include "emulator/atomics.h"
#include "emulator/bits.h"
#include "emulator/element_format.h"
#include "emulator/lane_operation.h"
#include "emulator/register_file.h"
#include "emulator/scalar_operations.h"
#include "emulator/statistics.h"

#include <memory>

namespace swell::emulator {

struct Wave;

/// How a DPP instruction fetches the source that it moves.
struct DataParallel {
  enum class Kind : uint8_t { None, Row, Eight };

  uint32_t control = 0;
  Kind kind = Kind::None;
  /// Which source comes from another lane.
  uint8_t source = 0;
  uint8_t rowMask = 0xf;
  uint8_t bankMask = 0xf;
  /// Whether a lane with no source reads zero; if not, it is switched off.
  bool zeroFills = true;
  bool fetchesInactive = false;
  /// The lane that each lane reads, or -1; and those that the masks leave on.
  std::array<int8_t, kMaximumLanes> lanes{};
  uint64_t enabled = 0;
};

/// The parts of its registers that an SDWA instruction reads and writes, as `sdwa` names them.
struct SubDword {
  bool isUsed = false;
  std::array<uint8_t, 2> sources{sdwa::kDword, sdwa::kDword};
  /// A bit for each source.
  uint8_t signExtends = 0;
  uint8_t result = sdwa::kDword;
  uint8_t unused = sdwa::kPad;
};

struct Conversion {
  Element from = Element::Single;
  Element to = Element::Single;
  uint8_t count = 1;
  /// Where `count` elements are less than a register: which such part is meant.
  uint8_t sourcePart = 0;
  uint8_t resultPart = 0;
  /// The elements come from the first two sources in turn.
  bool interleaves = false;
  bool isScaled = false;
  bool isStochastic = false;
};

struct MatrixLayout;

/// The result is square, and `depth` is the length of a row of A.
struct Matrix {
  enum class Family : uint8_t { Rdna3, Rdna4, Cdna };

  Family family = Family::Rdna3;
  uint8_t side = 0;
  uint8_t depth = 0;
  Element output = Element::Single;
  std::array<Element, 2> inputs{Element::Fp8, Element::Fp8};
  /// CBSZ, ABID and BLGP, where they permute lanes.
  uint8_t broadcastLog2 = 0;
  uint8_t broadcastBlock = 0;
  uint8_t lanePattern = 0;
  uint8_t indexSet = 0;
  std::array<uint8_t, 2> scaleBytes{};
  std::shared_ptr<const MatrixLayout> layout;
};

/// The positions in Step::sources of what a matrix instruction has besides A and B.
enum MatrixSource : uint8_t { kAddend = 2, kSparseIndices = 3, kScales = 4 };

/// What a memory instruction moves for each lane.
struct Transfer {
  /// An unpacked channel has the low half of a register to itself.
  enum class Part : uint8_t { Whole, LowHalf, HighHalf, Unpacked };

  uint8_t bytes = 0;
  bool isSigned = false;
  bool stores = false;
  bool coherent = false;
  /// The data goes to LDS, at the address in M0.
  bool toLds = false;
  /// A load or a store, which a whole wave can do at once.
  bool isPlain = false;
  Part part = Part::Whole;
  Atomic atomic = Atomic::None;
  /// For a formatted access: the channels moved, a bit for each.
  uint8_t channels = 0;
};

/// The positions in Step::sources of a memory instruction's operands.
enum MemorySource : uint8_t { kAddress, kData, kSecondData, kBase, kScalarOffset, kSampler = 4 };

/// One dword of a source, as `(vgpr & keptOfVgpr) ^ (sgpr & keptOfSgpr) ^ flipped`.
struct BoundDword {
  uint32_t keptOfVgpr = 0;
  uint32_t keptOfSgpr = 0;
  uint32_t flipped = 0;
  /// In dwords, from the wave's first.
  uint16_t vgprOffset = 0;
  uint8_t sgpr = 0;
};

struct BoundOperands {
  uint32_t resultOffset = 0;
  std::array<BoundDword, kMaximumSources> low;
  std::array<BoundDword, kMaximumSources> high;
};

struct Step {
  using Handler = void (*)(Wave&, const Step&);

  Handler execute = nullptr;
  uint64_t address = 0;
  /// Of `touched`.
  RegisterSet::Summary touchedSummary;
  Opcode opcode = Opcode::None;
  uint8_t size = 0;
  Unit unit = Unit::Control;
  /// It may jump, stop its wave, or change how the next instruction is executed.
  bool endsRun = false;
  /// Whether the mask goes to EXEC, as well as to any `maskResult`.
  bool writesExec = false;
  BoundOperands bound;
  Transfer transfer;
  /// An offset or other immediate field, and a second one.
  int32_t immediate = 0;
  int32_t secondImmediate = 0;
  ScalarFunction scalar = nullptr;
  Location result;
  std::array<Location, 6> sources;
  Location maskSource;
  Location maskResult;

  LaneOperation operation;
  LaneModifiers modifiers;
  /// For packed sources, a bit for each: what the upper result takes, and whether it is negated.
  uint8_t selectHigh = 0;
  uint8_t negateHigh = 0;
  DataParallel dpp;
  SubDword sdwa;
  /// Whether a 16-bit result clears the other half of its register.
  bool clearsHighHalf = false;
  /// The other half of a VOPD pair.
  const Step* partner = nullptr;
  Handler ownHalf = nullptr;

  Conversion conversion;
  Matrix matrix;
  /// For an image instruction: the VGPRs of the coordinates, then that of the texel offset.
  std::array<uint8_t, 5> coordinates{};
  /// The registers whose loads must have arrived. A load's own result is checked when it is issued.
  RegisterSet touched;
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
void prepareWait(const DecodedInst& inst, Step& step);
void prepareVector(const DecodedInst& inst, const Subtarget& target, Step& step);
void prepareCrossLane(const DecodedInst& inst, const Subtarget& target, Step& step);
void prepareConversion(const DecodedInst& inst, const Subtarget& target, Step& step);
void prepareMatrix(const DecodedInst& inst, const Subtarget& target, Step& step);
void prepareScalarMemory(const DecodedInst& inst, const Subtarget& target, Step& step);
void prepareLds(const DecodedInst& inst, const Subtarget& target, Step& step);
/// Returns whether it is a ds_gws instruction.
bool prepareWaveSync(const DecodedInst& inst, Step& step);
void prepareFlat(const DecodedInst& inst, const Subtarget& target, Step& step);
void prepareBuffer(const DecodedInst& inst, const Subtarget& target, Step& step);
void prepareImage(const DecodedInst& inst, const Subtarget& target, Step& step);
/// Faults if a vector instruction has a modifier that its finished step would pass over.
void refuseUnmodelledModifiers(const DecodedInst& inst, const Step& step);

/// Runs a vector instruction with M0 added to its register numbers, as GFX8 and GFX9's index mode
/// does.
void executeIndexed(Wave& wave, const Step& step);
/// Computes a vector operation once, on scalar sources, for a scalar result.
void executeOnScalars(Wave& wave, const Step& step);
/// Makes a step, and its partner, a VOPD pair.
void prepareDual(Step& step);
void executeNothing(Wave& wave, const Step& step);

/// The fields of M0 for a move with two indices.
constexpr Field kSourceIndex{0, 10};
constexpr Field kResultIndex{16, 10};

/// The register that M0 indexes from `base`, checked as any other operand is.
Location indexed(const Wave& wave, Location base, uint32_t offset);

} // namespace swell::emulator
