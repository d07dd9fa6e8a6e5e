// The operands and types that each generic and pseudo instruction must have.
#include "mir/module.h"
#include "mirtext/syntax.h"
#include "mirtext/verifier.h"
#include "target/intrinsics.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

/// A letter for each result, then `=`, then one for each source.
///   A to C  a value; those with one letter have one type, and all have one number of elements
///   T       a value of any type       P  a pointer       Z  a boolean for each of A's
///           elements, or the s32 that a scalar one is widened to
///   r       a value or a register     o  the same, a constant or nothing
///   i       an immediate    c  a predicate    b  a block    s  a symbol    f  a stack object
///   ?       anything        *  more of the letter before
struct OpcodeShape {
  std::string_view letters;
  std::initializer_list<Opcode> opcodes;
};

std::string_view lettersOf(Opcode opcode) {
  const OpcodeShape shapes[] = {
      {"A=AA", {G_ADD,          G_SUB,          G_MUL,         G_UMULH,      G_SMULH,    G_AND,
                G_OR,           G_XOR,          G_SMIN,        G_SMAX,       G_UMIN,     G_UMAX,
                G_UADDSAT,      G_SADDSAT,      G_USUBSAT,     G_SSUBSAT,    G_SDIV,     G_UDIV,
                G_SREM,         G_UREM,         G_FADD,        G_FSUB,       G_FMUL,     G_FDIV,
                G_FREM,         G_FMINNUM,      G_FMAXNUM,     G_FPOW,       G_FMINIMUM, G_FMAXIMUM,
                G_FMINNUM_IEEE, G_FMAXNUM_IEEE, G_FMINIMUMNUM, G_FMAXIMUMNUM}},
      {"A=AA",
       {G_ABDS, G_ABDU, G_STRICT_FADD, G_STRICT_FSUB, G_STRICT_FMUL, G_AMDGPU_FMIN_LEGACY,
        G_AMDGPU_FMAX_LEGACY, G_AMDGPU_S_MUL_U64_U32, G_AMDGPU_S_MUL_I64_I32}},
      {"A=A", {G_CONSTANT_FOLD_BARRIER, G_AMDGPU_READANYLANE}},
      {"A=B",
       {G_LROUND, G_LLROUND, G_INTRINSIC_LRINT, G_INTRINSIC_LLRINT, G_AMDGPU_COPY_SCC_VCC,
        G_AMDGPU_COPY_VCC_SCC, G_AMDGPU_CVT_F32_UBYTE0, G_AMDGPU_CVT_F32_UBYTE1,
        G_AMDGPU_CVT_F32_UBYTE2, G_AMDGPU_CVT_F32_UBYTE3}},
      {"A=A",
       {G_FREEZE,
        G_ABS,
        G_BSWAP,
        G_BITREVERSE,
        G_FNEG,
        G_FABS,
        G_FCANONICALIZE,
        G_FSQRT,
        G_FCEIL,
        G_FFLOOR,
        G_FRINT,
        G_FNEARBYINT,
        G_INTRINSIC_TRUNC,
        G_INTRINSIC_ROUND,
        G_INTRINSIC_ROUNDEVEN,
        G_FEXP,
        G_FEXP2,
        G_FEXP10,
        G_FLOG,
        G_FLOG2,
        G_FLOG10,
        G_FSIN,
        G_FCOS,
        G_AMDGPU_RCP_IFLAG,
        G_AMDGPU_CLAMP}},
      {"A=B", {G_PTRTOINT,
               G_INTTOPTR,
               G_ADDRSPACE_CAST,
               G_TRUNC,
               G_ANYEXT,
               G_ZEXT,
               G_SEXT,
               G_CTLZ,
               G_CTLZ_ZERO_UNDEF,
               G_CTTZ,
               G_CTTZ_ZERO_UNDEF,
               G_CTPOP,
               G_FPEXT,
               G_FPTRUNC,
               G_FPTOSI,
               G_FPTOUI,
               G_FPTOSI_SAT,
               G_FPTOUI_SAT,
               G_SITOFP,
               G_UITOFP,
               G_AMDGPU_FFBH_U32,
               G_AMDGPU_FFBL_B32}},
      {"A=AB",
       {G_SHL, G_LSHR, G_ASHR, G_ROTL, G_ROTR, G_USHLSAT, G_SSHLSAT, G_PTR_ADD, G_PTRMASK,
        G_FCOPYSIGN, G_FLDEXP, G_STRICT_FLDEXP}},
      {"A=AT", {G_FPOWI}},
      {"A=AAA", {G_FMA, G_STRICT_FMA, G_FMAD, G_AMDGPU_SMED3, G_AMDGPU_UMED3, G_AMDGPU_FMED3}},
      {"A=AAB", {G_FSHL, G_FSHR}},
      {"A=ABB", {G_UBFX, G_SBFX}},
      {"A=BB", {G_SCMP, G_UCMP}},
      {"AZ=AA", {G_UADDO, G_SADDO, G_USUBO, G_SSUBO, G_UMULO, G_SMULO}},
      {"AZ=AAZ", {G_UADDE, G_USUBE, G_SADDE, G_SSUBE}},
      {"AA=AA", {G_SDIVREM, G_UDIVREM}},
      {"AB=A", {G_FFREXP}},
      {"AZ=BBA", {G_AMDGPU_MAD_U64_U32, G_AMDGPU_MAD_I64_I32}},
      {"Z=cAA", {G_ICMP, G_FCMP}},
      {"Z=Ai", {G_IS_FPCLASS}},
      {"A=TAA", {G_SELECT}},
      {"A=Ai", {G_SEXT_INREG, G_ASSERT_SEXT, G_ASSERT_ZEXT, G_ASSERT_ALIGN}},
      {"A=Bi", {G_INTRINSIC_FPTRUNC_ROUND}},
      {"AA=A", {G_FMODF}},
      {"T=AA", {G_AMDGPU_CVT_PK_I16_I32}},
      {"T=AAi*", {G_SHUFFLE_VECTOR}},
      {"T=r", {G_AMDGPU_WAVE_ADDRESS}},
      {"AZ=PAA", {G_ATOMIC_CMPXCHG_WITH_SUCCESS}},
      {"=PPTi", {G_MEMCPY, G_MEMMOVE}},
      {"=PPT", {G_MEMCPY_INLINE}},
      {"=PTTi", {G_MEMSET}},
      {"=Piii", {G_PREFETCH}},
      {"=f*", {LIFETIME_START, LIFETIME_END}},
      {"T=TTi",
       {G_AMDGPU_S_BUFFER_LOAD, G_AMDGPU_S_BUFFER_LOAD_UBYTE, G_AMDGPU_S_BUFFER_LOAD_SBYTE,
        G_AMDGPU_S_BUFFER_LOAD_USHORT, G_AMDGPU_S_BUFFER_LOAD_SSHORT}},
      {"T=TTTTiiii", {G_AMDGPU_TBUFFER_LOAD_FORMAT, G_AMDGPU_TBUFFER_LOAD_FORMAT_D16}},
      {"=TTTTTiiii", {G_AMDGPU_TBUFFER_STORE_FORMAT, G_AMDGPU_TBUFFER_STORE_FORMAT_D16}},
      {"T=TTTTTTiii", {G_AMDGPU_BUFFER_ATOMIC_CMPSWAP}},
      {"r=rri", {INSERT_SUBREG}},
      {"r=rb", {SI_IF, SI_ELSE}},
      {"=rb", {SI_LOOP}},
      {"r=rr", {SI_IF_BREAK}},
      {"=r", {SI_END_CF}},
      {"T=ii", {G_CONSTANT}},
      {"T=", {G_IMPLICIT_DEF, G_READCYCLECOUNTER, G_READSTEADYCOUNTER}},
      {"P=", {G_STACKSAVE}},
      {"=P", {G_STACKRESTORE}},
      {"P=f", {G_FRAME_INDEX}},
      {"P=s", {G_GLOBAL_VALUE}},
      {"P=Ti", {G_DYN_STACKALLOC}},
      {"T=T", {G_BITCAST}},
      {"T=AA*", {G_MERGE_VALUES, G_BUILD_VECTOR, G_BUILD_VECTOR_TRUNC, G_CONCAT_VECTORS}},
      {"AA*=T", {G_UNMERGE_VALUES}},
      {"T=Ti", {G_EXTRACT, G_EXTRACT_SUBVECTOR}},
      {"A=ATi", {G_INSERT, G_INSERT_SUBVECTOR}},
      {"T=TT", {G_EXTRACT_VECTOR_ELT}},
      {"A=ATT", {G_INSERT_VECTOR_ELT}},
      {"T=P", {G_LOAD, G_ZEXTLOAD, G_SEXTLOAD}},
      {"=TP", {G_STORE}},
      {"A=PAA", {G_ATOMIC_CMPXCHG}},
      {"T=PT", {G_AMDGPU_ATOMIC_CMPXCHG}},
      {"=b", {G_BR, SI_WATERFALL_LOOP}},
      {"=Tb", {G_BRCOND}},
      {"=obb", {SPLIT_LANES}},
      {"=ob", {SI_NON_UNIFORM_BRCOND_PSEUDO}},
      {"=iii", {SCHED_GROUP_BARRIER}},
      {"=i", {SCHED_BARRIER, IGLP_OPT, WAIT_ASYNCMARK, ADJCALLSTACKUP, ADJCALLSTACKDOWN}},
      {"r=", {IMPLICIT_DEF}},
      {"r=o", {COPY}},
      {"r=r", {STRICT_WWM}},
      {"r=rr", {SET_INACTIVE}},
      {"r=ri", {INDEXED_READ}},
      {"r=rir", {INDEXED_WRITE}},
      {"r=o*", {REG_SEQUENCE}},
      {"r=s", {SI_PC_ADD_REL_OFFSET}},
      {"r=r?", {SI_CALL, G_SI_CALL}},
      {"T=?*", {PHI, G_PHI}},
      {"=",
       {G_FENCE, ATOMIC_FENCE, G_TRAP, G_DEBUGTRAP, WAVE_BARRIER, SI_RETURN, SI_RETURN_TO_EPILOG,
        END_WAVE, SI_MASKED_UNREACHABLE, ASYNCMARK, S_WAITCNT_lds_direct}},
  };
  for (const OpcodeShape& shape : shapes)
    if (std::ranges::count(shape.opcodes, opcode) != 0)
      return shape.letters;
  if (has(opcode, OpcodeFlag::AtomicUpdate))
    return "A=PA";
  if (has(opcode, OpcodeFlag::ThroughBuffer))
    return !has(opcode, OpcodeFlag::MayStore)  ? "T=TTTTiii"
           : !has(opcode, OpcodeFlag::MayLoad) ? "=TTTTTiii"
                                               : "T=TTTTTiii";
  return "";
}

