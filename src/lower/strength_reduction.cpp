// Each divergent 32-bit sum in a loop is read as a linear form, modulo 2^32, so no flag matters. It
// is then rebuilt as three parts: what is invariant, which goes before the loop; what is uniform,
// for the scalar unit; and at most one other value. A divergent induction variable with a uniform
// step becomes its start plus a scalar counter, which all that have that step share.
#include "lower/strength_reduction.h"

#include "analysis/known_bits.h"
#include "analysis/uniformity.h"
#include "mir/buffer_access.h"
#include "mir/cfg.h"
#include "mir/dead_code.h"
#include "mir/generic_builder.h"
#include "mir/substitution.h"

#include <algorithm>
#include <tuple>

namespace swell {
namespace {

using enum Opcode;

/// When a term's value changes, and between which lanes.
enum class TermKind : uint8_t { Varying, LaneInvariant, WaveInvariant, WaveVarying, PerIteration };

/// factor * value * scale, and for `PerIteration` times the number of iterations so far. An absent
/// value or scale is 1. A scale is uniform and invariant.
struct LinearTerm {
  TermKind kind;
  Value value;
  Value scale;
  uint32_t factor = 1;

  auto key() const { return std::tuple(kind, value, scale); }
  bool operator==(const LinearTerm&) const = default;
};

struct LinearForm {
  SmallVector<LinearTerm, 4> terms; ///< In the order of their keys.
  uint32_t constant = 0;

  void add(LinearTerm term) {
    auto at = std::ranges::lower_bound(terms, term.key(), {}, &LinearTerm::key) - terms.begin();
    if (at < std::ssize(terms) && terms[at].key() == term.key()) {
      terms[at].factor += term.factor;
    } else {
      terms.push_back(term);
      std::rotate(terms.begin() + at, terms.end() - 1, terms.end());
    }
    if (terms[at].factor == 0) {
      std::rotate(terms.begin() + at, terms.begin() + at + 1, terms.end());
      terms.pop_back();
    }
  }

  void add(const LinearForm& other, uint32_t factor = 1) {
    constant += other.constant * factor;
    for (LinearTerm term : other.terms) {
      term.factor *= factor;
      add(term);
    }
  }

  size_t count(TermKind kind) const { return std::ranges::count(terms, kind, &LinearTerm::kind); }
  bool hasTermsOf(const LinearForm& other) const { return std::ranges::equal(terms, other.terms); }

  LinearForm only(TermKind first, TermKind last) const {
    LinearForm part;
    for (const LinearTerm& term : terms)
      if (first <= term.kind && term.kind <= last)
        part.terms.push_back(term);
    return part;
  }
  LinearForm only(TermKind kind) const { return only(kind, kind); }
};

/// An instruction of the loop that has a linear form.
struct LinearNode {
  InstId inst;
  LinearForm form;
  uint32_t group = 0;      ///< Union-find: nodes that use each other are rewritten together.
  bool isRoot = false;     ///< Something else in the loop uses it.
  bool takesOffset = true; ///< All those users are accesses, which can add a constant.
  bool escapes = false;
  bool isRewritten = false;
  bool isFused = false; ///< Its instruction absorbs a source's.
};

class StrengthReducer : GenericBuilder {
public:
  StrengthReducer(Function& function, const LoopForest& loops)
      : GenericBuilder(function), loops_(loops), uniformity_(function, loops), known_(function),
        useCounts_(function.values.size()), lastUsers_(function.values.size(), BlockId(0)),
        nodeOf_(function.values.size()), fuses_(isAvailable(V_LSHL_ADD_U32_e64, function.target)) {}

