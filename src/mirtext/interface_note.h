// What lowering a module derives from its bodies for each function. A MIR file states it in a note,
// so resuming needs neither the IR's bodies nor the optimiser that decided what is left of them.
#pragma once

#include "mir/function.h"
#include "mirtext/scanner.h"
#include "read/name_table.h"

namespace swell {

constexpr std::string_view kInterfaceWord = "interface";

/// The words of the note, for a function that has just been lowered.
std::string interfaceNote(const Function& function);

/// Reads the words that follow `kInterfaceWord`, and lowers to that interface a function that has
/// only its arguments. `globals` has the index of each global by its name.
void applyInterfaceNote(Scanner& scanner, Module& module, GlobalId id, const NameTable& globals);

} // namespace swell