class ShapeChecker {
public:
  ShapeChecker(const Function& function, const Inst& inst)
      : function_(function), inst_(inst), uses_(inst.uses()) {
    while (!uses_.empty() && uses_.back().has(OperandFlag::Implicit))
      uses_ = uses_.first(uses_.size() - 1);
  }

  void run() {
    if (inst_.opcode == G_INTRINSIC)
      return checkIntrinsic();
    if (inst_.opcode == INLINEASM)
      return checkAssembly();
    if (inst_.opcode == KILL)
      return require(std::ranges::all_of(inst_.operands(), [&](Operand o) { return fits('r', o); }),
                     "its operands must be registers");
    std::string_view letters = lettersOf(inst_.opcode);
    require(!letters.empty(), "it cannot appear at this stage");
    size_t equals = letters.find('=');
    match(letters.substr(0, equals), inst_.defs(), "results");
    match(letters.substr(equals + 1), uses_, "operands");
    if (inst_.isPhi())
      checkPhi();
    else if (inst_.is(OpcodeFlag::Generic))
      checkSizes();
    else
      checkCopy();
    if (inst_.is(OpcodeFlag::MayLoad) || inst_.is(OpcodeFlag::MayStore))
      require(inst_.memory || inst_.is(OpcodeFlag::Call) || inst_.opcode == END_WAVE,
              "it needs a memory operand");
    else
      require(!inst_.memory, "it cannot have a memory operand");
  }

private:
  void require(bool holds, std::string_view reason) const {
    if (!holds)
      fail(inst_.location, "malformed {}: {}", opcodeName(inst_.opcode), reason);
  }

