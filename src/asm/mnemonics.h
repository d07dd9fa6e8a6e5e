// The opcodes that a mnemonic can stand for on one processor, with what the text of each holds.
#pragma once

#include "asm/assembly_syntax.h"

#include <array>
#include <cstring>
#include <deque>
#include <unordered_map>
#include <vector>

namespace swell {

struct InstructionForm {
  struct Field {
    const NamedField* named;
    std::string_view name; ///< Without any value.
    uint8_t index;
    bool isZeroIfUnsaid;
  };
  Opcode opcode;
  bool saysLds;
  SmallVector<SyntaxSlot> slots;
  SmallVector<Field> fields;
  bool hasTies = false;
  SmallVector<int, 4> selected; ///< The operands of `op_sel`.
};

struct Mnemonic {
  std::string written;
  Opcode base = Opcode::None;
  bool isDual = false;
  bool saysLong = false;              ///< With `_e64`.
  std::vector<InstructionForm> forms; ///< Shortest first.
};

class Mnemonics {
public:
  explicit Mnemonics(const Subtarget& target) : target_(target) {}

  /// Each spelling is looked up in the opcode table once. Throws if the processor has none such.
  const Mnemonic& find(std::string_view written) {
    const Mnemonic*& recent = recent_[slotOf(written)];
    return recent && recent->written == written ? *recent : *(recent = &findSlowly(written));
  }

private:
  static constexpr unsigned kSlotBits = 9;

  /// From its first and last eight bytes, and its length.
  static size_t slotOf(std::string_view name) {
    constexpr uint64_t kMultiplier = 0x9e3779b97f4a7c15;
    uint64_t head = name.empty() ? 0 : name.back();
    uint64_t tail = 0;
    if (name.size() >= sizeof head) {
      std::memcpy(&head, name.data(), sizeof head);
      std::memcpy(&tail, name.end() - sizeof tail, sizeof tail);
    }
    return ((head + name.size()) * kMultiplier + tail + (tail >> 32)) * kMultiplier >>
           (64 - kSlotBits);
  }
  const Mnemonic& findSlowly(std::string_view written);

  const Subtarget& target_;
  std::array<const Mnemonic*, 1 << kSlotBits> recent_{};
  std::deque<Mnemonic> mnemonics_;
  std::unordered_map<std::string_view, const Mnemonic*> byName_;
};

} // namespace swell
