#include "select/generic_view.h"

#include "mir/dead_code.h"
#include "mir/printer.h"

namespace swell::selection {

using enum Opcode;

GenericView::GenericView(Function& function)
    : function(function), target(function.target), builder(function), known(function),
      useCounts(countUses(function)), frame(frameRegisters(function)) {}

Value GenericView::matchNot(Value value) const {
  const Inst* def = match(value, G_XOR);
  return def && function.isConstant(def->source(1), -1) ? def->source(0) : Value();
}

void GenericView::cannotSelect(const Inst& inst) const {
  fail(inst.location, "swell does not support this operation on {} yet: {}", target.processor->name,
       toString(function, inst));
}

} // namespace swell::selection
