#include "mir/type.h"

#include "support/error.h"

namespace swell {

void Type::refuse(unsigned size, unsigned limit, const char* unit) {
  fail("a vector here is too wide for the way it is used: it has {} {}, and the limit is {}", size,
       unit, limit);
}

std::string toString(Type type) {
  std::string element = type.element().isPointer()
                            ? fmt::format("p{}", static_cast<unsigned>(type.addressSpace()))
                            : fmt::format("s{}", type.elementBits());
  return type.isVector() ? fmt::format("<{} x {}>", type.count(), element) : element;
}

} // namespace swell
