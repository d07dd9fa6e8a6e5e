// What is behind a swell_object: the output's bytes, and its kernels in the form that C reads.
#pragma once

#include "elf/kernel_metadata.h"
#include "swell/swell.h"
#include "target/processor.h"

namespace swell::api {

/// A pointer to the view converts to one to the whole.
struct KernelView {
  swell_kernel view;
  const swell_parameter* parameters;
};

} // namespace swell::api

struct swell_object {
  swell_object(std::string contents, uint32_t kind, const swell::Subtarget& target,
               std::vector<swell::KernelMetadata> described);
  swell_object(const swell_object&) = delete;
  swell_object& operator=(const swell_object&) = delete;

  std::string bytes;
  uint32_t output; ///< SWELL_OUTPUT_*
  std::string assembly;
  std::string report;
  std::string processor;
  /// The views point into this.
  std::vector<swell::KernelMetadata> metadata;
  std::vector<std::vector<swell_parameter>> parameters;
  std::vector<swell::api::KernelView> kernels;
};
