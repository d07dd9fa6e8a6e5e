// swell._native: the C API for Python, with the GIL released round compiling and running. Text
// crosses as bytes, since names from the IR need not be UTF-8.
#include "swell/swell.h"

#include <deque>
#include <memory>
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>
#include <string>

namespace nb = nanobind;
using namespace nb::literals;

namespace {

using Sources = std::vector<std::pair<nb::bytes, nb::bytes>>;
using Extent = std::array<uint32_t, 3>;
using Bytes = nb::ndarray<nb::numpy, uint8_t, nb::ndim<1>>;
/// The size, channels, bytes of a channel, type of a channel, and whether it is constant.
using ImageLayout = std::tuple<Extent, uint32_t, uint32_t, uint32_t, bool>;
/// The kind; the bytes, or their address and size, or else just a number; and an image's layout.
using Argument = std::tuple<uint32_t, nb::handle, size_t, std::optional<ImageLayout>>;

/// Makes a call without the GIL, and raises its failure.
template <class Call>
void checked(Call call) {
  swell_diagnostics* list = nullptr;
  swell_status status = SWELL_OK;
  {
    nb::gil_scoped_release released;
    status = call(&list);
  }
  std::unique_ptr<swell_diagnostics, void (*)(swell_diagnostics*)> owner(list,
                                                                         swell_diagnostics_free);
  if (status == SWELL_OK)
    return;
  const swell_diagnostic* first = swell_diagnostics_get(list, 0);
  if (status == SWELL_ERROR_MEMORY || first == nullptr)
    throw std::bad_alloc();
  nb::module_::import_("swell._errors")
      .attr("raise_failure")(status, nb::bytes(first->message), nb::bytes(first->file), first->line,
                             first->column, nb::bytes(first->text));
}

struct Object {
  std::shared_ptr<swell_object> handle;

  explicit Object(swell_object* object) : handle(object, swell_object_free) {}
};

std::vector<swell_source> convert(const Sources& sources) {
  std::vector<swell_source> converted;
  for (const auto& [name, contents] : sources)
    converted.push_back({name.c_str(), contents.c_str(), contents.size()});
  return converted;
}

Object compile(const Sources& inputs, const Sources& libraries, const char* cpu,
               const char* features, const char* triple, uint32_t output, uint32_t flags,
               uint32_t version, uint32_t jobs) {
  std::vector<swell_source> inputList = convert(inputs);
  std::vector<swell_source> libraryList = convert(libraries);
  swell_compile_options options{.struct_size = sizeof options,
                                .inputs = inputList.data(),
                                .input_count = inputList.size(),
                                .libraries = libraryList.data(),
                                .library_count = libraryList.size(),
                                .cpu = cpu,
                                .features = features,
                                .triple = triple,
                                .output = output,
                                .flags = flags,
                                .code_object_version = version,
                                .jobs = jobs};
  swell_object* object = nullptr;
  checked([&](swell_diagnostics** list) { return swell_compile(&options, &object, list); });
  return Object(object);
}

/// An empty `kernel` chooses none.
Object load(const nb::bytes& name, const nb::bytes& contents, const char* cpu,
            const nb::bytes& kernel) {
  const swell_source file{name.c_str(), contents.c_str(), contents.size()};
  const char* chosen = kernel.size() == 0 ? nullptr : kernel.c_str();
  swell_object* object = nullptr;
  checked([&](swell_diagnostics** list) {
    return swell_object_open(&file, cpu, chosen, &object, list);
  });
  return Object(object);
}

nb::object findKernel(const Object& object, const nb::bytes& name) {
  const swell_kernel* kernel = swell_object_find_kernel(object.handle.get(), name.c_str());
  return kernel ? nb::object(nb::bytes(kernel->name)) : nb::none();
}

nb::list processors() {
  nb::list names;
  for (size_t i = 0; const char* name = swell_processor_name(i); ++i)
    names.append(name);
  return names;
}

nb::bytes dataOf(const Object& object) {
  size_t size = 0;
  const void* data = swell_object_data(object.handle.get(), &size);
  return nb::bytes(data, size);
}

template <const char* (*get)(const swell_object*, size_t*)>
std::optional<nb::bytes> textOf(const Object& object) {
  size_t size = 0;
  const char* text = get(object.handle.get(), &size);
  return text ? std::optional(nb::bytes(text, size)) : std::nullopt;
}

nb::dict numbersOf(const swell_kernel& kernel) {
  constexpr std::pair<const char*, uint32_t swell_kernel::*> kNumbers[] = {
      {"kernarg_bytes", &swell_kernel::kernarg_bytes},
      {"wave_size", &swell_kernel::wave_size},
      {"max_block_size", &swell_kernel::max_block_size},
      {"vgprs", &swell_kernel::vgprs},
      {"agprs", &swell_kernel::agprs},
      {"sgprs", &swell_kernel::sgprs},
      {"spilled_vgprs", &swell_kernel::spilled_vgprs},
      {"spilled_sgprs", &swell_kernel::spilled_sgprs},
      {"lds_bytes", &swell_kernel::lds_bytes},
      {"scratch_bytes", &swell_kernel::scratch_bytes},
      {"occupancy", &swell_kernel::occupancy}};
  nb::dict numbers;
  for (const auto& [name, field] : kNumbers)
    numbers[name] = kernel.*field;
  return numbers;
}

nb::list kernelsOf(const Object& object) {
  nb::list kernels;
  for (size_t i = 0; const swell_kernel* kernel = swell_object_kernel(object.handle.get(), i);
       ++i) {
    nb::list parameters;
    for (size_t j = 0; const swell_parameter* each = swell_kernel_parameter(kernel, j); ++j)
      parameters.append(nb::make_tuple(nb::bytes(each->name), nb::bytes(each->type_name),
                                       nb::bytes(each->kind), each->offset, each->size));
    const uint32_t* block = kernel->required_block;
    kernels.append(nb::make_tuple(nb::bytes(kernel->name), parameters,
                                  nb::make_tuple(block[0], block[1], block[2]),
                                  kernel->has_dynamic_stack != 0, numbersOf(*kernel)));
  }
  return kernels;
}

/// The callbacks of a launch. They may run on any thread, so an exception is kept for the caller's.
struct Callbacks {
  nb::handle write;
  std::optional<nb::python_error> error;