  Type type(unsigned position) const { return function_.type(inst_[position].value()); }

  bool fits(char letter, Operand operand) {
    switch (letter) {
    case '?':
      return true;
    case 'o':
      return operand.isNone() || operand.isConstant() || fits('r', operand);
    case 'r':
      return operand.isValue() || operand.isRegister();
    case 'i':
      return operand.isImmediate();
    case 'c':
      return operand.kind == OperandKind::Predicate &&
             (operand.predicate() >= Predicate::Eq) == (inst_.opcode == G_ICMP);
    case 'b':
      return operand.isBlock();
    case 's':
      return operand.isSymbol();
    case 'f':
      return operand.kind == OperandKind::FrameSlot;
    default:
      return operand.isValue() && operand == Operand(operand.value()) &&
             fitsType(letter, function_.type(operand.value()));
    }
  }

  bool fitsType(char letter, Type given) {
    if (letter == 'T' || letter == 'P')
      return letter == 'T' || given.isPointer();
    if (unsigned before = std::exchange(elementCount_, given.count());
        before != 0 && before != given.count())
      return false;
    if (letter == 'Z')
      return given.element() == s1 || given == s32;
    Type before = std::exchange(types_[letter - 'A'], given);
    return !before || before == given;
  }

  void match(std::string_view letters, std::span<const Operand> operands, std::string_view what) {
    bool repeats = letters.ends_with('*');
    letters.remove_suffix(repeats);
    if (repeats ? operands.size() < letters.size() : operands.size() != letters.size())
      require(false,
              fmt::format("it has {} {}, and needs {}", operands.size(), what, letters.size()));
    for (size_t i = 0; i < operands.size(); ++i)
      if (!fits(letters[std::min(i, letters.size() - 1)], operands[i]))
        require(false, fmt::format("number {} of its {} has the wrong kind or type", i + 1, what));
  }

