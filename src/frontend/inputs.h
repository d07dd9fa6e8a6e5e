// The values that the hardware gives a kernel, and that a kernel hands on to its callees.
#pragma once

#include "mir/generic_builder.h"

namespace swell {

/// Where a callable function finds an input. The three work-item IDs share one register.
Operand inputRegister(Input input);

/// The inputs that a call must pass. A callee that is not known may read any.
Flags<Input> inputsOfCallee(const Module& module, GlobalId callee);

/// A function's inputs, as values.
class InputValues {
public:
  /// Copies each input from its register, and sets a kernel's count of user SGPRs.
  InputValues(GenericBuilder& builder, uint32_t hiddenArgumentOffset);

  /// The result of an intrinsic that reads an input.
  Value read(Intrinsic id);
  /// An input as a callee expects it.
  Value pass(Input input);
  Value kernelArguments() const {
    return values_[static_cast<unsigned>(Input::KernargSegmentPointer)];
  }

private:
  Value& value(Input input) { return values_[static_cast<unsigned>(input)]; }
  void receive(Input input, Operand source);
  void receiveInKernel();
  Value workItemId(unsigned dimension);

  GenericBuilder& builder_;
  Function& function_;
  uint32_t hiddenArgumentOffset_;
  std::array<Value, static_cast<unsigned>(Input::LdsKernelId)> values_;
};

} // namespace swell
