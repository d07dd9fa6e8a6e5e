// Reads IR for tests, and checks the form that the front end promises.
#pragma once

#include "abi/abi.h"
#include "analysis/dominators.h"
#include "mir/cfg.h"
#include "mir/printer.h"
#include "read/read.h"

#include <gtest/gtest.h>

namespace swell {

inline void checkForm(const Function& function) {
  DominatorTree dominators(function);
  IndexedVector<Value, uint8_t> isDefined(function.values.size());
  for (Value value : function.pooledValues())
    isDefined[value] = true;
  auto checkUse = [&](Operand use, BlockId block) {
    SWELL_CHECK(!use.isValue() || (isDefined[use.value()] &&
                                   dominators.dominates(function.def(use.value()).block, block)));
  };
  for (BlockId block : function.blocks.ids()) {
    SWELL_CHECK(dominators.isReachable(block));
    SWELL_CHECK(function[function[block].insts.back()].is(OpcodeFlag::Terminator));
    for (InstId id : function[block].insts) {
      const Inst& inst = function[id];
      SWELL_CHECK(inst.block == block && inst.location);
      for (Operand use : inst.isPhi() ? std::span<Operand>() : inst.uses())
        checkUse(use, block);
      for (Operand def : inst.defs())
        SWELL_CHECK(!def.isValue() || (!std::exchange(isDefined[def.value()], true) &&
                                       function.values[def.value()].def == id));
    }
  }
  for (BlockId block : function.blocks.ids()) {
    for (InstId id : phis(function, block)) {
      const Inst& phi = function[id];
      SWELL_CHECK(phi.uses().size() == 2 * function[block].predecessors.size());
      for (BlockId predecessor : function[block].predecessors) {
        checkUse(incoming(phi, predecessor), predecessor);
        SWELL_CHECK(function.type(incoming(phi, predecessor).value()) ==
                    function.type(phi.result()));
      }
    }
  }
}

inline std::unique_ptr<Module> readIr(std::string_view text, unsigned level = 2) {
  return readModule(text, {.cpu = "gfx1100", .optimizationLevel = level});
}

inline std::unique_ptr<Module> lowerIr(std::string_view text, unsigned level = 2) {
  std::unique_ptr<Module> module = readIr(text, level);
  lowerModule(*module);
  for (const Global& global : module->globals)
    if (global.function)
      checkForm(*global.function);
  return module;
}

inline Global& named(Module& module, std::string_view name) {
  for (Global& global : module.globals)
    if (global.name == name)
      return global;
  fail("no global is named {}", name);
}

/// How often some text appears in a function as it is printed.
inline size_t occurrences(const Function& function, std::string_view wanted) {
  std::string text = toString(function);
  size_t count = 0;
  for (size_t at = 0; (at = text.find(wanted, at)) != std::string::npos; ++at)
    ++count;
  return count;
}

} // namespace swell
