#include "report/object_report.h"

#include "asm/decoder.h"
#include "elf/disassembler/outline.h"
#include "elf/elf_builder.h"
#include "emulator/code_object.h"
#include "report/code.h"

#include <algorithm>
#include <unordered_map>

namespace swell::report {
namespace {

std::vector<KernelMetadata> kernelsIn(const ObjectOutline& outline) {
  std::vector<KernelMetadata> kernels;
  for (const OutlineSection& section : outline.sections)
    if (section.type == SHT_NOTE)
      for (std::span<const uint8_t> note : readMetadataNotes(section.contents))
        std::ranges::move(parseMetadata(note), std::back_inserter(kernels));
  return kernels;
}

/// A function with no size runs to the next, without the padding before that.
void countInstructions(FunctionReport& function, const ObjectOutline& outline,
                       const OutlineSymbol& symbol) {
  const OutlineSection& section = outline.sections[symbol.section];
  uint64_t end = outline.endOfCode(section, symbol.offset);
  if (symbol.offset >= end)
    return;
  auto code = section.contents.subspan(
      symbol.offset, std::min(end - symbol.offset, symbol.size != 0 ? symbol.size : UINT64_MAX));
  std::vector<Category> categories;
  size_t count = 0;
  for (uint32_t offset = 0; offset < code.size();) {
    std::optional<Decoded> decoded = decode(code.subspan(offset), function.target);
    Opcode opcode = decoded ? decoded->first.opcode : Opcode::None;
    categories.push_back(!decoded          ? Category::Other
                         : decoded->second ? Category::Dual
                                           : categoryOf(opcode));
    function.code.rows.push_back({offset});
    offset += decoded ? decoded->size : sizeof(uint32_t);
    if (symbol.size != 0 || (opcode != Opcode::S_NOP && opcode != Opcode::S_CODE_END)) {
      function.codeBytes = std::min<uint64_t>(offset, code.size());
      count = categories.size();
    }
  }
  function.code.rows.resize(count);
  for (Category category : std::span(categories).first(count))
    ++function.code.mix[static_cast<size_t>(category)];
}

} // namespace

void addCodeObject(Report& report, std::string_view object, std::span<const std::string> only) {
  const ObjectOutline outline = outlineObject(asBytes(object), 0);
  report.target = outline.target;
  report.hasIr = false;
  std::unordered_map<std::string_view, const OutlineSymbol*> symbols;
  for (const OutlineSymbol& symbol : outline.symbols)
    if (symbol.section != 0 && !symbol.spelling.empty())
      symbols[symbol.name] = &symbol;
  for (KernelMetadata& kernel : kernelsIn(outline)) {
    const std::string entry = kernel.symbol.substr(0, kernel.symbol.rfind(".kd"));
    if (!only.empty() && std::ranges::count(only, entry) == 0)
      continue;
    const OutlineSymbol* descriptor = symbols[kernel.symbol];
    auto bytes =
        descriptor ? outline.sections[descriptor->section].contents : std::span<const uint8_t>();
    if (!descriptor || descriptor->offset > bytes.size() ||
        bytes.size() - descriptor->offset < emulator::kDescriptorSize)
      fail("the kernel '{}' has no descriptor '{}'", kernel.name, kernel.symbol);
    runtime::addAllocation(kernel,
                           emulator::parseDescriptor(&bytes[descriptor->offset], 0, outline.target),
                           outline.target);
    const ResourceMetadata& used = kernel.resources;
    FunctionReport& function = report.functions.emplace_back();
    function.name = kernel.name;
    function.isKernel = true;
    function.target = outline.target;
    function.target.features.set(Feature::Wave64, kernel.waveSize == 64);
    function.registers.vector = used.vgprs;
    function.registers.scalar = used.sgprs;
    function.agprs = used.agprs;
    function.spilled.vector = used.spilledVgprs;
    function.spilled.scalar = used.spilledSgprs;
    function.scratchBytes = used.scratchBytes;
    function.hasDynamicStack = used.hasDynamicStack;
    function.ldsBytes = used.ldsBytes;
    function.maxBlockSize = kernel.maximumGroupSize;
    function.occupancy = runtime::occupancyOf(kernel, outline.target, report.dynamicLdsBytes);
    if (const OutlineSymbol* code = symbols[entry])
      countInstructions(function, outline, *code);
  }
}

} // namespace swell::report
