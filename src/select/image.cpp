#include "select/image.h"

#include "select/buffer.h"
#include "select/regroup.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell::selection {
namespace {

using enum Opcode;

struct ImageRow {
  Intrinsic intrinsic;
  Opcode opcode;
  Opcode atLevelZero = None; ///< The form with no last address, for when that is 0.
  bool hasGradients = false;
};

constexpr ImageRow kImages[] = {
    {Intrinsic::ImageLoad, IMAGE_LOAD},
    {Intrinsic::ImageLoadMip, IMAGE_LOAD_MIP, IMAGE_LOAD},
    {Intrinsic::ImageStore, IMAGE_STORE},
    {Intrinsic::ImageStoreMip, IMAGE_STORE_MIP, IMAGE_STORE},
    {Intrinsic::ImageGetresinfo, IMAGE_GET_RESINFO},
    {Intrinsic::ImageSample, IMAGE_SAMPLE},
    {Intrinsic::ImageSampleL, IMAGE_SAMPLE_L, IMAGE_SAMPLE_LZ},
    {Intrinsic::ImageSampleLz, IMAGE_SAMPLE_LZ},
    {Intrinsic::ImageSampleD, IMAGE_SAMPLE_D, None, true},
    {Intrinsic::ImageSampleCL, IMAGE_SAMPLE_C_L, IMAGE_SAMPLE_C_LZ},
    {Intrinsic::ImageSampleCLz, IMAGE_SAMPLE_C_LZ},
    {Intrinsic::ImageSampleLO, IMAGE_SAMPLE_L_O, IMAGE_SAMPLE_LZ_O},
    {Intrinsic::ImageSampleLzO, IMAGE_SAMPLE_LZ_O},
    {Intrinsic::ImageGather4L, IMAGE_GATHER4_L, IMAGE_GATHER4_LZ},
    {Intrinsic::ImageGather4Lz, IMAGE_GATHER4_LZ},
    {Intrinsic::ImageGather4LzO, IMAGE_GATHER4_LZ_O},
    {Intrinsic::ImageGather4CLz, IMAGE_GATHER4_C_LZ},
};

/// How many address operands an instruction can have. From GFX11 the last may start a tuple;
/// before, addresses that do not each get one all go in a tuple.
unsigned addressOperands(const Subtarget& target, unsigned addresses, bool samples) {
  if (!target.has(Feature::NonSequentialAddresses))
    return 1;
  if (target.atLeast(Generation::Gfx11))
    return std::min(addresses, samples && target.atLeast(Generation::Gfx12) ? 4u : 5u);
  return addresses <= (target.has(Feature::Gfx10_3Insts) ? 13 : 5) ? addresses : 1;
}

unsigned gradientsPerDirection(ImageDimension dimension) {
  return dimension == ImageDimension::D3                                           ? 3
         : dimension == ImageDimension::D1 || dimension == ImageDimension::Array1D ? 1
                                                                                   : 2;
}

} // namespace