  bool run() {
    findUses();
    bool changed = false;
    for (LoopId id : loops_.ids()) {
      loop_ = &loops_[id];
      if (!isInnermost(id))
        continue;
      const auto& predecessors = function[loop_->header].predecessors;
      preheader_ = predecessors[predecessors[0] == loop_->last];
      changed |= reduce();
      changed |= shortenExitTest(function, *loop_, preheader_, uniformity_, known_, useCounts_);
    }
    bool addsBlock = emitExitValues();
    replacements_.apply(function);
    if (changed)
      removeDeadCode(function);
    return addsBlock;
  }

private:
  static constexpr size_t kMaxTerms = 8;
  /// The searches for earlier sums are quadratic in this.
  static constexpr size_t kMaxNodes = 512;
  /// The VGPRs that a loop may gain. Matrix loops have few to spare.
  static constexpr int kRegisterAllowance = 4;
  static constexpr uint32_t kMaxBufferOffset = 4095;
  static constexpr uint32_t kMaxLdsOffset = 65535;

  struct BuiltSum {
    LinearForm form;
    Value value;
    BlockId block;
  };
  struct Cost {
    int vector = 0, scalar = 0, counters = 0, registers = 0;
  };
  struct ExitValue {
    BlockId latch;
    Value old;
    LinearForm invariant;
    Value counter;
    SourceLocation location;
  };

  void findUses() {
    for (BlockId current : function.blocks.ids()) {
      for (InstId id : function[current].insts) {
        const Inst& inst = function[id];
        for (unsigned i = inst.defCount; i < inst.operandCount; ++i) {
          if (!inst[i].isValue())
            continue;
          // An outer loop's phi reads its operand after all the loops inside it.
          bool isCarried = inst.isPhi() && loops_.loopOf(function.def(inst[i].value()).block) !=
                                               loops_.loopOf(current);
          BlockId user = isCarried && inst[i + 1].block() >= current
                             ? BlockId(inst[i + 1].block().index + 1)
                             : current;
          ++useCounts_[inst[i].value()];
          lastUsers_[inst[i].value()] = std::max(lastUsers_[inst[i].value()], user);
        }
      }
    }
  }

  template <class Visit>
  void forEachInst(Visit visit) {
    for (uint32_t index = loop_->header.index; index <= loop_->last.index; ++index)
      for (InstId id : function[BlockId(index)].insts)
        visit(id, function[id]);
  }

  bool isInnermost(LoopId id) const {
    for (uint32_t index = loop_->header.index; index <= loop_->last.index; ++index)
      if (loops_.loopOf(BlockId(index)) != id)
        return false;
    return function[loop_->header].predecessors.size() == 2;
  }

  /// Is the latch's uniform branch the only way out, to a block that starts no iteration?
  bool hasPlainExit() const {
    for (uint32_t index = loop_->header.index; index <= loop_->last.index; ++index)
      for (BlockId successor : function[BlockId(index)].successors)
        if (successor < loop_->header || (successor > loop_->last && index != loop_->last.index))
          return false;
    const std::vector<InstId>& insts = function[loop_->last].insts;
    return function[loop_->last].successors.size() == 2 &&
           !uniformity_.isDivergent(function[insts[insts.size() - 2]].source(0));
  }

  // Reading.

  LinearNode* nodeOf(Operand operand) {
    return operand.isValue() && operand.payload < nodeOf_.size() && nodeOf_[operand.value()] != 0
               ? &nodes_[nodeOf_[operand.value()] - 1]
               : nullptr;
  }

  bool adds(const Inst& inst) {
    return inst.opcode == G_ADD || inst.opcode == G_PTR_ADD ||
           (inst.opcode == G_OR &&
            (known_[inst.source(0)].possible() & known_[inst.source(1)].possible()) == 0);
  }

  LinearForm formOf(Value value) {
    if (const LinearNode* node = nodeOf(value))
      return node->form;
    if (std::optional<uint64_t> fixed = function.constantOf(value))
      return {{}, static_cast<uint32_t>(*fixed)};
    bool isDivergent = uniformity_.isDivergentAt(value, loop_->header);
    if (function.def(value).block >= loop_->header)
      return {{{isDivergent ? TermKind::Varying : TermKind::WaveVarying, value}}};
    return {{{isDivergent ? TermKind::LaneInvariant : TermKind::WaveInvariant, value}}};
  }

