// A 64-bit division takes over a hundred instructions and a 32-bit one about twenty, and most
// numbers are small. This gives each 64-bit division a short way for when both sources fit.
#include "analysis/known_bits.h"
#include "lower/passes.h"
#include "mir/cfg.h"
#include "mir/generic_builder.h"
#include "mir/substitution.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

bool isWideDivision(const Function& function, const Inst& inst) {
  bool divides = inst.opcode == G_SDIV || inst.opcode == G_UDIV || inst.opcode == G_SREM ||
                 inst.opcode == G_UREM;
  return divides && function.type(inst.result()) == s64 && !function.constantOf(inst.source(1));
}

constexpr size_t kRecentDivisions = 16;

class DivisionShortener : GenericBuilder {
public:
  explicit DivisionShortener(Function& function) : GenericBuilder(function), known_(function) {}

  void run() {
    for (BlockId current : function.blocks.ids()) {
      done_.clear();
      for (InstId id : rewrite(current)) {
        const Inst& inst = function[id];
        location = inst.location;
        if (!isWideDivision(function, inst) || !replace(inst))
          append(id);
      }
      if (block != current)
        moveSuccessors(function, current, block);
    }
    computeEdges(function);
    sortBlocks(function);
    results_.apply(function);
  }

private:
  struct Results {
    Value quotient;
    Value remainder;
  };
  struct Division {
    Value x;
    Value y;
    bool isSigned;
    Results results;
  };

  /// Both results are made, for they share nearly all the work. One is often dead.
  bool replace(const Inst& inst) {
    Value x = inst.source(0);
    Value y = inst.source(1);
    bool isSigned = inst.opcode == G_SDIV || inst.opcode == G_SREM;
    auto recent = std::span(done_).last(std::min(done_.size(), kRecentDivisions));
    auto same = std::ranges::find_if(recent, [&](const Division& other) {
      return other.x == x && other.y == y && other.isSigned == isSigned;
    });
    Results results;
    if (same != recent.end()) {
      results = same->results;
    } else {
      bool isShort = known_[x].activeBits() <= 32;
      if ((isShort && known_[y].activeBits() <= 32) || (known_[x].one | known_[y].one) >> 32 != 0)
        return false;
      if (isSigned && std::max(known_.signedBits(x), known_.signedBits(y)) <= 32)
        results = divideSignedDwords(resize(x, s32), resize(y, s32));
      else
        results = isShort && !isSigned ? divideShortDividend(x, y) : branchOnSize(x, y, isSigned);
      done_.push_back({x, y, isSigned, results});
    }
    bool wantsQuotient = inst.opcode == G_SDIV || inst.opcode == G_UDIV;
    results_.replace(inst.result(), wantsQuotient ? results.quotient : results.remainder);
    return true;
  }

  Value fitsInDword(Value value) {
    return compare(Predicate::Eq, resize(apply(G_LSHR, value, 32), s32), 0);
  }

  Results widen(Value quotient, Value remainder) {
    return {resize(quotient, s64), resize(remainder, s64)};
  }

  /// The magnitudes fit in 32 bits. The quotient of -2^31 and -1 does not, so it gets its sign
  /// in 64.
  Results divideSignedDwords(Value x, Value y) {
    Value dividend = build(G_ABS, s32, {x});
    Value divisor = build(G_ABS, s32, {y});
    auto withSign = [&](Value magnitude, Value sign) {
      return apply(G_SUB, apply(G_XOR, magnitude, sign), sign);
    };
    return {withSign(resize(apply(G_UDIV, dividend, divisor), s64),
                     resize(apply(G_ASHR, apply(G_XOR, x, y), 31), s64, G_SEXT)),
            resize(withSign(apply(G_UREM, dividend, divisor), apply(G_ASHR, x, 31)), s64, G_SEXT)};
  }

  /// A divisor that does not fit is the greater, so no branch is needed.
  Results divideShortDividend(Value x, Value y) {
    Value fits = fitsInDword(y);
    Value dividend = resize(x, s32);
    Value divisor = choose(fits, resize(y, s32), splat(s32, 1));
    Value quotient = choose(fits, apply(G_UDIV, dividend, divisor), splat(s32, 0));
    return widen(quotient, choose(fits, apply(G_UREM, dividend, divisor), dividend));
  }

  Results branchOnSize(Value x, Value y, bool isSigned) {
    BlockId narrow = function.addBlock();
    BlockId wide = function.addBlock();
    BlockId after = function.addBlock();
    emit(G_BRCOND, {}, {fitsInDword(apply(G_OR, x, y)), narrow});
    emit(G_BR, {}, {wide});
    block = narrow;
    Value dividend = resize(x, s32);
    Value divisor = resize(y, s32);
    Value quotient = apply(G_UDIV, dividend, divisor);
    Results quick = widen(quotient, apply(G_UREM, dividend, divisor));
    emit(G_BR, {}, {after});
    block = wide;
    Results slow{apply(isSigned ? G_SDIV : G_UDIV, x, y), apply(isSigned ? G_SREM : G_UREM, x, y)};
    emit(G_BR, {}, {after});
    block = after;
    return {build(G_PHI, s64, {quick.quotient, narrow, slow.quotient, wide}),
            build(G_PHI, s64, {quick.remainder, narrow, slow.remainder, wide})};
  }

  KnownBits known_;
  std::vector<Division> done_;
  Substitution results_;
};

} // namespace

void shortenWideDivisions(Function& function) {
  if (std::ranges::any_of(function.blocks, [&](const Block& block) {
        return std::ranges::any_of(
            block.insts, [&](InstId id) { return isWideDivision(function, function[id]); });
      }))
    DivisionShortener(function).run();
}

} // namespace swell