void selectImage(Emitter& isel, const Inst& inst) {
  const ImageRow* row =
      std::find_if(std::begin(kImages), std::end(kImages),
                   [&](const ImageRow& r) { return r.intrinsic == inst.intrinsic(); });
  if (row == std::end(kImages) || !isel.target.has(Feature::Images))
    isel.cannotSelect(inst);
  Opcode opcode = row->opcode;
  bool stores = has(opcode, OpcodeFlag::MayStore);
  bool samples = operandIndex(opcode, OperandRole::Sampler) >= 0;
  auto argument = [&](unsigned position) { return inst.source(position + 1); };
  unsigned count = inst.uses().size() - 1;
  unsigned descriptor = count - (samples ? 5 : 3);
  if (isel.constantArgument(inst, count - 2) != 0 || inst.defCount > 1)
    fail(inst.location,
         "an image instruction's texfailctrl must be 0: swell does not support TFE and LWE yet");
  if (isel.type(argument(descriptor)).bits() != 256)
    fail(inst.location, "an image descriptor must be <8 x i32>");

  Value data = stores ? argument(0) : inst.result();
  bool isD16 = isel.type(data).elementBits() == 16;
  uint32_t dmask = isel.constantArgument(inst, stores ? 1 : 0) & 0xf;
  while (!has(opcode, OpcodeFlag::Gather) &&
         std::popcount(dmask) > static_cast<int>(isel.type(data).count()))
    dmask ^= std::bit_floor(dmask);
  if (dmask == 0 && !stores)
    return isel.defineAs(data, {});
  unsigned channels = has(opcode, OpcodeFlag::Gather) ? 4 : std::max(std::popcount(dmask), 1);
  bool isUnpacked = isD16 && isel.target.has(Feature::UnpackedD16);
  unsigned dataDwords = isD16 && !isUnpacked ? divideRoundingUp(channels, 2) : channels;
  // With these errata a VGPR for each channel must exist, so the data is padded to that many.
  bool isPadded = isD16 && (stores ? isel.target.has(Feature::ImageStoreD16Bug)
                                   : has(opcode, OpcodeFlag::Gather) &&
                                         isel.target.has(Feature::ImageGather4D16Bug));
  unsigned paddedDwords = isPadded ? channels : dataDwords;

  unsigned first = stores ? 2 : 1;
  unsigned end = descriptor;
  if (row->atLevelZero != None && isel.function.isConstant(argument(end - 1), 0)) {
    opcode = row->atLevelZero;
    --end;
  }
  // 16-bit addresses go two to a register, but each direction's gradients start a new one.
  auto dimension = static_cast<ImageDimension>(inst[inst.defCount].variant());
  unsigned gradients = row->hasGradients ? gradientsPerDirection(dimension) : 0;
  bool isA16 = isel.type(argument(end - 1)) == s16;
  if (row->hasGradients && (isel.type(argument(first)) == s16) != isA16) {
    if (isA16)
      isel.cannotSelect(inst);
    opcode = IMAGE_SAMPLE_D_G16;
  }
  if (isA16 && !isel.target.atLeast(Generation::Gfx9))
    fail(inst.location, "{} has no 16-bit image addresses", isel.target.processor->name);
  if (isD16 && !isel.target.has(Feature::Insts16Bit))
    fail(inst.location, "{} has no 16-bit image data", isel.target.processor->name);
  if (!isel.can(opcode))
    fail(inst.location, "{}", whyUnavailable(opcode, mnemonic(opcode), isel.target));
  Pieces addresses;
  for (unsigned i = first; i < end; ++i) {
    Operand part = isel.piece(argument(i));
    if (isel.type(argument(i)) == s16 && i + 1 < end && i + 1 != first + gradients &&
        i + 1 != first + 2 * gradients)
      part = pack(isel, part, isel.piece(argument(++i)));
    addresses.push_back(part);
  }

  Pieces sources;
  for (const OperandInfo& operand : operandInfo(opcode).subspan(stores ? 0 : 1)) {
    switch (operand.role) {
    case OperandRole::Vdata:
      if (paddedDwords > dataDwords) {
        Pieces padded = isel.pieces(data);
        padded.resize(dataDwords);
        padded.resize(paddedDwords);
        sources.push_back(isel.tuple(padded, Bank::Vgpr));
        break;
      }
      sources.push_back(isUnpacked ? unpackedHalves(isel, data, channels)
                                   : isel.inBank(Operand(data).part(0, dataDwords), Bank::Vgpr));
      break;
    case OperandRole::Sbase:
      sources.push_back(isel.inBank(argument(descriptor), Bank::Sgpr));
      break;
    case OperandRole::Sampler:
      sources.push_back(isel.inBank(argument(descriptor + 1), Bank::Sgpr));
      break;
    case OperandRole::Dmask:
      sources.push_back(imm(dmask));
      break;
    case OperandRole::Dimension:
      sources.push_back(imm(static_cast<unsigned>(dimension)));
      break;
    case OperandRole::Unnormalized:
      sources.push_back(imm(samples ? isel.constantArgument(inst, descriptor + 2) : 1));
      break;
    case OperandRole::CachePolicy:
      sources.push_back(
          imm(isel.constantArgument(inst, count - 1) & cache::knownBits(isel.target)));
      break;
    case OperandRole::A16:
      sources.push_back(imm(isA16));
      break;
    case OperandRole::D16:
      sources.push_back(imm(isD16));
      break;
    default:
      sources.push_back(imm(0));
      break;
    }
  }
  for (unsigned i = 0, last = addressOperands(isel.target, addresses.size(), samples) - 1;
       i <= last; ++i)
    sources.push_back(i == last && i + 1 < addresses.size()
                          ? isel.tuple(std::span(addresses).subspan(i), Bank::Vgpr)
                          : isel.inBank(addresses[i], Bank::Vgpr));
  Operand result = stores ? Operand() : isel.newValue(paddedDwords, Bank::Vgpr);
  isel.builder.emit(opcode, OperandList(&result, stores ? 0 : 1), sources).memory =
      inst.memory ? inst.memory
                  : isel.function.memoryOperands.add(
                        {.bits = dataDwords * 32, .space = AddressSpace::BufferResource});
  if (!stores)
    isel.defineAs(data, isUnpacked ? packedHalves(isel, result)
                                   : Pieces{isPadded ? result.part(0, dataDwords) : result});
}

} // namespace swell::selection