  static std::optional<LinearForm> multiply(const LinearForm& form, const LinearForm& by) {
    LinearForm product;
    if (by.terms.empty()) {
      product.add(form, by.constant);
      return product;
    }
    const LinearTerm& scale = by.terms[0];
    if (by.terms.size() > 1 || by.constant != 0 || scale.kind != TermKind::WaveInvariant ||
        scale.scale)
      return std::nullopt;
    for (LinearTerm term : form.terms) {
      if (term.scale || term.kind == TermKind::Varying)
        return std::nullopt;
      (term.value ? term.scale : term.value) = scale.value;
      term.factor *= scale.factor;
      product.add(term);
    }
    product.add({scale.kind, scale.value, {}, form.constant * scale.factor});
    return product;
  }

  std::optional<LinearForm> read(const Inst& inst) {
    if (inst.opcode == G_SUB || adds(inst)) {
      LinearForm sum = formOf(inst.source(0));
      sum.add(formOf(inst.source(1)), inst.opcode == G_SUB ? UINT32_MAX : 1);
      return sum;
    }
    if (inst.opcode == G_MUL) {
      LinearForm a = formOf(inst.source(0));
      LinearForm b = formOf(inst.source(1));
      std::optional<LinearForm> product = multiply(a, b);
      return product ? product : multiply(b, a);
    }
    if (inst.opcode == G_SHL)
      if (uint64_t amount = function.constantOf(inst.source(1)).value_or(32); amount < 32)
        return multiply(formOf(inst.source(0)), {{}, 1u << amount});
    return std::nullopt;
  }

  bool isCandidate(const Inst& inst) const {
    return inst.defCount == 1 && inst[0].isValue() &&
           (type(inst.result()) == s32 ||
            type(inst.result()) == Type::pointer(AddressSpace::Local)) &&
           uniformity_.isDivergent(inst.result());
  }

  void addNode(InstId id, const LinearForm& form) {
    nodes_.push_back({id, form, static_cast<uint32_t>(nodes_.size())});
    nodeOf_[function[id].result()] = nodes_.size();
  }

  void forgetNodes() {
    for (const LinearNode& node : nodes_)
      nodeOf_[function[node.inst].result()] = 0;
    nodes_.clear();
  }

  void readLoop() {
    forEachInst([&](InstId id, const Inst& inst) {
      if (nodes_.size() >= kMaxNodes || !isCandidate(inst))
        return;
      if (std::optional<LinearForm> form = read(inst);
          form && form->terms.size() <= kMaxTerms && form->count(TermKind::Varying) <= 1)
        addNode(id, *form);
    });
  }

  /// Reads the loop again, if it has induction variables to look through.
  void readInductionVariables() {
    std::vector<std::pair<InstId, LinearForm>> variables;
    for (InstId id : phis(function, loop_->header)) {
      const Inst& phi = function[id];
      const LinearNode* next = isCandidate(phi) ? nodeOf(incoming(phi, loop_->last)) : nullptr;
      if (!next || function.isUndefined(incoming(phi, preheader_).value()))
        continue;
      LinearForm step = next->form;
      step.add(formOf(phi.result()), UINT32_MAX);
      if (step.count(TermKind::WaveInvariant) != step.terms.size())
        continue;
      LinearForm form = formOf(incoming(phi, preheader_).value());
      form.add({TermKind::PerIteration, {}, {}, step.constant});
      for (const LinearTerm& term : step.terms)
        form.add({TermKind::PerIteration, term.value, term.scale, term.factor});
      variables.emplace_back(id, form);
    }
    if (variables.empty())
      return;
    forgetNodes();
    for (const auto& [id, form] : variables)
      addNode(id, form);
    readLoop();
  }

  uint32_t groupOf(const LinearNode& node) {
    uint32_t group = node.group;
    while (nodes_[group].group != group)
      group = nodes_[group].group = nodes_[nodes_[group].group].group;
    return group;
  }

