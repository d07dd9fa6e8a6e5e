// swell's C API: compiles LLVM IR for AMD GPUs from memory to memory, lists a code object's
// kernels, and runs them on the emulator.
//
// Threads. Any function may be called from any thread, and threads may share a handle until it is
// freed. The library has no global state, never prints, exits or opens a file, and leaves the
// floating-point environment as it found it.
//
// Memory. Nothing that the caller passes is used after the call returns. Whatever a handle gives
// lives as long as the handle. Strings end in a zero byte, and none that the library gives is null.
//
// Compatibility. A program built with this header works with every later library.
//  - A struct that the caller fills starts with `struct_size`. Zero it, then set that to its
//    `sizeof`; zero is the default of every other field. An older library refuses a larger struct
//    only if a field that it does not know is set.
//  - A struct that the library gives is reached through a pointer, and grows only at its end.
//  - swell_source and swell_argument go in arrays, and never change.
//  - An enumeration may gain values.
#ifndef SWELL_SWELL_H
#define SWELL_SWELL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SWELL_API __attribute__((visibility("default")))

/// Goes up whenever something is added to this header.
#define SWELL_API_VERSION 3

/// The SWELL_API_VERSION of the library.
SWELL_API uint32_t swell_api_version(void);
/// The release, such as "0.1.0".
SWELL_API const char* swell_version(void);
/// The name of a supported processor, or null past the last.
SWELL_API const char* swell_processor_name(size_t index);

// ---- Failures

typedef int32_t swell_status;
enum {
  SWELL_OK = 0,
  SWELL_ERROR_USAGE = 1, ///< The call breaks a rule of this header.
  SWELL_ERROR_INPUT = 2, ///< The IR, target, code object or launch is wrong or unsupported.
  SWELL_ERROR_FAULT = 3, ///< The kernel did something wrong as it ran.
  SWELL_ERROR_CANCELLED = 4,
  SWELL_ERROR_MEMORY = 5, ///< There may be no diagnostic.
  SWELL_ERROR_INTERNAL = 6
};

enum { SWELL_SEVERITY_ERROR = 0, SWELL_SEVERITY_WARNING = 1, SWELL_SEVERITY_NOTE = 2 };

typedef struct swell_diagnostic {
  int32_t severity;
  uint32_t line;   ///< From 1, or 0 if there is none.
  uint32_t column; ///< In bytes from 1, or 0 if there is none.
  /// An input's name or, for a fault, the file in the line table. Empty if there is none.
  const char* file;
  const char* message;
  const char* text; ///< All of it as the `swell` command prints it, with the source line.
} swell_diagnostic;

/// A call that can fail takes the address of one of these, or null. It stores a list for the caller
/// to free, or null if it has nothing to say. These functions take null as an empty list.
typedef struct swell_diagnostics swell_diagnostics;

SWELL_API size_t swell_diagnostics_count(const swell_diagnostics* diagnostics);
/// Null past the last.
SWELL_API const swell_diagnostic* swell_diagnostics_get(const swell_diagnostics* diagnostics,
                                                        size_t index);
SWELL_API void swell_diagnostics_free(swell_diagnostics* diagnostics);

// ---- Compiling

/// LLVM IR as text or bitcode, which is told by its content.
typedef struct swell_source {
  const char* name; ///< For diagnostics. It may be null.
  const void* data;
  size_t size;
} swell_source;

enum {
  SWELL_OUTPUT_CODE_OBJECT = 0, ///< What ROCm loads.
  SWELL_OUTPUT_RELOCATABLE = 1, ///< For a linker.
  SWELL_OUTPUT_ASSEMBLY = 2
};

enum {
  SWELL_COMPILE_NO_OPTIMIZATION = 1, ///< -O0
  SWELL_COMPILE_FAST_CONTRACT = 2,   ///< -fp-contract=fast
  SWELL_COMPILE_KEEP_ASSEMBLY = 4,   ///< Make the assembly as well as an object.
  SWELL_COMPILE_REPORT = 8           ///< Make a report as well. Since version 2.
};