  void checkIntrinsic() {
    if (has(inst_.intrinsic(), IntrinsicFlag::Unlisted)) {
      match(std::string(inst_.defCount, 'T'), inst_.defs(), "results");
      for (Operand use : uses_.subspan(1))
        require(use.isImmediate() || fits('T', use), "its arguments must be values or numbers");
      return;
    }
    IntrinsicWords words = intrinsicWords(uses_[0], function_.target, inst_.location);
    bool hasAnyResults = words.results.size() == 1 && words.results[0] == "*";
    match(hasAnyResults ? "T*" : std::string(words.results.size(), 'T'), inst_.defs(), "results");
    match(std::string(words.arguments.size(), 'T'), uses_.subspan(1), "arguments");
  }

  void checkAssembly() {
    const InlineAssembly& assembly = function_.module.inlineAssembly[uses_[0].immediate()];
    require(inst_.defCount + uses_.size() - 1 == assembly.constraints.size(),
            "its operands are not those of its constraints");
    match(std::string(inst_.defCount, 'r'), inst_.defs(), "results");
    for (size_t i = 0; i < assembly.constraints.size(); ++i) {
      auto [bank, fixed, tiedTo, earlyClobber] = assembly.constraints[i];
      Operand operand = inst_[i + (i >= inst_.defCount)];
      if (fixed == reg::kNone || !operand.isValue())
        continue;
      auto [first, end] = bank == Bank::Agpr   ? std::pair(reg::kAgpr0, reg::kCount)
                          : bank == Bank::Vgpr ? std::pair(reg::kVgpr0, reg::kAgpr0)
                                               : std::pair(reg::kSgpr0, reg::kVgpr0);
      require(fixed >= first && fixed + function_.dwords(operand) <= end,
              "a constraint names a register that is not in its bank");
    }
  }

  void checkPhi() {
    bool followsLanes =
        !function_.logicalEdges.empty() && function_.bank(inst_.result()) == Bank::Vgpr;
    const auto& predecessors = followsLanes ? function_.logicalEdges[inst_.block].predecessors
                                            : function_[inst_.block].predecessors;
    require(uses_.size() == 2 * size_t{predecessors.size()},
            "it needs one value and block for each predecessor");
    fits('A', inst_[0]);
    std::vector<BlockId> listed;
    for (size_t i = 0; i < uses_.size(); i += 2) {
      require(fits(inst_.opcode == PHI ? 'o' : 'A', uses_[i]) && uses_[i + 1].isBlock(),
              "it needs values of its own type, each with a block");
      listed.push_back(uses_[i + 1].block());
    }
    std::vector<BlockId> wanted(predecessors.begin(), predecessors.end());
    std::ranges::sort(listed);
    std::ranges::sort(wanted);
    require(listed == wanted, "its blocks are not the predecessors");
  }

