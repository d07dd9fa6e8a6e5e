#include "runtime/profile.h"

#include "emulator/program.h"
#include "runtime/gpu_model.h"
#include "runtime/profiler.h"

#include <algorithm>

namespace swell::runtime {
namespace {

uint32_t hashCode(const emulator::CodeObject& object, const std::string& name, uint64_t start) {
  const emulator::Region* region = object.memory().find(start);
  const auto symbol = std::ranges::find(object.symbols(), name, &ElfSymbol::name);
  if (region == nullptr || symbol == object.symbols().end() || !region->holds(start, symbol->size))
    return 0;
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(region->at(start)), symbol->size});
}

} // namespace

Cost KernelProfile::total() const {
  Cost sum;
  for (const auto& [offset, instruction] : code)
    sum += instruction.cost;
  return sum;
}

std::vector<ProfiledLine> KernelProfile::lines() const {
  std::map<std::pair<std::string_view, uint32_t>, Cost> costs;
  for (const auto& [offset, instruction] : code)
    costs[{instruction.place.file, instruction.place.line}] += instruction.cost;
  std::vector<ProfiledLine> list;
  for (const auto& [place, cost] : costs)
    list.push_back({std::string(place.first), place.second, cost});
  return list;
}

KernelProfile& Profile::entryFor(const std::string& name, std::string_view processor,
                                 uint32_t codeHash) {
  for (KernelProfile& known : kernels)
    if (known.codeHash == codeHash && known.name == name && known.processor == processor)
      return known;
  return kernels.emplace_back(KernelProfile{name, std::string(processor), codeHash});
}

void Profile::merge(Profile other) {
  for (KernelProfile& more : other.kernels) {
    KernelProfile& known = entryFor(more.name, more.processor, more.codeHash);
    known.launches += more.launches;
    known.groups += more.groups;
    known.waves += more.waves;
    known.nanoseconds += more.nanoseconds;
    // That leaves behind the instructions which both have.
    known.code.merge(more.code);
    for (const auto& [offset, instruction] : more.code)
      known.code[offset].cost += instruction.cost;
  }
}

void Profile::add(const emulator::CodeObject& object, const emulator::Kernel& kernel,
                  const Profiler& profiler) {
  const emulator::KernelDescriptor& descriptor = kernel.descriptor;
  // `swell exec` demangles the name, and the report knows a kernel by its symbol.
  const std::string name = kernel.metadata.symbol.substr(0, kernel.metadata.symbol.rfind(".kd"));
  const Subtarget target = object.targetOf(kernel);
  const uint64_t start =
      descriptor.entry - (descriptor.preloadLength != 0 ? emulator::kPreloadHeaderSize : 0);
  KernelProfile& known = entryFor(name, target.processor->name, hashCode(object, name, start));
  ++known.launches;
  known.groups += profiler.groups();
  known.waves += profiler.waves();
  known.nanoseconds += modelNanoseconds(kernel, target, profiler);

  std::vector<uint64_t> fresh;
  for (const auto& [address, cost] : profiler.costs()) {
    const auto [entry, isNew] = known.code.try_emplace(static_cast<int64_t>(address - start));
    entry->second.cost += cost;
    if (isNew)
      fresh.push_back(address - object.base());
  }
  if (fresh.empty())
    return;
  std::ranges::sort(fresh);
  const emulator::Program program(object.memory(), target, descriptor.registers);
  std::vector<SourcePlace> places = object.lines().findAll(fresh);
  for (size_t index = 0; index < fresh.size(); ++index) {
    const uint64_t address = object.base() + fresh[index];
    ProfiledInstruction& instruction = known.code[static_cast<int64_t>(address - start)];
    instruction.text = program.text(address);
    instruction.place = std::move(places[index]);
  }
}

} // namespace swell::runtime