  bool addsOffsetTo(const Inst& user, const Operand& use) const {
    if (user.opcode == G_LOAD || user.opcode == G_ZEXTLOAD || user.opcode == G_SEXTLOAD ||
        user.opcode == G_STORE)
      return &use == &user[1];
    std::optional<BufferAccess> access = user.memory ? bufferAccess(function, user) : std::nullopt;
    return access && access->offset == use.value();
  }

  void findRootsAndGroups() {
    forEachInst([&](InstId, const Inst& inst) {
      const LinearNode* user = inst.defCount == 1 ? nodeOf(inst[0]) : nullptr;
      for (const Operand& use : inst.uses()) {
        LinearNode* used = nodeOf(use);
        if (used && user) {
          nodes_[groupOf(*used)].group = groupOf(*user);
        } else if (used) {
          used->isRoot = true;
          used->takesOffset &= addsOffsetTo(inst, use);
        }
      }
    });
    bool defers = hasPlainExit();
    for (LinearNode& node : nodes_) {
      if (node.isRoot || lastUsers_[function[node.inst].result()] <= loop_->last)
        continue;
      node.escapes =
          defers &&
          node.form.count(TermKind::Varying) + node.form.count(TermKind::WaveVarying) == 0;
      node.isRoot = !node.escapes;
      node.takesOffset = false;
    }
    for (const LinearNode& node : nodes_)
      for (const LinearTerm& term : node.form.terms)
        if (node.escapes && term.kind == TermKind::LaneInvariant)
          lastUsers_[term.value] = BlockId(function.blocks.size());
  }

  // Costs.

  /// Does an invariant need its register even if this loop does not read it?
  bool survives(Value value) const {
    return lastUsers_[value] > loop_->last ||
           (loop_->parent && !loops_.contains(loop_->parent, function.def(value).block));
  }

  /// The vector instructions that the selector would make of a node as it is.
  int presentCost(LinearNode& node) {
    const Inst& inst = function[node.inst];
    bool isOffset = inst.opcode != G_SHL && inst.opcode != G_MUL && !inst.isPhi() && node.isRoot &&
                    node.takesOffset && function.constantOf(inst.source(1)) &&
                    std::ranges::none_of(phis(function, loop_->header),
                                         [&](InstId id) { return function[id][0] == inst[1]; });
    if (inst.isPhi() || isOffset)
      return 0;
    if (inst.opcode == G_MUL)
      return 2;
    for (Operand use : inst.uses()) {
      const LinearNode* source = nodeOf(use);
      if (!fuses_ || !source || source->isFused || useCounts_[use.value()] != 1)
        continue;
      Opcode inner = function[source->inst].opcode;
      node.isFused |= inst.opcode != G_SUB && (inner == G_ADD || inner == G_PTR_ADD ||
                                               (inner == G_SHL && inst.opcode != G_SHL));
    }
    return node.isFused ? 0 : 1;
  }

  /// Of the registers that a group holds throughout the loop, those that rewriting would free.
  int presentRegisters(std::span<LinearNode* const> group) {
    SmallVector<Value, 8> freed;
    for (const LinearNode* node : group) {
      const Inst& inst = function[node->inst];
      for (Operand use : inst.uses())
        if (use.isValue() && formOf(use.value()).count(TermKind::LaneInvariant) != 0 &&
            !nodeOf(use) && !survives(use.value()) && !freed.contains(use.value()))
          freed.push_back(use.value());
    }
    return static_cast<int>(freed.size());
  }

