// Fuzzes the parser of inline assembly. What it accepts must encode and print.
#include "asm/assembly_parser.h"
#include "asm/encoder.h"
#include "asm/instruction_printer.h"
#include "harness.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace swell;
  std::string_view text = fuzz::asText(data, size);
  Subtarget target(findProcessor(fuzz::processorFor(text)));
  std::vector<AssemblyStatement> statements;
  if (!fuzz::mayRefuse(text, [&] { statements = parseAssembly(text, target); }))
    return 0;
  fuzz::mustSucceed([&] {
    std::string printed;
    for (size_t i = 0; i < statements.size(); ++i) {
      if (statements[i].isLabel())
        continue;
      Inst inst = statements[i].view();
      if (inst.operandCount > 0 && inst[0].isBlock()) {
        SWELL_CHECK(statements.at(inst[0].payload).isLabel());
      } else if (inst.flags.has(InstFlag::DualWithNext)) {
        Inst second = statements.at(++i).view();
        encodeDual(inst, second, target);
        printDual(printed, inst, second, target);
      } else {
        encode(inst, target);
        printInstruction(printed, inst, target);
      }
    }
  });
  return 0;
}
