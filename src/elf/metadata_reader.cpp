// Reads the kernels' entries from the metadata note, as AMDGPUUsage's "Code Object V5 Metadata"
// describes it.
#include "elf/kernel_metadata.h"

#include "support/error.h"

#include <msgpack/object.hpp>
#include <msgpack/unpack.hpp>

namespace swell {
namespace {

using Object = msgpack::object;

constexpr size_t kMaximumDepth = 32;

[[noreturn]] void malformed(std::string_view key) {
  fail("the code object's metadata has a missing or malformed '{}'", key);
}

std::string_view textOf(const Object& object) {
  return {object.via.str.ptr, object.via.str.size};
}

enum class Presence : uint8_t { Required, Optional };

const Object* lookUp(const Object& map, std::string_view key, msgpack::type::object_type type,
                     Presence presence) {
  if (map.type != msgpack::type::MAP) {
    malformed(key);
  }
  for (const msgpack::object_kv& entry : std::span(map.via.map.ptr, map.via.map.size)) {
    if (entry.key.type == msgpack::type::STR && textOf(entry.key) == key) {
      if (entry.val.type != type) {
        malformed(key);
      }
      return &entry.val;
    }
  }
  if (presence == Presence::Required) {
    malformed(key);
  }
  return nullptr;
}

uint32_t numberOf(const Object& object, std::string_view key) {
  if (object.type != msgpack::type::POSITIVE_INTEGER || object.via.u64 > UINT32_MAX) {
    malformed(key);
  }
  return static_cast<uint32_t>(object.via.u64);
}

uint32_t number(const Object& map, std::string_view key, Presence presence = Presence::Required) {
  const Object* object = lookUp(map, key, msgpack::type::POSITIVE_INTEGER, presence);
  return object != nullptr ? numberOf(*object, key) : 0;
}

std::string text(const Object& map, std::string_view key, Presence presence = Presence::Required) {
  const Object* object = lookUp(map, key, msgpack::type::STR, presence);
  return object != nullptr ? std::string(textOf(*object)) : std::string();
}

std::span<const Object> list(const Object& map, std::string_view key) {
  const Object* object = lookUp(map, key, msgpack::type::ARRAY, Presence::Optional);
  if (object == nullptr) {
    return {};
  }
  return {object->via.array.ptr, object->via.array.size};
}

/// LLVM writes some of these as booleans and some as numbers.
bool flag(const Object& map, std::string_view key) {
  for (const msgpack::object_kv& entry : std::span(map.via.map.ptr, map.via.map.size)) {
    if (entry.key.type == msgpack::type::STR && textOf(entry.key) == key) {
      return entry.val.type == msgpack::type::BOOLEAN ? entry.val.via.boolean
                                                      : numberOf(entry.val, key) != 0;
    }
  }
  return false;
}

ResourceMetadata parseResources(const Object& map) {
  const auto count = [&](std::string_view key) { return number(map, key, Presence::Optional); };
  return {.vgprs = count(".vgpr_count"),
          .agprs = count(".agpr_count"),
          .sgprs = count(".sgpr_count"),
          .spilledVgprs = count(".vgpr_spill_count"),
          .spilledSgprs = count(".sgpr_spill_count"),
          .ldsBytes = count(".group_segment_fixed_size"),
          .scratchBytes = count(".private_segment_fixed_size"),
          .hasDynamicStack = flag(map, ".uses_dynamic_stack"),
          .spansComputeUnits = flag(map, ".workgroup_processor_mode")};
}

KernelMetadata parseKernel(const Object& map) {
  KernelMetadata kernel;
  kernel.name = text(map, ".name");
  kernel.symbol = text(map, ".symbol");
  kernel.kernargSize = number(map, ".kernarg_segment_size");
  kernel.maximumGroupSize = number(map, ".max_flat_workgroup_size");
  kernel.waveSize = number(map, ".wavefront_size");
  kernel.resources = parseResources(map);
  constexpr std::string_view kRequiredSize = ".reqd_workgroup_size";
  const auto required = list(map, kRequiredSize);
  if (!required.empty() && required.size() != kernel.requiredGroupSize.size()) {
    malformed(kRequiredSize);
  }
  for (size_t axis = 0; axis < required.size(); ++axis) {
    kernel.requiredGroupSize[axis] = numberOf(required[axis], kRequiredSize);
  }
  for (const Object& entry : list(map, ".args")) {
    const ArgumentMetadata argument{.kind = text(entry, ".value_kind"),
                                    .typeName = text(entry, ".type_name", Presence::Optional),
                                    .offset = number(entry, ".offset"),
                                    .size = number(entry, ".size"),
                                    .pointeeAlignment =
                                        number(entry, ".pointee_align", Presence::Optional),
                                    .name = text(entry, ".name", Presence::Optional)};
    if (uint64_t{argument.offset} + argument.size > kernel.kernargSize) {
      fail("the metadata of kernel '{}' puts an argument beyond its {}-byte "
           "argument segment",
           kernel.name, kernel.kernargSize);
    }
    kernel.arguments.push_back(argument);
  }
  return kernel;
}

} // namespace

std::vector<KernelMetadata> parseMetadata(std::span<const uint8_t> document) {
  // No container can have more elements than the document has bytes.
  const size_t size = document.size();
  const msgpack::unpack_limit limits(size, size, size, size, size, kMaximumDepth);
  msgpack::object_handle root;
  try {
    root = msgpack::unpack(reinterpret_cast<const char*>(document.data()), size, nullptr, nullptr,
                           limits);
  } catch (const msgpack::unpack_error& error) {
    fail("the code object's metadata is not MessagePack: {}", error.what());
  }
  constexpr std::string_view kPrintf = "amdhsa.printf";
  const auto formats = std::make_shared<std::vector<std::string>>();
  for (const Object& entry : list(root.get(), kPrintf)) {
    if (entry.type != msgpack::type::STR) {
      malformed(kPrintf);
    }
    formats->emplace_back(textOf(entry));
  }
  std::vector<KernelMetadata> kernels;
  for (const Object& entry : list(root.get(), "amdhsa.kernels")) {
    kernels.push_back(parseKernel(entry));
    kernels.back().printfFormats = formats;
  }
  return kernels;
}

} // namespace swell