  /// Builds each group in a trial, and keeps those that come out shorter.
  bool chooseGroups() {
    std::vector<LinearNode*> sorted;
    for (LinearNode& node : nodes_) {
      node.group = groupOf(node);
      sorted.push_back(&node);
    }
    std::ranges::sort(sorted, {}, [](LinearNode* node) { return std::pair(node->group, node); });
    isTrial_ = true;
    int saved = 0;
    int allowance = kRegisterAllowance;
    for (auto first = sorted.begin(), last = first; first != sorted.end(); first = last) {
      last = std::ranges::upper_bound(sorted, (*first)->group, {}, &LinearNode::group);
      std::span<LinearNode*> group(first, last);
      std::array sizes = {sums_.size(), parts_.size()};
      cost_ = {};
      int gain = 0;
      for (LinearNode* node : group) {
        gain += presentCost(*node);
        block = function[node->inst].block;
        rebuild(*node);
      }
      gain -= cost_.vector + cost_.scalar;
      int registers = gain > 0 ? cost_.registers - presentRegisters(group) : 0;
      if (gain <= 0 || registers > allowance) {
        sums_.resize(sizes[0]);
        parts_.resize(sizes[1]);
        continue;
      }
      allowance -= registers;
      saved += gain - cost_.counters;
      for (LinearNode* node : group)
        node->isRewritten = true;
    }
    isTrial_ = false;
    sums_.clear();
    parts_.clear();
    return saved > 0;
  }

  // Building. In a trial nothing is emitted, and `cost_` counts what would be.

  Value number(uint32_t bits) { return function.constant(s32, bits); }

  Value operate(Opcode opcode, Value a, Value b, int& cost) {
    ++cost;
    return isTrial_ ? a : build(opcode, s32, {a, b});
  }

  Value plus(Value a, Value b, int& cost) {
    return a && b ? operate(G_ADD, a, b, cost) : a ? a : b;
  }

  /// Adds a form, taken as if for one iteration, to a value that may be absent.
  Value addForm(Value sum, const LinearForm& form, int& cost) {
    for (const LinearTerm& term : form.terms) {
      Value value = term.value ? term.value : number(term.factor);
      if (type(value) != s32 && !isTrial_)
        value = build(G_PTRTOINT, s32, {value});
      if (term.scale)
        value = operate(G_MUL, value, term.scale, cost);
      bool subtracts = term.value && sum && term.factor == UINT32_MAX;
      if (term.value && !subtracts && term.factor != 1)
        value = std::has_single_bit(term.factor)
                    ? operate(G_SHL, value, number(std::countr_zero(term.factor)), cost)
                    : operate(G_MUL, value, number(term.factor), cost);
      sum = subtracts ? operate(G_SUB, sum, value, cost) : plus(sum, value, cost);
    }
    return plus(sum, form.constant != 0 || !sum ? number(form.constant) : Value(), cost);
  }

  /// The latest that has these terms and can be used in this block.
  const BuiltSum* find(const std::vector<BuiltSum>& list, const LinearForm& form,
                       bool isExact) const {
    for (auto known = list.rbegin(); known != list.rend(); ++known)
      if ((known->block == block || known->block <= loop_->header) &&
          known->form.hasTermsOf(form) && (!isExact || known->form.constant == form.constant))
        return &*known;
    return nullptr;
  }

  Value hoist(const LinearForm& form) {
    if (const BuiltSum* known = find(parts_, form, true))
      return known->value;
    int operations = 0;
    Value value;
    atEndOf(preheader_, [&] { value = addForm({}, form, operations); });
    if (form.count(TermKind::LaneInvariant) != 0 &&
        (operations > 0 || !survives(form.terms[0].value)))
      ++cost_.registers;
    parts_.push_back({form, value, preheader_});
    return value;
  }

  /// The counter steps at the top of the loop, so nothing else reads its old value. A new one
  /// starts at the form's constant.
  BuiltSum counter(const LinearForm& form) {
    if (const BuiltSum* known = find(parts_, form, false))
      return *known;
    ++cost_.counters;
    LinearForm step;
    for (const LinearTerm& term : form.terms)
      if (term.value)
        step.add({TermKind::WaveInvariant, term.value, term.scale, term.factor});
      else
        step.constant = term.factor;
    Value value = hoist(step);
    if (!isTrial_) {
      LinearForm start{{}, form.constant};
      start.add(step, UINT32_MAX);
      counters_.push_back({hoist(start), value, function.addValue(s32)});
      value = counters_.back()[2];
    }
    return parts_.emplace_back(BuiltSum{form, value, loop_->header});
  }