  template <class Call>
  static int guarded(void* context, Call call) {
    const nb::gil_scoped_acquire acquired;
    Callbacks& self = *static_cast<Callbacks*>(context);
    try {
      if (!self.error)
        call(self);
    } catch (nb::python_error& raised) {
      self.error.emplace(std::move(raised));
    }
    return self.error ? 1 : 0;
  }

  static int checkSignals(void* context, const swell_statistics*) {
    return guarded(context, [](Callbacks&) {
      if (PyErr_CheckSignals() != 0)
        throw nb::python_error();
    });
  }

  template <bool IsError>
  static int print(void* context, const char* text, size_t size) {
    return guarded(context, [&](Callbacks& self) { self.write(IsError, nb::bytes(text, size)); });
  }
};

/// The C form of a list of arguments, whose Python objects must outlive it.
class Arguments : public std::vector<swell_argument> {
public:
  explicit Arguments(const std::vector<Argument>& arguments) {
    for (const auto& [kind, data, number, layout] : arguments) {
      swell_argument& argument = emplace_back(swell_argument{kind, nullptr, number});
      if (nb::isinstance<nb::int_>(data)) {
        argument.data = PyLong_AsVoidPtr(data.ptr());
      } else if (!data.is_none()) {
        Py_buffer& view = views_.emplace_back().view;
        if (PyObject_GetBuffer(data.ptr(), &view, PyBUF_SIMPLE) != 0)
          throw nb::python_error();
        argument = {kind, view.buf, static_cast<size_t>(view.len)};
      }
      if (layout) {
        const auto& [size, channels, channelBytes, type, isConstant] = *layout;
        images_.push_back({sizeof(swell_image),
                           argument.data,
                           {size[0], size[1], size[2]},
                           channels,
                           channelBytes,
                           type,
                           isConstant});
        argument = {kind, &images_.back()};
      }
    }
  }

private:
  struct View {
    Py_buffer view{};
    ~View() { PyBuffer_Release(&view); }
  };

