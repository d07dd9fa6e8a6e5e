// The code, functions and kernel descriptors of an ELF file, relocatable or loadable. It asks less
// of the file than a loader does: symbols may be undefined, and there need be no metadata.
#pragma once

#include "emulator/code_object.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace swell::check {

struct CodeSymbol {
  std::string name;
  uint64_t address = 0;
  uint64_t size = 0;
  /// Whether another object can call it.
  bool isExported = false;
  std::optional<emulator::KernelDescriptor> descriptor;
};

class CodeFile {
public:
  /// Throws Error if the file is damaged, or is not for an AMD GPU.
  explicit CodeFile(std::string_view contents);
  CodeFile(const CodeFile&) = delete;
  CodeFile& operator=(const CodeFile&) = delete;

  /// With the processor's default wave size.
  const Subtarget& target() const { return target_; }
  /// Kernels and callable functions, in the order of their addresses.
  const std::vector<CodeSymbol>& functions() const { return functions_; }
  const CodeSymbol* functionAt(uint64_t address) const;

  /// The bytes from `address` to the end of its segment or section; empty if there are none.
  std::span<const uint8_t> bytesAt(uint64_t address) const;
  std::span<const uint8_t> codeAt(uint64_t address) const;

  /// As a disassembler shows it, with the source line if there is one: "0x1a08 (scan+0x108)".
  std::string describe(uint64_t address) const;

private:
  struct Segment {
    uint64_t address;
    std::span<uint8_t> bytes;
    bool isCode;
  };

  const Segment* segmentAt(uint64_t address) const;
  void patch(uint64_t address, uint64_t value, size_t size);
  uint64_t addressOf(const ElfSymbol& symbol) const;
  void addSegment(uint64_t address, std::span<const uint8_t> contents, bool isCode);
  void loadSegments();
  void loadSections(const LinkableElf& elf);
  void addSymbol(CodeSymbol symbol, bool isFunction);
  void findKernels();

  std::vector<uint8_t> file_;
  /// For a relocatable file, a global offset table with a slot for each symbol.
  std::vector<uint8_t> table_;
  bool isRelocatable_ = false;
  Subtarget target_;
  LineReader lines_;
  std::vector<Segment> segments_;
  std::vector<CodeSymbol> functions_;
  std::vector<CodeSymbol> descriptors_;
};

} // namespace swell::check
