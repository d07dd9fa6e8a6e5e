#include "mir/type.h"

#include <fmt/core.h>

namespace swell {

std::string toString(Type type) {
  std::string element = type.element().isPointer()
                            ? fmt::format("p{}", static_cast<unsigned>(type.addressSpace()))
                            : fmt::format("s{}", type.elementBits());
  return type.isVector() ? fmt::format("<{} x {}>", type.count(), element) : element;
}

} // namespace swell
