// SROA. A stack object is cut into cells at the edges of its accesses, and each cell becomes an SSA
// variable. A small object may be indexed by a variable too: for that access its cells are gathered
// into a vector. An address may be flat, as clang makes those of all its variables.
#include "mir/generic_builder.h"
#include "mir/substitution.h"
#include "optimize/explain_stack.h"
#include "optimize/memory_effects.h"
#include "optimize/passes.h"
#include "optimize/variables.h"

#include <algorithm>

namespace swell {
namespace {

using enum Opcode;

/// Each cell can need a phi at each join, so their number is bounded.
constexpr size_t kMaxCells = 4096;
/// An indexed access costs instructions for each cell, so a larger object may have only a few.
constexpr unsigned kMaxIndexedCells = 32;
constexpr unsigned kFreelyIndexedCells = 16;
constexpr unsigned kFewIndexedAccesses = 4;
/// Indexed objects may take this fraction of the registers.
constexpr unsigned kIndexedShare = 4;

class Promotion : GenericBuilder {
public:
  explicit Promotion(Function& function)
      : GenericBuilder(function), objects_(function.frame.size()),
        addresses_(function.values.size()) {}

  bool run(bool takesIndexed) {
    for (const Block& current : function.blocks)
      for (InstId id : current.insts)
        survey(id);
    // A phi can use an address that is defined later.
    for (const Block& current : function.blocks)
      for (size_t i = 0; function[current.insts[i]].isPhi(); ++i)
        survey(current.insts[i]);

    const FunctionInfo& info = function.info;
    unsigned waves = std::max<unsigned>(
        {1, info.minWaves, function.target.wavesForWorkGroup(info.maxFlatWorkGroupSize)});
    indexedBudget_ = function.target.vgprsForWaves(waves) / kIndexedShare;
    bool promoted = false;
    for (FrameSlot slot : objects_.ids()) {
      Object& object = objects_[slot];
      if (function.frame[slot].bytes == 0)
        continue;
      if (object.escape)
        keep(slot, Reason::Escapes, object.escape);
      if (object.escape || function.frame[slot].isFixed ||
          (object.indexedCount > 0 && !takesIndexed))
        continue;
      if (!object.accesses.empty() && !variables_)
        variables_.emplace(function);
      object.cells.first = variables_ ? variables_->size() : 0;
      object.isPromoted = object.accesses.empty() ||
                          (object.indexedCount > 0 ? cutEvenly(slot) : cutAtAccesses(slot));
      object.cells.count = variables_ ? variables_->size() - object.cells.first : 0;
      if (object.isPromoted)
        function.frame[slot].bytes = 0;
      promoted |= object.isPromoted && !object.accesses.empty();
    }
    if (promoted)
      rewriteAll();
    return promoted;
  }

private:
  using Reason = StackVerdict::Reason;
  struct Address {
    FrameSlot slot;
    bool isIndexed = false;
    int64_t offset = 0;
  };
  struct Access {
    InstId inst;
    int64_t offset;
    Type type;
    bool isIndexed;
    int64_t end() const { return offset + type.bytes(); }
  };
  /// The variables that an access covers or, if it is indexed, chooses among.
  struct Cells {
    uint32_t first = 0;
    uint32_t count = 0;
  };
  struct Object {
    SmallVector<Access, 3> accesses;
    Cells cells;
    unsigned indexedCount = 0;
    InstId firstIndexed;
    InstId escape; ///< The first use of its address that is not an access.
    bool isPromoted = false;
  };

  bool keep(FrameSlot slot, Reason reason, InstId culprit, unsigned amount = 0,
            unsigned limit = 0) const {
    return keepOnStack(function, slot, {reason, function[culprit].location, amount, limit});
  }

  /// A flat pointer's step may be far outside any object, and must then stay so.
  int64_t stepOf(const Inst& addition, uint64_t bits) const {
    return std::clamp<int64_t>(signExtend(bits, type(addition.source(1)).bits()), INT32_MIN,
                               INT32_MAX);
  }