#define SWELL_ALL_PROCESSORS UINT32_MAX

typedef struct swell_compile_options {
  size_t struct_size;
  const swell_source* inputs; ///< Linked into one object. There must be at least one.
  size_t input_count;
  const swell_source* libraries; ///< Only what is used is taken from these.
  size_t library_count;
  const char* cpu;              ///< "gfx1100" or a target ID. By default the IR's "target-cpu".
  const char* features;         ///< As -mattr gives them: "+cumode,-xnack".
  const char* triple;           ///< By default the IR's, or else amdgcn-amd-amdhsa.
  uint32_t output;              ///< SWELL_OUTPUT_*
  uint32_t flags;               ///< SWELL_COMPILE_*
  uint32_t code_object_version; ///< 4, 5 or 6. By default the IR's, or else 6.
  /// The most threads to use, or SWELL_ALL_PROCESSORS. By default only the caller's. The output is
  /// the same for any number.
  uint32_t jobs;
} swell_compile_options;

/// The result of a compilation, or a code object from any compiler.
typedef struct swell_object swell_object;

/// On failure `*object` is null.
SWELL_API swell_status swell_compile(const swell_compile_options* options, swell_object** object,
                                     swell_diagnostics** diagnostics);
/// Copies a loadable code object for amdhsa, of version 4 or later.
SWELL_API swell_status swell_object_load(const void* data, size_t size, swell_object** object,
                                         swell_diagnostics** diagnostics);
/// The same for assembly, or for one of the code objects in an executable, a shared library, a host
/// object, an archive or an offload bundle. `processor` and `kernel` choose it, and either may be
/// null; the choice must leave one. Assembly is known by its name's extension or by
/// `.amdgcn_target`, and can include no file. Since version 3.
SWELL_API swell_status swell_object_open(const swell_source* file, const char* processor,
                                         const char* kernel, swell_object** object,
                                         swell_diagnostics** diagnostics);
/// Null is ignored.
SWELL_API void swell_object_free(swell_object* object);

/// The output. `size` may be null.
SWELL_API const void* swell_object_data(const swell_object* object, size_t* size);
/// Null unless the output is assembly or SWELL_COMPILE_KEEP_ASSEMBLY was given.
SWELL_API const char* swell_object_assembly(const swell_object* object, size_t* size);
/// What `swell report --json` prints: each kernel's cost, and its causes. Null unless
/// SWELL_COMPILE_REPORT was given. Since version 2.
SWELL_API const char* swell_object_report(const swell_object* object, size_t* size);
SWELL_API const char* swell_object_processor(const swell_object* object);

// ---- Kernels

typedef struct swell_kernel {
  const char* name;
  uint32_t parameter_count; ///< Without the hidden ones, which a launch fills in.
  uint32_t kernarg_bytes;   ///< With them.
  uint32_t wave_size;
  uint32_t max_block_size;
  uint32_t required_block[3]; ///< Zeros if the kernel takes any.
  uint32_t vgprs;             ///< With the AGPRs.
  uint32_t agprs;
  uint32_t sgprs;
  uint32_t spilled_vgprs;
  uint32_t spilled_sgprs;
  uint32_t lds_bytes;     ///< For each work-group, without dynamic LDS.
  uint32_t scratch_bytes; ///< For each work-item, without a dynamic stack.
  uint32_t has_dynamic_stack;
  /// The waves on a SIMD that those registers and that LDS allow, with the largest block.
  uint32_t occupancy;
} swell_kernel;

typedef struct swell_parameter {
  const char* name;      ///< Empty if the metadata has none.
  const char* type_name; ///< OpenCL's, such as "float*". Empty if it is not known.
  const char* kind;      ///< The metadata's `.value_kind`: "by_value", "global_buffer"...
  uint32_t offset;
  uint32_t size;
} swell_parameter;