  std::deque<View> views_;
  std::deque<swell_image> images_;
};

template <class Runner, auto runOn>
nb::tuple run(const Runner& runner, const nb::bytes& kernel, const Extent& grid,
              const Extent& block, const std::vector<Argument>& argumentList,
              const std::vector<Argument>& reachableList, uint32_t lds, uint64_t stack,
              uint64_t maxInstructions, uint32_t jobs, uint32_t shuffle, uint32_t flags,
              nb::handle write) {
  const Arguments arguments(argumentList);
  const Arguments reachable(reachableList);
  Callbacks callbacks{write};
  swell_statistics counts{sizeof counts};
  const swell_launch launch{.struct_size = sizeof launch,
                            .kernel = kernel.c_str(),
                            .grid = {grid[0], grid[1], grid[2]},
                            .block = {block[0], block[1], block[2]},
                            .arguments = arguments.data(),
                            .argument_count = arguments.size(),
                            .dynamic_lds = lds,
                            .flags = flags,
                            .dynamic_stack = stack,
                            .max_instructions = maxInstructions,
                            .statistics = &counts,
                            .progress = Callbacks::checkSignals,
                            .progress_context = &callbacks,
                            .jobs = jobs,
                            .shuffle = shuffle,
                            .write_stdout = Callbacks::print<false>,
                            .write_stderr = Callbacks::print<true>,
                            .write_context = &callbacks,
                            .reachable = reachable.data(),
                            .reachable_count = reachable.size()};
  checked([&](swell_diagnostics** list) {
    const swell_status status = runOn(runner.handle.get(), &launch, list);
    return callbacks.error ? SWELL_OK : status;
  });
  if (callbacks.error)
    throw std::move(*callbacks.error);
  const auto ifTimed = [&](uint64_t time) {
    return (flags & SWELL_LAUNCH_TIME) != 0 ? std::optional(time) : std::nullopt;
  };
  return nb::make_tuple(counts.work_groups, counts.waves, counts.instructions, counts.scalar,
                        counts.vector, counts.dual, counts.scalar_memory, counts.vector_memory,
                        counts.lds, counts.control, ifTimed(counts.cycles),
                        ifTimed(counts.nanoseconds));
}

struct Module {
  std::shared_ptr<swell_module> handle;
};

/// The array keeps the module alive.
Bytes variableOf(const Module& module, const nb::bytes& name) {
  void* data = nullptr;
  size_t size = 0;
  const char* text = name.c_str();
  checked([&](swell_diagnostics** list) {
    return swell_module_variable(module.handle.get(), text, &data, &size, list);
  });
  return Bytes(data, {size}, nb::find(module));
}

struct Device {
  std::shared_ptr<swell_device> handle;

  explicit Device(uint32_t flags) {
    swell_device* device = nullptr;
    checked([&](swell_diagnostics** list) { return swell_device_create(flags, &device, list); });
    handle.reset(device, swell_device_free);
  }

  Module load(const Object& object) const {
    swell_module* module = nullptr;
    checked([&](swell_diagnostics** list) {
      return swell_module_load(handle.get(), object.handle.get(), &module, list);
    });
    return {{module, swell_module_free}};
  }

  nb::bytes profile() const {
    std::string json;
    const auto keep = [](void* context, const char* text, size_t size) {
      static_cast<std::string*>(context)->assign(text, size);
      return 0;
    };
    checked([&](swell_diagnostics** list) {
      return swell_device_profile(handle.get(), keep, &json, list);
    });
    return nb::bytes(json.data(), json.size());
  }
};

nb::dict gpuOf(const char* cpu) {
  constexpr std::pair<const char*, uint32_t swell_gpu::*> kFigures[] = {
      {"compute_units", &swell_gpu::compute_units},
      {"megahertz", &swell_gpu::megahertz},
      {"gigabytes_per_second", &swell_gpu::gigabytes_per_second},
      {"wave_size", &swell_gpu::wave_size},
      {"waves_per_unit", &swell_gpu::waves_per_unit},
      {"vgprs_per_unit", &swell_gpu::vgprs_per_unit},
      {"lds_bytes", &swell_gpu::lds_bytes}};
  swell_gpu gpu{sizeof gpu};
  checked([&](swell_diagnostics** list) { return swell_processor_gpu(cpu, &gpu, list); });
  nb::dict figures;
  for (const auto& [name, field] : kFigures)
    figures[name] = gpu.*field;
  return figures;
}

} // namespace