  void survey(InstId id) {
    const Inst& inst = function[id];
    if (inst.opcode == G_FRAME_INDEX)
      addresses_[inst.result()] = {inst[1].frameSlot()};
    for (unsigned i = 0; i < inst.uses().size(); ++i) {
      Address address = inst.uses()[i].isValue() ? addresses_[inst.source(i)] : Address();
      if (!address.slot)
        continue;
      Object& object = objects_[address.slot];
      if (inst.opcode == G_PTR_ADD) {
        auto step = function.constantOf(inst.source(1));
        addresses_[inst.result()] = {address.slot, address.isIndexed || !step,
                                     address.offset + (step ? stepOf(inst, *step) : 0)};
      } else if (inst.opcode == G_ADDRSPACE_CAST &&
                 regionsOf(type(inst.result()).addressSpace()).has(Region::Stack)) {
        addresses_[inst.result()] = address;
      } else if ((inst.opcode == G_LOAD || inst.opcode == G_STORE) && i == pointerPosition(inst) &&
                 function.memory(inst).isSimple()) {
        object.accesses.push_back({id, address.offset, type(inst[0].value()), address.isIndexed});
        if (address.isIndexed && object.indexedCount++ == 0)
          object.firstIndexed = id;
      } else if (!object.escape) {
        object.escape = id;
      }
    }
  }

  bool isInside(const Access& access, FrameSlot slot) const {
    int64_t offset = access.isIndexed ? 0 : access.offset;
    return offset >= 0 && offset + access.type.bytes() <= function.frame[slot].bytes;
  }

  void assign(const Access& access, Cells cells) {
    cells_.resize(function.instCount());
    cells_[access.inst] = cells;
  }

  bool cutEvenly(FrameSlot slot) {
    const Object& object = objects_[slot];
    const FrameObject& frame = function.frame[slot];
    uint64_t multiples = 4 | frame.bytes | uint64_t{1} << frame.alignLog2;
    for (const Access& access : object.accesses) {
      if (!isInside(access, slot) || access.type.bits() % 8 != 0)
        return keep(slot, Reason::Irregular, access.inst);
      multiples |=
          access.type.bytes() |
          (access.isIndexed ? function.memory(function[access.inst]).alignment() : access.offset);
    }
    unsigned cellBytes = 1u << std::countr_zero(multiples);
    unsigned count = frame.bytes / cellBytes;
    if (count > kMaxIndexedCells)
      return keep(slot, Reason::TooLargeToIndex, object.firstIndexed, count, kMaxIndexedCells);
    if (count > kFreelyIndexedCells && object.indexedCount > kFewIndexedAccesses)
      return keep(slot, Reason::IndexedTooOften, object.firstIndexed, object.indexedCount,
                  kFewIndexedAccesses);
    if (count > indexedBudget_)
      return keep(slot, Reason::NoRegistersToIndex, object.firstIndexed, count, indexedBudget_);
    indexedBudget_ -= count;
    auto first = static_cast<uint32_t>(variables_->size());
    for (unsigned i = 0; i < count; ++i)
      variables_->add(Type::scalar(cellBytes * 8));
    for (const Access& access : object.accesses)
      assign(access, access.isIndexed
                         ? Cells{first, count}
                         : Cells{first + static_cast<uint32_t>(access.offset / cellBytes),
                                 access.type.bytes() / cellBytes});
    return true;
  }

  /// Accesses that overlap make a run. A run that is always accessed alike is one cell.
  bool cutAtAccesses(FrameSlot slot) {
    struct Run {
      std::span<const Access> accesses;
      int64_t end;
      bool isAlike;
    };
    auto& accesses = objects_[slot].accesses;
    if (!std::ranges::is_sorted(accesses, {}, &Access::offset))
      std::sort(accesses.begin(), accesses.end(), [](const Access& a, const Access& b) {
        return std::pair(a.offset, a.inst) < std::pair(b.offset, b.inst);
      });
    SmallVector<Run> runs;
    size_t cellCount = variables_->size();
    for (const Access* next = accesses.begin(); next != accesses.end();) {
      const Access* first = next;
      int64_t end = first->end();
      bool isAlike = true;
      bool isWholeBytes = true;
      for (; next != accesses.end() && next->offset < end; ++next) {
        if (!isInside(*next, slot))
          return keep(slot, Reason::Irregular, next->inst);
        end = std::max(end, next->end());
        isAlike &= next->offset == first->offset && next->type == first->type;
        isWholeBytes &= next->type.bits() % 8 == 0;
      }
      if (!isAlike && !isWholeBytes)
        return keep(slot, Reason::Irregular, first->inst);
      runs.push_back({{first, next}, end, isAlike});
      cellCount += isAlike ? 1 : divideRoundingUp(end - first->offset, 4);
    }
    if (cellCount > kMaxCells)
      return keep(slot, Reason::TooManyCells, accesses[0].inst, cellCount, kMaxCells);
    for (const Run& run : runs) {
      if (!run.isAlike) {
        cutRun(run.accesses, run.end);
        continue;
      }
      Cells cell{variables_->add(run.accesses[0].type), 1};
      for (const Access& access : run.accesses)
        assign(access, cell);
    }
    return true;
  }

