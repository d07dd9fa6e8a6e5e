// Scalar ALU instructions: fetches their operands and applies the operation.
#include "emulator/step.h"
#include "emulator/vector_operations.h"
#include "emulator/wave.h"

namespace swell::emulator {
namespace {

[[gnu::always_inline]] inline uint64_t compute(Wave& wave, const Step& step, uint64_t second) {
  bool scc = wave.scalars[kScc] != 0;
  const uint64_t result = step.scalar(wave.read(step.sources[0]), second, scc);
  wave.scalars[kScc] = scc;
  return result;
}

void executePlain(Wave& wave, const Step& step) {
  wave.write(step.result, compute(wave, step, wave.read(step.sources[1])));
}

template <ScalarForm Form>
void executeOnExec(Wave& wave, const Step& step) {
  const uint64_t old = wave.read(step.maskResult);
  const uint64_t result = compute(wave, step, old);
  wave.write(step.maskResult, result);
  wave.write(step.result, Form == ScalarForm::SaveExec ? old : result);
}

void moveFromIndexed(Wave& wave, const Step& step) {
  wave.write(step.result, wave.read(indexed(wave, step.sources[0], wave.scalars[kM0])));
}

void moveToIndexed(Wave& wave, const Step& step) {
  wave.write(indexed(wave, step.sources[0], wave.scalars[kM0]), wave.read(step.sources[1]));
}

void moveBetweenIndexed(Wave& wave, const Step& step) {
  const uint32_t m0 = wave.scalars[kM0];
  wave.write(indexed(wave, step.result, kResultIndex.get(m0)),
             wave.read(indexed(wave, step.sources[0], kSourceIndex.get(m0))));
}

Step::Handler indexedMove(Opcode opcode) {
  switch (opcode) {
  case Opcode::S_MOVRELS_B32:
  case Opcode::S_MOVRELS_B64:
    return moveFromIndexed;
  case Opcode::S_MOVRELD_B32:
  case Opcode::S_MOVRELD_B64:
    return moveToIndexed;
  case Opcode::S_MOVRELSD_2_B32:
    return moveBetweenIndexed;
  default:
    return nullptr;
  }
}

/// A scalar float instruction computes what the vector one of the same name does.
void prepareFloat(const DecodedInst& inst, Step& step) {
  step.operation = findScalarFloatOperation(info(inst.opcode).base);
  step.sources[0].high = inst.opcode == Opcode::S_CVT_HI_F32_F16;
  if (step.operation.result == LaneType::None)
    step.result = Location::scalar(kScc);
  if (step.operation.run)
    step.execute = executeOnScalars;
}

} // namespace

void prepareScalar(const DecodedInst& inst, Step& step) {
  const unsigned results = info(inst.opcode).defCount;
  if (results != 0)
    step.result = locate(inst, 0);
  for (unsigned index = results; index < inst.operandCount; ++index)
    step.sources[index - results] = locate(inst, index);

  const ScalarOperation operation = findScalarOperation(info(inst.opcode).base);
  step.scalar = operation.function;
  if (std::ranges::any_of(factsOf(inst.opcode).types, &DataType::isFloat))
    return prepareFloat(inst, step);
  if (step.scalar == nullptr) {
    step.execute = indexedMove(inst.opcode);
    if (step.execute == nullptr)
      prepareControl(inst, step);
    return;
  }
  step.execute = executePlain;
  if (operation.form == ScalarForm::Conditional) {
    step.sources[1] = step.result;
  } else if (operation.form != ScalarForm::Plain) {
    step.maskResult = Location::scalar(kExec, inst.operands[0].dwords);
    step.execute = operation.form == ScalarForm::SaveExec ? executeOnExec<ScalarForm::SaveExec>
                                                          : executeOnExec<ScalarForm::WriteExec>;
  }
}

} // namespace swell::emulator
