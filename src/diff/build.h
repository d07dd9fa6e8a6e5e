// One of the two code objects, loaded once and run on many inputs, and what a run leaves behind.
#pragma once

#include "check/reachable_code.h"
#include "diff/input.h"
#include "diff/loops.h"
#include "emulator/program.h"

#include <bitset>
#include <memory>

namespace swell::diff {

constexpr uint64_t kPageSize = 1024;
/// So long that most waves take turns only at barriers and sleeps, which all builds have alike.
constexpr uint64_t kTurn = 1 << 16;

/// Memory that appears where it is touched, with the contents that an input gives it.
class GeneratedMemory : public emulator::Memory {
public:
  /// Remembers what is mapped now, which is the code object.
  void keep();
  /// Goes back to that, and takes what appears from now on from `input`.
  void reset(const Input& input);

private:
  emulator::Region* mapOnDemand(uint64_t address) override;

  const Input* input_ = nullptr;
  uint64_t keptEnd_ = 0;
  uint64_t keptBytes_ = 0;
  std::vector<std::pair<uint64_t, std::vector<uint8_t>>> variables_;
};

/// The pages that a run stored to.
struct Outcome {
  struct Page {
    std::array<uint32_t, kPageSize / 4> words{};
    std::bitset<kPageSize / 4> isStored;
  };

  /// Empty if the run ended well.
  std::string fault;
  bool ranOut = false; ///< The fault is that of the instruction limit.
  std::map<uint64_t, Page> pages;
  /// The variables that the object exports and the run may write.
  std::map<std::string, std::vector<uint8_t>> variables;
  bool storedToVariable = false;
  uint64_t instructions = 0;
  /// A wave ran for so long that the emulator may have stopped it between barriers.
  bool usedUpTurn = false;

  /// The dword at the end of the run, whether it was stored or not.
  uint32_t word(const Input& input, uint64_t address) const;
  size_t storedWords() const;
};

struct RunOptions {
  uint64_t instructionLimit = 0;
  /// Zero fills LDS and scratch alike in every build. Other values vary whatever nothing wrote.
  uint32_t junk = 0;
  std::vector<emulator::Monitor*> monitors;
};

class Build {
public:
  /// Stands in for the emulator, to run the selected kernel some other way.
  using Runner = std::function<void(const emulator::CodeObject&, const emulator::Kernel&,
                                    const emulator::Launch&)>;

  explicit Build(std::string_view file);

  const emulator::CodeObject& object() const { return object_; }

  void select(std::string_view kernelName);
  const emulator::Kernel& kernel() const { return kernel_; }
  /// The instructions of the kernel and its callees, at their addresses in the file.
  const check::ReachableCode& code() const { return *code_; }
  const CodeLoops& loops() const { return *loops_; }
  /// The address and the text of one of the kernel's instructions.
  std::string describeInstruction(uint64_t address) const;

  Outcome run(const Input& input, const RunOptions& options, const Runner& runner = {});

private:
  check::CodeFile file_;
  GeneratedMemory memory_;
  emulator::CodeObject object_;
  emulator::Kernel kernel_;
  std::unique_ptr<emulator::Program> program_;
  std::unique_ptr<check::ReachableCode> code_;
  std::unique_ptr<CodeLoops> loops_;
};

} // namespace swell::diff
