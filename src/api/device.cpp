// The two ways to run a kernel: `swell_run`, on a device that lasts for one launch, and a
// `swell_device`, which shares the host's memory.
#include "api/boundary.h"
#include "api/launch.h"
#include "api/object.h"
#include "runtime/gpu_model.h"

#include <atomic>
#include <mutex>
#include <thread>

using namespace swell;
using namespace swell::api;

namespace swell::api {

/// Loading and unloading touch only the memory, which threads may share. So they take no turn, and
/// a garbage collector may unload a module from within a callback.
struct SharedDevice {
  runtime::Device device{emulator::Addresses::Host};
  std::optional<runtime::Profile> profile;
  std::mutex mutex;
  std::atomic<std::thread::id> user;
};

} // namespace swell::api

namespace {

class DeviceTurn {
public:
  explicit DeviceTurn(SharedDevice& shared) : shared_(shared) {
    require(shared.user != std::this_thread::get_id(), "a callback may not use its own device");
    shared.mutex.lock();
    shared.user = std::this_thread::get_id();
  }
  DeviceTurn(const DeviceTurn&) = delete;
  DeviceTurn& operator=(const DeviceTurn&) = delete;
  ~DeviceTurn() {
    shared_.user = std::thread::id();
    shared_.mutex.unlock();
  }

private:
  SharedDevice& shared_;
};

std::span<const uint8_t> loadableBytes(const swell_object* object) {
  require(object != nullptr, "the object is null");
  require(object->output == SWELL_OUTPUT_CODE_OBJECT,
          "only a code object can be run, and not a relocatable object or assembly");
  return bytesOf(object->bytes.data(), object->bytes.size(), "object");
}

} // namespace

struct swell_device {
  std::shared_ptr<SharedDevice> shared = std::make_shared<SharedDevice>();
};

struct swell_module {
  std::shared_ptr<SharedDevice> shared;
  runtime::Module module;
};

swell_status swell_run(const swell_object* object, const swell_launch* launch,
                       swell_diagnostics** diagnostics) {
  return guard(diagnostics, [&] {
    runtime::Device device(emulator::Addresses::Own);
    runtime::Module module(loadableBytes(object), device.memory());
    launchOn(device, module, launch, runtime::Placement::Copied, nullptr);
  });
}

swell_status swell_device_create(uint32_t flags, swell_device** device,
                                 swell_diagnostics** diagnostics) {
  return guard(diagnostics, [&] {
    require(device != nullptr, "the address for the device is null");
    *device = nullptr;
    require((flags & ~uint32_t{SWELL_DEVICE_PROFILE}) == 0,
            "the flags have a bit that this library does not know");
    *device = new swell_device;
    if ((flags & SWELL_DEVICE_PROFILE) != 0)
      (*device)->shared->profile.emplace();
  });
}

void swell_device_free(swell_device* device) {
  delete device;
}

swell_status swell_device_profile(swell_device* device, swell_write_function write, void* context,
                                  swell_diagnostics** diagnostics) {
  return guard(diagnostics, [&] {
    require(device != nullptr && write != nullptr, "the device or the function is null");
    require(device->shared->profile.has_value(), "the device was not made to keep a profile");
    const DeviceTurn turn(*device->shared);
    const std::string json = device->shared->profile->toJson();
    if (write(context, json.c_str(), json.size()) != 0)
      throw Failure{SWELL_ERROR_CANCELLED, "the profile was not written"};
  });
}

swell_status swell_module_load(swell_device* device, const swell_object* object,
                               swell_module** module, swell_diagnostics** diagnostics) {
  return guard(diagnostics, [&] {
    require(module != nullptr, "the address for the module is null");
    *module = nullptr;
    require(device != nullptr, "the device is null");
    *module =
        new swell_module{device->shared, {loadableBytes(object), device->shared->device.memory()}};
  });
}

void swell_module_free(swell_module* module) {
  delete module;
}

swell_status swell_module_variable(const swell_module* module, const char* name, void** data,
                                   size_t* size, swell_diagnostics** diagnostics) {
  return guard(diagnostics, [&] {
    require(module != nullptr && name != nullptr && data != nullptr,
            "the module, the name or the address for the data is null");
    *data = nullptr;
    const std::span<uint8_t> bytes = module->module.variable(name);
    *data = bytes.data();
    if (size)
      *size = bytes.size();
  });
}

swell_status swell_module_run(swell_module* module, const swell_launch* launch,
                              swell_diagnostics** diagnostics) {
  return guard(diagnostics, [&] {
    require(module != nullptr, "the module is null");
    SharedDevice& shared = *module->shared;
    const DeviceTurn turn(shared);
    launchOn(shared.device, module->module, launch, runtime::Placement::InPlace,
             shared.profile ? &*shared.profile : nullptr);
  });
}

swell_status swell_processor_gpu(const char* processor, swell_gpu* gpu,
                                 swell_diagnostics** diagnostics) {
  return guard(diagnostics, [&] {
    require(processor != nullptr && gpu != nullptr, "the processor or the swell_gpu is null");
    require(gpu->struct_size >= SWELL_SIZE_THROUGH(swell_gpu, reserved),
            "the struct_size of the swell_gpu must be its sizeof");
    const Subtarget target(findProcessor(processor));
    const runtime::GpuModel model = runtime::gpuModelOf(*target.processor);
    const uint32_t simds = runtime::simdsInUnit(target);
    *gpu = {.struct_size = gpu->struct_size,
            .compute_units = model.computeUnits,
            .megahertz = model.megahertz,
            .gigabytes_per_second = model.gigabytesPerSecond,
            .wave_size = target.waveSize(),
            .waves_per_unit = simds * target.processor->maxWaves,
            .vgprs_per_unit = simds * target.processor->vgprsPerSimd * target.waveSize(),
            .lds_bytes = target.processor->ldsBytes};
  });
}
