// The wrappers in which clang puts device code for several processors: the offload bundle, plain or
// compressed, and the offload binary of its new driver. Every offset and size is checked.
#pragma once

#include "support/limits.h"

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace swell {

struct BundleEntry {
  /// As a bundle names it, such as "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+".
  std::string id;
  std::string_view contents;

  bool isForAmdGpu() const { return id.find("-amdgcn-") != std::string::npos; }
};

/// The entry lasts only for the call.
using BundleVisitor = std::function<void(const BundleEntry&)>;

/// What is left of the bytes that reading one file may decompress and visit.
struct UnpackingBudget {
  uint64_t bundleBytes = kMaxInputBytes; ///< For any one bundle.
  uint64_t totalBytes = uint64_t{16} << 30;

  void spend(uint64_t bytes);
};

/// A host object for -fgpu-rdc has a section for each entry, named by this and its id.
constexpr std::string_view kBundleMagic = "__CLANG_OFFLOAD_BUNDLE__";

bool looksLikeBundle(std::string_view bytes);
/// Visits each entry, the host's included, of any number of wrappers with zeros between them.
void readBundles(std::string_view bytes, UnpackingBudget& budget, const BundleVisitor& visit);

} // namespace swell
