// Selects image loads, stores, samples and queries. An intrinsic's arguments are: a store's data;
// the dmask; addresses; the descriptor; a sampler and its `unorm`; texfailctrl; the cache policy.
#pragma once

#include "select/emitter.h"

namespace swell::selection {

void selectImage(Emitter& isel, const Inst& inst);

} // namespace swell::selection
