#include "interpreter/whole_wave.h"

#include "analysis/whole_wave.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell::interpreter {
namespace {

std::span<uint32_t> wordsOf(const Storage& storage) {
  return {storage.data, size_t{storage.dwords} * storage.lanes};
}

bool isVote(const Activation& activation, const Inst& inst) {
  return inst.isIntrinsic(Intrinsic::Ballot) || inst.isIntrinsic(Intrinsic::Icmp) ||
         inst.isIntrinsic(Intrinsic::Fcmp) ||
         (inst.opcode == Opcode::COPY && activation.isLaneMask(inst[1]) &&
          activation.isScalar(inst[0]));
}

/// A value with no shadow matters in inactive lanes only if it is uniform.
void spreadFirstLane(Activation& activation, Value value) {
  const uint64_t inactive = ~activation.wave.exec() & lowBits(activation.wave.laneCount);
  const Storage storage = activation.storageOf(value);
  const unsigned first = activation.firstLane();
  forEachLane(inactive, [&](unsigned lane) {
    if (activation.isLaneMask(value))
      activation.write(value, lane, activation.read(value, first));
    else
      for (unsigned dword = 0; dword < storage.dwords; ++dword)
        storage.at(dword, lane) = storage.at(dword, first);
  });
}

} // namespace

void WholeWaveShadows::copy(Activation& activation, Value to, Operand from, uint64_t lanes) {
  if (activation.isScalar(to) || activation.isLaneMask(to) || lanes == 0)
    return;
  const Storage storage = activation.storageOf(to);
  const auto source = from.isValue() ? shadows_.find(from.payload) : shadows_.end();
  const bool hasShadow = source != shadows_.end();
  Shadow copied{{}, hasShadow && source->second.isFromSetInactive};
  for (unsigned dword = 0; dword < storage.dwords; ++dword)
    for (unsigned lane = 0; lane < storage.lanes; ++lane)
      copied.words.push_back(
          hasLane(lanes, lane) ? storage.at(dword, lane)
          : hasShadow          ? source->second.words[(from.offset + dword) * storage.lanes + lane]
                               : storage.at(dword, std::countr_zero(lanes)));
  shadows_[to.index] = std::move(copied);
}

void WholeWaveShadows::run(Activation& activation, const Inst& inst,
                           const std::function<void()>& execute) {
  emulator::Wave& wave = activation.wave;
  const uint64_t active = wave.exec();
  const auto setExec = [&](uint64_t lanes) {
    wave.write(emulator::Location::scalar(emulator::kExec, wave.laneCount / 32), lanes);
  };
  std::vector<std::pair<Value, std::vector<uint32_t>>> saved;
  bool isFromSetInactive = isSetInactive(inst);
  for (const Operand operand : inst.operands()) {
    if (!operand.isValue() || activation.isScalar(operand.value()) ||
        std::ranges::any_of(saved, [&](const auto& each) { return each.first == operand.value(); }))
      continue;
    const std::span<uint32_t> words = wordsOf(activation.storageOf(operand.value()));
    const bool isResult = &activation.function.def(operand.value()) == &inst;
    saved.emplace_back(operand.value(), std::vector(words.begin(), words.end()));
    if (const auto shadow = shadows_.find(operand.payload); shadow == shadows_.end()) {
      spreadFirstLane(activation, operand.value());
    } else if (!isResult) {
      // A lane that left a loop early has an older value than the shadow's.
      const unsigned lanes = activation.storageOf(operand.value()).lanes;
      for (size_t i = 0; i < words.size(); ++i)
        if (lanes == 1 || !hasLane(active, i % lanes))
          words[i] = shadow->second.words[i];
      isFromSetInactive |= shadow->second.isFromSetInactive;
    }
  }
  if (!isFromSetInactive && isVote(activation, inst))
    refuse("a whole-wave ballot of a value that is not from set.inactive");
  setExec(lowBits(wave.laneCount));
  if (isSetInactive(inst)) {
    activation.copy(inst[0], inst.uses().back(), wave.exec());
    activation.copy(inst[0], inst.uses().last(2)[0], active);
  } else {
    execute();
  }
  setExec(active);

  for (const auto& [value, before] : saved) {
    const Storage storage = activation.storageOf(value);
    const std::vector after(storage.data, storage.data + before.size());
    std::ranges::copy(before, storage.data);
    if (&activation.function.def(value) != &inst)
      continue;
    shadows_[value.index] = {after, isFromSetInactive};
    for (unsigned dword = 0; dword < storage.dwords; ++dword) {
      if (activation.isLaneMask(value))
        storage.data[dword] = after[dword] & (active >> (32 * dword));
      else
        forEachLane(active, [&](unsigned lane) {
          storage.at(dword, lane) = after[dword * storage.lanes + lane];
        });
    }
  }
}

} // namespace swell::interpreter