/// Only amdhsa has the metadata that lists kernels, so for other systems this is 0.
SWELL_API size_t swell_object_kernel_count(const swell_object* object);
/// These three give null if there is no such thing. A name may be demangled, if it stands for one
/// kernel.
SWELL_API const swell_kernel* swell_object_kernel(const swell_object* object, size_t index);
SWELL_API const swell_kernel* swell_object_find_kernel(const swell_object* object,
                                                       const char* name);
SWELL_API const swell_parameter* swell_kernel_parameter(const swell_kernel* kernel, size_t index);

// ---- The emulator

enum {
  SWELL_ARGUMENT_VALUE = 0,        ///< The `size` bytes at `data`.
  SWELL_ARGUMENT_BUFFER = 1,       ///< A pointer to those bytes. Buffers may overlap.
  SWELL_ARGUMENT_CONST_BUFFER = 2, ///< The same, but they are never written.
  SWELL_ARGUMENT_NULL = 3,         ///< A null pointer.
  SWELL_ARGUMENT_LOCAL = 4,        ///< A pointer to `size` bytes of LDS.
  SWELL_ARGUMENT_IMAGE = 5,        ///< `data` is a swell_image.
  SWELL_ARGUMENT_SAMPLER = 6       ///< `size` is OpenCL's CLK_* flags.
};

typedef struct swell_argument {
  uint32_t kind;
  const void* data;
  size_t size;
} swell_argument;

enum {
  SWELL_CHANNEL_FLOAT = 0,
  SWELL_CHANNEL_UINT = 1,
  SWELL_CHANNEL_SINT = 2,
  SWELL_CHANNEL_UNORM = 3,
  SWELL_CHANNEL_SNORM = 4
};

/// Rows follow each other with no padding.
typedef struct swell_image {
  size_t struct_size;
  const void* texels;
  uint32_t size[3];  ///< Width, height and depth. Zero for an axis that the image lacks.
  uint32_t channels; ///< 1, 2 or 4.
  uint32_t channel_bytes;
  uint32_t channel_type; ///< SWELL_CHANNEL_*
  uint32_t is_const;     ///< The texels are never written.
  uint32_t reserved;
} swell_image;

/// Instructions are counted once for a wave, whatever its active lanes. The library fills as many
/// fields as `struct_size` has room for.
typedef struct swell_statistics {
  size_t struct_size;
  uint64_t work_groups;
  uint64_t waves;
  uint64_t instructions; ///< The sum of the next seven.
  uint64_t scalar;
  uint64_t vector;
  uint64_t dual;
  uint64_t scalar_memory;
  uint64_t vector_memory;
  uint64_t lds;
  uint64_t control;
  // Since version 3. These are 0 without SWELL_LAUNCH_TIME.
  uint64_t cycles;      ///< The modelled time of each wave, summed over the waves.
  uint64_t nanoseconds; ///< The modelled time of the launch on the swell_gpu.
} swell_statistics;

enum {
  /// Do not fault on a store that was still in flight at a barrier or an atomic.
  SWELL_LAUNCH_ALLOW_RACES = 1,
  /// Model the time. The launch is slower, and keeps to one thread. Since version 3.
  SWELL_LAUNCH_TIME = 2,
  /// The sanitizer's checks, each of which is slow. Since version 3.
  SWELL_LAUNCH_CHECK_RACES = 4,
  SWELL_LAUNCH_CHECK_UNWRITTEN = 8,
  SWELL_LAUNCH_CHECK_BARRIERS = 16
};

/// Takes text, which is followed by a zero byte. Non-zero cancels the call. Since version 3.
typedef int (*swell_write_function)(void* context, const char* text, size_t size);

