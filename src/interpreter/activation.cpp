// Where each kind of operand lives, and how its bits are read, written and copied.
#include "interpreter/activation.h"

#include <algorithm>

namespace swell::interpreter {
namespace {

/// Through a buffer descriptor, stack registers count the bytes of the whole wave.
unsigned stackScale(const Subtarget& target) {
  return target.has(Feature::FlatScratch) ? 1 : target.waveSize();
}

} // namespace

Activation::Activation(Program& program, emulator::Wave& wave, const Function& function)
    : program(program), wave(wave), function(function), plan(program.planOf(function)),
      values_(2 * function.values.size()) {}

Operand Activation::incoming(Operand phiResult) const {
  return Value(phiResult.payload + function.values.size());
}

const ValueInfo& Activation::infoOf(Operand operand) const {
  return function.values[Value(operand.payload % function.values.size())];
}

Type Activation::typeOf(Operand operand) const {
  if (operand.isValue() && operand.dwords == 0)
    return infoOf(operand).type;
  return Type::scalar(32 * std::max<unsigned>(operand.dwords, 1));
}

bool Activation::isLaneMask(Operand operand) const {
  return operand.isValue() && operand.dwords == 0 && infoOf(operand).bank == Bank::Vcc;
}

bool Activation::isScalar(Operand operand) const {
  if (!operand.isValue())
    return !operand.isRegister() || !reg::isVector(operand.reg());
  const Bank bank = infoOf(operand).bank;
  return bank == Bank::Sgpr || (bank == Bank::Vcc && !isLaneMask(operand));
}

void Activation::initialize(Operand operand) {
  const ValueInfo& info = infoOf(operand);
  const unsigned dwords = info.bank == Bank::Vcc ? wave.laneCount / 32 : info.type.dwords();
  const unsigned lanes = info.bank == Bank::Sgpr || info.bank == Bank::Vcc ? 1 : wave.laneCount;
  WideInteger bits = junk(32 * dwords, operand.payload);
  if (operand.payload < function.values.size()) {
    if (const auto constant = function.constantOf(operand.value())) {
      const WideInteger value(info.type.bits(), *constant);
      bits.insert(0, info.bank == Bank::Vcc ? value.resized(wave.laneCount, true) : value);
    }
  }
  for (const uint32_t word : bits.words())
    values_[operand.payload].insert(values_[operand.payload].end(), lanes, word);
}

Storage Activation::storageOf(Operand operand) {
  if (operand.isValue()) {
    std::vector<uint32_t>& words = values_[operand.payload];
    if (words.empty())
      initialize(operand);
    const unsigned lanes = isScalar(operand) || isLaneMask(operand) ? 1 : wave.laneCount;
    const unsigned all = words.size() / lanes;
    if (operand.offset + operand.dwords > all)
      throw Fault("a sub-register is beyond the end of its register");
    return {&words[size_t{operand.offset} * lanes], operand.dwords != 0 ? operand.dwords : all,
            lanes};
  }
  uint64_t bits = emulator::joinDwords(emulator::junkWord(0), emulator::junkWord(1));
  if (operand.isRegister()) {
    const emulator::Location location = emulator::locateRegister(operand);
    if (location.isVector() &&
        size_t{location.index} + location.dwords > wave.vgprs.size() / wave.laneCount)
      throw Fault("the wave does not have this vector register");
    if (location.isVector())
      return {wave.vgpr(location.index), location.dwords, wave.laneCount};
    if (location.isScalar())
      return {&wave.scalars[location.index], location.dwords};
    bits = location.constant;
  } else if (operand.isConstant()) {
    bits = operand.isImmediate() ? operand.immediate() : uint64_t{operand.payload} << 32;
  } else if (!operand.isNone()) {
    refuse("this kind of operand");
  }
  constant_ = {static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32)};
  return {constant_.data(), 2};
}

WideInteger Activation::read(Operand operand, unsigned lane) {
  const Storage storage = storageOf(operand);
  if (isLaneMask(operand))
    return {1, storage.at(lane / 32, 0) >> (lane % 32)};
  SmallVector<uint32_t, 4> words(storage.dwords);
  for (unsigned dword = 0; dword < storage.dwords; ++dword)
    words[dword] = storage.at(dword, lane);
  return {typeOf(operand).bits(), words};
}

