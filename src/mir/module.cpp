#include "mir/module.h"

#include "mir/function.h"

namespace swell {

Global::Global() = default;
Global::Global(Global&&) noexcept = default;
Global& Global::operator=(Global&&) noexcept = default;
Global::~Global() = default;

} // namespace swell