  bool fitsOffset(const LinearNode& node, uint32_t constant) const {
    bool isLds = type(function[node.inst].result()).isPointer();
    return node.takesOffset && constant <= (isLds ? kMaxLdsOffset : kMaxBufferOffset);
  }

  /// The terms from `first` on, with the node's constant unless its users can add that. Leaves in
  /// `constant` what was included.
  Value uniformPart(const LinearNode& node, TermKind first, uint32_t& constant) {
    LinearForm whole = node.form.only(first, TermKind::PerIteration);
    if (whole.terms.empty())
      return {};
    BuiltSum sum;
    if (LinearForm steps = whole.only(TermKind::PerIteration); !steps.terms.empty()) {
      steps.constant = node.form.constant;
      sum = counter(steps);
    }
    whole.constant = constant = fitsOffset(node, node.form.constant - sum.form.constant)
                                    ? sum.form.constant
                                    : node.form.constant;
    if (const BuiltSum* known = find(parts_, whole, true))
      return known->value;
    LinearForm invariant = whole.only(TermKind::WaveInvariant);
    invariant.constant = constant - sum.form.constant;
    if (!invariant.terms.empty() || invariant.constant != 0)
      sum.value = plus(sum.value, hoist(invariant), cost_.scalar);
    sum.value = addForm(sum.value, whole.only(TermKind::WaveVarying), cost_.scalar);
    return parts_.emplace_back(BuiltSum{whole, sum.value, block}).value;
  }

  bool isShifted(const LinearForm& part) const {
    return fuses_ && part.terms.size() == 1 && !part.terms[0].scale && part.terms[0].factor > 1 &&
           std::has_single_bit(part.terms[0].factor);
  }

  /// A node's terms, and some constant.
  BuiltSum buildSum(const LinearNode& node) {
    const LinearForm& form = node.form;
    BuiltSum sum{form, {}, block};
    sum.form.constant = 0;
    // One that is a uniform invariant away from an earlier one needs no VGPR of its own.
    for (auto earlier = sums_.rbegin(); earlier != sums_.rend(); ++earlier) {
      if (earlier->block != block || form.count(TermKind::WaveInvariant) == 0)
        continue;
      LinearForm distance = form;
      distance.add(earlier->form, UINT32_MAX);
      if (distance.count(TermKind::WaveInvariant) == distance.terms.size())
        return {form, plus(earlier->value, hoist(distance), cost_.vector), block};
    }
    LinearForm varying = form.only(TermKind::Varying);
    LinearForm lanes = form.only(TermKind::LaneInvariant);
    // A shift costs nothing beside a sum, and hoisting it would hold a second register.
    bool shiftsHere = varying.terms.empty() && isShifted(lanes) && survives(lanes.terms[0].value) &&
                      form.count(TermKind::WaveVarying) + form.count(TermKind::PerIteration) != 0;
    bool hoists = !lanes.terms.empty() && !shiftsHere;
    sum.value = uniformPart(node, hoists ? TermKind::WaveVarying : TermKind::WaveInvariant,
                            sum.form.constant);
    if (hoists)
      sum.value =
          plus(sum.value, hoist(form.only(TermKind::LaneInvariant, TermKind::WaveInvariant)),
               cost_.vector);
    const LinearForm& rest = shiftsHere ? lanes : varying;
    cost_.vector -= sum.value && isShifted(rest);
    sum.value = addForm(sum.value, rest, cost_.vector);
    return sum;
  }

  Value finish(Value sum, uint32_t constant, Type wanted) {
    if (wanted != s32)
      sum = build(G_INTTOPTR, wanted, {sum});
    return constant == 0 ? sum : apply(wanted == s32 ? G_ADD : G_PTR_ADD, sum, number(constant));
  }