  /// No cell holds parts of two dwords. It has the type of an access that covers just it, and for
  /// choice a pointer's.
  void cutRun(std::span<const Access> accesses, int64_t end) {
    int64_t start = accesses[0].offset;
    SmallVector<int64_t, 32> edges;
    for (const Access& access : accesses) {
      for (int64_t edge : {access.offset, access.end()}) {
        edges.push_back(edge);
        edges.push_back(edge - (edge - start) % 4);
        edges.push_back(std::min<int64_t>(start + alignUp(edge - start, 4), end));
      }
    }
    std::sort(edges.begin(), edges.end());
    edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
    SmallVector<Type, 32> types;
    for (size_t i = 0; i + 1 < edges.size(); ++i) {
      auto bytes = static_cast<unsigned>(edges[i + 1] - edges[i]);
      types.push_back(bytes % 4 == 0 ? s32.withCount(bytes / 4) : Type::scalar(bytes * 8));
    }
    auto first = static_cast<uint32_t>(variables_->size());
    for (const Access& access : accesses) {
      auto low =
          static_cast<uint32_t>(std::ranges::lower_bound(edges, access.offset) - edges.begin());
      auto high =
          static_cast<uint32_t>(std::ranges::lower_bound(edges, access.end()) - edges.begin());
      assign(access, {first + low, high - low});
      if (high == low + 1 && access.type.bits() == types[low].bits() && !types[low].isPointer())
        types[low] = access.type;
    }
    for (Type cell : types)
      variables_->add(cell);
  }

  Cells cellsOf(InstId id) const { return id.index < cells_.size() ? cells_[id] : Cells(); }

  Cells cellsMarkedBy(const Inst& marker) const {
    return marker.operandCount == 1 ? objects_[marker[0].frameSlot()].cells : Cells();
  }

  void rewriteAll() {
    for (BlockId current : function.blocks.ids()) {
      for (InstId id : function[current].insts) {
        const Inst& inst = function[id];
        Cells cells = inst.opcode == LIFETIME_START ? cellsMarkedBy(inst) : cellsOf(id);
        bool reads =
            cells.count > 0 && (inst.opcode == G_LOAD ||
                                (inst.opcode == G_STORE && addresses_[inst.source(1)].isIndexed));
        for (uint32_t i = cells.first; i < cells.first + cells.count; ++i) {
          if (reads)
            variables_->noteRead(i, current);
          if (inst.opcode != G_LOAD)
            variables_->noteWrite(i, current);
        }
      }
    }
    variables_->rewrite(*this, [&](InstId id) {
      const Inst& inst = function[id];
      location = inst.location;
      if (cellsOf(id).count > 0) {
        replaceAccess(inst, cellsOf(id));
      } else if (Cells cells = isLifetimeMarker(inst) ? cellsMarkedBy(inst) : Cells();
                 cells.count > 0) {
        // What an earlier iteration of a loop left there is not carried round.
        for (uint32_t i = 0; i < cells.count && inst.opcode == LIFETIME_START; ++i)
          variables_->write(cells.first + i, {});
      } else if (!replaceAddress(inst)) {
        append(id);
      }
    });
    loaded_.apply(function);
  }

  /// An address in a promoted object becomes an offset from the object's start.
  bool replaceAddress(const Inst& inst) {
    if (inst.opcode != G_FRAME_INDEX && inst.opcode != G_PTR_ADD && inst.opcode != G_ADDRSPACE_CAST)
      return false;
    Address address = addresses_[inst.result()];
    if (!address.slot || !objects_[address.slot].isPromoted)
      return false;
    if (objects_[address.slot].indexedCount == 0)
      return true;
    offsets_.resize(addresses_.size());
    offsets_[inst.result()] = !address.isIndexed         ? function.constant(s32, address.offset)
                              : inst.opcode == G_PTR_ADD ? apply(G_ADD, offsets_[inst.source(0)],
                                                                 resize(inst.source(1), s32))
                                                         : offsets_[inst.source(0)];
    return true;
  }

  Value gather(Cells cells, unsigned step = 1) {
    ValueList parts;
    for (uint32_t i = 0; i < cells.count; i += step)
      parts.push_back(variables_->read(cells.first + i));
    return joinCells(parts);
  }