  void checkCopy() const {
    if (inst_.opcode != COPY && inst_.opcode != REG_SEQUENCE)
      return;
    unsigned dwords = 0;
    for (Operand part : uses_) {
      if (part.isValue() && function_.type(part.value()) == s1)
        return;
      dwords += part.isValue() || part.isRegister() ? function_.dwords(part) : 1;
    }
    bool isBoolean = inst_[0].isValue() && type(0) == s1;
    require(isBoolean || dwords == function_.dwords(inst_[0]), "the sizes differ");
  }

  bool sizesAgree() const {
    auto holdsPointers = [&](unsigned i) { return type(i).element().isPointer(); };
    auto lastBit = [&](unsigned offset, unsigned part) {
      return uint64_t{inst_[offset].payload} + type(part).bits();
    };
    switch (inst_.opcode) {
    case G_TRUNC:
    case G_FPTRUNC:
      return type(0).bits() < type(1).bits();
    case G_ANYEXT:
    case G_ZEXT:
    case G_SEXT:
    case G_FPEXT:
      return type(0).bits() > type(1).bits();
    case G_SEXT_INREG:
      return inst_[2].payload > 0 && inst_[2].payload < type(0).elementBits();
    case G_BITCAST:
      return type(0).bits() == type(1).bits();
    case G_PTRTOINT:
      return !holdsPointers(0) && holdsPointers(1);
    case G_INTTOPTR:
      return holdsPointers(0) && !holdsPointers(1);
    case G_ADDRSPACE_CAST:
      return holdsPointers(0) && holdsPointers(1);
    case G_PTR_ADD:
    case G_PTRMASK:
      return holdsPointers(0) && !holdsPointers(2);
    case G_MERGE_VALUES:
    case G_CONCAT_VECTORS:
    case G_BUILD_VECTOR:
      return type(0).bits() == uses_.size() * type(1).bits();
    case G_BUILD_VECTOR_TRUNC:
      return type(0).count() == uses_.size();
    case G_UNMERGE_VALUES:
      return type(inst_.defCount).bits() == uint64_t{inst_.defCount} * type(0).bits();
    case G_EXTRACT:
      return lastBit(2, 0) <= type(1).bits();
    case G_INSERT:
      return lastBit(3, 2) <= type(0).bits();
    case G_EXTRACT_VECTOR_ELT:
      return type(1).element() == type(0) && type(2).isScalar();
    case G_INSERT_VECTOR_ELT:
      return type(0).element() == type(2) && type(3).isScalar();
    case G_SELECT:
      return type(1).isScalar() || type(1) == type(0).withElement(s1);
    case G_BRCOND:
      return type(0).isScalar();
    case G_ASSERT_SEXT:
    case G_ASSERT_ZEXT:
      return inst_[2].payload > 0 && inst_[2].payload < type(0).elementBits();
    case G_SHUFFLE_VECTOR:
      return type(0).element() == type(1).element() && type(0).count() == uses_.size() - 2 &&
             std::ranges::all_of(uses_.subspan(2), [&](Operand index) {
               return index.immediate() < static_cast<int>(2 * type(1).count());
             });
    case G_EXTRACT_SUBVECTOR:
      return type(0).element() == type(1).element() &&
             uint64_t{inst_[2].payload} + type(0).count() <= type(1).count();
    case G_INSERT_SUBVECTOR:
      return type(0).element() == type(2).element() &&
             uint64_t{inst_[3].payload} + type(2).count() <= type(0).count();
    case G_DYN_STACKALLOC:
      return std::has_single_bit(inst_[2].payload);
    case G_LOAD:
    case G_ZEXTLOAD:
    case G_SEXTLOAD:
    case G_STORE:
      return !inst_.memory || (function_.memory(inst_).bits > 0 &&
                               function_.memory(inst_).bytes() <= type(0).bytes());
    default:
      return true;
    }
  }

  void checkSizes() const { require(sizesAgree(), "its types and sizes do not agree"); }

  const Function& function_;
  const Inst& inst_;
  std::span<const Operand> uses_;
  Type types_[3];
  unsigned elementCount_ = 0;
};

} // namespace

void verifyShape(const Function& function, const Inst& inst) {
  ShapeChecker(function, inst).run();
}

} // namespace swell
