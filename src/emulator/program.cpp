// Decodes instructions on demand, locates and checks their operands, and hands each to its family.
#include "emulator/program.h"

#include "asm/assembly_syntax.h"
#include "asm/instruction_printer.h"
#include "emulator/fault.h"

#include <algorithm>
#include <cstring>

namespace swell::emulator {
namespace {

/// The end of a turn cuts a run short, and then the rest goes an instruction at a time.
constexpr size_t kLongestRun = 64;

static_assert(kVcc == reg::kVccLo && kM0 == reg::kM0 && kExec == reg::kExecLo);

void checkVgprs(unsigned first, uint64_t count, const RegisterCounts& allocated) {
  const bool accumulators = first >= kFirstAgpr;
  const uint64_t end = (first % kFirstAgpr) + count;
  if (const unsigned limit = accumulators ? allocated.agprs : allocated.vgprs; end > limit)
    throw Fault(fmt::format("{}{} is beyond the {} {}GPRs that the kernel descriptor allocates",
                            accumulators ? 'a' : 'v', end - 1, limit, accumulators ? 'A' : 'V'));
}

Location locateScalar(Register number, unsigned dwords) {
  switch (number) {
  case reg::kNull:
    return {};
  case reg::kScc:
    return Location::scalar(kScc);
  case reg::kFlatScratchLo:
  case reg::kFlatScratchHi:
  case reg::kXnackMaskLo:
  case reg::kXnackMaskHi:
    if (dwords > 2 - number % 2U)
      break;
    return Location::scalar(kFlatScratch + number - reg::kFlatScratchLo, dwords);
  case reg::kSharedBase:
  case reg::kPrivateBase:
    return Location::immediate(number == reg::kSharedBase ? kSharedAperture : kPrivateAperture);
  case reg::kSharedLimit:
  case reg::kPrivateLimit:
    return Location::immediate((number == reg::kSharedLimit ? kSharedAperture : kPrivateAperture) |
                               UINT32_MAX);
  default:
    break;
  }
  constexpr unsigned kEnds[] = {kTrapTemporaries, kScc, kExec, kExec + 2};
  const unsigned* end = std::ranges::upper_bound(kEnds, number);
  if (end == std::end(kEnds) || number + dwords > *end)
    throw Fault("an operand runs past the last SGPR, or is a register that a kernel cannot use");
  if (number % std::min(std::bit_ceil(dwords), 4U) != 0)
    throw Fault(fmt::format("the {} SGPRs from {} are misaligned", dwords, registerName(number)));
  return Location::scalar(number, dwords);
}

Unit unitOf(Format format) {
  if (isVectorMemory(format))
    return Unit::VectorMemory;
  switch (format) {
  case Format::Smem:
    return Unit::ScalarMemory;
  case Format::Ds:
    return Unit::Lds;
  default:
    return format >= Format::Vop1 ? Unit::Vector : Unit::Scalar;
  }
}

void checkAllocated(const Location& location, Opcode opcode, const Subtarget& target,
                    const RegisterCounts& allocated) {
  if (location.isScalar() && location.index < kSgprCount &&
      location.index + location.dwords > allocated.sgprs && allocated.sgprs < kSgprCount)
    throw Fault(fmt::format("s{} is beyond the {} SGPRs that the kernel descriptor allocates",
                            location.index + location.dwords - 1, allocated.sgprs));
  if (!location.isVector())
    return;
  checkVgprs(location.index, location.dwords, allocated);
  if (target.has(Feature::Gfx90aInsts) && location.dwords > 1 && location.index % 2 != 0 &&
      opcode != Opcode::DS_READ_B96_TR_B6)
    throw Fault(fmt::format("the {} registers from {} are misaligned: {} needs an even one first",
                            location.dwords, registerName(kFirstVgpr + location.index),
                            target.processor->name));
}

void addTouchedRegisters(const DecodedInst& inst, const Subtarget& target,
                         const RegisterCounts& allocated, Step& step) {
  const unsigned waveSize = target.waveSize();
  const auto slots = operandInfo(inst.opcode);
  const bool isMemory = step.unit != Unit::Scalar && step.unit != Unit::Vector;
  for (unsigned index = 0; index < inst.operandCount; ++index) {
    Location location = locate(inst, index);
    // Before GFX10 only its descriptor says how many addresses an image instruction reads.
    if (index >= slots.size() && !target.atLeast(Generation::Gfx10))
      location.dwords = 1;
    checkAllocated(location, inst.opcode, target, allocated);
    const bool isResult = index < info(inst.opcode).defCount ||
                          (index < slots.size() && slots[index].role == OperandRole::TiedInput);
    if (!isMemory || !isResult)
      step.touched.add(location);
  }
  if (info(inst.opcode).format == Format::Mimg && inst.field(OperandRole::D16) != 0)
    checkVgprs(locate(inst, 0).index,
               imageDataSpan(inst.opcode, inst.field(OperandRole::Dmask), target), allocated);
  const OpcodeFlags flags = opcodeFlags(inst.opcode, target);
  if (flags.hasAny({OpcodeFlag::ReadsVcc, OpcodeFlag::WritesVcc}))
    step.touched.add(Location::scalar(kVcc, waveSize / 32));
  if (flags.hasAny({OpcodeFlag::ReadsExec, OpcodeFlag::WritesExec}))
    step.touched.add(Location::scalar(kExec, waveSize / 32));
  if (flags.has(OpcodeFlag::ReadsM0))
    step.touched.add(Location::scalar(kM0));
}

void prepareFamily(const DecodedInst& inst, const Subtarget& target, Step& step) {
  switch (info(inst.opcode).format) {
  case Format::Smem:
    return prepareScalarMemory(inst, target, step);
  case Format::Ds:
    return prepareLds(inst, target, step);
  case Format::Flat:
  case Format::Global:
  case Format::Scratch:
    return prepareFlat(inst, target, step);
  case Format::Mubuf:
  case Format::Mtbuf:
    return prepareBuffer(inst, target, step);
  case Format::Mimg:
    return prepareImage(inst, target, step);
  default:
    return step.unit == Unit::Vector ? prepareVector(inst, target, step)
                                     : prepareScalar(inst, step);
  }
}

} // namespace

Location locateRegister(Operand operand) {
  return reg::isVector(operand.reg())
             ? Location::vector(operand.reg() - reg::kVgpr0, operand.dwords)
             : locateScalar(operand.reg(), operand.dwords);
}

Location locate(const DecodedInst& inst, unsigned index) {
  const Operand operand = inst.operands[index];
  Location location =
      operand.isRegister() ? locateRegister(operand) : Location::immediate(inst.constants[index]);
  location.high = operand.has(OperandFlag::OpSel);
  return location;
}

Location locate(const DecodedInst& inst, OperandRole role) {
  const int index = operandIndex(inst.opcode, role);
  return index < 0 ? Location() : locate(inst, index);
}

Location indexed(const Wave& wave, Location base, uint32_t offset) {
  const uint64_t end = uint64_t{base.index} + offset + base.dwords;
  if (base.isVector())
    checkVgprs(base.index, uint64_t{offset} + base.dwords, wave.allocated);
  else if (!base.isScalar() || end > kSgprCount)
    throw Fault(fmt::format("the index {} in M0 selects no SGPR", offset));
  base.index += offset;
  wave.counters.check(RegisterSet(base));
  return base;
}

void executeNothing(Wave&, const Step&) {}

Step prepareStep(const DecodedInst& inst, const Subtarget& target,
                 const RegisterCounts& allocated) {
  Step step{.opcode = inst.opcode, .unit = unitOf(info(inst.opcode).format)};
  addTouchedRegisters(inst, target, allocated, step);
  prepareFamily(inst, target, step);
  if (step.execute == nullptr)
    throw Fault(fmt::format("{} is not implemented in the emulator", mnemonic(inst.opcode)));
  return step;
}

std::span<const uint8_t> Program::codeAt(uint64_t address) const {
  const Region* region = memory_.find(address);
  if (region == nullptr || region->protection != Protection::Executable || address % 4 != 0)
    return {};
  return std::span(region->bytes).subspan(address - region->address);
}

const Step& Program::decodeStep(uint64_t address) {
  const auto code = codeAt(address);
  if (code.empty())
    throw Fault(fmt::format("the program counter went to {:#x}, which is misaligned or is not code",
                            address));
  const auto decoded = decode(code, target_);
  if (!decoded)
    throw Fault(fmt::format("this is not an instruction of {} in wave{}, or not one that the "
                            "emulator knows",
                            target_.processor->name, target_.waveSize()));
  Step step = prepareStep(decoded->first, target_, allocated_);
  step.address = address;
  step.size = decoded->size;
  if (decoded->second) {
    step.partner = &steps_.emplace_back(prepareStep(*decoded->second, target_, allocated_));
    step.touched.add(step.partner->touched);
    prepareDual(step);
    step.unit = Unit::Dual;
  }
  RegisterSet watched = step.touched;
  if (target_.generation() == Generation::Gfx6)
    watched.add(step.result);
  step.touchedSummary = watched.summary();
  return steps_.emplace_back(step);
}

const Run& Program::load(uint64_t address) {
  const std::lock_guard lock(mutex_);
  if (const Run* known = find(address))
    return *known;
  std::vector<const Step*> all{&decodeStep(address)};
  if (tableSize_ == 0) {
    const Region& segment = *memory_.find(address);
    start_ = segment.address / 4 * 4;
    const size_t size = segment.bytes.size() / 4 + 1;
    table_ = HostBytes::zeros(size * sizeof(void*));
    tableSize_ = size;
  }
  const auto indexOf = [&](uint64_t place) { return (place - start_) / 4; };
  if (indexOf(address) >= tableSize_)
    throw Fault("code in a second executable segment is not implemented in the emulator");
  const auto end = [&] { return all.back()->address + all.back()->size; };
  try {
    while (!all.back()->endsRun && all.size() < kLongestRun && indexOf(end()) < tableSize_ &&
           find(end()) == nullptr)
      all.push_back(&decodeStep(end()));
  } catch (const Fault&) { // NOLINT(bugprone-empty-catch): it comes again if a wave gets there.
  }
  const auto doesWork = [](const Step* step) {
    return step->execute != executeNothing || step->touchedSummary.meets(step->touchedSummary);
  };
  std::vector<const Step*>& list = lists_.emplace_back();
  std::ranges::copy_if(all, std::back_inserter(list), doesWork);
  // A wave may jump to any of them, so each starts a run.
  Run run{.end = end()};
  for (auto step = all.rbegin(); step != all.rend(); ++step) {
    run.first = *step;
    run.steps = std::span(list).last(run.steps.size() + (doesWork(*step) ? 1 : 0));
    ++run.length;
    ++run.counts[static_cast<size_t>(run.first->unit)];
    entry(indexOf(run.first->address)).store(&runs_.emplace_back(run), std::memory_order_release);
  }
  return runs_.back();
}

std::string Program::text(uint64_t address) const {
  const auto code = codeAt(address);
  if (auto decoded = decode(code, target_)) {
    std::string text;
    if (decoded->second)
      printDual(text, decoded->first.view(), decoded->second->view(), target_);
    else
      printInstruction(text, decoded->first.view(), target_);
    return text;
  }
  uint32_t word = 0;
  if (code.size() < sizeof word)
    return "no instruction";
  std::memcpy(&word, code.data(), sizeof word);
  return fmt::format(".long {:#010x}", word);
}

} // namespace swell::emulator
