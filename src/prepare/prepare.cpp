#include "prepare/prepare.h"

#include "mir/dead_code.h"

namespace swell {

void prepare(Function& function) {
  removeDeadCode(function);
}

} // namespace swell
