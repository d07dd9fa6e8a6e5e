// A kernel descriptor as the `.amdhsa_` directives give it. The compiler, the assembler and the
// disassembler all go through this one table.
#pragma once

#include "target/processor.h"

#include <array>
#include <optional>
#include <string>

namespace swell {

constexpr unsigned kDescriptorAlignLog2 = 6;
constexpr unsigned kDescriptorEntryOffset = 16; ///< Holds the code's distance from the descriptor.
using KernelDescriptor = std::array<uint32_t, 16>;
/// What every wave is given on a processor with SgprInitBug.
constexpr uint32_t kFixedSgprs = 96;

enum class DescriptorField : uint8_t {
#define SWELL_DESCRIPTOR_FIELD(name, ...) name,
#include "elf/descriptor_fields.def"
  Count
};
constexpr size_t kDescriptorFieldCount = static_cast<size_t>(DescriptorField::Count);

struct DescriptorValues {
  std::array<uint32_t, kDescriptorFieldCount> values{};

  uint32_t& operator[](DescriptorField field) { return values[static_cast<size_t>(field)]; }
  uint32_t operator[](DescriptorField field) const { return values[static_cast<size_t>(field)]; }
};

/// After ".amdhsa_".
std::string_view directiveOf(DescriptorField field);
std::optional<DescriptorField> findDescriptorField(std::string_view directive);
bool existsOn(DescriptorField field, const Subtarget& target);
uint32_t largestValue(DescriptorField field, const Subtarget& target);
/// What each field is when no directive gives it.
DescriptorValues usualDescriptorValues(const Subtarget& target);
/// The SGPRs that the `user_sgpr_` fields ask for.
uint32_t impliedUserSgprs(const DescriptorValues& values);
/// VCC and the others that are reserved beyond `next_free_sgpr`.
uint32_t reservedSgprs(const DescriptorValues& values, const Subtarget& target);

/// The distance to the code is left zero.
KernelDescriptor packDescriptor(const DescriptorValues& values, const Subtarget& target);
/// Throws if the fields contradict one another, or ask for more than the processor has.
void checkDescriptor(const DescriptorValues& values, const Subtarget& target);
/// Empty unless some directives give exactly these words, the distance to the code aside.
std::optional<DescriptorValues> unpackDescriptor(KernelDescriptor words, const Subtarget& target);
/// A line of a `.amdhsa_kernel` block, if the processor has the field.
void printDescriptorField(std::string& out, DescriptorField field, uint32_t value,
                          const Subtarget& target);

} // namespace swell
