// HIP's runtime compiles its copy and fill kernels from source, with comgr, each time that it
// starts, and that is four fifths of a small program's time. So each step of that one compile is
// kept in the user's cache, under a hash of the compiler, the options and the inputs.
#include "preload/entry.h"
#include "preload/lookup.h"
#include "support/error.h"
#include "support/file.h"

#include <algorithm>
#include <dlfcn.h>
#include <filesystem>
#include <msgpack.hpp>

namespace swell::exec {
namespace {

constexpr std::string_view kBlitKernel = "__amd_rocclr_fillBufferAligned";
constexpr int kComgrError = 1;

/// amd_comgr_data_kind_t, from source to bytes.
constexpr int kFirstKind = 1;
constexpr int kPrecompiledHeader = 3;
constexpr int kLastKind = 9;

/// Its kind, name and contents.
using Datum = std::tuple<int, std::string, std::string>;

template <class... Arguments>
void callComgr(const char* name, Arguments... arguments) {
  void* function = findIn(Library::Comgr, name);
  if (function == nullptr || reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) != 0)
    fail("{} failed", name);
}

/// Asks for the size, and then for the bytes.
template <class... Arguments>
std::string comgrBytes(const char* name, Arguments... arguments) {
  size_t size = 0;
  callComgr(name, arguments..., &size, static_cast<char*>(nullptr));
  std::string bytes(size, 0);
  callComgr(name, arguments..., &size, bytes.data());
  return bytes;
}

std::vector<Datum> readDataSet(uint64_t set) {
  std::vector<Datum> data;
  for (int kind = kFirstKind; kind <= kLastKind; ++kind) {
    size_t count = 0;
    callComgr("amd_comgr_action_data_count", set, kind, &count);
    for (size_t index = 0; index < count; ++index) {
      uint64_t datum = 0;
      callComgr("amd_comgr_action_data_get_data", set, kind, index, &datum);
      data.emplace_back(kind, comgrBytes("amd_comgr_get_data_name", datum),
                        comgrBytes("amd_comgr_get_data", datum));
      callComgr("amd_comgr_release_data", datum);
    }
  }
  // comgr makes empty logs, and lets nobody else.
  std::erase_if(data, [](const Datum& datum) { return std::get<2>(datum).empty(); });
  return data;
}

void addToDataSet(uint64_t set, const std::vector<Datum>& data) {
  for (const auto& [kind, name, contents] : data) {
    uint64_t datum = 0;
    callComgr("amd_comgr_create_data", kind, &datum);
    callComgr("amd_comgr_set_data_name", datum, name.c_str());
    callComgr("amd_comgr_set_data", datum, contents.size(), contents.data());
    callComgr("amd_comgr_data_set_add", set, datum);
    callComgr("amd_comgr_release_data", datum);
  }
}

size_t hashOf(std::string_view bytes) {
  return std::hash<std::string_view>()(bytes);
}

/// Empty unless this is a step of that compile.
std::filesystem::path entryFor(void* function, int action, uint64_t settings, uint64_t inputs) {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  const bool hasCache = cache != nullptr && *cache != 0;
  const std::vector<Datum> data = readDataSet(inputs);
  const auto isBlit = [](const Datum& datum) {
    return std::get<2>(datum).find(kBlitKernel) != std::string::npos;
  };
  if ((!hasCache && home == nullptr) || std::ranges::none_of(data, isBlit))
    return {};

  Dl_info comgr{};
  dladdr(function, &comgr);
  const std::filesystem::path compiler = std::filesystem::canonical(comgr.dli_fname);
  std::string key = fmt::format("{} {} {} {} {}", compiler.string(), file_size(compiler),
                                last_write_time(compiler).time_since_epoch().count(), action,
                                comgrBytes("amd_comgr_action_info_get_isa_name", settings));
  size_t options = 0;
  callComgr("amd_comgr_action_info_get_option_list_count", settings, &options);
  for (size_t index = 0; index < options; ++index)
    key += comgrBytes("amd_comgr_action_info_get_option_list_item", settings, index);
  for (const auto& [kind, name, contents] : data)
    key += fmt::format(" {} {} {}", kind, name, hashOf(contents));
  return (hasCache ? std::filesystem::path(cache) : std::filesystem::path(home) / ".cache") /
         "swell/blit" / fmt::format("{:016x}", hashOf(key));
}

/// An entry starts with the hash of the rest.
std::vector<Datum> readEntry(const std::filesystem::path& path) {
  const std::string entry = readFile(path);
  const std::string_view packed = std::string_view(entry).substr(entry.find('\n') + 1);
  if (!entry.starts_with(fmt::format("{}\n", hashOf(packed))))
    fail("the entry is damaged");
  return msgpack::unpack(packed.data(), packed.size())->as<std::vector<Datum>>();
}

void writeEntry(const std::filesystem::path& path, const std::vector<Datum>& data) {
  // The step that adds those takes no time, and they are large.
  if (std::ranges::count(data, kPrecompiledHeader, [](auto& datum) { return std::get<0>(datum); }))
    return;
  msgpack::sbuffer buffer;
  msgpack::pack(buffer, data);
  const std::string_view packed(buffer.data(), buffer.size());
  create_directories(path.parent_path());
  writeFile(path, fmt::format("{}\n{}", hashOf(packed), packed));
}

/// A cache that cannot be read or written only costs time.
template <class Work>
bool attempt(Work work) noexcept {
  try {
    work();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

} // namespace

SWELL_EXPORT int amd_comgr_do_action(int action, uint64_t settings, uint64_t inputs,
                                     uint64_t results) {
  void* function = findIn(Library::Comgr, __func__);
  if (function == nullptr)
    return kComgrError;
  std::filesystem::path entry;
  std::vector<Datum> kept;
  attempt([&] { entry = entryFor(function, action, settings, inputs); });
  if (!entry.empty() && attempt([&] { kept = readEntry(entry); }))
    return attempt([&] { addToDataSet(results, kept); }) ? 0 : kComgrError;
  const int status =
      reinterpret_cast<decltype(&amd_comgr_do_action)>(function)(action, settings, inputs, results);
  if (status == 0 && !entry.empty())
    attempt([&] { writeEntry(entry, readDataSet(results)); });
  return status;
}

} // namespace swell::exec
