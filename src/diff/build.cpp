// Runs a kernel on generated memory, and collects what it stored.
#include "diff/build.h"

#include "emulator/fault.h"
#include "emulator/lane_access.h"

#include <cstring>
#include <utility>

namespace swell::diff {
namespace {

using namespace emulator;

/// Further than this from its argument, an index has most likely overflowed, which the IR may
/// leave undefined.
constexpr uint64_t kReach = uint64_t{1} << 28;
constexpr uint64_t kGeneratedLimit = uint64_t{64} << 20;

/// Notes the stores, and starts each group alike in all builds.
class Recorder : public Monitor {
public:
  Recorder(Outcome& outcome, const CodeObject& object, uint32_t junk)
      : outcome_(outcome), object_(object), junk_(junk) {}

  void groupStarted(WorkGroup& group) override {
    constexpr Content kFillings[] = {Content::Zeros, Content::Bits, Content::SignedFloats,
                                     Content::Small};
    const auto fill = [&](std::vector<uint32_t>& words) {
      if (junk_ == 0)
        return std::ranges::fill(words, 0), void();
      for (uint32_t& word : words)
        word = generate(kFillings[junk_ % std::size(kFillings)], random_.next());
    };
    fill(group.lds);
    for (Wave& wave : group.waves)
      fill(wave.scratch);
  }

  void before(Wave& wave, const Step& step) override {
    ++outcome_.instructions;
    streak_ = std::exchange(running_, &wave) == &wave ? streak_ + 1 : 1;
    outcome_.usedUpTurn |= streak_ >= kTurn;
    // The scalar unit would drop the low bits, and the vector unit would not.
    if (step.unit == Unit::ScalarMemory && step.transfer.bytes >= 4 &&
        step.sources[kBase].dwords == 2 &&
        (wave.read(step.sources[kBase]) + wave.read(step.sources[kScalarOffset]) + step.immediate) %
                4 !=
            0)
      throw Fault("a scalar load's address is misaligned");
  }

  void access(Wave&, const Access& access) override {
    const uint64_t address = access.place.address;
    if (!access.stores || access.place.space != Space::Global)
      return;
    // What is not generated memory is a variable: the object's, or the interpreter's.
    if (address >= kScratchBacking) {
      outcome_.storedToVariable |= object_.isLoaded(address);
      return;
    }
    for (uint64_t word = address / 4; word <= (address + access.size - 1) / 4; ++word) {
      const uint64_t start = word * 4 / kPageSize * kPageSize;
      if (page_ == nullptr || start != pageStart_)
        page_ = &outcome_.pages[pageStart_ = start];
      page_->isStored.set(word % (kPageSize / 4));
    }
  }

private:
  Outcome& outcome_;
  const CodeObject& object_;
  uint32_t junk_;
  Random random_{junk_};
  Outcome::Page* page_ = nullptr;
  uint64_t pageStart_ = 0;
  const Wave* running_ = nullptr;
  uint64_t streak_ = 0;
};

} // namespace

void GeneratedMemory::keep() {
  keptEnd_ = nextAddress_;
  keptBytes_ = bytesUsed();
  for (const auto& [address, region] : regions_)
    if (region.protection == Protection::ReadWrite)
      variables_.emplace_back(address, std::vector(region.bytes.begin(), region.bytes.end()));
}

void GeneratedMemory::reset(const Input& input) {
  input_ = &input;
  unmap(0, kFirstAddress);
  unmap(keptEnd_, UINT64_MAX);
  nextAddress_ = keptEnd_;
  for (const auto& [address, bytes] : variables_)
    std::ranges::copy(bytes, find(address)->bytes.begin());
}

Region* GeneratedMemory::mapOnDemand(uint64_t address) {
  const auto argument = argumentAt(address);
  if (input_ == nullptr || address >= kScratchBacking ||
      (input_->hasNullPointer && address < kFirstWindow) ||
      (argument && address - addressOfArgument(*argument) + kReach > 2 * kReach))
    return nullptr;
  if (bytesUsed() - keptBytes_ > kGeneratedLimit)
    throw Fault(fmt::format("the kernel touches over {} MiB", kGeneratedLimit >> 20));
  Region page{"a page", address / kPageSize * kPageSize, std::vector<uint8_t>(kPageSize)};
  input_->fill(page.address, page.bytes);
  return &map(std::move(page));
}

uint32_t Outcome::word(const Input& input, uint64_t address) const {
  if (const auto page = pages.find(address / kPageSize * kPageSize); page != pages.end())
    return page->second.words[address % kPageSize / 4];
  std::array<uint32_t, 2> pair{};
  input.fill(address / 8 * 8, {reinterpret_cast<uint8_t*>(pair.data()), sizeof pair});
  return pair[address / 4 % 2];
}

size_t Outcome::storedWords() const {
  size_t count = 0;
  for (const auto& [address, page] : pages)
    count += page.isStored.count();
  if (storedToVariable)
    for (const auto& [name, bytes] : variables)
      count += divideRoundingUp(bytes.size(), 4);
  return count;
}

Build::Build(std::string_view file)
    : file_(file), object_({reinterpret_cast<const uint8_t*>(file.data()), file.size()}, memory_) {
  memory_.keep();
}

void Build::select(std::string_view kernelName) {
  if (program_ && kernel_.metadata.name == kernelName)
    return;
  kernel_ = object_.kernel(kernelName);
  program_ =
      std::make_unique<Program>(memory_, object_.targetOf(kernel_), kernel_.descriptor.registers);
  const std::array entries{kernel_.descriptor.entry - object_.base()};
  code_ = std::make_unique<check::ReachableCode>(file_, object_.targetOf(kernel_), entries);
  loops_ = std::make_unique<CodeLoops>(*code_);
}

std::string Build::describeInstruction(uint64_t address) const {
  return fmt::format("{}: {}", object_.describeCode(address), program_->text(address));
}

Outcome Build::run(const Input& input, const RunOptions& options, const Runner& runner) {
  memory_.reset(input);
  Outcome outcome;
  Recorder recorder(outcome, object_, options.junk);
  Launch launch = input.launch();
  launch.instructionLimit = options.instructionLimit;
  launch.turn = kTurn;
  launch.junkSeed = mix(options.junk);
  launch.monitors = options.monitors;
  launch.monitors.insert(launch.monitors.begin(), &recorder);
  // Generated arguments make races of their own, which would pass for a missing wait.
  launch.checksReleases = false;
  try {
    if (runner)
      runner(object_, kernel_, launch);
    else
      emulator::run(object_, kernel_, launch, *program_);
  } catch (const Error& error) {
    outcome.fault = error.what();
    outcome.ranOut = outcome.instructions >= options.instructionLimit;
    outcome.pages.clear();
    return outcome;
  }
  for (auto& [address, page] : outcome.pages)
    std::memcpy(page.words.data(), memory_.find(address)->bytes.data(), kPageSize);
  for (const ElfSymbol& symbol : object_.symbols()) {
    const uint64_t address = object_.base() + symbol.value;
    Region* region = symbol.defined && object_.isLoaded(address) ? memory_.find(address) : nullptr;
    if (region != nullptr && region->protection == Protection::ReadWrite &&
        region->holds(address, symbol.size))
      outcome.variables[symbol.name].assign(region->at(address), region->at(address) + symbol.size);
  }
  return outcome;
}

} // namespace swell::diff