NB_MODULE(_native, module) {
  // A client's cache may well hold a code object when the interpreter ends.
  nb::set_leak_warnings(false);
  const auto defineRun = [](auto& owner, auto function) {
    owner.def("run", function, "kernel"_a, "grid"_a, "block"_a, "arguments"_a, "reachable"_a,
              "lds"_a, "stack"_a, "max_instructions"_a, "jobs"_a, "shuffle"_a, "flags"_a,
              "write"_a);
  };
  defineRun(
      nb::class_<Object>(module, "Object")
          .def("data", dataOf)
          .def("assembly", textOf<swell_object_assembly>)
          .def("report", textOf<swell_object_report>)
          .def("processor",
               [](const Object& object) { return swell_object_processor(object.handle.get()); })
          .def("find_kernel", findKernel, "name"_a)
          .def("kernels", kernelsOf),
      run<Object, swell_run>);
  defineRun(nb::class_<Module>(module, "Module").def("variable", variableOf, "name"_a),
            run<Module, swell_module_run>);
  nb::class_<Device>(module, "Device")
      .def(nb::init<uint32_t>(), "flags"_a)
      .def("load", &Device::load, "object"_a)
      .def("profile", &Device::profile);
  module.def("gpu", gpuOf, "cpu"_a);
  module.def("version", swell_version);
  module.def("processors", processors);
  module.def("load", load, "name"_a, "contents"_a, "cpu"_a, "kernel"_a);
  module.def("compile", compile, "inputs"_a, "libraries"_a, "cpu"_a, "features"_a, "triple"_a,
             "output"_a, "flags"_a, "version"_a, "jobs"_a);

#define SWELL_EXPOSE(name) module.attr(#name) = static_cast<uint32_t>(SWELL_##name)
  SWELL_EXPOSE(ERROR_USAGE);
  SWELL_EXPOSE(ERROR_FAULT);
  SWELL_EXPOSE(ERROR_INTERNAL);
  SWELL_EXPOSE(OUTPUT_CODE_OBJECT);
  SWELL_EXPOSE(OUTPUT_RELOCATABLE);
  SWELL_EXPOSE(COMPILE_NO_OPTIMIZATION);
  SWELL_EXPOSE(COMPILE_FAST_CONTRACT);
  SWELL_EXPOSE(COMPILE_KEEP_ASSEMBLY);
  SWELL_EXPOSE(COMPILE_REPORT);
  SWELL_EXPOSE(ALL_PROCESSORS);
  SWELL_EXPOSE(LAUNCH_ALLOW_RACES);
  SWELL_EXPOSE(LAUNCH_CHECK_RACES);
  SWELL_EXPOSE(LAUNCH_CHECK_UNWRITTEN);
  SWELL_EXPOSE(LAUNCH_CHECK_BARRIERS);
  SWELL_EXPOSE(LAUNCH_TIME);
  SWELL_EXPOSE(DEVICE_PROFILE);
  SWELL_EXPOSE(ARGUMENT_VALUE);
  SWELL_EXPOSE(ARGUMENT_BUFFER);
  SWELL_EXPOSE(ARGUMENT_CONST_BUFFER);
  SWELL_EXPOSE(ARGUMENT_NULL);
  SWELL_EXPOSE(ARGUMENT_LOCAL);
  SWELL_EXPOSE(ARGUMENT_IMAGE);
  SWELL_EXPOSE(ARGUMENT_SAMPLER);
  SWELL_EXPOSE(CHANNEL_FLOAT);
  SWELL_EXPOSE(CHANNEL_UINT);
  SWELL_EXPOSE(CHANNEL_SINT);
  SWELL_EXPOSE(CHANNEL_UNORM);
  SWELL_EXPOSE(CHANNEL_SNORM);
}
