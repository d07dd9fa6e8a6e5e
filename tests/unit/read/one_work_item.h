// Runs one work-item of a gfx1100 kernel on the MIR interpreter, and holds it to its claims.
#pragma once

#include "interpreter/evaluation.h"
#include "mir/module.h"

#include <cstring>

namespace swell {

class OneWorkItem {
public:
  /// Where the memory starts that pointers may reach.
  static constexpr uint64_t kFirstAddress = 0x8000;

  OneWorkItem() {
    std::vector<uint8_t> bytes(0x20000);
    for (size_t i = 0; i < bytes.size(); ++i)
      bytes[i] = (kFirstAddress + i) * 0x9e3779b1 >> 11;
    global_ = &memory_.map({"global memory", kFirstAddress, std::move(bytes)});
  }

  void launch(const Function& kernel, const std::vector<uint64_t>& arguments) {
    std::vector<uint8_t> bytes(kernel.info.kernargBytes + 16);
    for (size_t i = 0; i < arguments.size(); ++i)
      std::memcpy(&bytes[kernel.info.arguments[i].offset], &arguments[i],
                  kernel.info.arguments[i].size);
    const interpreter::WideInteger kernargs(
        64, memory_.allocate("the arguments", bytes, emulator::Protection::ReadOnly).address);
    const interpreter::WideInteger firstLane(32, 1);
    interpreter::Claims claims;
    interpreter::Evaluation evaluation(kernel, memory_, {.claims = &claims});
    evaluation.set(physical(reg::sgpr(0), 2), {&kernargs, 1});
    evaluation.set(physical(reg::kExecLo, 1), {&firstLane, 1});
    evaluation.run();
    lds.assign(evaluation.lds().begin(), evaluation.lds().end());
  }

  uint64_t read(uint64_t address, unsigned bytes) const {
    SWELL_CHECK(global_->holds(address, bytes));
    uint64_t value = 0;
    std::memcpy(&value, global_->at(address), bytes);
    return value;
  }

  std::vector<uint32_t> lds;

private:
  emulator::Memory memory_;
  emulator::Region* global_;
};

} // namespace swell
