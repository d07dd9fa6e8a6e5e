// Code objects, executables and symbols.
#include "preload/entry.h"

#include "support/error.h"

namespace swell::exec {
namespace {

/// The program keeps the bytes for as long as the reader lives.
using Reader = std::span<const uint8_t>;

enum class SymbolAttribute : uint32_t {
  Kind,
  NameLength,
  Name,
  Linkage = 5,
  Allocation,
  Segment,
  Alignment,
  Size,
  IsConstant,
  KernargSize,
  KernargAlignment,
  LdsSize,
  ScratchSize,
  HasDynamicStack,
  IsDefinition = 17,
  Owner = 20,
  Address,
  Descriptor,
  FunctionAddress,
};

void describeSymbol(const Symbol& symbol, SymbolAttribute attribute, void* value) {
  using enum SymbolAttribute;
  constexpr uint32_t kProgramLinkage = 1;
  constexpr uint32_t kKernargAlignment = 16;
  const auto kernel = [&]() -> const KernelMetadata& {
    require(symbol.kernel != nullptr);
    return *symbol.kernel;
  };
  switch (attribute) {
  case Kind:
    return put<Symbol::Kind>(value, symbol.kind);
  case NameLength:
    return put<uint32_t>(value, symbol.name.size());
  case Name:
    return putText(value, symbol.name, symbol.name.size());
  case Linkage:
    return put<uint32_t>(value, kProgramLinkage);
  case Allocation:
  case Segment:
    return put<uint32_t>(value, 0);
  case Size:
    return put<uint32_t>(value, symbol.size);
  case IsConstant:
    return put<bool>(value, false);
  case IsDefinition:
    return put<bool>(value, true);
  case Owner:
    return put<Agent>(value, Agent::Gpu);
  case Address:
  case Descriptor:
  case FunctionAddress:
    return put<uint64_t>(value, symbol.address);
  case KernargSize:
    return put<uint32_t>(value, kernel().kernargSize);
  case KernargAlignment:
    return put<uint32_t>(value, kKernargAlignment);
  case LdsSize:
    return put<uint32_t>(value, kernel().resources.ldsBytes);
  case ScratchSize:
    return put<uint32_t>(value, kernel().resources.scratchBytes);
  case HasDynamicStack:
    return put<bool>(value, kernel().resources.hasDynamicStack);
  default:
    unknownAttribute(static_cast<uint32_t>(attribute));
  }
}

} // namespace

SWELL_EXPORT Status hsa_code_object_reader_create_from_memory(const uint8_t* bytes, size_t size,
                                                              Reader** result) {
  return guarded([&](Gpu&) {
    require(bytes != nullptr && size != 0 && result != nullptr);
    *result = new Reader(bytes, size);
  });
}

SWELL_EXPORT Status hsa_code_object_reader_destroy(Reader* reader) {
  return guarded([&](Gpu&) { delete reader; });
}

SWELL_EXPORT Status hsa_executable_create_alt(uint32_t, uint32_t, const char*,
                                              Executable** result) {
  return guarded([&](Gpu& gpu) {
    require(result != nullptr);
    *result = new Executable(gpu.loader);
  });
}

SWELL_EXPORT Status hsa_executable_destroy(Executable* executable) {
  return guarded([&](Gpu&) { delete executable; });
}

SWELL_EXPORT Status hsa_executable_agent_global_variable_define(Executable* executable, Agent,
                                                                const char* name, void* address) {
  return guarded([&](Gpu&) {
    require(executable != nullptr && name != nullptr);
    executable->define(name, reinterpret_cast<uintptr_t>(address));
  });
}

SWELL_EXPORT Status hsa_executable_load_agent_code_object(Executable* executable, Agent agent,
                                                          Reader* reader, const char*,
                                                          const LoadedObject** result) {
  const Status status = guarded([&](Gpu&) {
    require(executable != nullptr && reader != nullptr);
    require(agent == Agent::Gpu, Status::InvalidAgent);
    const LoadedObject& loaded = executable->load(*reader);
    if (result != nullptr)
      *result = &loaded;
  });
  return status == Status::Error ? Status::InvalidCodeObject : status;
}

SWELL_EXPORT Status hsa_executable_freeze(Executable* executable, const char*) {
  return guarded([&](Gpu&) {
    require(executable != nullptr);
    executable->freeze();
  });
}

/// Loading has already refused whatever is wrong.
SWELL_EXPORT Status hsa_executable_validate(Executable* executable, uint32_t* faults) {
  return guarded([&](Gpu&) {
    require(executable != nullptr);
    put<uint32_t>(faults, 0);
  });
}

SWELL_EXPORT Status hsa_executable_get_symbol_by_name(Executable* executable, const char* name,
                                                      const Agent*, const Symbol** result) {
  return guarded([&](Gpu&) {
    require(executable != nullptr && name != nullptr);
    const auto symbol = executable->symbols().find(name);
    require(symbol != executable->symbols().end(), Status::InvalidSymbolName);
    put<const Symbol*>(result, &symbol->second);
  });
}

SWELL_EXPORT Status hsa_executable_iterate_symbols(
    Executable* executable, Status (*visit)(Executable*, const Symbol*, void*), void* data) {
  return guarded([&](Gpu&) {
    require(executable != nullptr && visit != nullptr);
    return iterate(executable->symbols(),
                   [&](const auto& entry) { return visit(executable, &entry.second, data); });
  });
}

SWELL_EXPORT Status hsa_executable_iterate_agent_symbols(Executable* executable, Agent agent,
                                                         Status (*visit)(Executable*, Agent,
                                                                         const Symbol*, void*),
                                                         void* data) {
  return guarded([&](Gpu&) {
    require(executable != nullptr && visit != nullptr);
    require(agent == Agent::Gpu, Status::InvalidAgent);
    return iterate(executable->symbols(), [&](const auto& entry) {
      return visit(executable, agent, &entry.second, data);
    });
  });
}

SWELL_EXPORT Status hsa_executable_symbol_get_info(const Symbol* symbol, SymbolAttribute attribute,
                                                   void* value) {
  return guarded([&](Gpu&) {
    require(symbol != nullptr);
    describeSymbol(*symbol, attribute, value);
  });
}

} // namespace swell::exec