typedef struct swell_launch {
  size_t struct_size;
  const char* kernel;
  /// Work-groups in the grid, and work-items in a group. Zero for an axis that is not used.
  uint32_t grid[3];
  uint32_t block[3];
  const swell_argument* arguments;
  size_t argument_count;
  uint32_t dynamic_lds;
  uint32_t flags;         ///< SWELL_LAUNCH_*
  uint64_t dynamic_stack; ///< Bytes for each work-item. By default 16 KiB.
  /// The kernel faults if this many run without a work-group finishing. By default 200 million.
  uint64_t max_instructions;
  swell_statistics* statistics; ///< Filled on success. It may be null.
  /// Called on the caller's thread every million instructions or so. Non-zero cancels the launch.
  int (*progress)(void* context, const swell_statistics* so_far);
  void* progress_context;
  // Since version 3.
  /// The most threads to use, or SWELL_ALL_PROCESSORS. By default only the caller's. The result is
  /// the same for any number.
  uint32_t jobs;
  /// If it is not 0, the seed of an order for the work-groups and waves.
  uint32_t shuffle;
  /// Each call of printf, and each failed assertion, is one call of these. Null drops the text.
  swell_write_function write_stdout;
  swell_write_function write_stderr;
  void* write_context;
  /// Only for swell_module_run: buffers that are not arguments, but to which the kernel may follow
  /// a pointer. One that overlaps an argument widens that argument's bounds.
  const swell_argument* reachable;
  size_t reachable_count;
} swell_launch;

/// Runs a kernel by itself. Each launch loads the object afresh, so its variables have their
/// initial values. Buffers and images are copied in, and copied back only on success.
SWELL_API swell_status swell_run(const swell_object* object, const swell_launch* launch,
                                 swell_diagnostics** diagnostics);

// ---- Devices, since version 3

/// An emulated GPU that lasts from launch to launch, with its heap and its modules. Its addresses
/// are the host's. Launches from several threads take turns.
typedef struct swell_device swell_device;
/// A code object on a device, with its variables and its decoded instructions. It keeps the device
/// alive, and does not need the swell_object.
typedef struct swell_module swell_module;

enum {
  /// Keep a profile. Launches are slower, and keep to one thread.
  SWELL_DEVICE_PROFILE = 1
};

/// On failure, these two store null.
SWELL_API swell_status swell_device_create(uint32_t flags, swell_device** device,
                                           swell_diagnostics** diagnostics);
SWELL_API swell_status swell_module_load(swell_device* device, const swell_object* object,
                                         swell_module** module, swell_diagnostics** diagnostics);
/// These two ignore null.
SWELL_API void swell_device_free(swell_device* device);
SWELL_API void swell_module_free(swell_module* module);

/// Runs a kernel on the caller's buffers and images in place, so a fault leaves them as the kernel
/// had made them. The device can still be used. No callback may launch on it, or ask for its
/// profile.
SWELL_API swell_status swell_module_run(swell_module* module, const swell_launch* launch,
                                        swell_diagnostics** diagnostics);
/// Finds a variable that the object exports. The host may read and write it between launches, and
/// give its address to any kernel of the device. `size` may be null.
SWELL_API swell_status swell_module_variable(const swell_module* module, const char* name,
                                             void** data, size_t* size,
                                             swell_diagnostics** diagnostics);
/// Calls `write` once, with the profile of all the launches that have succeeded, as JSON.
SWELL_API swell_status swell_device_profile(swell_device* device, swell_write_function write,
                                            void* context, swell_diagnostics** diagnostics);

/// The GPU by which a launch's time is modelled.
typedef struct swell_gpu {
  size_t struct_size;
  uint32_t compute_units;
  uint32_t megahertz;
  uint32_t gigabytes_per_second; ///< Of its memory.
  uint32_t wave_size;            ///< The default.
  uint32_t waves_per_unit;       ///< The most that a compute unit holds.
  uint32_t vgprs_per_unit;       ///< Counted for each lane.
  uint32_t lds_bytes;            ///< The most for a work-group.
  uint32_t reserved;
} swell_gpu;

/// Fills as many fields as `struct_size` has room for.
SWELL_API swell_status swell_processor_gpu(const char* processor, swell_gpu* gpu,
                                           swell_diagnostics** diagnostics);

#ifdef __cplusplus
}
#endif

#endif