  void rebuild(const LinearNode& node) {
    Value old = function[node.inst].result();
    if (node.escapes) {
      LinearForm steps = node.form.only(TermKind::PerIteration);
      BuiltSum stepped = steps.terms.empty() ? BuiltSum() : counter(steps);
      LinearForm invariant = node.form;
      invariant.add(stepped.form, UINT32_MAX);
      if (!isTrial_)
        exitValues_.push_back({loop_->last, old, invariant, stepped.value, location});
    }
    if (!node.isRoot)
      return;
    const BuiltSum* sum = find(sums_, node.form, false);
    if (!sum)
      sum = &sums_.emplace_back(buildSum(node));
    uint32_t rest = node.form.constant - sum->form.constant;
    cost_.vector += rest != 0 && !fitsOffset(node, rest);
    if (!isTrial_)
      replacements_.replace(old, finish(sum->value, rest, type(old)));
  }

  void rewriteLoop() {
    for (uint32_t index = loop_->header.index; index <= loop_->last.index; ++index) {
      std::vector<InstId> insts = rewrite(BlockId(index));
      // The phis that stay go before what replaces the others.
      for (InstId id : insts)
        if (function[id].isPhi() && !isRewritten(function[id]))
          append(id);
      for (InstId id : insts) {
        location = function[id].location;
        if (isRewritten(function[id]))
          rebuild(*nodeOf(function[id][0]));
        else if (!function[id].isPhi())
          append(id);
      }
    }
    std::vector<InstId> insts = rewrite(loop_->header);
    auto body = std::ranges::find_if(insts, [&](InstId id) { return !function[id].isPhi(); });
    function[block].insts.assign(insts.begin(), body);
    for (auto& [start, step, next] : counters_)
      start = build(G_PHI, s32, {start, preheader_, next, loop_->last});
    for (auto [phi, step, next] : counters_)
      emit(G_ADD, {next}, {phi, step});
    function[block].insts.insert(function[block].insts.end(), body, insts.end());
  }

  bool isRewritten(const Inst& inst) {
    const LinearNode* node = inst.defCount == 1 ? nodeOf(inst[0]) : nullptr;
    return node && node->isRewritten;
  }

  bool reduce() {
    readLoop();
    if (nodes_.empty())
      return false;
    readInductionVariables();
    findRootsAndGroups();
    bool pays = chooseGroups();
    if (pays)
      rewriteLoop();
    forgetNodes();
    sums_.clear();
    parts_.clear();
    counters_.clear();
    return pays;
  }

  /// What is needed only after a loop is computed on its way out.
  bool emitExitValues() {
    size_t blockCount = function.blocks.size();
    for (const ExitValue& value : exitValues_) {
      const auto& successors = function[value.latch].successors;
      BlockId exit = std::max(successors[0], successors[1]);
      if (function[exit].predecessors.size() > 1 || !phis(function, exit).empty())
        exit = splitEdge(function, value.latch, exit, G_BR);
      std::vector<InstId> insts = rewrite(exit);
      location = value.location;
      int operations = 0;
      replacements_.replace(value.old, finish(addForm(value.counter, value.invariant, operations),
                                              0, type(value.old)));
      function[exit].insts.insert(function[exit].insts.end(), insts.begin(), insts.end());
    }
    return function.blocks.size() > blockCount;
  }

  const LoopForest& loops_;
  Uniformity uniformity_;
  KnownBits known_;
  IndexedVector<Value, uint32_t> useCounts_;
  IndexedVector<Value, BlockId> lastUsers_;
  IndexedVector<Value, uint32_t> nodeOf_; ///< One more than the position in `nodes_`.
  bool fuses_;                            ///< A shift or a sum can be part of a sum.
  Substitution replacements_;
  std::vector<ExitValue> exitValues_;

  const Loop* loop_ = nullptr;
  BlockId preheader_;
  std::vector<LinearNode> nodes_;
  std::vector<BuiltSum> sums_, parts_;
  std::vector<std::array<Value, 3>> counters_; ///< The start, the step and the stepped value.
  bool isTrial_ = false;
  Cost cost_;
};

} // namespace

bool reduceLoopStrength(Function& function) {
  LoopForest loops(function);
  return loops.size() > 0 && StrengthReducer(function, loops).run();
}

} // namespace swell
