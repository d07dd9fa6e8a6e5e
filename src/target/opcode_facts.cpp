#include "target/opcode_facts.h"

#include <iterator>

namespace swell {
namespace {

/// Defines kDistinctFacts, and for each machine opcode its place there, kFactsIndex.
#include "target/machine_opcode_facts.inc"

} // namespace

const OpcodeFacts& factsOf(Opcode opcode) {
  const size_t position = static_cast<size_t>(opcode) - (kOpcodeCount - std::size(kFactsIndex));
  return kDistinctFacts[position < std::size(kFactsIndex) ? kFactsIndex[position] : 0];
}

} // namespace swell
