// A call does not change the MODE register, so a callee runs in the mode of the kernel or shader
// that reaches it, whatever its own attributes say.
#include "abi/lowering.h"

namespace swell {

void reconcileDenormalModes(Module& module) {
  const FloatMode* common = nullptr;
  bool agree = true;
  for (const Global& global : module.globals)
    if (const Function* function = global.function.get())
      agree &= *(common = common ? common : &function->info.mode) == function->info.mode;
  if (agree)
    return;
  CallGraph graph(module);
  for (GlobalId id : module.globals.ids()) {
    const Function* entry = module.globals[id].function.get();
    if (!entry || !entry->info.isEntry())
      continue;
    const FloatMode& running = entry->info.mode;
    for (GlobalId callee : graph.reachableFrom(id)) {
      FloatMode& assumed = module.globals[callee].function->info.mode;
      assumed.denormals32 = meet(assumed.denormals32, running.denormals32);
      assumed.denormals16And64 = meet(assumed.denormals16And64, running.denormals16And64);
    }
  }
}

} // namespace swell
