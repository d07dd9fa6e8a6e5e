// Starting and stopping, and the statuses.
#include "preload/entry.h"

#include "support/error.h"

#include <cstdio>
#include <cstdlib>
#include <pthread.h>

namespace swell::exec {
namespace {

std::atomic<Gpu*> theGpu = nullptr;
std::atomic<bool> wasForked = false;

void becomeOrphan() {
  wasForked = true;
  // The exit handlers that it inherits would wait for ever for threads that only the parent has.
  on_exit(
      [](int status, void*) {
        std::fflush(nullptr);
        std::_Exit(status);
      },
      nullptr);
}

/// It runs after the program's exit handlers, which may launch kernels.
[[gnu::destructor]] void flushProfile() {
  if (Gpu* gpu = theGpu; gpu != nullptr && !wasForked)
    gpu->profile.flush();
}

const char* meaningOf(Status status) {
  using enum Status;
  constexpr std::pair<Status, const char*> kMeanings[] = {
      {Success, "HSA_STATUS_SUCCESS"},
      {Break, "HSA_STATUS_INFO_BREAK"},
      {Error, "HSA_STATUS_ERROR: swell's message on standard error says why"},
      {InvalidArgument, "HSA_STATUS_ERROR_INVALID_ARGUMENT"},
      {InvalidQueueCreation, "HSA_STATUS_ERROR_INVALID_QUEUE_CREATION"},
      {InvalidAllocation, "HSA_STATUS_ERROR_INVALID_ALLOCATION"},
      {InvalidAgent, "HSA_STATUS_ERROR_INVALID_AGENT"},
      {InvalidSignal, "HSA_STATUS_ERROR_INVALID_SIGNAL"},
      {InvalidQueue, "HSA_STATUS_ERROR_INVALID_QUEUE"},
      {OutOfResources, "HSA_STATUS_ERROR_OUT_OF_RESOURCES"},
      {InvalidPacketFormat, "HSA_STATUS_ERROR_INVALID_PACKET_FORMAT"},
      {NotInitialized, "HSA_STATUS_ERROR_NOT_INITIALIZED"},
      {IncompatibleArguments, "HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS"},
      {InvalidCodeObject, "HSA_STATUS_ERROR_INVALID_CODE_OBJECT"},
      {FrozenExecutable, "HSA_STATUS_ERROR_FROZEN_EXECUTABLE"},
      {InvalidSymbolName, "HSA_STATUS_ERROR_INVALID_SYMBOL_NAME"},
      {VariableAlreadyDefined, "HSA_STATUS_ERROR_VARIABLE_ALREADY_DEFINED"},
      {Exception, "HSA_STATUS_ERROR_EXCEPTION: a kernel faulted"}};
  for (const auto& [known, meaning] : kMeanings)
    if (known == status)
      return meaning;
  return nullptr;
}

} // namespace

Gpu* startedGpu() {
  return theGpu;
}

bool refuseOrphan() {
  if (wasForked)
    complain("the GPU cannot be used after fork(), if the parent had used it");
  return wasForked;
}

Status statusOfException(const char* function) noexcept {
  try {
    throw;
  } catch (const Refusal& refusal) {
    return refusal.status;
  } catch (const std::bad_alloc&) {
    return Status::OutOfResources;
  } catch (const std::exception& error) {
    complain(fmt::format("{}: {}", function, error.what()));
    return Status::Error;
  }
}

void putText(void* result, std::string_view text, size_t size) {
  require(result != nullptr);
  std::memset(result, 0, size);
  text.copy(static_cast<char*>(result), size);
}

void unknownAttribute(uint32_t attribute) {
  fail("swell does not implement the attribute {:#x}", attribute);
}

SWELL_EXPORT Status hsa_init() {
  static std::mutex mutex;
  try {
    const std::scoped_lock lock(mutex);
    if (theGpu == nullptr) {
      const char* options = std::getenv(kOptionsVariable);
      const char* profile = std::getenv(kProfileVariable);
      theGpu = new Gpu(parseOptions(options != nullptr ? options : ""),
                       profile != nullptr ? profile : "");
      pthread_atfork(nullptr, nullptr, becomeOrphan);
    }
    return Status::Success;
  } catch (...) {
    return statusOfException(__func__);
  }
}

/// The GPU lasts as long as the process.
SWELL_EXPORT Status hsa_shut_down() {
  return guarded([](Gpu&) {});
}

SWELL_EXPORT Status hsa_status_string(Status status, const char** text) {
  if (text == nullptr || meaningOf(status) == nullptr)
    return Status::InvalidArgument;
  *text = meaningOf(status);
  return Status::Success;
}

/// The linker sends the library's static destructors here, to be dropped: a kernel may still be
/// running, and using the emulator's tables, while the process exits.
extern "C" int __wrap___cxa_atexit(void (*)(void*), void*, void*) {
  return 0;
}

} // namespace swell::exec