void Activation::write(Operand operand, unsigned lane, const WideInteger& value) {
  const Storage storage = storageOf(operand);
  if (isLaneMask(operand)) {
    uint32_t& word = storage.at(lane / 32, 0);
    word = (word & ~(1U << (lane % 32))) | uint32_t{value.bit(0)} << (lane % 32);
    return;
  }
  const WideInteger exact = value.resized(typeOf(operand).bits());
  if (isScalar(operand) && lane != firstLane()) {
    if (const WideInteger first = read(operand, 0); first != exact)
      throw Fault(fmt::format("a scalar result is {} here, but {} in lane {}", exact.toString(),
                              first.toString(), firstLane()),
                  lane);
    return;
  }
  for (unsigned dword = 0; dword < storage.dwords; ++dword)
    storage.at(dword, lane) = exact.word(dword);
  if (const unsigned used = exact.width() % 32; used != 0)
    storage.at(storage.dwords - 1, lane) |= emulator::junkWord(operand.payload) & ~lowBits(used);
}

void Activation::copy(Operand to, Operand from, uint64_t lanes) {
  // A boolean's bits are a mask in the vcc bank, in VCC, and in scalars copied to or from a mask.
  const auto holdsMask = [&](Operand operand, Operand other) {
    if (isLaneMask(operand))
      return true;
    if (!isScalar(operand) || typeOf(operand) == s1 || typeOf(other) != s1)
      return false;
    if (!operand.isRegister() && !operand.isValue())
      return isLaneMask(other);
    return typeOf(operand).bits() == wave.laneCount &&
           (isLaneMask(other) || (operand.isRegister() && operand.reg() == reg::kVccLo));
  };
  const bool toMask = holdsMask(to, from);
  const bool fromMask = holdsMask(from, to);
  const Storage source = storageOf(from);
  const Storage target = storageOf(to);
  if (toMask) {
    uint64_t bits = fromMask ? WideInteger(64, {source.data, source.dwords}).low() : 0;
    if (!fromMask)
      forEachLane(lanes, [&](unsigned lane) { bits |= uint64_t{read(from, lane).bit(0)} << lane; });
    for (unsigned dword = 0; dword < target.dwords; ++dword)
      target.at(dword, 0) = bits >> (32 * dword);
    return;
  }
  std::optional<WideInteger> scalar;
  forEachLane(isScalar(to) && lanes == 0 ? 1 : lanes, [&](unsigned lane) {
    WideInteger value = junk(32 * target.dwords);
    if (fromMask)
      value.setBit(0, hasLane(source.at(lane / 32, 0), lane % 32));
    for (unsigned dword = 0; !fromMask && dword < std::min(source.dwords, target.dwords); ++dword)
      value.insert(32 * dword, {32, source.at(dword, lane)});
    const WideInteger meant = value.resized(std::min(typeOf(to).bits(), typeOf(from).bits()));
    if (scalar && *scalar != meant && !isScalar(from))
      throw Fault("a value that differs between lanes is copied to a scalar register", lane);
    if (scalar)
      return;
    if (isScalar(to))
      scalar = meant;
    for (unsigned dword = 0; dword < target.dwords; ++dword)
      target.at(dword, lane) = value.word(dword);
  });
  if (to.isRegister() && to.reg() == reg::kScc)
    wave.scalars[emulator::kScc] &= 1;
}

uint64_t Activation::lanesFor(const Inst& inst) const {
  const auto scalar = [&](Operand operand) { return isScalar(operand); };
  if (inst.defCount == 0 || !std::ranges::all_of(inst.defs(), scalar))
    return wave.exec();
  const bool once = !inst.is(OpcodeFlag::MayStore) && inst.opcode != Opcode::G_INTRINSIC &&
                    std::ranges::all_of(inst.uses(), scalar);
  return once || wave.exec() == 0 ? uint64_t{1} << firstLane() : wave.exec();
}

uint32_t Activation::stackPointer() const {
  return wave.scalars[reg::kStackPointer] / stackScale(function.target);
}

void Activation::setStackRegister(Register which, uint32_t address) {
  wave.scalars[which] = address * stackScale(function.target);
}

std::span<const Operand> explicitUses(const Inst& inst) {
  std::span<const Operand> uses = inst.uses();
  while (!uses.empty() && uses.back().has(OperandFlag::Implicit))
    uses = uses.first(uses.size() - 1);
  return uses;
}

void refuse(std::string_view what) {
  throw Fault(fmt::format("{} is not implemented in the interpreter", what));
}

} // namespace swell::interpreter
