#include "api/launch.h"

#include "api/arguments.h"
#include "api/boundary.h"
#include "elf/open_objects.h"
#include "runtime/gpu_model.h"
#include "runtime/profiler.h"
#include "runtime/sanitizer.h"

#include <algorithm>
#include <cstring>

namespace swell::api {
namespace {

using namespace emulator;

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
  require(given.flags < 2 * SWELL_LAUNCH_CHECK_BARRIERS,
          "the flags have a bit that this library does not know");
  require(!given.statistics ||
              given.statistics->struct_size >= SWELL_SIZE_THROUGH(swell_statistics, control),
          "the struct_size of the swell_statistics must be its sizeof");
  Launch launch;
  launch.dimensions = readExtent(given.grid, launch.grid, "grid");
  launch.dimensions = std::max(launch.dimensions, readExtent(given.block, launch.block, "block"));
  launch.dynamicLds = given.dynamic_lds;
  launch.checksReleases = (given.flags & SWELL_LAUNCH_ALLOW_RACES) == 0;
  launch.threads = given.jobs == SWELL_ALL_PROCESSORS ? 0 : std::max(given.jobs, 1U);
  launch.shuffleSeed = given.shuffle;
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

runtime::Printer printerOf(const swell_launch& given) {
  return [&given](runtime::Stream stream, std::string_view text) {
    const swell_write_function write =
        stream == runtime::Stream::Output ? given.write_stdout : given.write_stderr;
    if (write && write(given.write_context, std::string(text).c_str(), text.size()) != 0)
      throw Failure{SWELL_ERROR_CANCELLED, "the launch was cancelled"};
  };
}

void addReachable(runtime::ArgumentBinder& binder, const swell_launch& given) {
  for (const swell_argument& memory :
       arrayOf(given.reachable, given.reachable_count, "the list of reachable memory")) {
    require(memory.kind == SWELL_ARGUMENT_BUFFER || memory.kind == SWELL_ARGUMENT_CONST_BUFFER,
            "reachable memory must be a buffer");
    binder.reach({bytesOf(memory.data, memory.size, "reachable memory"),
                  memory.kind == SWELL_ARGUMENT_BUFFER});
  }
}

} // namespace

void launchOn(runtime::Device& device, runtime::Module& module, const swell_launch* launch,
              runtime::Placement placement, runtime::Profile* profile) {
  const swell_launch given =
      readSized(launch, SWELL_SIZE_THROUGH(swell_launch, progress_context), "swell_launch");
  Launch converted = convert(given);
  require(given.reachable_count == 0 || placement == runtime::Placement::InPlace,
          "only a kernel on a swell_device can follow the host's pointers");
  runtime::LoadedKernel& loaded =
      module.kernel(kernelNamed(module.object().kernels(), given.kernel));
  runtime::ArgumentBinder binder(module.object(), placement);
  addArguments(binder, arrayOf(given.arguments, given.argument_count, "the list of arguments"));
  addReachable(binder, given);
  converted.arguments = binder.bind();
  const bool isTimed = (given.flags & SWELL_LAUNCH_TIME) != 0;
  const runtime::Sanitizer sanitizer(
      {.races = (given.flags & SWELL_LAUNCH_CHECK_RACES) != 0,
       .unwritten = (given.flags & SWELL_LAUNCH_CHECK_UNWRITTEN) != 0,
       .barriers = (given.flags & SWELL_LAUNCH_CHECK_BARRIERS) != 0},
      device.memory(), converted);
  runtime::Profiler profiler;
  if (isTimed || profile)
    converted.monitors.push_back(&profiler);

  swell_statistics statistics{};
  try {
    statistics = convert(device.launch(loaded, std::move(converted), printerOf(given)));
  } catch (const KernelFault& fault) {
    throw Failure{SWELL_ERROR_FAULT, fault.what(), fault.place.file, fault.place.line,
                  fault.place.column};
  }
  binder.copyBack();
  if (profile)
    profile->add(module.object(), loaded.kernel, profiler);
  if (isTimed) {
    statistics.cycles = profiler.timer().total();
    statistics.nanoseconds =
        runtime::modelNanoseconds(loaded.kernel, module.object().targetOf(loaded.kernel), profiler);
  }
  if (given.statistics) {
    statistics.struct_size = given.statistics->struct_size;
    std::memcpy(given.statistics, &statistics, std::min(statistics.struct_size, sizeof statistics));
  }
}

} // namespace swell::api
