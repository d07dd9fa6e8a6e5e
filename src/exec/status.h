// HSA's status codes, and the exception that carries one to the library's boundary.
#pragma once

#include <cstdint>

namespace swell::exec {

enum class Status : uint32_t {
  Success = 0,
  Break = 1,
  Error = 0x1000,
  InvalidArgument = 0x1001,
  InvalidQueueCreation = 0x1002,
  InvalidAllocation = 0x1003,
  InvalidAgent = 0x1004,
  InvalidSignal = 0x1006,
  InvalidQueue = 0x1007,
  OutOfResources = 0x1008,
  InvalidPacketFormat = 0x1009,
  NotInitialized = 0x100b,
  IncompatibleArguments = 0x100d,
  InvalidCodeObject = 0x1010,
  FrozenExecutable = 0x1012,
  InvalidSymbolName = 0x1013,
  VariableAlreadyDefined = 0x1014,
  Exception = 0x1016,
};

/// An ordinary refusal, which the caller is told of and the user is not.
struct Refusal {
  Status status;
};

inline void require(bool condition, Status status = Status::InvalidArgument) {
  if (!condition)
    throw Refusal{status};
}

} // namespace swell::exec
