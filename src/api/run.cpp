// swell_run: one launch on the emulator, in device memory of its own.
#include "api/arguments.h"
#include "api/boundary.h"
#include "api/object.h"

#include <algorithm>
#include <cstring>

using namespace swell;
using namespace swell::api;
using namespace swell::emulator;

namespace {

swell_statistics convert(const Statistics& statistics) {
  auto count = [&](Unit unit) { return statistics.instructions[static_cast<size_t>(unit)]; };
  return {.struct_size = sizeof(swell_statistics),
          .work_groups = statistics.groups,
          .waves = statistics.waves,
          .instructions = statistics.total(),
          .scalar = count(Unit::Scalar),
          .vector = count(Unit::Vector),
          .dual = count(Unit::Dual),
          .scalar_memory = count(Unit::ScalarMemory),
          .vector_memory = count(Unit::VectorMemory),
          .lds = count(Unit::Lds),
          .control = count(Unit::Control)};
}

/// Returns the number of axes.
unsigned readExtent(const uint32_t (&given)[3], Extent& extent, std::string_view name) {
  unsigned axes = given[2] != 0 ? 3 : given[1] != 0 ? 2 : 1;
  for (unsigned axis = 0; axis < axes; ++axis) {
    require(given[axis] != 0, fmt::format("axis {} of the {} is 0", axis, name));
    extent[axis] = given[axis];
  }
  return axes;
}

Launch convert(const swell_launch& given) {
  require(given.kernel != nullptr, "the kernel's name is null");
  require((given.flags & ~uint32_t{SWELL_LAUNCH_ALLOW_RACES}) == 0,
          "the flags have a bit that this library does not know");
  require(!given.statistics ||
              given.statistics->struct_size >= SWELL_SIZE_THROUGH(swell_statistics, control),
          "the struct_size of the swell_statistics must be its sizeof");
  Launch launch;
  launch.dimensions = readExtent(given.grid, launch.grid, "grid");
  launch.dimensions = std::max(launch.dimensions, readExtent(given.block, launch.block, "block"));
  launch.dynamicLds = given.dynamic_lds;
  launch.checksReleases = (given.flags & SWELL_LAUNCH_ALLOW_RACES) == 0;
  if (given.dynamic_stack != 0)
    launch.dynamicStack = std::min<uint64_t>(given.dynamic_stack, UINT32_MAX);
  if (given.max_instructions != 0)
    launch.instructionLimit = given.max_instructions;
  if (given.progress) {
    launch.progress = [&given](const Statistics& statistics) {
      swell_statistics soFar = convert(statistics);
      if (given.progress(given.progress_context, &soFar) != 0)
        throw Failure{SWELL_ERROR_CANCELLED, "the launch was cancelled"};
    };
  }
  return launch;
}

Statistics runKernel(const CodeObject& object, const Kernel& kernel, const Launch& launch) {
  try {
    return run(object, kernel, launch);
  } catch (const KernelFault& fault) {
    throw Failure{SWELL_ERROR_FAULT, fault.what(), fault.place.file, fault.place.line,
                  fault.place.column};
  }
}

} // namespace

swell_status swell_run(const swell_object* object, const swell_launch* launch,
                       swell_diagnostics** diagnostics) {
  return guard(diagnostics, [&] {
    require(object != nullptr, "the object is null");
    require(object->output == SWELL_OUTPUT_CODE_OBJECT,
            "only a code object can be run, and not a relocatable object or assembly");
    const swell_launch given =
        readSized(launch, SWELL_SIZE_THROUGH(swell_launch, progress_context), "swell_launch");
    Launch converted = convert(given);

    Memory memory;
    const CodeObject loaded(bytesOf(object->bytes.data(), object->bytes.size(), "object"), memory);
    const Kernel kernel = loaded.kernel(given.kernel);
    runtime::ArgumentBinder binder(loaded);
    addArguments(binder, arrayOf(given.arguments, given.argument_count, "the list of arguments"));
    converted.arguments = binder.copyToDevice();
    swell_statistics statistics = convert(runKernel(loaded, kernel, converted));
    binder.copyBack();
    if (given.statistics) {
      statistics.struct_size = given.statistics->struct_size;
      std::memcpy(given.statistics, &statistics,
                  std::min(statistics.struct_size, sizeof statistics));
    }
  });
}
