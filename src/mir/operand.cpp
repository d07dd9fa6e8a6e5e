#include "mir/operand.h"

namespace swell {

Predicate inverse(Predicate predicate) {
  using enum Predicate;
  constexpr Predicate kInteger[] = {Ne, Eq, Ule, Ult, Uge, Ugt, Sle, Slt, Sge, Sgt};
  auto number = static_cast<unsigned>(predicate);
  return predicate >= Eq ? kInteger[number - static_cast<unsigned>(Eq)]
                         : static_cast<Predicate>(number ^ static_cast<unsigned>(True));
}

Predicate swapped(Predicate predicate) {
  using enum Predicate;
  constexpr Predicate kInteger[] = {Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge};
  constexpr Predicate kFloat[] = {False, Oeq, Olt,  Ole,  Ogt,  Oge,  One, Ord,
                                  Uno,   Ueq, FUlt, FUle, FUgt, FUge, Une, True};
  auto number = static_cast<unsigned>(predicate);
  return predicate >= Eq ? kInteger[number - static_cast<unsigned>(Eq)] : kFloat[number];
}

} // namespace swell