  Value joinCells(std::span<const Value> parts) {
    return parts.size() == 1 ? parts[0] : join(type(parts[0]).withCount(parts.size()), parts);
  }

  ValueList splitIntoCells(Value value, Type cell) {
    if (type(value) == cell)
      return {value};
    return elements(reinterpret(value, cell.withCount(type(value).bits() / cell.bits())));
  }

  void replaceAccess(const Inst& inst, Cells cells) {
    Value pointer = inst.source(pointerPosition(inst));
    Value data = inst[0].value();
    Type cell = variables_->type(cells.first);
    if (addresses_[pointer].isIndexed && cells.count > type(data).bytes() / cell.bytes())
      return replaceIndexedAccess(inst, cells);
    if (cells.count == 1 && cell.bits() == type(data).bits()) {
      if (inst.opcode == G_LOAD)
        return loaded_.replace(data, reinterpret(variables_->read(cells.first), type(data)));
      return variables_->write(cells.first, reinterpret(loaded_(data), cell));
    }

    // The access and its cells are all taken apart into granules of one size.
    unsigned multiples = 4;
    for (uint32_t i = 0; i < cells.count; ++i)
      multiples |= variables_->type(cells.first + i).bytes();
    Type granule = Type::scalar(8u << std::countr_zero(multiples));
    if (inst.opcode == G_LOAD) {
      ValueList granules;
      for (uint32_t i = 0; i < cells.count; ++i)
        granules.append(splitIntoCells(variables_->read(cells.first + i), granule));
      return loaded_.replace(data, reinterpret(joinCells(granules), type(data)));
    }
    ValueList granules = splitIntoCells(loaded_(data), granule);
    for (uint32_t i = 0, first = 0; i < cells.count; ++i) {
      cell = variables_->type(cells.first + i);
      unsigned count = cell.bytes() / granule.bytes();
      variables_->write(cells.first + i, reinterpret(joinCells({&granules[first], count}), cell));
      first += count;
    }
  }

  /// The object is rows as long as the access's alignment. Each part of the access is in a known
  /// column, and chooses only its row.
  void replaceIndexedAccess(const Inst& inst, Cells cells) {
    Value pointer = inst.source(pointerPosition(inst));
    Value data = inst[0].value();
    Type cell = variables_->type(cells.first);
    unsigned alignLog2 = std::min(function.memory(inst).alignLog2,
                                  function.frame[addresses_[pointer].slot].alignLog2);
    unsigned columns = std::max(1u, (1u << alignLog2) / cell.bytes());
    while (columns > 1 && (cells.count % columns != 0 || cells.count == columns))
      columns /= 2;
    Value firstRow = apply(G_LSHR, offsets_[pointer], std::countr_zero(columns * cell.bytes()));
    ValueList parts = inst.opcode == G_STORE ? splitIntoCells(data, cell)
                                             : ValueList(type(data).bits() / cell.bits());
    for (unsigned column = 0; column < std::min(columns, parts.size()); ++column) {
      Value whole = gather({cells.first + column, cells.count - column}, columns);
      for (unsigned i = column; i < parts.size(); i += columns) {
        Value row = apply(G_ADD, firstRow, i / columns);
        if (inst.opcode == G_LOAD)
          parts[i] = build(G_EXTRACT_VECTOR_ELT, cell, {whole, row});
        else
          whole = build(G_INSERT_VECTOR_ELT, type(whole), {whole, parts[i], row});
      }
      ValueList rows = inst.opcode == G_STORE ? elements(whole) : ValueList();
      for (unsigned row = 0; row < rows.size(); ++row)
        variables_->write(cells.first + row * columns + column, rows[row]);
    }
    if (inst.opcode == G_LOAD)
      loaded_.replace(data, reinterpret(joinCells(parts), type(data)));
  }

  IndexedVector<FrameSlot, Object> objects_;
  IndexedVector<Value, Address> addresses_;
  IndexedVector<Value, Value> offsets_;
  IndexedVector<InstId, Cells> cells_;
  std::optional<Variables> variables_;
  Substitution loaded_;
  unsigned indexedBudget_ = 0;
};

} // namespace

bool hasStackObjects(const Function& function) {
  return std::ranges::any_of(
      function.frame, [](FrameObject object) { return object.bytes > 0 && !object.isFixed; });
}

bool promoteStackObjects(Function& function, bool takesIndexed) {
  return hasStackObjects(function) && Promotion(function).run(takesIndexed);
}

} // namespace swell
